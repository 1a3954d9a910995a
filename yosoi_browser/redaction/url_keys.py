"""Keys by which a URL is found again in a recording, where its secrets are gone."""

from collections.abc import Iterable

from yosoi_browser.redaction.redactor import Redactor


class UrlKeys:
    """A key goes by what the URL itself shows, and so is the same in every run.

    It is for comparing. What is shown or stored has to pass the run's redactor, which knows more.
    """

    def __init__(self, patterns: Iterable[str] = (), keep: Iterable[str] = ()) -> None:
        self._redactor = Redactor(patterns, keep)

    def of(self, url: str) -> str:
        return self._redactor.url(url)


PLAIN_KEYS = UrlKeys()
"""For a recording with no `--scrub` and no `--keep`."""
