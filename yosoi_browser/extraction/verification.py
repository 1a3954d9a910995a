"""What was decided about each field in each item of a page, and the verdict that this makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.items import Scope
from yosoi_browser.extraction.reading import Reading
from yosoi_browser.extraction.results import Attempt, FieldResult, Suggestion
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.selectors.snapshot import CacheVerdict

VERIFIED = "verified on this page"


class Outcome(Enum):
    CONFIRMED = auto()
    """A selector matches in a confirmed context."""
    ACCEPTED = auto()
    """It matches in a new context, and the ranker accepts the match."""
    FOUND = auto()
    """The ranker is sure of a value that no known selector gives."""
    FLAGGED = auto()
    """A person's selector is served, although it is in doubt."""
    ABSENT = auto()
    UNSURE = auto()
    PENDING = auto()
    """The ranker has yet to look."""


@dataclass(frozen=True, slots=True)
class Decision:
    """About one field in one item."""

    outcome: Outcome
    reading: Reading | None = None
    """What is served."""
    chance: float = 0.0
    """That the value is right, or that there is none."""
    reason: str = ""
    attempts: tuple[Attempt, ...] = ()
    candidates: tuple[Suggestion, ...] = ()
    left_out: tuple[str, ...] = ()
    """For each of a root's matches that is no record, what it is instead."""

    @property
    def is_doubted(self) -> bool:
        return self.outcome not in (Outcome.CONFIRMED, Outcome.ABSENT)


@dataclass(frozen=True)
class Check:
    """One field on one page."""

    field: FieldSpec
    decisions: Mapping[Scope, Decision]
    """By row, or under None for the whole page. Empty if there is no row to read it in."""
    result: FieldResult

    @cached_property
    def readings(self) -> dict[Scope, Reading]:
        """Those that are served."""
        decided = self.decisions.items()
        return {scope: decision.reading for scope, decision in decided if decision.reading}

    @property
    def served(self) -> bool:
        return bool(self.readings)

    @property
    def values(self) -> list[Any]:
        return [reading.value for reading in self.readings.values()]

    @property
    def left_out(self) -> list[str]:
        return [kind for decision in self.decisions.values() for kind in decision.left_out]

    @cached_property
    def outcomes(self) -> frozenset[Outcome]:
        return frozenset(decision.outcome for decision in self.decisions.values())

    @property
    def is_absent(self) -> bool:
        return self.outcomes <= {Outcome.ABSENT}


@dataclass(frozen=True)
class Verification:
    """A selector set against one page."""

    selector_set: SelectorSet
    checks: dict[str, Check]

    def rows(self, root: str) -> list[Element]:
        return [row for rows in self.checks[root].values for row in rows]

    @property
    def is_pending(self) -> bool:
        return any(Outcome.PENDING in check.outcomes for check in self.checks.values())


def check_of(field: FieldSpec, decisions: Mapping[Scope, Decision], found: SelectorSet) -> Check:
    """`found` is the set whose selectors were tried."""
    served = [decision for decision in decisions.values() if decision.reading]
    doubted = [decision for decision in decisions.values() if decision.is_doubted]
    if not served:
        return Check(field, decisions, _without_a_value([*doubted, *decisions.values()]))
    first, snapshot = served[0], found.snapshots[field.name]
    entry = first.reading.entry if first.reading else None
    reason = doubted[0].reason if doubted else first.reason or VERIFIED
    if doubted and len(decisions) > 1:
        reason = f"in {len(doubted)} of {len(decisions)} rows, {reason}"
    result = FieldResult(
        verdict=CacheVerdict.DEGRADED if doubted else CacheVerdict.FRESH,
        level=entry.level if entry else None,
        slot=next((slot for slot, known in snapshot.slots() if known == entry), None),
        selector=entry.value if entry else None,
        confidence=round(min(decision.chance for decision in served), 3),
        reason=reason,
        unread=sum(decision.reading is None for decision in doubted),
        origin="cache" if snapshot.source == "discovered" else snapshot.source,
        quarantined=found.evidence_for(field.name).quarantined,
        attempts=(*first.attempts, Attempt(selector=entry)) if entry else first.attempts,
        candidates=doubted[0].candidates if doubted else (),
    )
    return Check(field, decisions, result)


def _without_a_value(decisions: list[Decision]) -> FieldResult:
    if not decisions:
        return FieldResult(verdict=CacheVerdict.STALE, reason="there is no row to read it in")
    first = decisions[0]
    return FieldResult(
        verdict=CacheVerdict.STALE,
        reason=first.reason,
        attempts=first.attempts,
        candidates=first.candidates,
    )
