"""The pages of a crawl that follows no link, as `scrape` is one: URLs, and saved pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from yosoi_browser.crawler.fetched import FetchedPage, Links, Reading, Screen
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.loaders.page_reading import answered_page
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.request import Request
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.page_signature import PageSignature

SAVED_HOST = ""
"""The host under which the frontier queues saved pages, whose addresses there name none."""

OpenPage: TypeAlias = Callable[[], PageCapture]


@dataclass
class GivenResult:
    page: FetchedPage
    """Without its links, and without its capture unless captures are kept."""
    is_lost: bool = False
    """Whether it failed, or should have given a record that it did not."""
    is_empty_list: bool = False


class GivenPages:
    """Each gives its own result, also where two lead to the same page."""

    def __init__(
        self, pages: Sequence[Request | OpenPage], *, keeps_captures: bool = False
    ) -> None:
        self.keeps_captures = keeps_captures
        self.requests: list[Request] = []
        self._saved: dict[str, OpenPage] = {}
        self._pages: dict[int, tuple[str, FetchedPage]] = {}
        self._results: dict[str, GivenResult] = {}
        for number, page in enumerate(pages):
            if isinstance(page, Request):
                self.requests.append(page)
            else:
                self.requests.append(Request(f"saved:{number}"))
                self._saved[self.requests[-1].url] = page

    @property
    def urls(self) -> list[str]:
        """Of the pages that have to be loaded."""
        return [request.url for request in self.requests if request.url not in self._saved]

    def is_saved(self, entry: Entry) -> bool:
        return entry.url in self._saved

    def read_saved(self, entry: Entry) -> FetchedPage:
        """It blocks. The page is taken as it is, so it has no retry, redirect or link."""
        capture = self._saved[entry.url]()
        page = answered_page([capture]).with_response(landed_at=None, is_json=False)
        if not capture.ok:
            return page
        return page.with_reading(
            screens=(Screen(capture=capture),), signature=PageSignature.of(capture)
        )

    def saved_fingerprints(self) -> Iterator[tuple[str, PageFingerprint]]:
        """They cost as much as reading does, so they are only made when they are asked for."""
        for _, (key, page) in sorted(self._pages.items()):
            if page.ok and key in self._saved:
                yield page.url, self._saved[key]().fingerprint

    def note(self, entry: Entry, page: FetchedPage) -> None:
        screens = page.reading.screens if self.keeps_captures else ()
        reading = Reading(screens, page.reading.extraction)
        slim = replace(page, reading=reading, links=Links()).with_response(recording=None)
        self._pages[entry.id] = entry.key, slim

    def conclude(self, database: CrawlDatabase, lost: set[int], empty_lists: set[int]) -> None:
        """A page that proved misread and was not read again is not in the database."""
        for (number,) in database.execute("SELECT id FROM pages"):
            key, page = self._pages[number]
            self._results[key] = GivenResult(page, number in lost, number in empty_lists)

    def results(self) -> list[GivenResult | None]:
        """In the order given, once the crawl has ended. None for a page that it did not reach."""
        return [self._results.get(request.key) for request in self.requests]
