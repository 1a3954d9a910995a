"""The little that one call leaves to later ones, and only because the agent has asked for it."""

import secrets
from collections.abc import Sequence

from yosoi_browser.contract.spelling import name_in
from yosoi_browser.errors import InputError
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.net.urls import origin_of
from yosoi_browser.page_capture import PageCapture

HANDLE = "page:"
MAX_HELD_PAGES = 20


class HeldPages:
    """Pages as `act` has left them. A handle stands for one wherever a tool takes a URL."""

    def __init__(self) -> None:
        self._pages: dict[str, PageCapture] = {}

    def hold(self, page: PageCapture) -> str:
        handle = HANDLE + secrets.token_hex(4)
        self._pages[handle] = page
        if len(self._pages) > MAX_HELD_PAGES:
            del self._pages[next(iter(self._pages))]
        return handle

    def get(self, text: str) -> PageCapture | None:
        """None for what is no handle."""
        if not text.startswith(HANDLE):
            return None
        if text not in self._pages:
            raise InputError("this page is unknown or has expired; call `act` again")
        return self._pages[text]


class Pins:
    """Each holds for the part of the site in which it was verified, and for one root."""

    def __init__(self) -> None:
        self._pins: dict[tuple[Section, str | None, str], str] = {}

    def add(self, urls: Sequence[str], root: str | None, field: str) -> None:
        for url in urls:
            self._pins[section_of(url), root, name_in(field)] = field

    def on_pages(self, urls: Sequence[str], root: str | None, fields: Sequence[str]) -> list[str]:
        return self._applied({*map(section_of, urls)}, root, fields)

    def on_site(self, url: str, root: str | None, fields: Sequence[str]) -> list[str]:
        sections = {section for section, _, _ in self._pins if section[0] == origin_of(url)}
        return self._applied(sections, root, fields)

    def _applied(
        self, sections: set[Section], root: str | None, fields: Sequence[str]
    ) -> list[str]:
        """A call's own selector or type comes first."""
        pins = {
            name: pin
            for (section, its_root, name), pin in self._pins.items()
            if section in sections and its_root == root
        }
        applied = []
        for text in fields:
            if "=" not in text and (pin := pins.get(name_in(text))):
                head, _, selector = pin.partition("=")
                own_type = "" if ":" in text else "".join(head.partition(":")[1:])
                text = f"{text}{own_type}={selector}"
            applied.append(text)
        return applied
