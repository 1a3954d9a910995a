"""One URL's way from the frontier to the database."""

import json
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import anyio.to_thread

from yosoi_browser.crawler.fetched import FetchedPage, WaitReason
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.lists.walking import ListWalk
from yosoi_browser.crawler.login_watch import LoginWatch
from yosoi_browser.crawler.policy.default import Commit, LoadPolicy, Work
from yosoi_browser.crawler.policy.page_loads import PageLoads, has_moved
from yosoi_browser.crawler.politeness.fetcher import refused_page
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.refresh.unchanged_pages import UnchangedPages
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.crawler.storage.outputs import CAPTURES_FOLDER
from yosoi_browser.crawler.storage.views import awaits_a_page_above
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
        unchanged: UnchangedPages,
        session: "SessionRecorder | None" = None,
        walk: ListWalk | None = None,
    ) -> None:
        self._unchanged, self._walk = unchanged, walk
        self.loads, self.state = loads, loads.state
        self.policy = policy_for(loads, self._commit)
        self._deliver, self._session = deliver, session
        self._login = LoginWatch()
        self._first_detail = anyio.Lock()
        self._undecided: deque[tuple[Entry, FetchedPage]] = deque()
        self._corrected: dict[str, int] = {}
        """By route, the latest correction of its records."""

    def last_decisions(self) -> Iterator[tuple[Entry, Work]]:
        """The visits that settle the pages that wait for others, when no more are coming."""
        if held := self.loads.extractor.held:
            yield held.any_item[0], partial(self._release, is_last=True)
            return
        while self._undecided:
            entry, page = self._undecided.popleft()
            self.policy.held -= 1
            yield entry, partial(self._decide, entry, page)

    async def _decide(self, entry: Entry, page: FetchedPage) -> None:
        await self._add(entry, await self.loads.extractor.complete(page, may_wait=False))

    async def visit(self, entry: Entry) -> None:
        if entry.is_detail and self.loads.detail_examples:
            async with self._first_detail:  # the others wait for what its examples teach
                if self.loads.detail_examples:
                    await self._visit(entry)
                    return
        await self._visit(entry)

    async def _visit(self, entry: Entry) -> None:
        rules = await self.loads.rules_for(entry.url)
        if isinstance(rules, RobotsRules) and rules.allows(entry.url):
            had_by = self.loads.afresh if self.loads.needs_a_tab(entry) else self._unchanged.reused
            page = await had_by(entry, rules)
            await (self._commit(entry, page) if page else self.policy.load(entry, rules))
        elif isinstance(rules, Exchange) or entry.given or entry.is_detail:
            await self._commit(entry, refused_page(entry.redacted or entry.url, rules))
        else:
            self.state.frontier.skip(entry, "robots")

    async def _commit(self, entry: Entry, page: FetchedPage, held_as: str | None = None) -> None:
        self.loads.sampler.note(page)
        self.loads.extractor.held.count_page()
        if page.waits_for is WaitReason.SAMPLE:
            await self._hold(entry, page)
        elif not held_as and awaits_a_page_above(self.state.database, entry, page.records):
            self._admit_links(entry, page)
            await self._postpone(entry, page)
        elif page.waits_for:
            await self._postpone(entry, page)
        else:
            await self._add(entry, page, held_as)
        await self._release(is_last=False)

    async def _hold(self, entry: Entry, page: FetchedPage) -> None:
        """Its links cannot wait, since they lead to the other pages of its template."""
        extractor, yields, capture = (
            self.loads.extractor,
            self.state.frontier.yields,
            page.reading.screens[0].capture,
        )
        assert capture
        if (
            not self._walk
            and yields.wants_a_trial(entry.route)
            and await extractor.would_give_records(capture)
        ):
            yields.note_read(entry.route, 1, 1)
        self._admit_links(entry, page)
        extractor.held.hold((entry, page), capture)
        self.policy.held += 1

    def _admit_links(self, entry: Entry, page: FetchedPage) -> None:
        with self.state.database.transaction():
            self.state.admission.admit_links(entry, page)

    async def _postpone(self, entry: Entry, page: FetchedPage) -> None:
        self._undecided.append((entry, page))
        self.policy.held += 1
        if len(self._undecided) > MAX_UNDECIDED:
            self.policy.held -= 1
            await self._decide(*self._undecided.popleft())

    async def _release(self, *, is_last: bool) -> None:
        extractor = self.loads.extractor
        while batch := await extractor.next_batch(is_last=is_last):
            with self.state.database.transaction():
                for url, misread in batch.misread:
                    for route in self.state.page_store.reopen_misread(url, misread.selector_set):
                        self._corrected[route] = extractor.corrections
            for (entry, page), from_batch in batch.read:
                await self._add(entry, await extractor.released(page, from_batch), has_led_on=True)
                self.policy.held -= 1

    async def _add(
        self,
        entry: Entry,
        page: FetchedPage,
        held_as: str | None = None,
        *,
        has_led_on: bool = False,
    ) -> None:
        state = self.state
        if page.ok and page.reading.corrections < self._corrected.get(entry.route, 0):
            state.frontier.put_back(entry)
            return
        if page.outcome == "private_address" and not (entry.given or entry.is_detail):
            state.frontier.skip(entry, page.outcome)
            return
        await self.policy.note(entry, page)
        await self._write_evidence(entry, page)
        template = held_as or self.loads.sampler.template_of(page)
        with state.database.transaction():
            self._unchanged.store(entry, page)
            if self._walk:
                crawled = self._walk.add(entry, page, template)
            else:
                crawled = state.page_store.add(
                    entry, page, template, self.loads.extractor.claims(page)
                )
            if page.ok and not self._walk and page.response.landed_at and has_moved(entry, page):
                state.frontier.cover(canonical_url(page.response.landed_at))
            if not (held_as or has_led_on):
                state.admission.admit_links(entry, page)
        logger.info("%s: %s, %d record(s)", crawled.url, crawled.outcome, len(crawled.records))
        await self._deliver(crawled)
        if self.loads.examples_for(entry):
            raise CrawlError(
                f"the first page, which --example describes, could not be had: {page.url}:"
                f" {page.reason or page.outcome}"
            )
        if self._login.has_lost_the_session(page):
            state.summary.stopped_by = "login_wall"

    async def _write_evidence(self, entry: Entry, page: FetchedPage) -> None:
        """Before the done mark, so that a page is never done without it."""
        capture = page.capture
        if capture and self._session and page.response.recording:
            await self._session.add(page.response.recording, capture, is_detail=entry.is_detail)
        if capture and self.state.options.keep_captures:
            path = self.state.folder / CAPTURES_FOLDER / f"{entry.id}.json"
            await anyio.to_thread.run_sync(
                lambda: write_atomic(path, json.dumps(capture.to_json()))
            )
