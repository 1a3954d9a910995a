"""What each page of a sample says that a field's value is, and the selectors that it suggests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.fields import ask_for
from yosoi_browser.discovery.findings import FieldQuery, Finding, Memory
from yosoi_browser.discovery.healing.drift import candidate_of, remember
from yosoi_browser.discovery.healing.memory import setting_of
from yosoi_browser.discovery.synthesis.proposals import proposals_for
from yosoi_browser.discovery.values import agree, identity
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.text_sources import source_of
from yosoi_browser.extraction.twin_prices import is_one_price
from yosoi_browser.extraction.verification import Scope
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry
from yosoi_browser.selectors.matching import Match

Chances: TypeAlias = dict[Any, float]
"""By a value's identity. What is left to 1 is the chance that there is no value."""

MAX_PROPOSALS = 14
NEAR_AGREEMENT = 0.8
# On the scale of a proposal's quality.
OF_A_PRIMARY, OF_A_SPARE, OF_A_SUGGESTION = 4.0, 2.0, 1.0


@dataclass(frozen=True)
class Option:
    """A selector, with the memory that would guard it."""

    entry: SelectorEntry
    memory: Memory
    quality: float
    finding: Finding


@dataclass(eq=False)
class Witness:
    """One page of the sample. It has no say in a scope for which it has no chances."""

    document: Document
    scopes: Sequence[Scope]
    chances: dict[Scope, Chances] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)
    finding: Finding = field(default_factory=Finding)

    def hear(self, spec: FieldSpec, finding: Finding) -> None:
        """Take what discovery found on this page alone, whether or not that was enough."""
        self.finding = finding
        entries = finding.selectors.entries if finding.selectors else ()
        claims = [(it.selector, it.score) for it in finding.candidates]
        chances: dict[Scope, Chances] = defaultdict(dict)
        for entry, chance in [*((it, finding.confidence) for it in entries[:1]), *claims]:
            readings = self._readings(spec, entry)
            for scope, reading in readings.items():
                chances[scope].setdefault(value_in(spec, reading), min(1.0, chance))
            if readings and entry not in entries[1:]:
                self.options += self._options(spec, entry, *next(iter(readings.items())))
        self.chances = {scope: _at_most_one(chances[scope]) for scope in self.scopes}
        for spare in entries[1:]:
            for scope, reading in list(self._readings(spec, spare).items())[:1]:
                memory = self._memory(spec, spare, scope, reading)
                self.options.append(Option(spare, memory, OF_A_SPARE, finding))

    def _readings(self, spec: FieldSpec, entry: SelectorEntry) -> dict[Scope, Reading]:
        read = ((scope, read_entry(self.document, spec, entry, scope)) for scope in self.scopes)
        return {scope: reading for scope, reading in read if reading.failure is None}

    def _options(
        self, spec: FieldSpec, entry: SelectorEntry, scope: Scope, reading: Reading
    ) -> Iterator[Option]:
        """One page cannot tell which of the ways to an element will hold, so all are offered."""
        finding = self.finding
        is_primary = finding.selectors is not None and entry == finding.selectors.primary
        memory = finding.memory if is_primary else self._memory(spec, entry, scope, reading)
        yield Option(entry, memory, OF_A_PRIMARY if is_primary else OF_A_SUGGESTION, finding)
        context = ask_for(self.document, FieldQuery(spec), scope)
        matches = list(reading.matches)
        if matches[0].element is None and not spec.is_list:
            # A value that was cut out of a text may be read from the whole element as well.
            source = source_of(self.document, entry, matches[0], scope)
            matches = [Match("" if source is None else text_of(source), source, is_element=True)]
        if all(match.element in context.text_index.extents for match in matches):
            candidate = candidate_of(matches, is_run=spec.is_list)
            for proposal in proposals_for(context, candidate)[:MAX_PROPOSALS]:
                yield Option(proposal.entry, memory, min(proposal.quality, OF_A_PRIMARY), finding)

    def _memory(
        self, spec: FieldSpec, entry: SelectorEntry, scope: Scope, reading: Reading
    ) -> Memory:
        rows = None if scope is None else [scope]
        memory = remember(self.document, spec, FieldSelectors.of(entry), rows)
        element = reading.matches[0].element
        if memory and element is not None and element.tag != "meta":
            memory["setting"] = setting_of(element, scope)
        if memory and scope is None and is_one_price(spec):
            memory["alone"] = True  # this page has not decided for it, so not against a twin either
        return memory


def value_in(spec: FieldSpec, reading: Reading) -> Any:
    """A root's value is its rows' texts, since an element and its wrapper are the same row."""
    return identity([match.text for match in reading.matches] if spec.is_root else reading.value)


def chance_of(value: Any, chances: Chances) -> float:
    if value in chances:
        return chances[value]
    near = (chance for other, chance in chances.items() if agree(value, other))
    return NEAR_AGREEMENT * max(near, default=0.0)


def discounted(chances: Chances, values: set[Any], odds: float) -> Chances:
    """With the odds of `values` multiplied. Their rivals, and no value at all, gain by it."""
    weights = {value: p * (odds if value in values else 1) for value, p in chances.items()}
    total = sum(weights.values()) + max(0.0, 1 - sum(chances.values()))
    return {value: weight / total for value, weight in weights.items()} if total else chances


def _at_most_one(chances: Chances) -> Chances:
    total = max(1.0, sum(chances.values()))
    return {value: chance / total for value, chance in chances.items()}
