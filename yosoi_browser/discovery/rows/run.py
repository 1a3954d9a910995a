"""A run is a set of like elements that could be a page's records."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import beside_row

MAX_ROWS_READ = 30


@dataclass(eq=False)
class Run:
    holder: Element
    rows: tuple[Element, ...]
    signals: Features = field(default_factory=dict)
    share: float = 0.0
    """How well the rows hold the fields, from 0 to 1."""
    found: list[tuple[FieldSpec, SelectorEntry]] = field(default_factory=list)
    """The fields that are in these rows, each with a selector."""
    lacks: list[str] = field(default_factory=list)
    """The required fields that are not in these rows."""
    equivalents: list["Run"] = field(default_factory=list)
    """Runs with the same text, in elements that wrap these rows or that they wrap."""

    @property
    def score(self) -> float:
        """The log-odds that these are the records."""
        return model.weighted(model.parameters().rows, self.signals)

    @property
    def chance(self) -> float:
        return model.logistic(self.score)

    def parts_of(self, row: Element) -> list[Element]:
        return [row, *(it for it in beside_row(row) if self.go_on or it.tag in ("td", "th"))]

    @cached_property
    def go_on(self) -> bool:
        """Whether each row only opens its record, which goes on in the siblings after it."""
        rests = [rest_of_row(row) for row in self.rows[:MAX_ROWS_READ]]
        holds_rows = not set(self.rows).isdisjoint(part for rest in rests for part in rest)
        return any(rests) and not holds_rows and not any(map(_is_a_group, rests))

    @cached_property
    def parts(self) -> frozenset[Element]:
        return frozenset(part for row in self.rows for part in self.parts_of(row))

    def holds(self, row: Element) -> bool:
        """Whether it is one of these rows, or is inside one."""
        return not self.parts.isdisjoint((row, *row.iterancestors()))

    def overlaps(self, other: "Run") -> bool:
        return any(map(self.holds, other.rows)) or any(map(other.holds, self.rows))

    @property
    def candidate(self) -> Candidate:
        return Candidate("group", "", self.holder, members=self.rows, items=("",) * len(self.rows))


def _is_a_group(rest: list[Element]) -> bool:
    """Whether what follows a heading is several records, and not the rest of one."""
    kinds = Counter((it.tag, it.get("class")) for it in rest if len(it) > 1 and it.tag != "p")
    return max(kinds.values(), default=0) > 1
