"""A contract's selectors over a run: serve what is cached, learn what is not, and keep it."""

import logging
import threading
from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

from yosoi_browser.capture import PageCapture
from yosoi_browser.contract.base import Contract
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.fingerprint import page_shape_fp
from yosoi_browser.page.dom import Document
from yosoi_browser.page.secrets import Scrubber
from yosoi_browser.page.urls import domain_of, url_pattern
from yosoi_browser.pipeline.audit import failures, route_on
from yosoi_browser.pipeline.cached import CachedSelectors
from yosoi_browser.pipeline.lesson import Adviser, Lesson
from yosoi_browser.pipeline.outcome import extraction_of
from yosoi_browser.pipeline.ownership import Owner, stored
from yosoi_browser.pipeline.resolve import Choice, is_absent, is_worth_keeping
from yosoi_browser.pipeline.reuse import AtomShelf
from yosoi_browser.pipeline.routes import page_digest, with_route
from yosoi_browser.pipeline.run_memory import RunMemory
from yosoi_browser.selectors.atoms import Trust
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.store.atom_store import AtomStore
from yosoi_browser.store.folder import StateFolder
from yosoi_browser.store.selector_cache import SelectorCache

logger = logging.getLogger(__name__)
SIBLINGS_KEPT = 3


class Learner:
    """Its methods block, and may be called from several threads."""

    def __init__(
        self,
        contract: type[Contract],
        state: StateFolder,
        counts: Counter[str],
        *,
        trust: Trust,
        force: bool,
        adviser: Adviser | None,
    ) -> None:
        self._contract, self._state, self._counts = contract, state, counts
        self._trust, self._force, self._adviser = trust, force, adviser
        self._owner = Owner.of(contract)
        self._cache, self._atoms = SelectorCache(state), AtomStore(state.atoms)
        self._views: dict[str, tuple[list[SelectorSet], CachedSelectors]] = {}
        self._recent: deque[Document] = deque(maxlen=SIBLINGS_KEPT)
        self._learning = threading.Lock()
        self._loading = threading.Lock()

    def cached(self, url: str) -> CachedSelectors:
        """The same object for as long as the domain's cache file is unchanged."""
        domain, owner = domain_of(url), self._owner
        with self._loading:
            known = self._views.get(domain)
            if known is None and self._force:
                self._cache.update(domain, lambda sets: owner.forget(sets, owner.identities))
            sets = self._cache.load(domain)
            if known is None or known[0] is not sets:
                run = known[1].run if known else RunMemory()
                view = CachedSelectors(self._contract, self._admitted(sets), run)
                self._views[domain] = known = sets, view
        return known[1]

    def _admitted(self, sets: list[SelectorSet]) -> list[SelectorSet]:
        if self._force:
            sets = [s for s in sets if self._owner.owns(s) or s.contract is None]
        if self._trust == "yellow":
            return sets
        return [s.without(*(n for n, e in s.evidence.items() if e.quarantined)) for s in sets]

    def extract(self, page: PageCapture, examples: Mapping[str, Any]) -> Extraction:
        extraction = None if examples else self.cached(page.final_url).extract(page)
        if extraction is None:
            # Tabs that want the same discovery wait here, and then find it in the cache.
            with self._learning:
                extraction = self._attend_to(page, examples)
        return extraction

    def _attend_to(self, page: PageCapture, examples: Mapping[str, Any]) -> Extraction:
        cached = self.cached(page.final_url)
        lesson = Lesson(cached, page, examples)
        before = choice = lesson.before
        sought = cached.sought(before)
        if examples or cached.wants_a_look(page, before):
            shelf = AtomShelf(self._atoms, self._trust, self._owner, page)
            adviser = self._adviser if self._is_worth_a_call(cached, page, before) else None
            lesson.run(None if self._force else shelf, adviser, self._siblings(page))
            taught = any(name in examples for name in lesson.learnt)
            if lesson.learnt and (taught or is_worth_keeping(before, lesson.verification)):
                choice = self._keep(cached, page, lesson)
                shelf.keep(choice.verification, lesson.sources)
            else:
                lesson.heals.clear()
                if before.fits:
                    choice = Choice(lesson.verification, fits=True)
            if sought and (
                left := cached.sought(choice if lesson.learnt and choice.fits else before)
            ):
                cached.run.found_nothing(page, left)
            self._log(page, lesson, cached.run)
        if choice is before or not lesson.learnt:
            self._audit(cached, page, before)
        warnings = [
            f"{name} is pinned, overridden or frozen, and does not give its example"
            for name, check in choice.verification.checks.items()
            if lesson.contradicted(check)
            and self._owner.is_locked(check.field, choice.verification.selector_set)
        ]
        return extraction_of(
            page,
            self._contract,
            choice,
            lesson.notes,
            heals=tuple(lesson.heals),
            missing_examples=tuple(lesson.missing_examples),
            warnings=tuple(warnings),
        )

    def _is_worth_a_call(self, cached: CachedSelectors, page: PageCapture, choice: Choice) -> bool:
        """A model is asked once for a template, and not about what is likely just absent."""
        checks = [
            c for c in choice.verification.checks.values() if cached.needs_discovery(choice, c)
        ]
        likely_absent = bool(checks) and all(is_absent(choice, check) for check in checks)
        return not likely_absent and not cached.run.looks(page, cached.sought(choice))

    def _siblings(self, page: PageCapture) -> list[Document]:
        route = domain_of(page.final_url), url_pattern(page.final_url)
        found = [
            document
            for document in self._recent
            if document.url != page.final_url
            and (domain_of(document.url), url_pattern(document.url)) == route
        ]
        self._recent.append(page.document)
        return found

    def _keep(self, cached: CachedSelectors, page: PageCapture, lesson: Lesson) -> Choice:
        """Write the lesson down. A heal or a new template adds a set, and overwrites nothing."""
        owner, domain = self._owner, domain_of(page.final_url)
        found = lesson.verification.selector_set
        is_new = not lesson.before.fits or all(known.id != found.id for known in cached.sets)
        replaces = found.id if lesson.heals and not is_new else None
        route = route_on(page, lesson.verification)
        routes = (route,) if is_new else with_route(found.routes, route)
        shared = len(found.fingerprints) > 1
        if is_new or replaces or (lesson.retaught and shared):
            checks = lesson.verification.checks
            unfit = [
                n for n, c in checks.items() if not c.served and not owner.is_locked(c.field, found)
            ]
            found = found.without(
                *(found.snapshots.keys() - checks.keys()), *(unfit if is_new else ())
            )
            primaries = {name: str(s.primary) for name, s in found.snapshots.items()}
            found = owner.claimed(found, primaries, route)
            found = found.changed(learnt_on=page_digest(page.final_url), shape=page_shape_fp(page))
        fingerprints = tuple(sorted({*found.fingerprints, owner.fingerprint}))
        found = found.changed(contract=owner.name, fingerprints=fingerprints, routes=routes)

        def change(sets: list[SelectorSet]) -> list[SelectorSet]:
            return stored(
                owner.forget(sets, lesson.retaught) if lesson.retaught else sets, found, replaces
            )

        self._cache.update(domain, change)
        origins = Counter(lesson.learnt.values())
        self._counts.update(
            discoveries=origins["discovered"] + origins["model"],
            atom_hits=origins["atom"],
            heals=len(lesson.heals),
        )
        return Choice(type(lesson.verification)(found, lesson.verification.checks), fits=True)

    def _audit(self, cached: CachedSelectors, page: PageCapture, choice: Choice) -> None:
        if found := cached.unsaved(page, choice):
            self._cache.update(domain_of(page.final_url), lambda sets: stored(sets, found, None))
            cached.run.flagged.update((found.id, name) for name in failures(choice))

    def _log(self, page: PageCapture, lesson: Lesson, run: RunMemory) -> None:
        lines = [str(heal) for heal in lesson.heals]
        for name, note in lesson.notes.items():
            lines.append(f"{name}: {note.get('origin', 'not found')}: {note.get('reason', '')}")
            lines += [f"{name}: tried {attempt}" for attempt in note.get("attempts", ())]
            if name not in lesson.learnt and "reason" in note:
                run.reasons[name] = note["reason"]
        for line in lines:
            message = Scrubber().text(f"{page.final_url} {line}")
            logger.debug("%s", message)
            self._state.log(message)
