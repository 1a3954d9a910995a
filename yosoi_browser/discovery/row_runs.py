"""Find the runs of rows that could be a page's records, and score them by their looks."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.cards import may_be_in_a_card
from yosoi_browser.discovery.candidates.groups import runs_in
from yosoi_browser.discovery.candidates.text_index import Extent
from yosoi_browser.discovery.features.memory_signals import same_names
from yosoi_browser.discovery.posts import are_no_replies
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.discovery.vocabulary.words import word_pattern, words_in
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.sibling_rows import records_in, rest_of_row
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import beside_row, parts_of_row

CELLS = re.compile(r"td|th|dt|dd|cell|gridcell|columnheader")
MAX_ROWS_READ = 30
LEAST_LIKENESS = 0.4
LEVELS_NAMED = 3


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

    @property
    def candidate(self) -> Candidate:
        return Candidate("group", "", self.holder, members=self.rows, items=("",) * len(self.rows))


def _is_a_group(rest: list[Element]) -> bool:
    """Whether what follows a heading is several records, and not the rest of one."""
    kinds = Counter((it.tag, it.get("class")) for it in rest if len(it) > 1 and it.tag != "p")
    return max(kinds.values(), default=0) > 1


def _extents(question: Question, run: Run, row: Element) -> list[Extent]:
    extents = question.text_index.extents
    return [extents[part] for part in run.parts_of(row) if part in extents]


def many(question: Question, run: Run) -> float:
    return min(1, math.log(len(run.rows)) / math.log(12))


def rich(question: Question, run: Run) -> float:
    """A record says several things, and is not half a page."""
    sizes = sorted(sum(it.text_nodes for it in _extents(question, run, row)) for row in run.rows)
    usual = sizes[len(sizes) // 2]
    return min(1, (usual - 1) / 3) if usual < 60 else 0


def alike(question: Question, run: Run) -> float:
    """How much of their make-up neighbouring rows share."""
    extents = question.text_index.extents
    parts = [
        {
            (e.tag, e.get("class", "")[:6])
            for part in run.parts_of(row)
            for e in part.iter()
            if e is not row and e in extents and extents[e].length
        }
        | {("", "")}
        for row in run.rows[:8]
    ]
    shares = [len(a & b) / len(a | b) for a, b in pairwise(parts)]
    return (sum(shares) / len(shares) * 2 + min(shares)) / 3 if shares else 0.7


def share_of_page(question: Question, run: Run) -> float:
    extents = question.text_index.extents
    length = sum(it.length for row in run.rows for it in _extents(question, run, row))
    return math.sqrt(length / max(1, extents[question.document.root].length))


def written_as_records(question: Question, run: Run) -> float:
    row = run.rows[0]
    marked = row.get("role") in ("row", "listitem", "article") or row.get("itemscope") is not None
    return (
        marked
        or row.tag in ("article", "li", "tr")
        or bool(word_pattern("records").search(names_of(row)))
    )


def named_for_the_list(question: Question, run: Run) -> float:
    """`div.review`, or anything in `#reviews`, for a field called `reviews`."""
    name = words_in(question.field.name)[-2:-1]
    around = [run.rows[0], *run.rows[0].iterancestors()][:LEVELS_NAMED]
    stems = {word.removesuffix("s") for element in around for word in words_in(names_of(element))}
    return bool(name) and name[0].removesuffix("s") in stems


def remembered(question: Question, run: Run) -> float:
    return 0 if aside(question, run) >= 1 else same_names(question, run.candidate)


def aside(question: Question, run: Run) -> float:
    """Menus and strips of related items repeat too. An example says that they are meant."""
    regions = question.regions.of(run.rows[0]).difference(question.memory.regions)
    asides = {"chrome", "breadcrumb", "related", "hidden", "control"}
    if question.field.name != ROOT:
        is_about_others = may_be_in_a_card(question.field, question.memory)
        asides = asides - {"related"} if is_about_others else asides | {"card"}
    if regions.isdisjoint(asides):
        return 0
    return 1 if question.example is None else 0.4


def all_the_same(question: Question, run: Run) -> float:
    rows = run.rows[:MAX_ROWS_READ]
    return 1 - len(set(map(question.text_index.text, rows))) / len(rows)


SIGNALS: tuple[Callable[[Question, Run], float], ...] = (
    many,
    rich,
    alike,
    share_of_page,
    written_as_records,
    named_for_the_list,
    remembered,
    aside,
    all_the_same,
)


def with_signals(question: Question, run: Run) -> Run:
    run.signals = {signal.__name__: float(signal(question, run)) for signal in SIGNALS}
    return run


def scored_runs(question: Question) -> list[Run]:
    """Every run that could be records, the best first."""
    by_text: dict[object, Run] = {}
    for holder, members in _with_openings(question):
        rows = tuple(row for row in members if not _is_header(row))
        run = Run(holder, rows)
        if not rows or not _are_records(question, run):
            continue
        with_signals(question, run)
        extents = [extent for row in rows for extent in _extents(question, run, row)]
        first = by_text.setdefault(tuple((e.position, e.length) for e in extents), run)
        if first is not run:
            first.equivalents.append(run)
            first.signals = max(first, run, key=lambda one: one.score).signals
    return sorted(map(_fullest, by_text.values()), key=lambda run: -run.score)


def _fullest(run: Run) -> Run:
    """A wrapper with no text of its own may still hold the row's link or its picture."""
    both = [run, *run.equivalents]
    counts = [sum(1 for _ in it.rows[0].iter("a", "img")) for it in both]
    first, *others = (it for it, count in zip(both, counts, strict=True) if count == max(counts))
    first.signals, first.equivalents = run.signals, others
    return first


