"""One look at one page: find the fields that need it, by atom, by discovery or by model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery import (
    FieldQuery,
    Finding,
    discover_in_rows,
    discover_root,
)
from yosoi_browser.discovery.json_keys import find_array, find_key, is_json
from yosoi_browser.discovery.threads import discover_on_page
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.profile import profile_of
from yosoi_browser.extraction.results import Heal, Origin
from yosoi_browser.extraction.verification import Check, Verification
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.atom_lookup import AtomLookup
from yosoi_browser.pipeline.serving.audit import now
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.contract_sets import ContractSets
from yosoi_browser.pipeline.serving.resolve import is_sound, least_confidence, verify_on
from yosoi_browser.redaction.redactor import map_texts
from yosoi_browser.selectors.atoms import AtomSource
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.selector_set import Evidence, SelectorSet
from yosoi_browser.selectors.snapshot import SelectorSnapshot

Adviser: TypeAlias = Callable[
    [PageCapture, list[FieldQuery], list[Element] | None, dict[str, Finding]], dict[str, Finding]
]
"""Given the built-in findings, returns a model's for the fields that it could verify."""


class DiscoveryRun:
    """Works on a copy of the chosen set. Whether to keep the result is the caller's decision."""

    def __init__(
        self, cached: CachedSelectors, page: PageCapture, examples: Mapping[str, Any]
    ) -> None:
        self._cached, self._page, self._examples = cached, page, examples
        self.before = cached.choice(page)
        if examples and not self.before.fits:
            # The user vouches for this page, so it is a template of its own.
            self.before = replace(
                self.before, verification=self._verify(self._locked_only()), fits=True
            )
        self.verification = self.before.verification
        self.notes: dict[str, dict[str, Any]] = {}
        self.heals: list[Heal] = []
        self.learnt: dict[str, Origin] = {}
        self.sources: dict[str, AtomSource] = {}
        self.retaught: list[str] = []
        self.missing_examples: list[str] = []

    def contradicted(self, check: Check) -> bool:
        """Whether there is an example for this field that its selectors do not give."""
        example = self._examples.get(check.field.name)
        return example is not None and not agrees(
            self._page.source, check.field, check.values, example
        )

    def run(
        self, atoms: AtomLookup | None, adviser: Adviser | None, siblings: Sequence[Document]
    ) -> None:
        """Region by region, since fields can be read only once their root is known."""
        fields = self._cached.owner.fields
        for region in (None, *(field.name for field in fields if field.is_root)):
            rows = self.verification.rows(region) if region else None
            todo = [f for f in fields if f.within == region and self._is_wanted(f)]
            if rows == [] or not todo:
                continue
            wanted = [self._wanted(f) for f in todo if not (atoms and self._take_atom(f, atoms))]
            specs = [one.field for one in wanted]
            findings = discover(self._page.source, specs, self._wanted, fields, rows, siblings)
            askable = [
                one for one in wanted if not (one.field.frozen or is_json(self._page.source, rows))
            ]
            advice = adviser(self._page, askable, rows, findings) if adviser and askable else {}
            for one in wanted:
                name = one.field.name
                self._take(
                    one,
                    advice.get(name, findings[name]),
                    "model" if name in advice else "discovered",
                )

    def _is_wanted(self, field: FieldSpec) -> bool:
        check = self.verification.checks[field.name]
        if self._cached.owner.is_locked(field, self.verification.selector_set):
            return False
        return self.contradicted(check) or self._cached.needs_discovery(self.before, check)

    def _wanted(self, field: FieldSpec) -> FieldQuery:
        found = self.verification.selector_set
        snapshot = found.snapshots.get(field.name)
        if field.name in self._examples or snapshot is None or not snapshot.entries:
            return FieldQuery(field, self._examples.get(field.name))
        return FieldQuery(
            field, None, found.evidence_for(field.name).memory or None, snapshot.selectors
        )

    def _take_atom(self, field: FieldSpec, atoms: AtomLookup) -> bool:
        found = self.verification.selector_set
        atom = None if field.name in found.snapshots else atoms.offer(field, found)
        if atom is None:
            return False
        evidence = Evidence(**atom.evidence, quarantined=atom.quarantined)
        trial = self._verify(self._with(field, atom.selectors, evidence))
        if not is_sound(trial.checks[field.name]) or self.contradicted(trial.checks[field.name]):
            return False
        self.verification = trial
        self.learnt[field.name], self.sources[field.name] = "atom", atom.source
        where = "a similar page" if atom.quarantined else "a page of the same shape"
        self.notes[field.name] = {"origin": "atom", "reason": f"learnt on {where}; verified here"}
        return True

    def _take(self, wanted: FieldQuery, finding: Finding, origin: Origin) -> None:
        field, name = wanted.field, wanted.field.name
        old = self.verification.checks[name]
        note = self.notes[name] = {
            "attempts": (*old.result.attempts, *finding.attempts),
            "candidates": finding.candidates,
        }
        trial = self._trial(field, finding.selectors, finding) if finding.selectors else None
        if trial is None or finding.confidence < least_confidence(self.before, old):
            why = finding.reason if trial is None else f"weak evidence: {finding.reason}"
            if wanted.example is not None:
                self.missing_examples.append(name)
                self.verification = self._verify(self.verification.selector_set.without(name))
            if wanted.example is not None or not old.served:
                note["reason"] = f"{old.result.reason}; not healed: {why}" if wanted.old else why
            return
        self.verification = trial
        new = trial.selector_set.snapshots[name].primary
        if wanted.example is not None and old.served:
            self.retaught.append(name)
        elif wanted.old and self.before.fits and new != wanted.old.primary:
            reason = f"{old.result.reason}; {finding.reason}"
            self.heals.append(
                Heal(field=name, old=str(wanted.old.primary), new=str(new), reason=reason)
            )
            note["origin"] = "healed"
        self.learnt[name], self.sources[name] = origin, "llm" if origin == "model" else "verified"
        note |= {"origin": note.get("origin", origin), "reason": finding.reason}

    def _trial(
        self, field: FieldSpec, selectors: FieldSelectors, finding: Finding
    ) -> Verification | None:
        """The set with these selectors in it, unless they give nothing on the page."""
        selectors = storable([self._page], selectors)
        check = self._verify(self._with(field, selectors, Evidence())).checks[field.name]
        if not check.served:
            return None
        profile = profile_of(field, list(check.readings.values()))
        evidence = evidence_of(finding, self._page).model_copy(update={"profile": profile})
        trial = self._verify(self._with(field, selectors, evidence))
        return trial if trial.checks[field.name].served else None

    def _with(self, field: FieldSpec, selectors: FieldSelectors, evidence: Evidence) -> SelectorSet:
        return with_selectors(
            self._cached.owner, self.verification.selector_set, field, selectors, evidence
        )

    def _locked_only(self) -> SelectorSet:
        owner, found = self._cached.owner, self.before.verification.selector_set
        locked = {
            f.name: found.snapshots[f.name] for f in owner.fields if owner.is_locked(f, found)
        }
        return owner.blank().changed(snapshots=locked | owner.blank().snapshots)

    def _verify(self, selector_set: SelectorSet) -> Verification:
        return verify_on(self._page.source, self._cached.owner.fields, selector_set)


