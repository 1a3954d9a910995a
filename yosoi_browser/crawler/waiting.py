"""The one queue of pages that have been loaded, and whose records cannot be believed yet."""

from dataclasses import dataclass

from yosoi_browser.crawler.fetched import FetchedPage, WaitReason
from yosoi_browser.crawler.frontier.queue import Entry


@dataclass(eq=False)
class WaitingPage:
    entry: Entry
    page: FetchedPage
    reason: WaitReason
    since: int
    is_taken: bool = False
    """Whether its wait is over, and it is on its way to the database."""


class WaitingPages:
    """They count against the page budget. A crawl that is killed loads them again."""

    def __init__(self) -> None:
        self._pages: dict[int, WaitingPage] = {}
        self._pages_seen = 0

    def __len__(self) -> int:
        return len(self._pages)

    def add(self, entry: Entry, page: FetchedPage, reason: WaitReason) -> None:
        self._pages[entry.id] = WaitingPage(entry, page, reason, self._pages_seen)

    def remove(self, entry: Entry) -> None:
        self._pages.pop(entry.id, None)

    def waiting_for(self, *reasons: WaitReason) -> list[WaitingPage]:
        """The longest waiting first."""
        pages = self._pages.values()
        return [waiting for waiting in pages if waiting.reason in reasons and not waiting.is_taken]

    def count_page(self) -> None:
        """Call it for each page that is loaded, whether or not it waits."""
        self._pages_seen += 1

    def pages_waited(self, waiting: WaitingPage) -> int:
        return self._pages_seen - waiting.since
