"""One field over the items of a sample: read each, and decide what is served."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.asking import rank, remember, value_in
from yosoi_browser.discovery.context import context_of, marks_of
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.ranking.deciding import Ranking, decide, is_sure
from yosoi_browser.discovery.ranking.explaining import flaws_of, quoted, why_not
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.discovery.writing import finding_for, refusal_for
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.results import Attempt
from yosoi_browser.extraction.shown import is_hidden_match
from yosoi_browser.extraction.verification import Decision, Outcome
from yosoi_browser.selectors.contexts import (
    ITEMS_THAT_CONFIRM,
    NO_CONTEXTS,
    Context,
    Contexts,
    kind_of,
)
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.selector_set import SelectorSet

MAX_SELECTORS = 8


class Effort(IntEnum):
    MATCH = 1
    """Only run the selectors. What is not in a confirmed context is left pending."""
    JUDGE = 2
    """Put the rest to the ranker."""
    SEARCH = 3
    """Also write a selector for a value that none gives."""


class Found(NamedTuple):
    """What one selector reads in one item."""

    entry: SelectorEntry
    reading: Reading
    context: Context


class Judge:
    """It learns as it goes: `evidence` gains the contexts and variants that the ranker accepts,
    and `miss` the marks of the items that lack the field."""

    def __init__(
        self, field: FieldSpec, selector_set: SelectorSet, miss: Finding, effort: Effort
    ) -> None:
        self.field, self.miss = field, miss
        self.evidence = selector_set.evidence_for(field.name)
        self._snapshot = snapshot = selector_set.snapshots[field.name]
        self._is_by_hand = snapshot.source != "discovered"
        self._effort = min(effort, Effort.JUDGE) if self._is_by_hand or field.frozen else effort
        self._contexts = {SelectorEntry.parse(k): v for k, v in self.evidence.contexts.items()}
        self._entries = [*dict.fromkeys((*snapshot.entries, *self._contexts))]
        self._has_no_usual_context = all(known.is_empty for known in self._contexts.values())
        self._accepted: dict[Item, Found] = {}
        self._refusals: Counter[object] = Counter()
        self._repeated: dict[object, Decision] = {}

    def decide_all(self, sample: Sample, items: Sequence[Item]) -> dict[Item, Decision]:
        """`items` are those of the sample that have yet to be read."""
        if not (self._contexts or self.evidence.memory) and self._effort > Effort.MATCH:
            self._adopt(items)
        decisions = {item: self._decide(item, sample) for item in items}
        for item, found in self._accepted.items():
            if self._is_confirmed(found):
                decisions[item] = replace(decisions[item], outcome=Outcome.CONFIRMED, reason="")
        if self._is_by_hand or not self.evidence.memory:
            self._flag_spares(decisions)
        return decisions

    def _decide(self, item: Item, sample: Sample) -> Decision:
        attempts, matches, is_unreadable = list[Attempt](), list[Found](), False
        for entry in self._entries:
            reading = read_entry(item.document, self.field, entry, item.row)
            if reading.failure is None:
                found = self._found(item, entry, reading)
                if self._is_confirmed(found):
                    chance = self.evidence.confidence
                    return Decision(Outcome.CONFIRMED, found.reading, chance, "", (*attempts,))
                if not self._is_out_of_sight(item, reading):
                    matches.append(found)
                    if self._is_by_hand:
                        break
                    continue
            is_unreadable |= reading.is_unreadable and entry == self._entries[0]
            attempts.append(Attempt(selector=entry, failure=reading.failure or "is hidden"))
        decision = self._in_a_new_context(item, sample, matches)
        if decision.outcome is Outcome.ABSENT and is_unreadable:
            decision = replace(decision, outcome=Outcome.UNSURE)
        if decision.outcome is not Outcome.ACCEPTED:
            failures = [f"{attempt.selector} {attempt.failure}" for attempt in attempts]
            decision = replace(
                decision, reason="; ".join(filter(None, [*failures, decision.reason]))
            )
        return replace(decision, attempts=tuple(attempts))

    def _in_a_new_context(self, item: Item, sample: Sample, matches: list[Found]) -> Decision:
        if self._is_by_hand and not matches:
            return Decision(Outcome.ABSENT, chance=1.0)
        marks = marks_of(item).union(f"{found.entry} {found.context}" for found in matches)
        if self.miss.searched and marks <= self.miss.searched:
            return Decision(Outcome.ABSENT, chance=self.miss.confidence, reason=self.miss.reason)
        if self._effort is Effort.MATCH or (matches and self._has_nothing_to_judge_by):
            outcome = Outcome.PENDING if self._effort is Effort.MATCH else Outcome.FLAGGED
            return Decision(outcome, matches[0].reading if matches else None, 1.0)
        if marks in self._repeated:
            repeated = self._repeated[marks]
            return replace(repeated, reading=repeated.reading and matches[0].reading)
        decision = self._ranked(item, sample, matches)
        if item not in self._accepted:
            self._note_refusal(marks, decision, has_matches=bool(matches))
        return decision

    def _ranked(self, item: Item, sample: Sample, matches: list[Found]) -> Decision:
        readings = [found.reading for found in matches]
        ranking = rank(self._query, item, sample.others(item), readings)
        values = [value_in(item, self.field, reading) for reading in readings]
        outcome, answer = decide(ranking, values)
        if answer and outcome is Outcome.ACCEPTED:
            is_stated = bool(answer.features["stated_and_shown"])
            return self._accept(item, matches[values.index(answer.value)], answer.chance, is_stated)
        doubts = [
            _doubt(ranking, found, value) for found, value in zip(matches, values, strict=True)
        ]
        if self._is_by_hand:
            own = ranking.answer_with(values[0])
            if answer is None:  # a person's selector needs no second opinion to become usual
                self._count(matches[0])
            return Decision(Outcome.FLAGGED, readings[0], own.chance if own else 0.0, doubts[0])
        if answer and self._effort is Effort.SEARCH:
            finding = finding_for(ranking, answer)
            return self._join(item, finding, "; ".join([*doubts, finding.reason]))
        if answer:
            doubts.append(f"the value seems to be {quoted(answer.best.text)}")
            return Decision(Outcome.FOUND, reason="; ".join(doubts))
        if outcome is Outcome.ABSENT:
            return Decision(outcome, None, ranking.chance_of_none, "; ".join(doubts))
        reason = "; ".join([*doubts, why_not(ranking)])
        return Decision(outcome, reason=reason, candidates=refusal_for(ranking).candidates)

    def _accept(self, item: Item, found: Found, chance: float, is_stated: bool = False) -> Decision:
        """An independent statement of the value confirms its context at once."""
        kinds = ", ".join(map(kind_of, self._known(found.entry).new_marks(found.context)))
        self._count(found, ITEMS_THAT_CONFIRM if is_stated else 1)
        self._accepted[item] = found
        if found.entry != self._entries[0]:
            reason = f"{self._entries[0]} does not give it, and {found.entry} does"
            return Decision(Outcome.ACCEPTED, found.reading, chance, reason)
        if self._has_no_usual_context:
            return Decision(Outcome.CONFIRMED, found.reading, chance)
        reason = f"{found.entry} matches in a new context (by its {kinds})"
        return Decision(Outcome.ACCEPTED, found.reading, chance, reason)

    def _join(self, item: Item, finding: Finding, reason: str) -> Decision:
        """The selector for a value that no other gave becomes a variant."""
        entry = finding.primary
        reading = entry and read_entry(item.document, self.field, entry, item.row)
        if not entry or not reading or reading.failure:
            return Decision(Outcome.UNSURE, reason=reason, candidates=finding.candidates)
        found = self._found(item, entry, reading)
        if entry not in self._entries and len(self._entries) < MAX_SELECTORS:
            self._entries.append(entry)
        if entry in self._entries:
            self._count(found)
        self._accepted[item] = found
        reason = f"{reason}; {entry} gives it"
        return Decision(Outcome.FOUND, reading, finding.confidence, reason, (), finding.candidates)

    def _note_refusal(
        self, marks: frozenset[str], decision: Decision, *, has_matches: bool
    ) -> None:
        """Items that are alike in every mark get one answer, once a few have given it."""
        self._refusals[marks, decision.outcome] += 1
        is_usual = self._refusals[marks, decision.outcome] >= ITEMS_THAT_CONFIRM
        if decision.outcome is Outcome.ABSENT and (is_usual or not has_matches):
            searched = self.miss.searched | marks
            self.miss = Finding(confidence=decision.chance, searched=searched)
        elif is_usual:
            reason = "it is doubted, as in others that are made alike"
            self._repeated[marks] = replace(decision, reason=reason, candidates=())

    def _adopt(self, items: Sequence[Item]) -> None:
        """A selector that a person wrote is taken at its word where it first matches."""
        for entry in self._entries if self._is_by_hand else self._entries[:1]:
            readings = (
                (item, read_entry(item.document, self.field, entry, item.row)) for item in items
            )
            matches = [(item, reading) for item, reading in readings if reading.failure is None]
            matches = [match for match in matches if not _is_hidden(*match)] or matches
            if not matches:
                continue
            contexts = [self._found(item, entry, reading).context for item, reading in matches]
            self._keep(entry, Contexts.of_sample(contexts))
            if not self.evidence.memory and not self.field.is_root:
                item, reading = matches[contexts.index(Counter(contexts).most_common(1)[0][0])]
                memory = remember(item, self.field, reading)
                self.evidence = self.evidence.model_copy(update={"memory": memory})
        self._has_no_usual_context = not self._contexts

    def _flag_spares(self, decisions: dict[Item, Decision]) -> None:
        """A person's spares take turns from row to row. A whole page should not need one."""
        served = {item: one for item, one in decisions.items() if one.reading}
        primary = self._entries[0]
        sound = {
            item.document
            for item, one in served.items()
            if one.reading and one.reading.entry == primary
        }
        for item, decision in served.items():
            if item.document not in sound and decision.outcome is not Outcome.PENDING:
                entry = decision.reading and decision.reading.entry
                slot = next(
                    (slot for slot, known in self._snapshot.slots() if known == entry), None
                )
                reason = f"only the {slot} slot matched: {primary} gives nothing"
                decisions[item] = replace(decision, outcome=Outcome.FLAGGED, reason=reason)

    @property
    def _query(self) -> FieldQuery:
        return FieldQuery(self.field, None, self.evidence.memory, self._snapshot.selectors)

    @property
    def _has_nothing_to_judge_by(self) -> bool:
        return not (self._contexts or self.evidence.memory)

    def _found(self, item: Item, entry: SelectorEntry, reading: Reading) -> Found:
        return Found(entry, reading, context_of(item, self.field, reading))

    def _is_out_of_sight(self, item: Item, reading: Reading) -> bool:
        """A badge that some rows show and others hide is absent from those that hide it."""
        return item.row is not None and not self._has_no_usual_context and _is_hidden(item, reading)

    def _known(self, entry: SelectorEntry) -> Contexts:
        return self._contexts.get(entry, NO_CONTEXTS)

    def _is_confirmed(self, found: Found) -> bool:
        return self._known(found.entry).confirms(found.context)

    def _count(self, found: Found, items: int = 1) -> None:
        self._keep(found.entry, self._known(found.entry).with_accepted(found.context, items))

    def _keep(self, entry: SelectorEntry, contexts: Contexts) -> None:
        self._contexts[entry] = contexts
        by_selector = self.evidence.contexts | {str(entry): contexts}
        changes = {"contexts": by_selector, "primary": str(self._snapshot.primary)}
        self.evidence = self.evidence.model_copy(update=changes)


def decision_from(miss: Finding, item: Item) -> Decision:
    """For a field that has no selector. `miss` is what discovery made of items like this one."""
    if not (miss.searched and marks_of(item) <= miss.searched):
        return Decision(Outcome.PENDING, reason=miss.reason or "no selector is known")
    outcome = Outcome.ABSENT if is_sure(miss.confidence) else Outcome.UNSURE
    return Decision(outcome, None, miss.confidence, miss.reason, miss.attempts, miss.candidates)


def _is_hidden(item: Item, reading: Reading) -> bool:
    return all(is_hidden_match(match, item.row) for match in reading.matches)


def _doubt(ranking: Ranking, found: Found, value: object) -> str:
    answer = ranking.answer_with(value)
    flaw = (answer and flaws_of(answer.places)) or "is not clearly the field"
    return f"{found.entry} matches {quoted(found.reading.matches[0].text)}, which {flaw}"
