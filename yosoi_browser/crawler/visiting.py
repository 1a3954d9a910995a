"""One URL's way from the frontier to the database."""

import json
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Protocol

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
from yosoi_browser.crawler.waiting import WaitingPage
from yosoi_browser.errors import CrawlError
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.store.files import write_atomic

if TYPE_CHECKING:
    from yosoi_browser.crawler.rereading.rereader import Rereader
    from yosoi_browser.replay import PageRecording

logger = get_logger(__name__)
MAX_UNDECIDED = 20
UNDECIDED = (WaitReason.ROUTE, WaitReason.PAGE_ABOVE)


class Recorder(Protocol):
    async def add(
        self, recording: "PageRecording", capture: PageCapture, *, is_detail: bool
    ) -> object: ...


class Visitor:
    def __init__(
        self,
        loads: PageLoads,
        policy_for: Callable[[PageLoads, Commit], LoadPolicy],
        deliver: Callable[[CrawledPage], Awaitable[None]],
        unchanged: UnchangedPages,
        session: Recorder | None = None,
        walk: ListWalk | None = None,
        rereader: "Rereader | None" = None,
    ) -> None:
        self.rereader = rereader
        self._unchanged, self._walk = unchanged, walk
        self.loads, self.state = loads, loads.state
        self.policy = policy_for(loads, self._commit)
        self._deliver, self._session = deliver, session
        self._login = LoginWatch()
        self._first_detail = anyio.Lock()
        self._waiting = self.state.waiting
        self._corrected: dict[str, int] = {}
        """By route, the latest correction of its records."""

    def goes_one_at_a_time(self, host: str) -> bool:
        return self._walk is not None and self._walk.turns.go_one_at_a_time(host)

    def last_decisions(self) -> Iterator[tuple[Entry, Work]]:
        """The visits that settle the pages that wait for others, when no more are coming."""
        if sampled := self._waiting.waiting_for(WaitReason.SAMPLE):
            yield sampled[0].entry, partial(self._read_samples, is_last=True)
        elif undecided := self._waiting.waiting_for(*UNDECIDED):
            yield undecided[0].entry, partial(self._decide, undecided[0])

    async def _decide(self, waiting: WaitingPage) -> None:
        waiting.is_taken = True
        page = await self.loads.extractor.complete(waiting.page, may_wait=False)
        await self._add(waiting.entry, page)

    async def visit(self, entry: Entry) -> None:
        if self.state.given and self.state.given.is_saved(entry):
            await self._commit(entry, await self.loads.saved(entry))
            return
        if self.rereader and (page := await self.rereader.page_for(entry)):
            await self._commit(entry, page)
            return
        if entry.is_detail and self.loads.detail_examples:
            async with self._first_detail:  # the others wait for what its examples teach
                if self.loads.detail_examples:
                    await self._visit(entry)
                    return
        await self._visit(entry)

    async def _visit(self, entry: Entry) -> None:
        rules = await self.loads.rules_for(entry.url)
        if isinstance(rules, RobotsRules) and rules.allows(entry.url):
            needs_a_tab = self.loads.needs_a_tab(entry)
            had_by = self.policy.load_in_a_tab if needs_a_tab else self._unchanged.reused
            page = await had_by(entry, rules)
            await (self._commit(entry, page) if page else self.policy.load(entry, rules))
        elif isinstance(rules, Exchange) or entry.given or entry.is_detail or self.rereader:
            shown = self.state.redactor.url(entry.redacted or entry.url)
            await self._commit(entry, refused_page(shown, rules))
        else:
            self.state.frontier.skip(entry, "robots")

    async def _commit(self, entry: Entry, page: FetchedPage, held_as: str | None = None) -> None:
        self.loads.sampler.note(page)
        if self._walk and entry.is_detail:
            self._walk.turns.note_detail(entry, page)
        self._waiting.count_page()
        reason = page.waits_for
        if not (reason or held_as) and awaits_a_page_above(
            self.state.database, entry, page.records
        ):
            reason = WaitReason.PAGE_ABOVE
        await (self._hold(entry, page, reason) if reason else self._add(entry, page, held_as))
        await self._read_samples(is_last=False)

    async def _hold(self, entry: Entry, page: FetchedPage, reason: WaitReason) -> None:
        """Its links lead to the pages that it waits for. Those of a notice must not be followed."""
        if reason is WaitReason.SAMPLE:
            await self._try_route(entry, page)
        if reason is not WaitReason.ROUTE:
            with self.state.database.transaction():
                self.state.admission.admit_links(entry, page)
        self._waiting.add(entry, page, reason)
        undecided = self._waiting.waiting_for(*UNDECIDED)
        if len(undecided) > MAX_UNDECIDED:
            await self._decide(undecided[0])

    async def _try_route(self, entry: Entry, page: FetchedPage) -> None:
        """Which route goes first cannot wait for a sample, so this page alone has to tell."""
        yields = self.state.frontier.yields
        if self._walk or self.rereader or not page.capture or not yields.wants_a_trial(entry.route):
            return
        if await self.loads.extractor.would_give_records(page.capture):
            yields.note_read(entry.route, 1, 1)

    async def _read_samples(self, *, is_last: bool) -> None:
        extractor = self.loads.extractor
        while sample := await extractor.next_sample(self._waiting, is_last=is_last):
            with self.state.database.transaction():
                for url, misread in sample.misread:
                    for route in self.state.page_store.reopen_misread(url, misread.selector_set):
                        self._corrected[route] = extractor.corrections
            for waiting, extraction in sample.read:
                page = await extractor.released(waiting.page, extraction)
                await self._add(waiting.entry, page, has_led_on=True)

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
            self._waiting.remove(entry)
            state.frontier.put_back(entry)
            return
        if page.outcome == "private_address" and not (entry.given or entry.is_detail):
            state.frontier.skip(entry, page.outcome)
            return
        await self.policy.note(entry, page)
        await self._write_evidence(entry, page)
        template = held_as or self.loads.sampler.template_of(page)
        self._waiting.remove(entry)
        with state.database.transaction():
            self._unchanged.store(entry, page)
            if self._walk:
                crawled = self._walk.add(entry, page, template)
            else:
                crawled = state.page_store.add(
                    entry, page, template, self.loads.extractor.claims(page)
                )
            if page.ok and not self._walk and page.response.landed_at and has_moved(entry, page):
                landed_at, shown = page.response.landed_at, page.response.final_url
                state.frontier.cover(canonical_url(landed_at), canonical_url(shown or landed_at))
            if not (held_as or has_led_on):
                state.admission.admit_links(entry, page)
        if state.given:
            state.given.note(entry, page)
        logger.info("%s: %s, %d record(s)", crawled.url, crawled.outcome, len(crawled.records))
        await self._deliver(crawled)
        if self.loads.examples_for(entry):
            raise CrawlError(
                f"the first page, which --example describes, could not be had: {page.url}:"
                f" {page.reason or page.outcome}"
            )
        if self.rereader:
            self.rereader.note(entry, page)
        elif not state.given and self._login.has_lost_the_session(page):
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
