"""One URL's way from the frontier to the database."""

import json
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import anyio.to_thread

from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import FetchedPage
from yosoi_browser.crawler.login_watch import LoginWatch
from yosoi_browser.crawler.policy.default import Commit, LoadPolicy, Work
from yosoi_browser.crawler.policy.page_loads import PageLoads, has_moved
from yosoi_browser.crawler.politeness.fetcher import refused_page
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.crawler.storage.outputs import CAPTURES_FOLDER
from yosoi_browser.errors import CrawlError
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.store.files import write_atomic

if TYPE_CHECKING:
    from yosoi_browser.regression.session_recorder import SessionRecorder

logger = get_logger(__name__)
MAX_UNDECIDED = 20


class Visitor:
    def __init__(
        self,
        loads: PageLoads,
        policy_for: Callable[[PageLoads, Commit], LoadPolicy],
        deliver: Callable[[CrawledPage], Awaitable[None]],
        session: "SessionRecorder | None" = None,
    ) -> None:
        self.loads, self.state = loads, loads.state
        self.policy = policy_for(loads, self._commit)
        self._deliver, self._session = deliver, session
        self._login = LoginWatch()
        self._undecided: deque[tuple[Entry, FetchedPage]] = deque()

    def last_decisions(self) -> Iterator[tuple[Entry, Work]]:
        """The visits that settle the pages that may be notices, once all others have been seen."""
        while self._undecided:
            entry, page = self._undecided.popleft()
            self.policy.held -= 1
            yield entry, partial(self._decide, entry, page)

    async def _decide(self, entry: Entry, page: FetchedPage) -> None:
        await self._commit(entry, await self.loads.extractor.complete(page, may_wait=False))

    async def visit(self, entry: Entry) -> None:
        async with self.loads.sampler.sampling(entry) as is_wanted:
            if is_wanted:
                await self._visit(entry)
            else:
                self.state.frontier.skip(entry, "per_template")

    async def _visit(self, entry: Entry) -> None:
        rules = await self.loads.rules_for(entry.url)
        if isinstance(rules, RobotsRules) and rules.allows(entry.url):
            await self.policy.load(entry, rules)
        elif isinstance(rules, Exchange) or entry.given:
            await self._commit(entry, refused_page(entry.redacted or entry.url, rules))
        else:
            self.state.frontier.skip(entry, "robots")

    async def _commit(self, entry: Entry, page: FetchedPage, held_as: str | None = None) -> None:
        state = self.state
        if page.awaits_others:
            self._undecided.append((entry, page))
            self.policy.held += 1
            if len(self._undecided) > MAX_UNDECIDED:
                self.policy.held -= 1
                await self._decide(*self._undecided.popleft())
            return
        if page.outcome == "private_address" and not entry.given:
            state.frontier.skip(entry, page.outcome)
            return
        await self._write_evidence(entry, page)
        template = held_as or self.loads.sampler.template_of(page)
        with state.database.transaction():
            crawled = state.page_store.add(entry, page, template)
            if page.ok and page.landed_at and has_moved(entry, page):
                state.frontier.cover(canonical_url(page.landed_at))
            if not held_as:
                state.admission.admit_links(entry, page)
        logger.info("%s: %s, %d record(s)", crawled.url, crawled.outcome, len(crawled.records))
        await self._deliver(crawled)
        if self.loads.examples:
            raise CrawlError(
                f"the first page, which --example describes, could not be had: {page.url}:"
                f" {page.reason or page.outcome}"
            )
        if self._login.has_lost_the_session(page):
            state.summary.stopped_by = "login_wall"

    async def _write_evidence(self, entry: Entry, page: FetchedPage) -> None:
        """Before the done mark, so that a page is never done without it."""
        capture = page.screens[0].capture if page.screens else None
        if capture and self._session and page.recording:
            await self._session.add(page.recording, capture)
        if capture and self.state.options.keep_captures:
            path = self.state.folder / CAPTURES_FOLDER / f"{entry.id}.json"
            await anyio.to_thread.run_sync(
                lambda: write_atomic(path, json.dumps(capture.to_json()))
            )
