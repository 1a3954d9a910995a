"""Find the runs of rows that could be a page's records."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from yosoi_browser.discovery.candidates.groups import runs_in
from yosoi_browser.discovery.context import holder_of
from yosoi_browser.discovery.posts import are_no_replies
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.rows.run import Run
from yosoi_browser.discovery.rows.signals import (
    alike,
    extents_of,
    named_for_the_list,
    rich,
    with_signals,
    written_as_records,
)
from yosoi_browser.discovery.vocabulary.names import lasting_classes, names_of
from yosoi_browser.discovery.vocabulary.words import word_pattern
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.grids import Grid, grid_of
from yosoi_browser.page.elements.nested_rows import nested_rows
from yosoi_browser.page.elements.sibling_rows import records_in
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.selectors.matching import parts_of_row

CELLS = re.compile(r"td|th|dt|dd|cell|gridcell|columnheader")
LEAST_LIKENESS = 0.4
LIKENESS_OF_DESCRIPTIONS = 0.9
"""Several `dd` under one `dt` may be the rows of a group, or the parts of one record."""
MOST_LEAD = 3.0


def scored_runs(question: Question) -> list[Run]:
    """Every run that could be records, the best first."""
    by_text: dict[object, Run] = {}
    for holder, members in _with_openings(question):
        rows = tuple(row for row in members if not _is_header(row))
        run = Run(holder, rows)
        if not rows or not _are_records(question, run):
            continue
        with_signals(question, run)
        extents = [extent for row in rows for extent in extents_of(question, run, row)]
        first = by_text.setdefault(tuple((e.position, e.length) for e in extents), run)
        if first is not run:
            first.equivalents.append(run)
            first.signals = max(first, run, key=lambda one: one.score).signals
    runs = sorted(map(_fullest, by_text.values()), key=lambda run: -run.score)
    _note_rivals(runs)
    return sorted(runs, key=lambda run: -run.score)


def _note_rivals(runs: list[Run]) -> None:
    """Lists compete. One that looks far less like records than another must show that it is meant,
    since nearly any list has something that passes for a title and a link."""
    best = runs[0] if runs else None
    for run in runs[1:]:
        if best and not all(map(best.holds, run.rows[:2])) and not run.holds(best.rows[0]):
            lead = best.score - max(0, run.score)
            run.signals = run.signals | {"outshone": min(1, max(0, lead) / MOST_LEAD)}


def _fullest(run: Run) -> Run:
    """A wrapper with no text of its own may still hold the row's link or its picture."""
    both = [run, *run.equivalents]
    counts = [sum(1 for _ in it.rows[0].iter("a", "img")) for it in both]
    first, *others = (it for it, count in zip(both, counts, strict=True) if count == max(counts))
    first.signals, first.equivalents = run.signals, others
    return first


def _with_openings(question: Question) -> Iterator[tuple[Element, tuple[Element, ...]]]:
    """The runs of one kind, and those that open records where a table's rows take turns."""
    by_kind = {members: holder for holder, members in runs_in(question.text_index, None)}
    by_name = {members: holder_of(members) for members in _sharing_a_class(question)}
    halves = {members: holder_of(members) for members in _of_folded_tables(question)}
    for members, holder in (by_kind | by_name | halves).items():
        yield holder, members
        openings = records_in(holder) if members[0].tag == "tr" else {}
        if 0 < len(openings) < len(members) and openings.keys() <= set(members):
            yield holder, tuple(openings)


def _sharing_a_class(question: Question) -> Iterator[tuple[Element, ...]]:
    """Rows may differ in their other classes, and in how deep they stand."""
    named = defaultdict(list)
    for element, extent in question.text_index.extents.items():
        if extent.text_nodes > 1 and extent.length:
            is_threaded = element.tag in ("li", "article") and not element.get("class")
            for name in [""] if is_threaded else lasting_classes(element):
                named[element.tag, name].append(element)
    for (_, name), members in named.items():
        if name and len(members) > 1:
            yield tuple(members)
        elif not name:
            yield from _threads(members)


def _threads(members: list[Element]) -> Iterator[tuple[Element, ...]]:
    """The siblings of each row that has replies, with all the replies."""
    for parent in dict.fromkeys(row.getparent() for row in members if nested_rows(row)):
        tops = [row for row in members if row.getparent() is parent]
        rows = {*tops}.union(*map(nested_rows, tops))
        yield tuple(row for row in members if row in rows)


def _of_folded_tables(question: Question) -> Iterator[tuple[Element, ...]]:
    """The cells that open their records."""
    extents, openings = question.text_index.extents, defaultdict[Grid, list[Element]](list)
    for row in question.document.root.iter("tr"):
        grid = grid_of(row)
        if grid and grid.record_width and row not in grid.head and row in extents:
            openings[grid] += [cell for cell in records_in(row) if extents[cell].length]
    return (tuple(cells) for cells in openings.values() if cells)


def _is_header(row: Element) -> bool:
    if row.tag == "tr":
        return row.find("td") is None and not _heads_its_own_record(row)
    return row.get("role") == "row" and row.find("*[@role='columnheader']") is not None


def _heads_its_own_record(row: Element) -> bool:
    """As a message's author and date do, over its text. A repeated header says the same again."""
    parent = row.getparent()
    records = {} if parent is None else records_in(parent)
    if len(row) < 2 or len(records.get(row, ())) != 1:
        return False
    return any(text_of(other) != text_of(row) for other in islice(records, 2))


def _are_records(question: Question, run: Run) -> bool:
    first = run.rows[0]
    if first.tag in ("dt", "td", "th") and run.go_on and _opens_a_record(first):
        return alike(question, run) >= LEAST_LIKENESS
    if first.tag == "dd" and any(row.getnext() is other for row, other in pairwise(run.rows)):
        return rich(question, run) > 0 and alike(question, run) >= LIKENESS_OF_DESCRIPTIONS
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
        and (first not in run.rows[1].iterancestors() or run.rows[1] in nested_rows(first))
        and alike(question, run) >= LEAST_LIKENESS
    )


def _opens_a_record(cell: Element) -> bool:
    row = cell.getparent()
    grid = None if row is None else grid_of(row)
    return cell.tag == "dt" or bool(grid and grid.record_width and cell in records_in(row))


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