def _with_openings(question: Question) -> Iterator[tuple[Element, tuple[Element, ...]]]:
    """The runs of one kind, and those that open records where a table's rows take turns."""
    for holder, members in runs_in(question.text_index, None):
        yield holder, members
        openings = records_in(holder) if members[0].tag == "tr" else {}
        if 0 < len(openings) < len(members) and openings.keys() <= set(members):
            yield holder, tuple(openings)


def _is_header(row: Element) -> bool:
    if row.tag == "tr":
        return row.find("td") is None
    return row.get("role") == "row" and row.find("*[@role='columnheader']") is not None


def _are_records(question: Question, run: Run) -> bool:
    first = run.rows[0]
    if first.tag == "dt" and run.go_on:
        return alike(question, run) >= LEAST_LIKENESS
    if CELLS.fullmatch(str(first.tag)) or CELLS.fullmatch(first.get("role", "")):
        return False
    if question.example is None and are_no_replies(question.document, question.field, run.rows):
        return False
    if len(run.rows) == 1:
        return _is_alone_in_a_list(question, run)
    pieces = (
        len(parts_of_row(first)) > 1
        and parts_of_row(first)[-1] in run.rows[1:]
        and parts_of_row(first)[0] in run.rows
    )
    return (
        not pieces
        and first not in run.rows[1].iterancestors()
        and alike(question, run) >= LEAST_LIKENESS
    )


def _is_alone_in_a_list(question: Question, run: Run) -> bool:
    """A listing may have one result today."""
    holder, extents = run.holder, question.text_index.extents
    if named_for_the_list(question, run) and written_as_records(question, run):
        return rich(question, run) > 0 and run.rows[0].find(".//textarea") is None
    listed = holder.tag in ("ul", "ol", "tbody", "table") or holder.get("role") in (
        "list",
        "rowgroup",
        "feed",
        "table",
    )
    if not listed and not word_pattern("listings").search(names_of(holder)):
        return False
    filled = [e for e in holder if e in extents and extents[e].length and not _is_header(e)]
    return (
        filled == [run.rows[0]]
        and rich(question, run) > 0
        and bool(written_as_records(question, run))
    )
