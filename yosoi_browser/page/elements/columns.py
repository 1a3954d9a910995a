"""The heading over a cell, where rows are laid out as a table without being one `<table>`."""

from collections import Counter
from functools import lru_cache
from itertools import chain, islice

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import hides, text_style
from yosoi_browser.page.elements.grids import grid_of
from yosoi_browser.page.elements.sibling_rows import records_in
from yosoi_browser.page.elements.text import BLOCKS, NOT_TEXT, short_text_of, text_of, text_pieces

CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
LONGEST_HEADING = 48
LEVELS_TO_A_HEAD = 6
ROWS_COMPARED = 12
FEWEST_COLUMNS = 3
"""Two may be a label and its value, unless they are seen to stand under their headings."""
ONE_LINE = 24


def cells_of(row: Element) -> list[Element]:
    """Its children, or those of the wrapper that is all it holds. A cell that spans rows is in
    each of them."""
    grid = grid_of(row)
    if grid and grid.has_spans:
        return [*dict.fromkeys(grid.rows[row])]
    cells = _children(row)
    while len(cells) == 1 and row.tag != "tr" and len(cells[0]):
        cells = _children(cells[0])
    return [cell for cell in cells if cell.get("role") in CELL_ROLES] or cells


def head_of(row: Element) -> Element | None:
    """The row that names the columns of this one."""
    grid, holder = grid_of(row), row.getparent()
    if grid and grid.head:
        return grid.head[-1]
    return None if holder is None else _head_over(holder)


def heading_over(element: Element) -> tuple[Element, Element] | None:
    """The heading of the column that `element` stands in, and the element's cell."""
    for cell in islice((element, *element.iterancestors()), LEVELS_TO_A_HEAD):
        holder = cell.getparent()
        if holder is not None and (heading := _headings_in(holder).get(cell)) is not None:
            return heading, cell
    return None


def says_one_thing(cell: Element) -> bool:
    """A name with a note under it is not, as a whole, what the heading "Name" means."""
    texts = (piece for piece in text_pieces(cell) if piece.strip())
    return len([*islice(texts, 2)]) < 2 or all(
        part.tag not in BLOCKS for part in cell.iterdescendants()
    )


@lru_cache(maxsize=64)
def _headings_in(holder: Element) -> dict[Element, Element]:
    """By cell, for the cells that `holder` has as its children."""
    if len(holder) < 2:
        return {}
    if loose := _of_loose_cells(holder):
        return loose
    row = _with_wrappers(holder)
    head = head_of(row)
    grid = grid_of(row)
    if head is None or head is row or (grid and grid.head):  # the grid knows better
        return {}
    cells = cells_of(row)
    headings = _aligned(cells_of(head), cells)
    return {cell: one for cell, one in zip(cells, headings, strict=False) if text_of(one)}


def _of_loose_cells(holder: Element) -> dict[Element, Element]:
    """A style sheet's grid may have no rows: its first children are the headings."""
    records = [[first, *rest] for first, rest in records_in(holder).items()]
    if not records:
        return {}
    headings = [*records[0][0].itersiblings(preceding=True)][::-1]
    if len(headings) < FEWEST_COLUMNS or not _are_headings(headings):
        return {}
    whole = (cells for cells in records if len(cells) == len(headings))
    return {cell: one for cells in whole for cell, one in zip(cells, headings, strict=True)}


@lru_cache(maxsize=64)
def _head_over(holder: Element) -> Element | None:
    """The first of its rows, or the row that comes last before them."""
    rows = [row for row in _children(holder)[:ROWS_COMPARED] if len(cells_of(row)) > 1]
    if len(rows) > 2 and _is_head(rows[0], rows[1:]):
        return rows[0]
    for above in islice((holder, *holder.iterancestors()), LEVELS_TO_A_HEAD if rows else 0):
        earlier = (one for one in above.itersiblings(preceding=True) if _has_text(one))
        if (before := next(earlier, None)) is not None:
            head = _row_in(before)
            return head if len(rows) > 1 and _is_head(head, rows) else None
    return None


