"""A selector set against one page: a value and a verdict for each field."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.profile import count_doubt, profile_of, value_doubt
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.results import Attempt, FieldResult
from yosoi_browser.extraction.shown import is_hidden_match, is_struck_out
from yosoi_browser.extraction.twin_prices import has_a_twin
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import SelectorEntry, Slot
from yosoi_browser.selectors.matching import select
from yosoi_browser.selectors.selector_set import Evidence, SelectorSet
from yosoi_browser.selectors.snapshot import CacheVerdict, SelectorSnapshot

Scope: TypeAlias = Element | None
Drift: TypeAlias = Callable[[Document, FieldSpec, dict[str, Any], Reading, Scope], str | None]
"""Says why a match no longer means what the field's memory describes."""
TWO_PRICES = Reading(
    failure="matches one of two prices that nothing tells apart", is_unreadable=True
)


class Elsewhere(str):
    """Why a match is another thing's value. That leaves the field absent, and not changed."""


@dataclass(frozen=True)
class Check:
    """One field on one page."""

    field: FieldSpec
    result: FieldResult
    readings: dict[Scope, Reading]
    """By row, or under None for the whole page. Empty when nothing is served."""
    drifted: bool = False
    only_count_differs: bool = False
    is_unreadable: bool = False
    """Whether the first selector matched something that may be a value, and it was refused."""

    @property
    def served(self) -> bool:
        return self.result.verdict is not CacheVerdict.STALE

    @property
    def values(self) -> list[Any]:
        return [reading.value for reading in self.readings.values() if reading.failure is None]


@dataclass(frozen=True)
class Verification:
    selector_set: SelectorSet
    checks: dict[str, Check]

    def rows(self, root: str) -> list[Element]:
        return [row for rows in self.checks[root].values for row in rows]


def verify(
    document: Document,
    fields: Sequence[FieldSpec],
    selector_set: SelectorSet,
    drift: Drift | None = None,
    drift_of_a_spare: Drift | None = None,
) -> Verification:
    """`drift_of_a_spare` judges the later slots of a field that a page may lack."""
    verification = Verification(selector_set, {})
    for field in fields:
        scopes: Sequence[Scope] = verification.rows(field.within) if field.within else [None]
        snapshot = selector_set.snapshots.get(field.name)
        if snapshot is None or not snapshot.entries:
            check = unserved(field, "no selector is known")
        elif not scopes:
            check = unserved(field, "there is no row to read it in")
        else:
            evidence = selector_set.evidence_for(field.name)
            of_a_spare = drift_of_a_spare if field.may_be_absent else None
            check = check_field(document, field, snapshot, evidence, scopes, drift, of_a_spare)
        verification.checks[field.name] = check
    return verification


def unserved(field: FieldSpec, reason: str, **more: Any) -> Check:
    return Check(field, FieldResult(verdict=CacheVerdict.STALE, reason=reason, **more), {})


