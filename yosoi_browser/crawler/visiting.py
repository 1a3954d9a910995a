"""One URL's way from the frontier to the ledger."""

import dataclasses
import json
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

import anyio.to_thread

from yosoi_browser.crawler.extracting import Extractor
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import Download, FetchedPage, FetchMode, PageJob
from yosoi_browser.crawler.login_watch import LoginWatch
from yosoi_browser.crawler.policy.shortcuts import CheckOutcome, ShortcutLoad, Shortcuts
from yosoi_browser.crawler.politeness.fetcher import PoliteFetcher
from yosoi_browser.crawler.politeness.pacing import Pacer
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.crawler.sampling import Sampler
from yosoi_browser.crawler.storage.outputs import CAPTURES_FOLDER
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.errors import CrawlError
from yosoi_browser.net.urls import canonical_url, origin_of
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.store.files import write_atomic

if TYPE_CHECKING:
    from yosoi_browser.regression.session_recorder import SessionRecorder

DISALLOWED = "robots.txt disallows it; --ignore-robots overrides that, if the site's owner agrees"


@dataclasses.dataclass
class Visitor:
    state: CrawlState
    polite_fetcher: PoliteFetcher
    pacer: Pacer
    extractor: Extractor
    sampler: Sampler
    deliver: Callable[[CrawledPage], Awaitable[None]]
    examples: Mapping[str, Any] | None = None
    """Of the next page, which then has to be visited alone."""
    shortcuts: Shortcuts | None = None
    session: "SessionRecorder | None" = None
    held: int = 0
    """Pages that a shortcut gave and no check has confirmed yet."""
    checking: int = 0
    """Visits that have nothing left to do but load their page afresh."""
    _login: LoginWatch = dataclasses.field(default_factory=LoginWatch)

    async def visit(self, entry: Entry) -> None:
        async with self.sampler.sampling(entry) as is_wanted:
            if is_wanted:
                await self._visit(entry)
            else:
                self.state.frontier.skip(entry, "per_template")

    async def _visit(self, entry: Entry) -> None:
        rules = await self._rules_for(entry.url)
        if isinstance(rules, Download) or not rules.allows(entry.url):
            if isinstance(rules, Download) or entry.given:
                await self._commit(entry, _refused(entry.scrubbed or entry.url, rules))
            else:
                self.state.frontier.skip(entry, "robots")
            return
        if self.shortcuts is None:
            await self._commit(entry, await self._load_afresh(entry, rules))
            return
        async with self.shortcuts.baseline_turn(entry) as is_baseline:
            if is_baseline:
                await self._baseline_load(self.shortcuts, entry, rules)
            else:
                await self._try_shortcut(self.shortcuts, entry, rules)

    async def check(self, attempt: ShortcutLoad) -> None:
        """Load a page afresh, keep that, and settle the pages that were waiting for it."""
        assert self.shortcuts
        entry, fresh = attempt.entry, None
        self.checking += 1
        try:
            rules = await self._rules_for(entry.url)
            known = rules if isinstance(rules, RobotsRules) else RobotsRules()
            fresh = await self._load_afresh(entry, known)
        finally:
            self.checking -= 1
            answered = fresh and fresh.status and fresh.status < 500 and fresh.status != 429
            verdict = self.shortcuts.compare(attempt, fresh if answered else None)
        await self._settle(verdict)
        await self._commit(entry, fresh)

    async def _baseline_load(self, shortcuts: Shortcuts, entry: Entry, rules: RobotsRules) -> None:
        fresh = await self._load_afresh(entry, rules)
        if fresh.ok:
            shortcuts.keep_baseline(entry, fresh)
            attempt = await self._attempt(entry, rules, "http")
            await self._settle(shortcuts.compare_afterwards(attempt, fresh))
        await self._commit(entry, fresh)

    async def _try_shortcut(self, shortcuts: Shortcuts, entry: Entry, rules: RobotsRules) -> None:
        attempt = await self._attempt(entry, rules, shortcuts.mode_for(entry))
        if shortcuts.is_empty_shell(attempt):
            attempt = await self._attempt(entry, rules, shortcuts.mode_for(entry))
        if attempt.page.outcome == "did_not_move":
            # Neighbouring URLs may have the same records, as the versions of one item do. A move
            # from some other page can still be believed.
            self.pacer.host_of(entry.url).parts_neighbours = True
            attempt = await self._attempt(entry, rules, shortcuts.mode_for(entry))
        page = attempt.page
        # A worker that had no tab in the application has loaded the page afresh.
        if attempt.mode == "browser" or (page.tier == "browser" and page.status):
            await self._commit(entry, await self._completed(entry, page))
            return
        with shortcuts.revisiting(attempt) as baselines:
            for first, fresh in baselines:
                shortcuts.credit(await self._attempt(first, rules, attempt.mode), fresh)
        pages_left = math.inf if attempt.follows_links else self.state.frontier.queued.total()
        if await shortcuts.hold(attempt, pages_left):
            self.held += 1
            attempt.template = self.sampler.template_of(page)
            with self.state.database.transaction():
                self.state.admission.admit_links(entry, page)
        else:
            await self.check(attempt)

    async def _attempt(self, entry: Entry, rules: RobotsRules, mode: FetchMode) -> ShortcutLoad:
        started_at = time.monotonic()
        page = await self.polite_fetcher.fetch(self._job(entry, rules, mode))
        if page.tier != "browser" and await self._refusal_of_redirect(entry, page):
            page = dataclasses.replace(page, outcome="redirected")
        return ShortcutLoad(
            entry, mode, page, started_at, time.monotonic(), self._follows_links(entry)
        )

    async def _load_afresh(self, entry: Entry, rules: RobotsRules) -> FetchedPage:
        return await self._completed(
            entry, await self.polite_fetcher.fetch(self._job(entry, rules))
        )

    async def _settle(self, verdict: CheckOutcome) -> None:
        self.held -= len(verdict.to_redo)
        with self.state.database.transaction():
            self.state.page_store.count("retries", "shortcut_mismatch", len(verdict.to_redo))
            for redone in verdict.to_redo:
                self.state.frontier.put_back(redone.entry)
        for held in verdict.confirmed:
            page = await self.extractor.complete(held.page, learns=False)
            await self._commit(held.entry, page, held.template)
            self.held -= 1

    async def _rules_for(self, url: str) -> RobotsRules | Download:
        if self.state.options.ignore_robots:
            return RobotsRules()
        return await self.polite_fetcher.robots_for(url)

    def _follows_links(self, entry: Entry) -> bool:
        deepest = self.state.options.max_depth
        return deepest is None or entry.depth < deepest

    def _job(self, entry: Entry, rules: RobotsRules, mode: FetchMode = "browser") -> PageJob:
        options, host = self.state.options, self.pacer.host_of(entry.url)
        return PageJob(
            entry.url,
            mode,
            selectors=self.extractor.selectors_for(entry.url),
            robots=rules,
            next_clicks=options.max_next if self._follows_links(entry) else 0,
            click_delay=host.delay or host.spacing,
            is_suspect=entry.family is not None,
            wants_thumbnail=mode == "browser" and self.sampler.wants_thumbnail(entry.url),
            wants_capture=bool(self.examples),
        )

    async def _completed(self, entry: Entry, page: FetchedPage) -> FetchedPage:
        if refusal := await self._refusal_of_redirect(entry, page):
            reason = f"it redirects to {page.final_url}, which is not crawled ({refusal})"
            page = FetchedPage(page.url, refusal, reason, page.status, final_url=page.final_url)
        page = await self.extractor.complete(page, self.examples)
        if page.ok:
            self.examples = None
        return page

    async def _refusal_of_redirect(self, entry: Entry, page: FetchedPage) -> str | None:
        if not page.ok or not page.landed_at or not _has_moved(entry, page):
            return None
        if refusal := self.state.admission.refusal_after_redirect(entry, page.landed_at):
            return refusal
        if origin_of(page.landed_at) == origin_of(entry.url):
            return None  # the worker had these rules
        rules = await self._rules_for(page.landed_at)
        return None if isinstance(rules, RobotsRules) and rules.allows(page.landed_at) else "robots"

    async def _commit(self, entry: Entry, page: FetchedPage, held_as: str | None = None) -> None:
        """A page that was held has had its template assigned and its links admitted."""
        state = self.state
        if page.outcome == "private_address" and not entry.given:
            state.frontier.skip(entry, page.outcome)
            return
        await self._write_evidence(entry, page)
        template = held_as or self.sampler.template_of(page)
        with state.database.transaction():
            crawled = state.page_store.add(entry, page, template)
            if page.ok and page.landed_at and _has_moved(entry, page):
                state.frontier.cover(canonical_url(page.landed_at))
            if not held_as:
                state.admission.admit_links(entry, page)
        await self.deliver(crawled)
        if self.examples:
            raise CrawlError(
                f"the first page, which --example describes, could not be had: {page.url}:"
                f" {page.reason or page.outcome}"
            )
        if self._login.has_lost_the_session(page):
            state.summary.stopped_by = "login_wall"

    async def _write_evidence(self, entry: Entry, page: FetchedPage) -> None:
        """Before the done mark, so that a page is never done without it."""
        capture = page.screens[0].capture if page.screens else None
        if capture and self.session and page.recording:
            await self.session.add(page.recording, capture)
        if capture and self.state.options.keep_captures:
            path = self.state.folder / CAPTURES_FOLDER / f"{entry.id}.json"
            await anyio.to_thread.run_sync(
                lambda: write_atomic(path, json.dumps(capture.to_json()))
            )


def _has_moved(entry: Entry, page: FetchedPage) -> bool:
    return page.landed_at != entry.url and canonical_url(page.landed_at or "") != canonical_url(
        entry.url
    )


def _refused(url: str, rules: RobotsRules | Download) -> FetchedPage:
    shown = Redactor().url(url)
    if isinstance(rules, RobotsRules):
        return FetchedPage(shown, "robots", DISALLOWED)
    if rules.status is None:
        return FetchedPage(shown, rules.outcome, rules.reason)
    reason = (
        f"robots.txt answered {rules.status}, which forbids the whole site for now;"
        " try later, or use --ignore-robots"
    )
    return FetchedPage(shown, "robots_unreachable", reason)
