"""`--fast`: try the cheaper tiers, and hold their pages until a fresh load has confirmed them."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from yosoi_browser.crawler.fetched import FetchedPage, WaitReason
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import FetchMode
from yosoi_browser.crawler.policy.addresses import SettledAddresses
from yosoi_browser.crawler.policy.default import Commit, LoadPolicy, Work
from yosoi_browser.crawler.policy.first_pages import FirstPages
from yosoi_browser.crawler.policy.kinds import ShortcutLoad
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.policy.recipe_book import RecipeBook, RouteCalls
from yosoi_browser.crawler.policy.shortcuts import CheckOutcome, Shortcuts
from yosoi_browser.crawler.policy.tier_notes import TierNotes
from yosoi_browser.crawler.politeness.fetcher import HostAwayError
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.net.routes import siblings_of
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)


class FastPolicy(LoadPolicy):
    def __init__(
        self, loads: PageLoads, commit: Commit, shortcuts: Shortcuts, *, needs_markup: bool
    ) -> None:
        super().__init__(loads, commit)
        self._shortcuts, self._needs_markup = shortcuts, needs_markup
        self._book, self._notes = RecipeBook(), TierNotes(loads.state.summary)
        self._first_pages = FirstPages()
        self._addresses = SettledAddresses(loads.state.redactor)
        self._untried: dict[int, set[str]] = {}
        """The pages that were loaded before there were selectors, each with its new links."""

    async def load(self, entry: Entry, rules: RobotsRules) -> None:
        if not entry.request.is_plain:  # only a tab can post a page's form or take its steps
            await super().load(entry, rules)
            return
        async with (
            self._first_pages.turn(entry.url),
            self._shortcuts.baselines.turn(entry) as is_baseline,
        ):
            await (self._baseline_load(entry) if is_baseline else self._try_shortcut(entry, rules))

    async def load_in_a_tab(self, entry: Entry, rules: RobotsRules) -> FetchedPage:
        """Beside the pages of its rows a list costs little, so only one without them is hurried."""
        loads, options = self._loads, self._loads.state.options
        extractor = loads.extractor
        selectors = extractor.selectors_for(entry.url)
        if self._needs_markup or not selectors or extractor is not loads.list_extractor:
            return await super().load_in_a_tab(entry, rules)
        learn = None
        if not (selectors.sets or options.cluster or options.workers):
            learn = partial(extractor.learn_from, examples=loads.examples)
        mode: FetchMode = "browser" if loads.examples and not learn else "list_by_calls"
        page = await loads.fetch(entry, rules, mode, learn=learn, exclude=options.exclude)
        if page.links.why_clicked:
            self._notes.explain(siblings_of(entry.url), {"api": page.links.why_clicked})
        return await loads.completed(entry, page)

    async def note(self, entry: Entry, page: FetchedPage) -> None:
        new_links = self._untried.pop(entry.id, None)
        if not (page.ok and entry.request.is_plain):
            return
        if new_links is None:
            new_links = self._new_links(entry, page)
        elif page.records and self._shortcuts.ladder.mode_for(entry.url) == "http":
            with contextlib.suppress(HostAwayError):
                await self._try_http_afterwards(entry, page, new_links)
        calls, route = self._calls_for(entry), siblings_of(entry.url)
        is_current = page.reading.corrections == self._loads.extractor.corrections
        if calls and is_current and not calls.learner.has_given_up:
            traits = calls.traits
            has_strayed = not self._addresses.is_as_expected(entry.url, page)
            await calls.learn(entry, page, new_links, has_strayed=has_strayed)
            if calls.traits != traits:
                await self._settle(self._shortcuts.withdraw(traits))
        if page.response.tier == "api" and calls and (recipe := calls.learner.recipe):
            self._notes.describe(route, recipe, recipe.described())
        self._notes.count(route, page.response.tier, partial(self._reasons_for, entry))

    def _calls_for(self, entry: Entry) -> RouteCalls | None:
        extractor = self._loads.extractor
        if self._needs_markup or not extractor.selectors_for(entry.url):
            return None
        return self._book.calls_for(entry.url, extractor.corrections)

    def _reasons_for(self, entry: Entry) -> dict[str, str]:
        reasons = self._shortcuts.ladder.reasons_for(entry.url)
        if calls := self._calls_for(entry):
            return reasons | {"api": calls.reason}
        if self._needs_markup:
            return reasons | {"api": "it gives records only, and this crawl keeps markup too"}
        if self._loads.extractor.selectors_for(entry.url):
            return reasons | {"api": "the site has too many routes to learn the calls of all"}
        return reasons | {"api": "it gives records only, and no field was named"}

    def _job_fields(self, entry: Entry) -> dict[str, Any]:
        calls = self._calls_for(entry)
        return {"wants_responses": bool(calls and not calls.learner.has_given_up)}

    async def _afresh(self, entry: Entry) -> FetchedPage:
        rules = await self._rules_for(entry)
        fresh = await self._loads.afresh(entry, rules, **self._job_fields(entry))
        self._addresses.note(entry.url, fresh)
        return fresh

    def _at_its_address(self, attempt: ShortcutLoad) -> ShortcutLoad:
        """As late as can be, since a fresh load may have taught that address meanwhile."""
        attempt.page = self._addresses.settled(attempt.entry.url, attempt.page)
        return attempt

    async def _rules_for(self, entry: Entry) -> RobotsRules:
        rules = await self._loads.rules_for(entry.url)
        return rules if isinstance(rules, RobotsRules) else RobotsRules()

    async def _commit_fresh(self, entry: Entry, fresh: FetchedPage) -> None:
        if fresh.waits_for is WaitReason.SAMPLE:
            self._untried[entry.id] = self._new_links(entry, fresh)
        await self._commit(entry, fresh)

    def _new_links(self, entry: Entry, *pages: FetchedPage | None) -> set[str]:
        """Those by which the crawl would gain a page."""
        links = {link for page in pages if page for link in page.links.urls}
        admission, follows = self._loads.state.admission, self._loads.follows_links(entry)
        return {link for link in links if follows and admission.is_new(entry, link)}

    def last_checks(self) -> Iterator[tuple[Entry, Work]]:
        for attempt in self._shortcuts.last_checks():
            self._waiting.remove(attempt.entry)
            yield attempt.entry, partial(self._check, attempt)

    async def _check(self, attempt: ShortcutLoad) -> None:
        """Load a page afresh, keep that, and settle the pages that were waiting for it."""
        entry, fresh = attempt.entry, None
        self.checking += 1
        try:
            fresh = await self._afresh(entry)
        finally:
            self.checking -= 1
            new_links = self._new_links(entry, attempt.page, fresh)
            if fresh and fresh.records and self._came_too_early(attempt):
                self._untried[entry.id] = new_links
            is_telling = _is_telling(fresh) and entry.id not in self._untried
            self._at_its_address(attempt)
            verdict = self._shortcuts.compare(attempt, fresh if is_telling else None, new_links)
        if attempt.mode == "api" and verdict.mismatch and (calls := self._calls_for(entry)):
            calls.learner.give_up(verdict.mismatch)
        await self._settle(verdict)
        await self._commit_fresh(entry, fresh)

    def _came_too_early(self, attempt: ShortcutLoad) -> bool:
        """Whether the selectors for it have only been learnt since."""
        is_outdated = attempt.selectors is not self._loads.extractor.selectors_for(
            attempt.entry.url
        )
        return attempt.mode == "http" and attempt.kind is None and is_outdated

    async def _baseline_load(self, entry: Entry) -> None:
        fresh = await self._afresh(entry)
        if _is_read(fresh):
            self._shortcuts.baselines.keep(entry, fresh)
            await self._try_http_afterwards(entry, fresh, set())
        await self._commit_fresh(entry, fresh)

    async def _try_http_afterwards(self, entry: Entry, fresh: FetchedPage, new: set[str]) -> None:
        """`new` are links that were new when the page was loaded."""
        attempt = await self._attempt(entry, await self._rules_for(entry), "http")
        self._at_its_address(attempt)
        new_links = new | self._new_links(entry, attempt.page, fresh)
        await self._settle(self._shortcuts.compare_afterwards(attempt, fresh, new_links))

    def _mode_for(self, entry: Entry) -> FetchMode:
        if self._shortcuts.is_redone(entry):
            return "browser"
        mode, calls = self._shortcuts.ladder.mode_for(entry.url), self._calls_for(entry)
        ramp = self._loads.pacer.ramp
        if mode == "browser" and ramp and not (calls and calls.learner.recipe):
            ramp.lift()
        if mode == "http" or calls is None:
            return mode
        if calls.learner.recipe:
            return "api"
        return "browser" if calls.takes_a_render() else mode

    async def _try_shortcut(self, entry: Entry, rules: RobotsRules) -> None:
        attempt = await self._attempt(entry, rules, self._mode_for(entry))
        if self._shortcuts.ladder.is_empty_shell(attempt):
            attempt = await self._attempt(entry, rules, self._mode_for(entry))
        if attempt.page.outcome == "did_not_move":
            # Neighbouring URLs may have the same records, as the versions of one item do. A move
            # from some other page can still be believed.
            self._loads.pacer.host_of(entry.url).parts_neighbours = True
            attempt = await self._attempt(entry, rules, self._mode_for(entry))
        if _was_refused(attempt) and (calls := self._calls_for(entry)):
            async with calls.rendering:
                if calls.learner.recipe not in (None, attempt.recipe):
                    attempt = await self._attempt(entry, rules, "api")
                if _was_refused(attempt):
                    logger.debug("%s needs the browser: %s", entry.url, attempt.page.reason)
                    calls.note_refusal(attempt.page.reason)
                    await self._commit_fresh(entry, await self._afresh(entry))
                    return
        await self._commit_or_hold(attempt, rules)

    async def _commit_or_hold(self, attempt: ShortcutLoad, rules: RobotsRules) -> None:
        entry, page = attempt.entry, attempt.page
        # A worker that had no tab in the application, or no credentials, has loaded it afresh.
        if attempt.mode == "browser" or (page.response.tier == "browser" and page.response.status):
            fresh = await self._loads.completed(entry, page)
            self._addresses.note(entry.url, fresh)
            if attempt.mode == "browser" and _is_read(fresh):
                self._shortcuts.baselines.keep(entry, fresh)
            await self._commit_fresh(entry, fresh)
            return
        with self._shortcuts.revisiting(attempt) as baselines:
            for first, fresh in baselines:
                revisit = await self._attempt(first, rules, attempt.mode)
                self._shortcuts.credit(self._at_its_address(revisit), fresh)
        pages_left = (
            math.inf if attempt.follows_links else self._loads.state.frontier.queued.total()
        )
        if await self._shortcuts.hold(attempt, pages_left):
            self._waiting.add(entry, page, WaitReason.CHECK)
            attempt.template = self._loads.sampler.template_of(page)
            with self._loads.state.database.transaction():
                self._loads.state.admission.admit_links(entry, page)
        else:
            await self._check(attempt)

    async def _attempt(self, entry: Entry, rules: RobotsRules, mode: FetchMode) -> ShortcutLoad:
        started_at, selectors = time.monotonic(), self._loads.extractor.selectors_for(entry.url)
        calls = self._calls_for(entry) if mode == "api" else None
        recipe, more = calls.learner.recipe if calls else None, self._job_fields(entry)
        if calls and recipe:
            traits, exclude = calls.traits, self._loads.state.options.exclude
            page = await self._loads.fetch(
                entry, rules, mode, recipe=recipe, exclude=exclude, **more
            )
            page = calls.completed(page, traits)
        else:
            mode = "browser" if mode == "api" else mode  # its recipe has just been withdrawn
            page = await self._loads.fetch(entry, rules, mode, **more)
        if page.response.tier != "browser" and self._loads.refusal_of_redirect(entry, page):
            page = dataclasses.replace(page, outcome="redirected")
        follows = self._loads.follows_links(entry)
        attempt = ShortcutLoad(
            entry, mode, page, started_at, time.monotonic(), follows, recipe, selectors
        )
        if calls and page.response.tier == "api" and not follows:  # links take proofs of their own
            self._shortcuts.credit_pages_learnt_from(attempt, calls.proofs)
        return attempt

    async def _settle(self, verdict: CheckOutcome) -> None:
        with self._loads.state.database.transaction():
            self._loads.state.page_store.count("retries", "shortcut_mismatch", len(verdict.to_redo))
            for redone in verdict.to_redo:
                self._waiting.remove(redone.entry)
                self._loads.state.frontier.put_back(redone.entry)
        for held in map(self._at_its_address, verdict.confirmed):
            page = await self._loads.extractor.complete(held.page, learns=False)
            await self._commit(held.entry, page, held.template)


def _is_read(page: FetchedPage) -> bool:
    return page.ok and not page.waits_for


def _was_refused(attempt: ShortcutLoad) -> bool:
    """The `api` tier makes no second try, even where it has rendered the page."""
    page = attempt.page
    return attempt.mode == "api" and (not page.ok or page.response.stop_reason == "request_failed")


def _is_telling(fresh: FetchedPage | None) -> bool:
    """Whether a fresh load shows what the page gives, so that a shortcut can be held against it."""
    if fresh is None or fresh.waits_for:
        return False
    return bool(
        fresh.response.status and fresh.response.status < 500 and fresh.response.status != 429
    )
