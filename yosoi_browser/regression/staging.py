"""`--base-url`: a recording's pages on another host."""

import dataclasses
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from yosoi_browser.errors import InputError
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import origin_of, parse_url
from yosoi_browser.redaction.redactor import map_texts
from yosoi_browser.replay.files.session import Expected


class Staging:
    def __init__(self, base_url: str, recorded_urls: Iterable[str]) -> None:
        base, urls = parse_url(base_url), [*recorded_urls]
        parts = urlsplit(base)
        if parts.query or parts.fragment:
            raise InputError(f"--base-url takes no query or fragment; give {origin_of(base)}")
        origins = sorted(set(map(origin_of, urls)))
        if len(origins) > 1:
            raise InputError(
                f"--base-url stands for one site, and the session has {' and '.join(origins[:2])};"
                " record each into its own folder"
            )
        folder = parts.path.rstrip("/")
        if all(f"{urlsplit(url).path}/".startswith(f"{folder}/") for url in urls):
            folder = ""  # the recorded pages are under it already
        self._recorded, self._folder = origins[0], folder
        self._typed, self._shown = f"{parts.scheme}://{parts.netloc}", origin_of(base)

    def url(self, recorded: str) -> str:
        """A URL of another site stays as it is."""
        if not recorded.startswith("http") or origin_of(recorded) != self._recorded:
            return recorded
        return self._typed + self._folder + recorded.removeprefix(self._recorded)

    def request(self, recorded: Request) -> Request:
        steps = (
            step._replace(target=self.url(step.target)) if step.action == "goto" else step
            for step in recorded.steps
        )
        return dataclasses.replace(recorded, url=self.url(recorded.url), steps=tuple(steps))

    def expected(self, recorded: Expected) -> Expected:
        """As if it had been recorded there."""
        origin = re.compile(re.escape(self._recorded) + r"(?![\w.:-])")
        host, new_host = (urlsplit(url).netloc for url in (self._recorded, self._shown))

        def moved(text: str) -> str:
            if text.startswith(f"ep:{host}/"):
                return text.replace(host, new_host + self._folder, 1)
            return origin.sub(lambda _: self._shown + self._folder, text)

        names = {"url", "final_url", "records", "fingerprint"}
        return recorded.model_copy(update=map_texts(recorded.model_dump(include=names), moved))
