"""Records that have no wrapper: a heading and its paragraphs, `dt` and `dd`, two table rows."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise, takewhile

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.grids import grid_of
from yosoi_browser.page.elements.text import NOT_TEXT

FEWEST_RECORDS = 2
MAX_PARTS = 30
LEAST_SHARE_WITH_MORE = 0.6
LEAST_LIKENESS = 0.6
SEPARATORS = frozenset({"br", "hr"})
Kind = tuple[object, ...]


def rest_of_row(first: Element) -> list[Element]:
    """The siblings that go on with the record that `first` opens, if it opens one."""
    parent = first.getparent()
    if parent is None:
        return []
    return records_in(parent).get(first, []) or _of_the_only_record(first)


def _of_the_only_record(row: Element) -> list[Element]:
    """A table's last row goes on with the one before it, if it is one cell under that row's."""
    below = row.getnext() if row.tag == "tr" and len(row) > 1 else None
    if below is None or below.getnext() is not None or below.find("td[@colspan]") is None:
        return []
    has_others = any(len(other) > 1 for other in row.itersiblings(preceding=True))
    return [below] if len(below) == 1 and not has_others else []


@lru_cache(maxsize=64)
def records_in(parent: Element) -> dict[Element, list[Element]]:
    """By first element, where children of several kinds take turns."""
    if (own := grid_of(parent)) and (width := own.record_width):
        cells = own.rows[parent]
        return {cells[at]: cells[at + 1 : at + width] for at in range(0, len(cells), width)}
    grid = grid_of(parent[-1]) if len(parent) else None
    if grid and grid.head and parent.find("tr/*[@rowspan]") is not None:
        return {}  # each row is a record, and shares a cell with others
    children = [it for it in parent if it.tag not in NOT_TEXT and it.tag not in SEPARATORS]
    kinds = [*map(_kind, children)] if len(children) >= 2 * FEWEST_RECORDS else []
    counts = Counter(kinds)
    # Of the kinds that take turns, the one that comes first opens the records.
    for kind in [kind for kind, count in counts.items() if count >= FEWEST_RECORDS][:MAX_PARTS]:
        starts = [index for index, other in enumerate(kinds) if other == kind]
        gaps = [range(start + 1, end) for start, end in pairwise(starts)]
        is_paired = sum(map(bool, gaps)) >= LEAST_SHARE_WITH_MORE * len(gaps)
        if not is_paired or max(map(len, gaps)) > MAX_PARTS:
            continue
        second = next(children[gap[0]] for gap in gaps if gap)
        if _are_alike(children[starts[0]], second):  # rows in two colours
            return {}
        usual = {kinds[index] for gap in gaps for index in gap}
        last = takewhile(lambda index: kinds[index] in usual, range(starts[-1] + 1, len(kinds)))  # noqa: B023
        rests = [*gaps, list(last)]
        return {
            children[at]: [children[i] for i in rest]
            for at, rest in zip(starts, rests, strict=True)
        }
    return {}


def _are_alike(one: Element, other: Element) -> bool:
    ours, theirs = ({_kind(part) for part in it.iterdescendants()} for it in (one, other))
    is_shared = len(ours & theirs) >= LEAST_LIKENESS * len(ours | theirs)
    return one.tag == other.tag and len(one) == len(other) and len(ours) > 1 and is_shared


def _kind(element: Element) -> Kind:
    """Table rows often have no class, and differ in their cells."""
    name = next(iter(element.get("class", "").split()), "")
    name = "" if name.rstrip("0123456789") in ("odd", "even", "alt", "row", "bg") else name
    is_a_bare_row = element.tag == "tr" and not name
    cells = (len(element), element.find("td") is None) if is_a_bare_row else ()
    return (element.tag, name, *cells)
