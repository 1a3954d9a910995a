"""The judge of a root. Its value is rows, and those in each place have a context of their own."""

from collections.abc import Sequence
from dataclasses import replace

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.context import context_of_root, rows_by_context
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.judging.judge import Effort, Found, Judge
from yosoi_browser.discovery.ranking.deciding import is_sure
from yosoi_browser.discovery.roots import chance_of_rows, discover_root
from yosoi_browser.discovery.rows.missed_rows import missed_rows
from yosoi_browser.discovery.rows.odd_rows import odd_rows
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading
from yosoi_browser.extraction.verification import Decision, Outcome
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.json_data.sources import is_json_row
from yosoi_browser.selectors.matching import Match
from yosoi_browser.selectors.selector_set import SelectorSet


class RowsJudge(Judge):
    def __init__(
        self,
        root: FieldSpec,
        selector_set: SelectorSet,
        miss: Finding,
        effort: Effort,
        members: Sequence[FieldQuery],
    ) -> None:
        super().__init__(root, selector_set, miss, effort)
        self._members = members

    def decide_all(self, sample: Sample, items: Sequence[Item]) -> dict[Item, Decision]:
        decisions = super().decide_all(sample, items)
        if self._is_by_hand:
            return decisions
        return {item: self._as_records(item, one) for item, one in decisions.items()}

    def _as_records(self, item: Item, decision: Decision) -> Decision:
        """A selector only says where the list is. Its rows say which of them are records."""
        reading = decision.reading
        if reading is None or is_json_row(reading.value[0]):
            return decision
        if self.field.is_list:
            reading = _with_more(item, reading, missed_rows(item.document, reading.value))
        names = [member.field.leaf_name for member in self._members]
        odd = odd_rows(item.document, reading.value, names)
        kept = _with_rows(reading, set(reading.value).difference(odd))
        return replace(decision, reading=kept, left_out=(*decision.left_out, *odd.values()))

    def _found(self, item: Item, entry: SelectorEntry, reading: Reading) -> Found:
        return Found(entry, reading, context_of_root(item, reading))

    def _ranked(self, item: Item, sample: Sample, matches: list[Found]) -> Decision:
        for found in matches:
            rows, chance = self._records_among(item, found)
            if self._is_by_hand and len(rows) < len(found.reading.value):
                reason = f"{found.entry} also matches rows in a part of the page that is new"
                return Decision(Outcome.FLAGGED, found.reading, 1 - chance, reason)
            if rows:
                return self._accept_rows(item, found, rows, chance)
        finding = discover_root(item, self._query, self._members)
        doubts = [f"{found.entry} matches no records" for found in matches]
        reason = "; ".join([*doubts, finding.reason])
        if finding.selectors and self._effort is Effort.SEARCH:
            return self._join(item, finding, reason)
        if finding.selectors:
            return Decision(Outcome.FOUND, reason=reason)
        outcome = Outcome.ABSENT if is_sure(finding.confidence) else Outcome.UNSURE
        return Decision(outcome, None, finding.confidence, reason, (), finding.candidates)

    def _records_among(self, item: Item, found: Found) -> tuple[set[Element], float]:
        """The rows in confirmed contexts and those that the ranker accepts, with their chance."""
        records, least = set[Element](), self.evidence.confidence
        for context, rows in rows_by_context(item, found.reading).items():
            if self._known(found.entry).confirms(context):
                records.update(rows)
            elif is_sure(chance := chance_of_rows(item, self._query, self._members, rows)):
                records.update(rows)
                least = min(least, chance)
        return records, least

    def _accept_rows(self, item: Item, found: Found, rows: set[Element], chance: float) -> Decision:
        kept = _with_rows(found.reading, rows)
        decision = self._accept(item, self._found(item, found.entry, kept), chance)
        others = len(found.reading.matches) - len(kept.matches)
        return replace(decision, left_out=("in another part of the page",) * others)


def _with_more(item: Item, reading: Reading, rows: list[Element]) -> Reading:
    if not rows:
        return reading
    by_row = {match.element: match for match in reading.matches}
    by_row |= {row: Match(text_of(row), row, is_element=True) for row in rows}
    ordered = [element for element in item.document.root.iter() if element in by_row]
    return replace(reading, value=ordered, matches=tuple(by_row[row] for row in ordered))


def _with_rows(reading: Reading, rows: set[Element]) -> Reading:
    matches = tuple(match for match in reading.matches if match.element in rows)
    return replace(reading, value=[match.element for match in matches], matches=matches)