def check_field(
    document: Document,
    field: FieldSpec,
    snapshot: SelectorSnapshot,
    evidence: Evidence,
    scopes: Sequence[Scope],
    drift: Drift | None,
    drift_of_a_spare: Drift | None = None,
) -> Check:
    """The first slot that gives a value serves the whole page.

    Rows that it leaves empty stay empty: a looser selector would fill them with something else.
    Only variants, and slots that a person wrote, are trusted to take turns row by row.
    """
    by_hand = snapshot.source != "discovered"
    attempts: list[Attempt] = []
    drifted = is_unreadable = False
    slots = list(snapshot.slots())
    for index, (slot, entry) in enumerate(slots):
        readings = {scope: read_entry(document, field, entry, scope) for scope in scopes}
        if len(scopes) > 1 and document.has_appearance:
            readings = _without_hidden_rows(readings)
        if evidence.memory.get("alone") and not by_hand:
            readings = _without_twins(readings)
        first = next(((s, r) for s, r in readings.items() if r.failure is None), None)
        failure = None if first else readings[scopes[0]].failure
        if not (first or index):
            is_unreadable = any(reading.is_unreadable for reading in readings.values())
        judge = (drift_of_a_spare if index >= evidence.variants else None) or drift
        if first and judge and evidence.memory and not by_hand:
            failure = judge(document, field, evidence.memory, first[1], first[0])
            drifted = drifted or not isinstance(failure, Elsewhere | None)
        attempts.append(Attempt(selector=entry, failure=failure and str(failure)))
        if failure is None:
            if field.within and field.yosoi_type == "price" and evidence.memory.get("unique"):
                readings = _without_rows_of_two_prices(document, entry, readings)
            for _, spare in slots[index + 1 : None if by_hand else evidence.variants]:
                empty = [scope for scope, reading in readings.items() if reading.failure]
                readings |= {scope: read_entry(document, field, spare, scope) for scope in empty}
            return _served(field, snapshot, evidence, slot, entry, readings, attempts)
    reason = "; ".join(f"{attempt.selector} {attempt.failure}" for attempt in attempts)
    result = FieldResult(verdict=CacheVerdict.STALE, reason=reason, attempts=tuple(attempts))
    return Check(field, result, {}, drifted=drifted, is_unreadable=is_unreadable)


def _without_twins(readings: dict[Scope, Reading]) -> dict[Scope, Reading]:
    """For a price that was learnt where it stood alone. A selector may take the first of two."""
    twinned = (
        scope
        for scope, reading in readings.items()
        if reading.matches and has_a_twin(reading.matches[0].element, scope)
    )
    return readings | dict.fromkeys(twinned, TWO_PRICES)


def _without_rows_of_two_prices(
    document: Document, entry: SelectorEntry, readings: dict[Scope, Reading]
) -> dict[Scope, Reading]:
    """Where a selector singled out one price, a second is a sale's, and either may be the old."""

    def is_unclear(row: Scope) -> bool:
        matches = (it for it in select(document, entry, row) if not is_struck_out(it))
        return len({it.text for it in matches if it.text and not is_hidden_match(it, row)}) > 1

    unclear = [row for row, reading in readings.items() if reading.count > 1 and is_unclear(row)]
    if len(unclear) == len(readings):
        return readings
    return readings | dict.fromkeys(unclear, TWO_PRICES)


def _without_hidden_rows(readings: dict[Scope, Reading]) -> dict[Scope, Reading]:
    """A badge that some rows show and others hide is absent from those that hide it."""
    read = {row: reading.matches for row, reading in readings.items() if reading.matches}
    hiding = [row for row in read if all(is_hidden_match(match, row) for match in read[row])]
    if len(hiding) == len(read):
        return readings
    return readings | dict.fromkeys(hiding, Reading(failure="is hidden"))


def _served(
    field: FieldSpec,
    snapshot: SelectorSnapshot,
    evidence: Evidence,
    slot: Slot,
    entry: SelectorEntry,
    readings: dict[Scope, Reading],
    attempts: list[Attempt],
) -> Check:
    doubt = counts = None
    if len(attempts) > evidence.variants:
        doubt = f"only the {slot} slot matched: {attempts[0].selector} {attempts[0].failure}"
    elif evidence.profile and snapshot.source == "discovered":
        now = profile_of(field, list(readings.values()))
        doubt = value_doubt(evidence.profile, now)
        counts = count_doubt(field, evidence.profile, now)
    result = FieldResult(
        verdict=CacheVerdict.DEGRADED if doubt or counts else CacheVerdict.FRESH,
        level=entry.level,
        slot=slot,
        selector=entry.value,
        confidence=round(evidence.confidence * (0.7 if doubt or counts else 1), 3),
        reason=doubt or counts or "verified on this page",
        origin="cache" if snapshot.source == "discovered" else snapshot.source,
        quarantined=evidence.quarantined,
        attempts=tuple(attempts),
    )
    varies = field.is_list or field.yosoi_type == "body_text"
    return Check(field, result, readings, only_count_differs=bool(counts and varies and not doubt))
