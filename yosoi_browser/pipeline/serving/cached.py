"""Extraction from what is already known. It does no I/O, so it can be sent to a worker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.named_fields import NamedFields
from yosoi_browser.discovery.context import marks_of
from yosoi_browser.discovery.judging.judge import Effort
from yosoi_browser.discovery.judging.verifying import verify
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.extraction.verification import Outcome, Verification
from yosoi_browser.net.routes import Route
from yosoi_browser.page.dom import Document
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.audit import audited
from yosoi_browser.pipeline.serving.contract_sets import ContractSets
from yosoi_browser.pipeline.serving.fit import Choice, choose, is_settled
from yosoi_browser.pipeline.serving.page_result import PageReader, unusable
from yosoi_browser.pipeline.serving.run_memory import NO_RECORD, RunMemory
from yosoi_browser.selectors.selector_set import SelectorSet


class CachedSelectors:
    """One contract's view of one domain's selector sets, at one moment."""

    def __init__(
        self,
        contract: type[Contract],
        sets: Sequence[SelectorSet],
        run: RunMemory | None = None,
        *,
        audit: bool = False,
    ) -> None:
        self.contract, self.audit = contract, audit
        self.marks_rows = False
        """Whether extractions get their `rows`, which can cost more than the values."""
        self.owner = ContractSets.of(contract)
        self.sets = list(sets)
        self.run = run or RunMemory()

    @cached_property
    def reads_calls(self) -> bool:
        """Whether a selector may need the answers to a page's calls."""
        sets = (self.owner.blank(), *self.sets)
        snapshots = (snapshot for found in sets for snapshot in found.snapshots.values())
        return any(entry.type == "json" for snapshot in snapshots for entry in snapshot.entries)

    def may_lack(self, found: SelectorSet) -> frozenset[str]:
        """The fields that were only named, and that no template has. Records do without them."""
        if not issubclass(self.contract, NamedFields):
            return frozenset()
        sets = (found, *filter(self.owner.owns, self.sets))
        known = {name for one in sets for name in one.snapshots}
        return frozenset(f.name for f in self.owner.fields if not f.is_root) - known

    def choice(self, page: PageCapture) -> Choice:
        """By the selectors alone. Made once for a page, though waiting and extracting ask."""
        return page.source.derived(self._choose)

    def is_stored(self, found: SelectorSet) -> bool:
        return any(known.id == found.id for known in self.sets)

    def ready(self, page: PageCapture) -> bool:
        """False while a required field that has a selector has yet to appear."""
        if not page.ok or self._is_known_to_give_nothing(page):
            return True
        verification = self.choice(page).verification
        snapshots = verification.selector_set.snapshots
        for name, check in verification.checks.items():
            if check.field.required and name in snapshots and not check.served:
                is_by_hand = snapshots[name].source != "discovered"
                if Outcome.PENDING in check.outcomes or (is_by_hand and check.decisions):
                    return False
        return True

    def verify(self, page: PageCapture) -> Extraction:
        """What the known selectors give, and nothing more."""
        if refusal := unusable(page, self.contract):
            return refusal
        choice = self.choice(page)
        if choice.fits and choice.verification.is_pending:
            judged = self._verify(page.source, Effort.JUDGE, choice.verification.selector_set)
            choice = replace(choice, verification=judged)
        return self.extraction(page, choice)

    def extraction(self, page: PageCapture, choice: Choice, **more: Any) -> Extraction:
        may_lack = self.may_lack(choice.verification.selector_set)
        reader = PageReader(self.contract, may_lack, marks_rows=self.marks_rows, audit=self.audit)
        return reader.extraction(page, choice, **more)

    def extract(self, page: PageCapture) -> Extraction | None:
        """None when there is something to learn or to write down, which `Pipeline.extract` does."""
        if page.ok and (self.has_to_learn(page) or self.unsaved(page, self.choice(page))):
            return None
        extraction = self.verify(page)
        if extraction.records and extraction.selector_set:
            self.run.served[extraction.selector_set] += 1
        return extraction

    def has_to_learn(self, page: PageCapture) -> bool:
        choice = self.choice(page)
        is_open = choice.verification.is_pending or not choice.fits
        return is_open and not self._is_known_to_give_nothing(page)

    def unsaved(self, page: PageCapture, choice: Choice) -> SelectorSet | None:
        """The chosen set with its audit trail, if the cache does not have it like that."""
        used = choice.verification.selector_set
        saved = next((known for known in self.sets if known.id == used.id), None)
        if saved is None or not choice.fits:
            return None
        found = audited(page, choice.verification, self.run)
        return found if found != used or {*found.fingerprints} != {*saved.fingerprints} else None

    def wants_others(self, page: PageCapture) -> bool:
        """Whether the page is better read together with others of its template."""
        choice = self.choice(page)
        found, checks = choice.verification.selector_set, choice.verification.checks
        loose = [f.name for f in self.owner.fields if not self.owner.is_locked(f, found)]
        if choice.fits and not all(is_settled(found, n) for n in loose if n in found.snapshots):
            return True
        is_open = not choice.fits or any(Outcome.PENDING in checks[n].outcomes for n in loose)
        return is_open and self.has_to_learn(page)

    def claims(self, extraction: Extraction) -> bool:
        """Whether the page's URL alone says that it is of the contract's kind."""
        found = next((one for one in self.sets if one.id == extraction.selector_set), None)
        return found is not None and any(Route.parse(route).says_what for route in found.routes)

    def _choose(self, document: Document) -> Choice:
        sets = self.owner.usable(self.sets, document.url) or [self.owner.blank()]
        return choose(document.url, sets, partial(self._verify, document, Effort.MATCH))

    def _verify(self, document: Document, effort: Effort, found: SelectorSet) -> Verification:
        fields = self.owner.fields
        misses = {f.name: self.run.miss([document.url], f.name, found) for f in fields}
        return verify(document, fields, found, misses, effort)

    def _is_known_to_give_nothing(self, page: PageCapture) -> bool:
        """Whether pages with all of this one's marks have been searched, and gave no record."""
        choice = self.choice(page)
        if choice.fits and self.is_stored(choice.verification.selector_set):
            return False
        searched = self.run.miss([page.source.url], NO_RECORD).searched
        return bool(searched) and marks_of(Item(page.source)) <= searched
