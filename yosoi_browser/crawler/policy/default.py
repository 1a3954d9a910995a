"""The policy that the crawl loop asks for pages. It hands on only those that can be believed."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Protocol, TypeAlias

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.politeness.robots import RobotsRules

Work: TypeAlias = Callable[[], Awaitable[None]]


class Commit(Protocol):
    async def __call__(self, entry: Entry, page: FetchedPage, held_as: str | None = None) -> None:
        """A page that was held has had the template `held_as` assigned, and its links admitted."""


class LoadPolicy:
    """Loads each page afresh in the browser, which needs no proof."""

    def __init__(self, loads: PageLoads, commit: Commit) -> None:
        self._loads, self._commit = loads, commit
        self._waiting = loads.state.waiting
        self.checking = 0
        """Visits that have nothing left to do but confirm pages."""

    async def load(self, entry: Entry, rules: RobotsRules) -> None:
        """Commit this page now or later, and any earlier ones that it confirms."""
        await self._commit(entry, await self._loads.afresh(entry, rules))

    async def load_in_a_tab(self, entry: Entry, rules: RobotsRules) -> FetchedPage:
        """A list's page, or one that an example describes."""
        return await self._loads.afresh(entry, rules)

    async def note(self, entry: Entry, page: FetchedPage) -> None:
        """Is told of each page once it has been read, before its links are admitted."""

    def last_checks(self) -> Iterator[tuple[Entry, Work]]:
        """The visits that settle the held pages, when no further page is going to come."""
        return iter(())
