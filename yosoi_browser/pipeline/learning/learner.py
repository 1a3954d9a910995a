"""A contract's selectors over a run: serve what is cached, learn what is not, and keep it."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.discovery.context import marks_of
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.discovery.slots import has_labels_for
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.atom_lookup import AtomLookup
from yosoi_browser.pipeline.learning.lesson import Adviser, Lesson
from yosoi_browser.pipeline.learning.results import LessonResult, on_other_pages
from yosoi_browser.pipeline.serving.audit import failures
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.contract_sets import ContractSets, stored
from yosoi_browser.pipeline.serving.fit import PAGES_THAT_SETTLE
from yosoi_browser.pipeline.serving.run_memory import NO_RECORD, RunMemory
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.selectors.atoms import Trust
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.store.atom_store import AtomStore
from yosoi_browser.store.folder import StateFolder
from yosoi_browser.store.selector_cache import SelectorCache

logger = get_logger(__name__)

Change = Callable[[list[SelectorSet]], list[SelectorSet]]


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
        audit: bool = False,
    ) -> None:
        self._adds_audit = audit
        self.marks_rows = False
        """Set before the first page, by a crawl that follows a list."""
        self._contract, self._state, self._counts = contract, state, counts
        self._trust, self._force, self._adviser = trust, force, adviser
        self._owner = ContractSets.of(contract)
        self._cache, self._atoms = SelectorCache(state), AtomStore(state.atoms)
        self._views: dict[str, tuple[list[SelectorSet], CachedSelectors]] = {}
        self._written: set[str] = set()
        self._learning = threading.Lock()
        self._loading = threading.Lock()

    def cached(self, url: str) -> CachedSelectors:
        """The same object for as long as the domain's cache file is unchanged."""
        domain = domain_of(url)
        with self._loading:
            known, sets = self._views.get(domain), self._cache.load(domain)
            if known is None or known[0] is not sets:
                run = known[1].run if known else RunMemory()
                admitted = self._admitted(self._unless_forced(domain, sets))
                view = CachedSelectors(self._contract, admitted, run, audit=self._adds_audit)
                view.marks_rows = self.marks_rows
                self._views[domain] = known = sets, view
        return known[1]

    def extract(self, page: PageCapture, examples: Mapping[str, Any]) -> Extraction:
        extraction = None if examples else self.cached(page.final_url).extract(page)
        if extraction is not None:
            return extraction
        # Tabs that want the same discovery wait here, and then find it in the cache.
        with self._learning:
            cached = self.cached(page.final_url)
            if examples or cached.has_to_learn(page):
                return self._learn([page], (), examples)[0]
            choice = cached.choice(page)
            if found := cached.unsaved(page, choice):
                self._store(page, lambda sets: stored(sets, found, None))
                cached.run.flagged.update(
                    (found.id, name) for name in failures(choice.verification)
                )
            return cached.verify(page)

    def extract_sample(
        self, pages: Sequence[PageCapture], earlier: Sequence[PageCapture]
    ) -> list[Extraction]:
        """The extractions of one template's `pages`, from what holds on all of them and on the
        `earlier` ones."""
        with self._learning:
            return self._learn(pages, earlier, {})

    def findable(self, page: PageCapture) -> set[str]:
        """The fields that discovery would leave the page with. Nothing is kept."""
        with self._learning:
            checks = Lesson(self.cached(page.final_url), [page]).run().verification(page).checks
        return {name for name, check in checks.items() if check.served}

    def would_fit(self, page: PageCapture) -> bool:
        with self._learning:
            cached = self.cached(page.final_url)
            return LessonResult(cached, Lesson(cached, [page]).run()).is_kept

    def _learn(
        self,
        pages: Sequence[PageCapture],
        earlier: Sequence[PageCapture],
        examples: Mapping[str, Any],
    ) -> list[Extraction]:
        lead, cached = pages[0], self.cached(pages[0].final_url)
        atoms = AtomLookup(self._atoms, self._trust, self._owner, lead)
        lesson = Lesson(cached, pages, earlier, examples)
        result = LessonResult(cached, lesson.run(None if self._force else atoms, self._adviser))
        apart = [] if result.is_kept else self._of_other_templates(pages, earlier)
        alone = {page.source: self._learn([page], (), {})[0] for page in apart}
        kept = None if apart else self._keep(cached, lesson, result)
        if kept and result.is_kept and lesson.sources:
            atoms.keep(replace(lesson.verification(lead), selector_set=kept), lesson.sources)
        self._remember(cached.run, lesson, result)
        self._log(lesson)
        extractions = result.extractions(self.cached(lead.final_url), kept)
        return [alone.get(page.source, one) for page, one in zip(pages, extractions, strict=True)]

    def _of_other_templates(
        self, pages: Sequence[PageCapture], earlier: Sequence[PageCapture]
    ) -> Sequence[PageCapture]:
        """A few pages may look alike by chance, unless their URLs bear it out. And one template
        may show any table of an application, which only its headings tell apart."""
        sample = [*pages, *earlier]
        sections = {Route.of(page.final_url).section for page in sample}
        is_one_route = len(sections) == 1 and sections.pop().says_what
        if 1 < len(sample) < PAGES_THAT_SETTLE and not is_one_route:
            return pages
        labelled = [page for page in sample if has_labels_for(page.source, self._owner.fields)]
        return [] if len(labelled) == len(sample) else [page for page in pages if page in labelled]

    def _keep(
        self, cached: CachedSelectors, lesson: Lesson, result: LessonResult
    ) -> SelectorSet | None:
        found = result.set_to_keep()
        if found is None:
            return None
        refuted = lesson.old.snapshots.keys() - found.snapshots.keys() - lesson.examples.keys()

        def change(sets: list[SelectorSet]) -> list[SelectorSet]:
            if retaught := [name for name in lesson.retaught if name in lesson.origins]:
                sets = self._owner.forget(sets, retaught)
            if lesson.before.fits:
                sets = [one.without(*refuted) if one.id == found.id else one for one in sets]
            return stored(sets, found, result.replaces)

        if found not in cached.sets:
            self._store(lesson.pages[0], change)
        for page in lesson.pages:
            cached.run.flagged.update(
                (found.id, name) for name in failures(lesson.verification(page))
            )
        if result.is_kept:
            origins = Counter(lesson.origins.values())
            atoms, heals = origins["atom"], origins["healed"]
            self._counts.update(discoveries=origins.total() - atoms, atom_hits=atoms, heals=heals)
        return found

    def _remember(self, run: RunMemory, lesson: Lesson, result: LessonResult) -> None:
        for page in lesson.pages:
            url = page.source.url
            if not result.is_kept:
                run.note(url, NO_RECORD, None, Finding(searched=marks_of(Item(page.source))))
            for name, miss in lesson.misses.items():
                if name not in lesson.examples:
                    reason = miss.reason and on_other_pages(miss.reason)
                    run.note(url, name, lesson.found, replace(miss, reason=reason, attempts=()))

    def _store(self, page: PageCapture, change: Change) -> None:
        domain = domain_of(page.final_url)
        with self._loading:
            self._cache.update(domain, lambda sets: change(self._unless_forced(domain, sets)))
            self._written.add(domain)

    def _unless_forced(self, domain: str, sets: list[SelectorSet]) -> list[SelectorSet]:
        """A forced run forgets what was discovered, but in the file only once it has its own."""
        if self._force and domain not in self._written:
            return self._owner.forget(sets, self._owner.identities)
        return sets

    def _admitted(self, sets: list[SelectorSet]) -> list[SelectorSet]:
        if self._force:
            sets = [s for s in sets if self._owner.owns(s) or s.contract is None]
        if self._trust == "yellow":
            return sets
        return [s.without(*(n for n, e in s.evidence.items() if e.quarantined)) for s in sets]

    def _log(self, lesson: Lesson) -> None:
        page, lines = lesson.pages[0], [str(heal) for heal in lesson.heals]
        for name, finding in lesson.findings.items():
            origin = lesson.origins.get(name, "confirmed" if finding.selectors else "not found")
            lines.append(f"{name}: {origin}: {finding.reason}")
            lines += [f"{name}: tried {attempt}" for attempt in finding.attempts]
        for line in lines:
            message = page.redaction.message(f"{page.final_url} {line}")
            logger.debug("%s", message)
            self._state.log(message)
