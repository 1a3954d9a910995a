"""The crawl loop: it opens visits while there are URLs, room and budget."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import islice

import anyio
import anyio.abc
import anyio.lowlevel

from yosoi_browser.browser.signing_in.signs import LOST_SESSION
from yosoi_browser.crawler.frontier.queue import UNLIMITED_DEPTH, Entry
from yosoi_browser.crawler.frontier.seeding import seed_from_sitemaps
from yosoi_browser.crawler.given_pages import SAVED_HOST
from yosoi_browser.crawler.politeness.fetcher import HostAwayError
from yosoi_browser.crawler.visiting import Visitor
from yosoi_browser.errors import CrawlError
from yosoi_browser.net.urls import domain_of, origin_of

MAX_HOSTS_AT_ONCE = 64
# Some visits are always being parsed, learnt from or written, and the tabs must not wait for them.
VISITS_PER_TAB = 2
STOP_MESSAGES = {
    "login_wall": "pages have turned into a login wall or the home page, so the crawl has stopped;"
    " save a session with `yosoi-browser login` and run the same command with --storage-state to"
    " resume, or --exclude the private pages",
    "retry_after": "the site has asked for a long pause, so the crawl has stopped;"
    " run the same command later to resume",
}


class CrawlLoop:
    def __init__(self, visitor: Visitor, urls: Sequence[str]) -> None:
        self._visitor = visitor
        self._state, self._loads, self._policy = visitor.state, visitor.loads, visitor.policy
        self._urls = urls
        self._open = 0
        self._open_depths: dict[str, Counter[int]] = defaultdict(Counter)
        self._changed = anyio.Event()

    async def run(self) -> None:
        async with anyio.create_task_group() as timekeeper:
            timekeeper.start_soon(self._loads.pacer.keep_time)
            async with anyio.create_task_group() as visits:
                if rereader := self._visitor.rereader:
                    await rereader.begin()
                    await self._visit_all(visits)
                    while await rereader.has_more():
                        await self._visit_all(visits)
                else:
                    await self._begin(visits)
                    await self._visit_all(visits)
            timekeeper.cancel_scope.cancel()
        self._conclude()

    async def _begin(self, visits: anyio.abc.TaskGroup) -> None:
        """The first page goes alone if others depend on it: for its examples or its host."""
        options = self._state.options
        if self._state.summary.tiers:
            self._loads.examples = None  # an earlier run has learnt from them
        if self._state.database.value(
            "SELECT 1 FROM urls JOIN pages USING (id) WHERE is_detail AND outcome = 'ok'"
        ):
            self._loads.detail_examples = None
        elif self._loads.detail_examples:
            with self._state.database.transaction():  # so that the first row's page is the next
                self._state.page_store.reopen_failures()
        alone = self._loads.examples or options.sitemap
        if alone and self._has_budget() and self._open_next(visits, domain_of(self._urls[0])):
            while self._open:
                await self._wait()
        if options.sitemap:
            moved = self._state.database.recall("redirected_sites", [])
            for origin in dict.fromkeys(map(origin_of, [*self._urls, *moved])):
                try:
                    await seed_from_sitemaps(
                        self._state, self._loads.polite_fetcher, origin, self._urls
                    )
                except HostAwayError:
                    continue

    async def _visit_all(self, visits: anyio.abc.TaskGroup) -> None:
        summary = self._state.summary
        while not summary.stopped_by:
            while self._open_round(visits):
                await anyio.lowlevel.checkpoint()
            summary.queued = (
                self._state.frontier.queued.total() + self._open + len(self._state.waiting)
            )
            if self._is_ending() and not self._loads.polite_fetcher.hosts_away:
                for entry, check in self._policy.last_checks():
                    self._start(visits, entry, check)
            for entry, decide in () if self._open else self._visitor.last_decisions():
                self._start(visits, entry, decide)
            if not self._open:
                return
            await self._wait()
        visits.cancel_scope.cancel()

    def _is_ending(self) -> bool:
        """Whether the policy is to get no more pages, unless a check that is running finds some."""
        has_more = self._state.frontier.queued and self._has_budget()
        return not self._open or (self._open == self._policy.checking and not has_more)

    async def _wait(self) -> None:
        await self._changed.wait()
        self._changed = anyio.Event()

    def _has_budget(self) -> bool:
        return self._budget_left() > 0

    def _budget_left(self) -> int:
        spent = self._state.summary.pages + self._open + len(self._state.waiting)
        return self._state.options.max_pages - spent

    def _open_round(self, visits: anyio.abc.TaskGroup) -> bool:
        """Give each host one more visit. Gives whether any URL left the queue."""
        queued, away = self._state.frontier.queued, self._loads.polite_fetcher.hosts_away
        if waves := self._loads.sampler.waves:
            for entry in () if self._open else waves.next_wave(self._budget_left(), away):
                self._start(visits, entry, partial(self._visitor.visit, entry))
            return False
        hosts = dict.fromkeys(host for host in self._open_depths if host in queued)
        newcomers = (host for host in queued if host not in hosts and host not in away)
        room = max(0, MAX_HOSTS_AT_ONCE - len(self._open_depths))
        progress = False
        for host in [*hosts, *islice(newcomers, room)]:
            if host not in away and self._has_budget():
                progress |= self._open_next(visits, host)
        return progress

    def _open_next(self, visits: anyio.abc.TaskGroup, name: str) -> bool:
        state, pacer = self._state, self._loads.pacer
        depths = self._open_depths.get(name)
        if depths and name == SAVED_HOST:  # one at a time, so that they always teach alike
            return False
        is_in_turn = self._visitor.goes_one_at_a_time(name)
        if depths and is_in_turn:
            return False
        host = pacer.host_of(f"http://{name}") if depths else None
        if host and host.open_visits >= VISITS_PER_TAB * pacer.limit_of(host):
            return False
        # A page that is still loading may hold a shorter way to the deeper ones.
        limited = depths and state.options.max_depth is not None
        deepest = min(depths or ()) + 1 if limited else UNLIMITED_DEPTH
        entry = (
            state.frontier.take_begun(name) if is_in_turn else state.frontier.take(name, deepest)
        )
        if entry is None:
            return False
        if refusal := state.admission.refusal(entry):
            state.frontier.skip(entry, refusal)
        else:
            self._start(visits, entry, partial(self._visitor.visit, entry))
        return True

    def _start(
        self, visits: anyio.abc.TaskGroup, entry: Entry, work: Callable[[], Awaitable[None]]
    ) -> None:
        name, pacer = domain_of(entry.url), self._loads.pacer
        host = pacer.host_of(entry.url)

        async def visit() -> None:
            try:
                await work()
            except HostAwayError:
                self._state.frontier.put_back(entry)
            self._open -= 1
            self._open_depths[name] -= Counter([entry.depth])
            if not self._open_depths[name]:
                del self._open_depths[name]
            pacer.close_visit(host)
            self._changed.set()

        self._open += 1
        self._open_depths[name][entry.depth] += 1
        pacer.open_visit(host)
        visits.start_soon(visit)

    def _conclude(self) -> None:
        state, summary = self._state, self._state.summary
        if summary.stopped_by == "login_wall":
            with state.database.transaction():
                state.database.remember("has_lost_its_session", True)
                for outcome in LOST_SESSION:
                    state.page_store.reopen_failures(outcome)
        elif self._loads.polite_fetcher.hosts_away:
            summary.stopped_by = "retry_after"
        elif state.frontier.queued:
            summary.stopped_by = "max_pages"
        if summary.stopped_by in STOP_MESSAGES:
            raise CrawlError(STOP_MESSAGES[summary.stopped_by])
        if not summary.tiers:
            url, outcome, reason = state.database.execute(
                "SELECT url, outcome, json_extract(line, '$.reason') FROM pages ORDER BY id"
            ).fetchone()
            why = reason or outcome.replace("_", " ")
            raise CrawlError(f"no page could be crawled: {why if url in why else f'{url}: {why}'}")
