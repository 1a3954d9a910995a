"""`--fast`: try the cheaper tiers, and hold their pages until a fresh load has confirmed them."""

import dataclasses
import math
import time
from collections.abc import Iterator
from functools import partial

from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import FetchedPage, FetchMode
from yosoi_browser.crawler.policy.default import Commit, LoadPolicy, Work
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.policy.shortcuts import CheckOutcome, ShortcutLoad, Shortcuts
from yosoi_browser.crawler.politeness.robots import RobotsRules


class FastPolicy(LoadPolicy):
    def __init__(self, loads: PageLoads, commit: Commit, shortcuts: Shortcuts) -> None:
        super().__init__(loads, commit)
        self._shortcuts = shortcuts

    async def load(self, entry: Entry, rules: RobotsRules) -> None:
        if not entry.request.is_plain:  # only a tab can post a page's form or take its steps
            await super().load(entry, rules)
            return
        async with self._shortcuts.baseline_turn(entry) as is_baseline:
            await (self._baseline_load if is_baseline else self._try_shortcut)(entry, rules)

    def last_checks(self) -> Iterator[tuple[Entry, Work]]:
        for attempt in self._shortcuts.last_checks():
            self.held -= 1
            yield attempt.entry, partial(self._check, attempt)

    async def _check(self, attempt: ShortcutLoad) -> None:
        """Load a page afresh, keep that, and settle the pages that were waiting for it."""
        entry, fresh = attempt.entry, None
        self.checking += 1
        try:
            rules = await self._loads.rules_for(entry.url)
            known = rules if isinstance(rules, RobotsRules) else RobotsRules()
            fresh = await self._loads.afresh(entry, known)
        finally:
            self.checking -= 1
            verdict = self._shortcuts.compare(attempt, fresh if _is_telling(fresh) else None)
        await self._settle(verdict)
        await self._commit(entry, fresh)

    async def _baseline_load(self, entry: Entry, rules: RobotsRules) -> None:
        fresh = await self._loads.afresh(entry, rules)
        if fresh.ok and not (fresh.awaits_others or fresh.awaits_its_template):
            self._shortcuts.keep_baseline(entry, fresh)
            attempt = await self._attempt(entry, rules, "http")
            await self._settle(self._shortcuts.compare_afterwards(attempt, fresh))
        await self._commit(entry, fresh)

    async def _try_shortcut(self, entry: Entry, rules: RobotsRules) -> None:
        attempt = await self._attempt(entry, rules, self._shortcuts.mode_for(entry))
        if self._shortcuts.is_empty_shell(attempt):
            attempt = await self._attempt(entry, rules, self._shortcuts.mode_for(entry))
        if attempt.page.outcome == "did_not_move":
            # Neighbouring URLs may have the same records, as the versions of one item do. A move
            # from some other page can still be believed.
            self._loads.pacer.host_of(entry.url).parts_neighbours = True
            attempt = await self._attempt(entry, rules, self._shortcuts.mode_for(entry))
        page = attempt.page
        # A worker that had no tab in the application has loaded the page afresh.
        if attempt.mode == "browser" or (page.tier == "browser" and page.status):
            await self._commit(entry, await self._loads.completed(entry, page))
            return
        with self._shortcuts.revisiting(attempt) as baselines:
            for first, fresh in baselines:
                self._shortcuts.credit(await self._attempt(first, rules, attempt.mode), fresh)
        pages_left = (
            math.inf if attempt.follows_links else self._loads.state.frontier.queued.total()
        )
        if await self._shortcuts.hold(attempt, pages_left):
            self.held += 1
            attempt.template = self._loads.sampler.template_of(page)
            with self._loads.state.database.transaction():
                self._loads.state.admission.admit_links(entry, page)
        else:
            await self._check(attempt)

    async def _attempt(self, entry: Entry, rules: RobotsRules, mode: FetchMode) -> ShortcutLoad:
        started_at = time.monotonic()
        page = await self._loads.fetch(entry, rules, mode)
        if page.tier != "browser" and self._loads.refusal_of_redirect(entry, page):
            page = dataclasses.replace(page, outcome="redirected")
        return ShortcutLoad(
            entry, mode, page, started_at, time.monotonic(), self._loads.follows_links(entry)
        )

    async def _settle(self, verdict: CheckOutcome) -> None:
        self.held -= len(verdict.to_redo)
        with self._loads.state.database.transaction():
            self._loads.state.page_store.count("retries", "shortcut_mismatch", len(verdict.to_redo))
            for redone in verdict.to_redo:
                self._loads.state.frontier.put_back(redone.entry)
        for held in verdict.confirmed:
            page = await self._loads.extractor.complete(held.page, learns=False)
            await self._commit(held.entry, page, held.template)
            self.held -= 1


def _is_telling(fresh: FetchedPage | None) -> bool:
    """Whether a fresh load shows what the page gives, so that a shortcut can be held against it."""
    if fresh is None or fresh.awaits_its_template:
        return False
    return bool(fresh.status and fresh.status < 500 and fresh.status != 429)
