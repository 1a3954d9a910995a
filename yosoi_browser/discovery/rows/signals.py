"""What a run's looks say of its being the records. Their weights are learnt."""

import math
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from yosoi_browser.contract.spec import ROOT
from yosoi_browser.discovery.candidates.cards import may_be_in_a_card
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.candidates.text_index import Extent, text_index_of
from yosoi_browser.discovery.features.memory_signals import same_names
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.rows.run import MAX_ROWS_READ, Run
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.discovery.vocabulary.words import word_pattern, words_in
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.columns import head_of
from yosoi_browser.page.elements.text import HEADINGS

LEVELS_NAMED = 3
ROWS_LOOKED_AT = 12
LONGEST_STRIP = 12
LONGEST_NOTICE = 120
LONGEST_TAG = 24


def extents_of(question: Question, run: Run, row: Element) -> list[Extent]:
    extents = question.text_index.extents
    return [extents[part] for part in run.parts_of(row) if part in extents]


def many(question: Question, run: Run) -> float:
    return min(1, math.log(len(run.rows)) / math.log(12))


def rich(question: Question, run: Run) -> float:
    """A record says several things, and is not half a page."""
    sizes = sorted(sum(it.text_nodes for it in extents_of(question, run, row)) for row in run.rows)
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
    length = sum(it.length for row in run.rows for it in extents_of(question, run, row))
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
    asides = {"chrome", "breadcrumb", "related", "hidden", "control"}
    if question.field.name != ROOT:
        is_about_others = may_be_in_a_card(question.field, question.memory)
        asides = asides - {"related"} if is_about_others else asides | {"card"}
    asides.difference_update(question.memory.regions)
    share = fmean(not asides.isdisjoint(_regions(question, row)) for row in _spread(run))
    if share < 0.5:
        return 0
    return 1 if question.example is None else 0.4


def _regions(question: Question, row: Element) -> frozenset[str]:
    """A button that says several things is a row, and no control."""
    regions = question.regions.of(row)
    is_a_row = "control" in regions and question.text_index.extents[row].text_nodes > 1
    is_in_a_control = is_a_row and row.xpath("ancestor::select | ancestor::*[@role='tablist']")
    return regions - {"control"} if is_a_row and not is_in_a_control else regions


def large_for_an_aside(question: Question, run: Run) -> float:
    """A class such as `recent` or `modal` may be on what the page is there for."""
    is_by_name = not run.rows[0].xpath("ancestor::nav | ancestor::footer | ancestor::header")
    regions = question.regions.of(run.rows[0])
    may_be_a_strip = "related" in regions and len(run.rows) <= LONGEST_STRIP
    if not is_by_name or may_be_a_strip or "unshown" in regions:
        return 0
    return aside(question, run) * max(0, 2 * share_of_page(question, run) - 1)


def after_nothing_found(question: Question, run: Run) -> float:
    """What follows "No results" is suggested, unless an example says that it is meant."""
    position = question.document.derived(_position_of_nothing_found)
    is_after = position < question.text_index.extents[run.rows[0]].position
    return is_after and question.example is None and question.field.name == ROOT


def _position_of_nothing_found(document: Document) -> float:
    index = text_index_of(document)
    for element, extent in index.extents.items():
        is_a_notice = not extent.blocks and 0 < extent.length <= LONGEST_NOTICE
        if is_a_notice and element.tag in (*HEADINGS, "p", "div") and not extent.link_length:
            says_so = word_pattern("nothing_found").search(index.text(element).casefold())
            if says_so and regions_of(document, element) <= {"main"}:
                return extent.position + extent.text_nodes - 1
    return math.inf


def all_the_same(question: Question, run: Run) -> float:
    rows = run.rows[:MAX_ROWS_READ]
    return 1 - len(set(map(question.text_index.text, rows))) / len(rows)


def brief_links(question: Question, run: Run) -> float:
    """Tags, filters and menus are a link of a word or two each."""
    extents = [question.text_index.extents[row] for row in _spread(run)]
    if run.go_on:
        return 0
    return fmean(one.length <= LONGEST_TAG and 2 * one.link_length > one.length for one in extents)


def headed(question: Question, run: Run) -> float:
    """Each row has one heading."""
    return fmean(sum(1 for _ in row.iter(*HEADINGS)) == 1 for row in _spread(run))


def under_headings(question: Question, run: Run) -> float:
    """A row names their columns, as none does those of a menu."""
    head = head_of(run.rows[-1])
    return head is not None and not run.holds(head)


def _spread(run: Run) -> tuple[Element, ...]:
    return run.rows[:: 1 + len(run.rows) // ROWS_LOOKED_AT]


SIGNALS: tuple[Callable[[Question, Run], float], ...] = (
    many,
    rich,
    alike,
    share_of_page,
    written_as_records,
    named_for_the_list,
    remembered,
    aside,
    large_for_an_aside,
    after_nothing_found,
    all_the_same,
    brief_links,
    headed,
    under_headings,
)


def with_signals(question: Question, run: Run) -> Run:
    run.signals = {signal.__name__: float(signal(question, run)) for signal in SIGNALS}
    return run
