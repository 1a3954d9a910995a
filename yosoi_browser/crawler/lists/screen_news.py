"""Telling a long list from a calendar, whose "next" button turns empty months for ever."""

from yosoi_browser.page_capture import PageCapture

FEWEST_NEW_TEXTS = 3  # a heading and a page number change on every screen
MAX_EMPTY_SCREENS = 12


class ScreenNews:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._empty_screens = 0

    def has_dried_up(self, screen: PageCapture) -> bool:
        """Note one more screen. Gives whether many in a row have brought next to nothing."""
        texts = set(map(hash, screen.source.root.itertext()))
        is_empty = len(texts - self._seen) < FEWEST_NEW_TEXTS
        self._seen |= texts
        self._empty_screens = self._empty_screens + 1 if is_empty else 0
        return self._empty_screens >= MAX_EMPTY_SCREENS