def _is_head(head: Element, rows: list[Element]) -> bool:
    """Short words, one for each column, in a row that is unlike the others."""
    headings = cells_of(head)
    if not _are_headings(headings) or head.tag in ("ul", "ol", "nav"):
        return False
    if [cell.tag for cell in headings] == ["th", "td"]:  # a label and its value
        return False
    fitting = [row for row in rows if _aligned(headings, cells_of(row))]
    if len(fitting) <= len(rows) / 2:
        return False
    cells = cells_of(fitting[0])
    headings = _aligned(headings, cells)
    side_by_side = _stand_under(headings, cells)
    if side_by_side is False or (side_by_side is None and len(cells) < FEWEST_COLUMNS):
        return False
    if len(cells) < FEWEST_COLUMNS and not _is_set_apart(headings, cells):
        return False
    is_named_apart = head.get("class", "").split()[:1] != fitting[0].get("class", "").split()[:1]
    is_apart = is_named_apart or head.getparent() is not fitting[0].getparent()
    is_marked = headings[-1].tag == "th" or headings[-1].get("role") == "columnheader"
    has_numbers = all(any(map(str.isdigit, text_of(row))) for row in fitting)
    return is_marked or has_numbers or (is_apart and _kind(head) != _kind(fitting[-1]))


def _is_set_apart(headings: list[Element], cells: list[Element]) -> bool:
    """In a list of labels and values, the first value is set as all the others are."""
    return _look(headings[-1]) != _look(cells[-1])


def _look(cell: Element) -> tuple[object, ...]:
    style = next(filter(None, map(text_style, cell.iter("*"))), None)
    return cell.tag, cell.get("role"), style and (style.size, style.weight)


def _are_headings(cells: list[Element]) -> bool:
    texts = [short_text_of(cell, LONGEST_HEADING) for cell in cells]
    if None in texts:
        return False
    filled = [text for text in texts if text]
    is_plain = not any(character.isdigit() for text in filled for character in text)
    return len(filled) > 1 and is_plain and not any(text.endswith(":") for text in filled)


def _aligned(headings: list[Element], cells: list[Element]) -> list[Element]:
    """One for each cell, without the handles between them or the filler after them. None if their
    numbers differ."""
    if len(headings) == len(cells) + 1 and not text_of(headings[-1]):
        return headings[:-1]
    if len(headings) != len(cells):
        empty = Counter(_kind(one) for one in headings if not text_of(one))
        handle = max(empty, key=empty.__getitem__, default=None)
        headings = [one for one in headings if text_of(one) or _kind(one) != handle]
    return headings if len(headings) == len(cells) else []


def _stand_under(headings: list[Element], cells: list[Element]) -> bool | None:
    """Whether each cell is nearest to its own heading. None if their places are not known."""
    places = [(_place(one), _place(cell)) for one, cell in zip(headings, cells, strict=True)]
    known = [(above, below) for above, below in places if above and below]
    if len(known) < 2:
        return None
    tops = [above[1] for above, _ in known]
    lefts = [above[0] for above, _ in known]
    in_place = sum(
        min(lefts, key=lambda left: abs(left - below[0])) == above[0] for above, below in known
    )
    return max(tops) - min(tops) <= ONE_LINE and in_place > len(known) / 2


def _place(cell: Element) -> tuple[int, int] | None:
    style = next(filter(None, map(text_style, cell.iter("*"))), None)
    return style and (style.left, style.top)


def _row_in(element: Element) -> Element:
    """Without the wrappers around it."""
    while len(filled := [child for child in _children(element) if _has_text(child)]) == 1:
        element = filled[0]
    return element


def _with_wrappers(row: Element) -> Element:
    for above in () if row.tag == "tr" else row.iterancestors():
        if any(map(_is_shown, chain(row.itersiblings(), row.itersiblings(preceding=True)))):
            break
        row = above
    return row


def _children(element: Element) -> list[Element]:
    return [child for child in element if _is_shown(child)]


def _is_shown(element: Element) -> bool:
    return element.tag not in NOT_TEXT and not hides(element)


def _has_text(element: Element) -> bool:
    return _is_shown(element) and short_text_of(element, 0) is None


def _kind(element: Element) -> tuple[object, str]:
    return element.tag, element.get("class", "")
