"""A contract's selectors over a run: serve what is cached, learn what is not, and keep it."""

import threading
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page.dom import Document
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.atom_lookup import AtomLookup
from yosoi_browser.pipeline.learning.cache_updates import set_of_sample, set_to_keep
from yosoi_browser.pipeline.learning.discovery_run import Adviser, DiscoveryRun
from yosoi_browser.pipeline.learning.sample_run import SampleRun
from yosoi_browser.pipeline.serving.audit import failures
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.contract_sets import ContractSets, stored
from yosoi_browser.pipeline.serving.page_result import miss_of_other_pages
from yosoi_browser.pipeline.serving.resolve import Choice, is_absent, is_complete, is_worth_keeping
from yosoi_browser.pipeline.serving.run_memory import RunMemory, labelled_fields
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.selectors.atoms import AtomSource, Trust
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.store.atom_store import AtomStore
from yosoi_browser.store.folder import StateFolder
from yosoi_browser.store.selector_cache import SelectorCache

logger = get_logger(__name__)
SIBLINGS_KEPT = 3
NOT_ALL = "most pages of its template lack a required field"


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
                view = CachedSelectors(
                    self._contract, self._admitted(sets), run, audit=self._adds_audit
                )
                view.marks_rows = self.marks_rows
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
                extraction = self._extract_alone(page, examples)
        return extraction

    def extract_sample(
        self, pages: Sequence[PageCapture], earlier: Sequence[PageCapture]
    ) -> list[Extraction]:
        """The extractions of one template's `pages`, from what holds on all of them and on the
        `earlier` ones."""
        with self._learning:
            cached = self.cached(pages[0].final_url)
            if len(pages) + len(earlier) == 1:
                return [self._extract_alone(pages[0], {})]
            sample = SampleRun(cached, pages, earlier)
            single = DiscoveryRun(cached, sample.lead, {})
            atoms = self._discover(cached, sample.lead, single)
            sample.run(single)
            if not sample.fits and sample.may_be_mixed:
                return [self._extract_alone(page, {}) for page in pages]
            if not sample.fits:
                sample.heals.clear()
            elif self._keep_sample(cached, sample):
                atoms.keep(sample.verifications[0], _sources(single, sample))
            self._log(sample.lead, sample, cached.run)
            apart = {} if sample.fits else self._extract_labelled(pages, sample)
            extractions = enumerate(self._extractions(pages, sample))
            return [apart.get(index, found) for index, found in extractions]

    def _extract_labelled(
        self, pages: Sequence[PageCapture], sample: SampleRun
    ) -> dict[int, Extraction]:
        """The one table with the fields as its columns is not outvoted by a template's others."""
        fields = self._owner.fields
        fewest = min((labelled_fields(page, fields) for page in sample.pages), key=len)
        return {
            index: self._extract_alone(page, {})
            for index, page in enumerate(pages)
            if labelled_fields(page, fields) > fewest
        }

    def _keep_sample(self, cached: CachedSelectors, sample: SampleRun) -> bool:
        found, replaces = set_of_sample(cached, sample)
        gone = sample.old.snapshots.keys() - sample.found.snapshots.keys()

        def change(sets: list[SelectorSet]) -> list[SelectorSet]:
            sets = [known.without(*gone) if known.id == found.id else known for known in sets]
            return stored(sets, found, replaces)

        if found not in cached.sets:
            self._cache.update(domain_of(sample.lead.final_url), change)
        self._count(sample)
        return bool(sample.learnt)

    def _extractions(self, pages: Sequence[PageCapture], sample: SampleRun) -> Iterator[Extraction]:
        """What was learnt is told once, with the first page that it serves."""
        notes, heals = dict(sample.notes), tuple(sample.heals)
        for page, verification in zip(pages, sample.verifications, strict=False):
            cached = self.cached(page.final_url)
            choice = cached.choice(page)
            cached.note_discovery(page, choice)
            self._audit(cached, page, choice)
            if not sample.fits and choice.fits and not is_complete(choice.verification):
                # Too little was found to keep, but the error should name only what is missing.
                choice = replace(choice, verification=verification)
            checks = choice.verification.checks
            told = {
                name: note if "origin" in note else miss_of_other_pages(checks[name], note)
                for name, note in notes.items()
                if checks[name].served == ("origin" in note)
            }
            extraction = cached.extraction(page, choice, told, heals=heals)
            if not sample.fits and not is_complete(cached.choice(page).verification):
                extraction = extraction.with_records([], [], reason=extraction.reason or NOT_ALL)
            yield extraction
            notes = {n: it for n, it in notes.items() if n not in told or "origin" not in it}
            heals = ()

    def findable(self, page: PageCapture) -> set[str]:
        """The fields that discovery would leave the page with. Nothing is kept."""
        checks = self._trial(page).verification.checks
        return {name for name, check in checks.items() if check.served}

    def would_fit(self, page: PageCapture) -> bool:
        trial = self._trial(page)
        return is_worth_keeping(trial.before, trial.verification)

    def _trial(self, page: PageCapture) -> DiscoveryRun:
        with self._learning:
            trial = DiscoveryRun(self.cached(page.final_url), page, {})
            trial.run(None, None, [])
        return trial

    def _extract_alone(self, page: PageCapture, examples: Mapping[str, Any]) -> Extraction:
        cached = self.cached(page.final_url)
        discovery_run = DiscoveryRun(cached, page, examples)
        choice = discovery_run.before
        if examples or cached.wants_discovery(page, choice):
            choice = self._discover_and_keep(cached, page, discovery_run, examples)
        else:
            self._audit(cached, page, choice)
        found = choice.verification
        warnings = [
            f"{name} is pinned, overridden or frozen, and does not give its example"
            for name, check in found.checks.items()
            if discovery_run.contradicted(check)
            and self._owner.is_locked(check.field, found.selector_set)
        ]
        return cached.extraction(
            page,
            choice,
            discovery_run.notes,
            heals=tuple(discovery_run.heals),
            missing_examples=tuple(discovery_run.missing_examples),
            warnings=tuple(warnings),
        )

    def _discover_and_keep(
        self,
        cached: CachedSelectors,
        page: PageCapture,
        discovery_run: DiscoveryRun,
        examples: Mapping[str, Any],
    ) -> Choice:
        """Run discovery, keep what is worth keeping, and give the set that serves the page."""
        choice = before = discovery_run.before
        atoms = self._discover(cached, page, discovery_run)
        taught = not examples.keys().isdisjoint(discovery_run.learnt)
        if taught or (
            discovery_run.learnt
            and is_worth_keeping(before, discovery_run.verification, is_alone=True)
        ):
            choice = self._keep(cached, page, discovery_run)
            atoms.keep(choice.verification, discovery_run.sources)
        else:
            discovery_run.heals.clear()
            self._audit(cached, page, before)
        cached.note_discovery(page, choice)
        self._log(page, discovery_run, cached.run)
        if choice is before and before.fits:
            # Too little was found to keep, but the error should name only what is missing.
            return replace(before, verification=discovery_run.verification)
        return choice

    def _discover(
        self, cached: CachedSelectors, page: PageCapture, discovery_run: DiscoveryRun
    ) -> AtomLookup:
        atoms = AtomLookup(self._atoms, self._trust, self._owner, page)
        asks = self._adviser and self._is_worth_a_call(cached, page, discovery_run.before)
        adviser = self._adviser if asks else None
        discovery_run.run(None if self._force else atoms, adviser, self._siblings(page))
        return atoms

    def _is_worth_a_call(self, cached: CachedSelectors, page: PageCapture, choice: Choice) -> bool:
        """A model is asked once for a template, and not about what is likely just absent."""
        checks = [
            c for c in choice.verification.checks.values() if cached.needs_discovery(choice, c)
        ]
        likely_absent = bool(checks) and all(is_absent(choice, check) for check in checks)
        return not likely_absent and not cached.run.looks(page, cached.sought(choice))

    def _siblings(self, page: PageCapture) -> list[Document]:
        route = domain_of(page.final_url), Route.of(page.final_url).pattern
        found = [
            document
            for document in self._recent
            if document.url != page.source.url
            and (domain_of(document.url), Route.of(document.url).pattern) == route
        ]
        self._recent.append(page.source)
        return found

    def _keep(
        self, cached: CachedSelectors, page: PageCapture, discovery_run: DiscoveryRun
    ) -> Choice:
        found, replaces = set_to_keep(cached, page, discovery_run)

        def change(sets: list[SelectorSet]) -> list[SelectorSet]:
            if discovery_run.retaught:
                sets = self._owner.forget(sets, discovery_run.retaught)
            return stored(sets, found, replaces)

        self._cache.update(domain_of(page.final_url), change)
        self._count(discovery_run)
        return Choice(replace(discovery_run.verification, selector_set=found), fits=True)

    def _count(self, attempt: DiscoveryRun | SampleRun) -> None:
        origins = Counter(attempt.learnt.values())
        self._counts.update(
            discoveries=origins["discovered"] + origins["model"],
            atom_hits=origins["atom"],
            heals=len(attempt.heals),
        )

    def _audit(self, cached: CachedSelectors, page: PageCapture, choice: Choice) -> None:
        if found := cached.unsaved(page, choice):
            self._cache.update(domain_of(page.final_url), lambda sets: stored(sets, found, None))
            cached.run.flagged.update((found.id, name) for name in failures(choice))

    def _log(self, page: PageCapture, attempt: DiscoveryRun | SampleRun, run: RunMemory) -> None:
        lines = [str(heal) for heal in attempt.heals]
        for name, note in attempt.notes.items():
            lines.append(f"{name}: {note.get('origin', 'not found')}: {note.get('reason', '')}")
            lines += [f"{name}: tried {attempt}" for attempt in note.get("attempts", ())]
            if "origin" not in note and "reason" in note:
                run.misses[name] = {"reason": note["reason"], "candidates": note["candidates"]}
        for line in lines:
            message = page.redaction.message(f"{page.final_url} {line}")
            logger.debug("%s", message)
            self._state.log(message)


def _sources(single: DiscoveryRun, sample: SampleRun) -> dict[str, AtomSource]:
    return {
        name: "verified" if origin == "discovered" else single.sources[name]
        for name, origin in sample.learnt.items()
    }
