"""Extraction from what is already known. It does no I/O, so it can be sent to a worker."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.extraction.verification import Check
from yosoi_browser.net.routes import Route
from yosoi_browser.page.dom import Document
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.audit import audited
from yosoi_browser.pipeline.serving.contract_sets import ContractSets
from yosoi_browser.pipeline.serving.page_result import (
    extraction_of,
    miss_of_other_pages,
    unusable,
    with_audit,
)
from yosoi_browser.pipeline.serving.resolve import Choice, choose, is_settled, is_sound
from yosoi_browser.pipeline.serving.run_memory import RunMemory
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.selectors.snapshot import CacheVerdict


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
        snapshots = (
            it for found in (self.owner.blank(), *self.sets) for it in found.snapshots.values()
        )
        return any(entry.type == "json" for it in snapshots for entry in it.entries)

    def choice(self, page: PageCapture) -> Choice:
        """Made once for a page, although waiting and extracting both ask for it."""
        return page.source.derived(self._choose)

    def _choose(self, document: Document) -> Choice:
        sets = self.owner.usable(self.sets, document.url) or [self.owner.blank()]
        return choose(document, self.owner.fields, sets)

    def ready(self, page: PageCapture) -> bool:
        """False while a required field that has a selector has yet to appear."""
        if not page.ok:
            return True
        choice = self.choice(page)
        checks = choice.verification.checks.values()
        awaited = any(c.field.required and c.result.attempts and not c.served for c in checks)
        return not awaited or self.has_given_up(page, choice)

    def verify(self, page: PageCapture) -> Extraction:
        """What the known selectors give, and nothing more."""
        return unusable(page, self.contract) or self.extraction(page, self.choice(page))

    def extraction(
        self,
        page: PageCapture,
        choice: Choice,
        notes: Mapping[str, dict[str, Any]] | None = None,
        **more: Any,
    ) -> Extraction:
        """`notes` says, by field, what discovery has to add to the verification's result."""
        misses = {
            name: miss_of_other_pages(check, miss)
            for name, check in choice.verification.checks.items()
            if not check.result.attempts and (miss := self.run.misses.get(name))
        }
        extraction = extraction_of(
            page, self.contract, choice, {**misses, **(notes or {})}, self.marks_rows, **more
        )
        return with_audit(extraction) if self.audit else extraction

    def extract(self, page: PageCapture) -> Extraction | None:
        """None when there is something to learn or to write down, which `Pipeline.extract` does."""
        if page.ok:
            choice = self.choice(page)
            if self.wants_discovery(page, choice) or self.unsaved(page, choice):
                return None
        return self.verify(page)

    def unsaved(self, page: PageCapture, choice: Choice) -> SelectorSet | None:
        """The chosen set with its audit trail, if the cache does not have it like that."""
        if not choice.fits:
            return None
        found = audited(page, choice, self.run)
        saved = next((known for known in self.sets if known.id == found.id), None)
        if saved is None:
            complete = all(check.served for check in choice.verification.checks.values())
            return found if complete else None
        changed = found != choice.verification.selector_set
        return found if changed or set(found.fingerprints) != set(saved.fingerprints) else None

    def needs_discovery(self, choice: Choice, check: Check) -> bool:
        found, name = choice.verification.selector_set, check.field.name
        if self.owner.is_locked(check.field, found):
            return False
        if not choice.fits:
            return not is_sound(check)
        if check.result.verdict is CacheVerdict.DEGRADED:
            return found.evidence_for(name).degraded and (found.id, name) not in self.run.flagged
        return not check.served

    def sought(self, choice: Choice) -> list[FieldSpec]:
        checks = choice.verification.checks.values()
        return [check.field for check in checks if self.needs_discovery(choice, check)]

    def doubted(self, choice: Choice) -> list[FieldSpec]:
        """The fields that are served, and not as they should be."""
        found, checks = choice.verification.selector_set, choice.verification.checks.values()
        unsound = (check.field for check in checks if check.served and not is_sound(check))
        return [
            field for field in unsound if choice.fits and not self.owner.is_locked(field, found)
        ]

    def wants_others(self, page: PageCapture) -> bool:
        """Whether the page is better read together with others of its template."""
        choice = self.choice(page)
        found, doubted = choice.verification.selector_set, self.doubted(choice)
        guessed = (
            not is_settled(found, f.name) for f in self.owner.fields if f.name in found.snapshots
        )
        return (
            (choice.fits and any(guessed))
            or self.wants_discovery(page, choice)
            or bool(doubted and not self.run.has_given_up(page, doubted, fits=True))
        )

    def claims(self, extraction: Extraction) -> bool:
        """Whether the page's URL alone says that it is of the contract's kind."""
        found = next((it for it in self.sets if it.id == extraction.selector_set), None)
        return found is not None and any(Route.parse(it).says_what for it in found.routes)

    def note_discovery(self, page: PageCapture, choice: Choice) -> None:
        for fields in filter(None, (self.sought(choice), self.doubted(choice))):
            self.run.found_nothing(page, fields)

    def wants_discovery(self, page: PageCapture, choice: Choice) -> bool:
        return bool(self.sought(choice)) and not self.has_given_up(page, choice)

    def has_given_up(self, page: PageCapture, choice: Choice) -> bool:
        return self.run.has_given_up(page, self.sought(choice), fits=choice.fits)