def discover(
    document: Document,
    wanted: Sequence[FieldSpec],
    query: Callable[[FieldSpec], FieldQuery],
    fields: Sequence[FieldSpec],
    rows: list[Element] | None,
    siblings: Sequence[Document],
) -> dict[str, Finding]:
    """A finding for each of the `wanted` fields. A root is found by those of `fields` in it."""
    plain = [query(field) for field in wanted if not field.is_root]
    findings, in_json = {}, is_json(document, rows)
    if in_json:
        findings = {one.field.name: find_key(document, one, rows) for one in plain}
    elif plain and rows is not None:
        findings = discover_in_rows(document, plain, rows)
    elif plain:
        findings = discover_on_page(document, plain, siblings)
    for root in (field for field in wanted if field.is_root):
        members = [query(f) for f in fields if f.within == root.name and not f.is_root]
        memory = query(root).memory
        findings[root.name] = (
            find_array(document, root, members, rows)
            if in_json
            else discover_root(document, members, memory=memory, root=root)
        )
    return findings


def storable(pages: Sequence[PageCapture], selectors: FieldSelectors) -> FieldSelectors:
    """Without a selector that spells out a secret."""
    spelt = {entry: entry.value.replace("\\", "") for entry in selectors.entries}
    return FieldSelectors.of(
        *(
            entry
            for entry, text in spelt.items()
            if all(page.redaction.without_known(text) == text for page in pages)
        )
    )


def evidence_of(finding: Finding, *pages: PageCapture) -> Evidence:
    memory = finding.memory
    for page in pages:
        memory = map_texts(memory, page.redaction.without_known)
    return Evidence(
        confidence=round(finding.confidence, 3), memory=memory, variants=finding.variants
    )


def with_selectors(
    owner: ContractSets,
    found: SelectorSet,
    field: FieldSpec,
    selectors: FieldSelectors,
    evidence: Evidence,
) -> SelectorSet:
    snapshot = SelectorSnapshot(**dict(selectors), discovered_at=now(), last_verified_at=now())
    known_as = {"identity": owner.identities[field.name], "primary": str(snapshot.primary)}
    return found.with_field(field.name, snapshot, evidence.model_copy(update=known_as))
