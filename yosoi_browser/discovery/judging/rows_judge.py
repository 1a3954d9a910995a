"""The judge of a root. Its value is rows, and those in each place have a context of their own."""

from collections.abc import Sequence
from dataclasses import replace

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.context import context_of_root, rows_by_context
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.judging.judge import Effort, Found, Judge
from yosoi_browser.discovery.ranking.deciding import is_sure
from yosoi_browser.discovery.roots import chance_of_rows, discover_root
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading
from yosoi_browser.extraction.verification import Decision, Outcome
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.entry import SelectorEntry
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
        matches = tuple(match for match in found.reading.matches if match.element in rows)
        kept = replace(found.reading, value=[match.element for match in matches], matches=matches)
        decision = self._accept(item, self._found(item, found.entry, kept), chance)
        return replace(decision, left_out=len(found.reading.matches) - len(matches))
