"""The words that a page puts beside a value to say what it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.columns import CELL_ROLES, heading_over, says_one_thing
from yosoi_browser.page.elements.grids import grid_of
from yosoi_browser.page.elements.text import HEADINGS, NOT_TEXT, squash, text_of

CLEAR_LABEL = 0.9
"""The certainty from which a text can only be a label."""
LONGEST_LABEL = 48
HIGHEST_CLIMB = 5
MAX_PIECES = 3
LANDMARKS = frozenset({"body", "main", "article", "aside", "nav"})
LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "caption"})
EMPHASIS = frozenset({"b", "strong", "em", *HEADINGS}) - {"h1"}
CELLS = frozenset({"td", "dd", "div"})
LABEL_ATTRIBUTES = frozenset(
    {"aria-label", "aria-labelledby", "data-label", "data-title", "data-th", "title"}
)
LABEL_NAMES = re.compile(r"\b(?:label|lbl|key|term)\b")
CONTROL_TAGS = ("input", "textarea", "select", "output")
HAS_WORD = re.compile(r"[^\W_]")
HAS_LETTER = re.compile(r"[^\W\d_]")
COLONS = (":", "：")


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    place: Literal["before", "inside", "column", "attribute", "for"]
    certainty: float
    """1 for what can only be a label; less for text that merely comes first."""
    element: Element | None = None
    """None for a bare text node."""
    holder: Element | None = None
    """The label's sibling that is, or contains, the value. None for a bare text node."""

    @property
    def key(self) -> str:
        return label_key(self.text)


@lru_cache(maxsize=16384)
def label_key(text: str) -> str:
    """`Weight (kg):` and `weight` are one label."""
    text = re.sub(r"(?<=\w) ?\([^)]*\)", "", text.casefold())
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", text))


def label_before(parent: Element, previous: Element | None, holder: Element | None) -> Label | None:
    """The label of `holder`, or else of the text node of `parent` that follows `previous`."""
    colon = False
    for climbed in range(HIGHEST_CLIMB):
        for item in _backwards(parent, previous, with_text=holder is not None):
            text = squash(item) if isinstance(item, str) else _short_text(item)
            if HAS_WORD.search(text):
                element = None if isinstance(item, str) else item
                return _label(text, element, holder, colon=colon, climbed=climbed)
            if not isinstance(item, str) and text not in COLONS and item.tag in CELLS and text:
                return None  # the label before it is that of this `—`
            if not isinstance(item, str) and item.tag == "dd":
                return None
            colon = colon or text.endswith(COLONS)
        above = parent.getparent()
        if above is None or parent.tag in LANDMARKS:
            break
        parent, previous, holder = above, parent.getprevious(), parent
    return None


def labels_of(element: Element) -> list[Label]:
    parent = element.getparent()
    if parent is None:
        return []
    if element.tag in CONTROL_TAGS and (own := label_for(element)) is not None:
        return [Label(text_of(own), "for", 1.0, own, element)]
    before, column = label_before(parent, element.getprevious(), element), column_label(element)
    if before and column and column.certainty == 1 and _is_outside(before, column.holder):
        before = None  # under a heading, a cell is never its neighbour's label
    found = [before, column]
    if names := element.get("aria-labelledby", "").split():
        named = element.xpath("//*[@id=$name]", name=names[0])
        found += [Label(_short_text(other), "attribute", 1.0) for other in named[:1]]
    found += [
        Label(squash(text), "attribute", 0.8)
        for name, text in element.items()
        if name in LABEL_ATTRIBUTES and name != "aria-labelledby" and 0 < len(text) <= LONGEST_LABEL
    ]
    return [label for label in found if label]


def label_for(control: Element) -> Element | None:
    """The <label> that names a form's control by its id."""
    ids = control.xpath("descendant-or-self::*/@id")
    labels = (control.xpath("//label[@for=$name]", name=name) for name in ids)
    return next((found[0] for found in labels if found), None)


def _is_outside(label: Label, cell: Element | None) -> bool:
    return label.holder is None or cell not in [*label.holder.iterancestors()]


def column_label(element: Element) -> Label | None:
    """The heading of the table column that `element` stands in."""
    line = islice((element, *element.iterancestors()), 2 * HIGHEST_CLIMB)
    cell = next((above for above in line if _is_a_cell(above)), None)
    header = None if cell is None else _header_of(cell)
    certainty = 0.6 if header is not None and header.tag == "td" else 1.0
    found = heading_over(element) if header is None or certainty < 1 else None
    if found and found[0] is not header:
        (header, cell), certainty = found, 1.0 if says_one_thing(found[1]) else 0.6
    if header is None or not 0 < len(text := _short_text(header)) <= LONGEST_LABEL:
        return None
    return Label(text, "column", certainty, header, cell)


def _is_a_cell(element: Element) -> bool:
    return element.tag in ("td", "th") or element.get("role") in ("cell", "gridcell")


def _header_of(cell: Element) -> Element | None:
    row = cell.getparent()
    if row is None:
        return None
    if cell.tag not in ("td", "th"):
        return _grid_header(cell, row)
    grid = grid_of(row)
    if grid is None or cell not in grid.column_of or row in grid.head:
        return None
    column = grid.column_of[cell]
    if grid.head:
        headers = grid.headers(column)
        return headers[-1] if headers and grid.cell(row, column) is cell else None
    # A first row of plain cells heads columns only in a table that is not label and value pairs.
    first, cells = next(iter(grid.rows.items()))
    is_a_head = first is not row and len(cells) == len(grid.rows[row]) >= 3
    is_of_one_kind = len({other.tag for other in cells[1:] if other is not None}) == 1
    return cells[column] if is_a_head and is_of_one_kind else None


def _grid_header(cell: Element, row: Element) -> Element | None:
    grids = ("grid", "table", "treegrid")
    grid = next((above for above in row.iterancestors() if above.get("role") in grids), None)
    headers = [] if grid is None else grid.findall(".//*[@role='columnheader']")
    if index := cell.get("aria-colindex"):
        above = [header for header in headers if header.get("aria-colindex") == index]
        return above[-1] if above else None
    cells = [one for one in row if one.get("role") in CELL_ROLES]
    return headers[cells.index(cell)] if len(headers) == len(cells) else None


def _backwards(
    parent: Element, previous: Element | None, *, with_text: bool
) -> Iterator[str | Element]:
    while previous is not None:
        if with_text and previous.tail:
            yield previous.tail
        if previous.tag not in NOT_TEXT:
            yield previous
        previous, with_text = previous.getprevious(), True
    if with_text and parent.text:
        yield parent.text


def _short_text(element: Element) -> str:
    """The element's text, without reading all of one that says too much to be a label."""
    length = pieces = 0
    for piece in element.itertext():
        length += len(piece.strip())
        pieces += bool(HAS_WORD.search(piece))
        if length > LONGEST_LABEL or pieces > MAX_PIECES:
            return "x" * (LONGEST_LABEL + 1)
    return text_of(element)


def _label(
    text: str, element: Element | None, holder: Element | None, *, colon: bool, climbed: int
) -> Label | None:
    if element is None and len(parts := re.split(r"[|•·,] ", text)) > 1:
        text = parts[-1]
    if len(text) > LONGEST_LABEL or not HAS_LETTER.search(text) or text.startswith("#"):
        return None
    if element is not None and len(element) > 1 and text.endswith(("—", "–", "-")):
        return None  # a label with an empty value
    if element is not None and element.tag in ("thead", "tr") and len(element.findall(".//th")) > 1:
        return None  # the headings of all columns
    if element is not None and holder is not None and _are_two_facts(element, holder):
        certainty = 0.1
    elif colon or text.endswith(COLONS):
        certainty = 1.0
    elif any(mark in text for mark in COLONS):
        return None  # a label with its own value
    elif re.search(r"\d[.,]\d|[$€£¥]| \d+%?$", text) and not (
        element is not None
        and (_is_label(element) or element.tag in HEADINGS or element.tag == "td")
    ):
        certainty = 0.2  # `Was $30.00`
    else:
        certainty = 0.6 if element is None else _certainty(element, holder)
    return Label(text, "before", certainty * (1 if climbed < 4 else 0.8), element, holder)


def _are_two_facts(label: Element, holder: Element) -> bool:
    """Whether the label has no value, and what follows is the next label or the next pair."""
    if (label.tag, label.get("class")) != (holder.tag, holder.get("class")):
        return False
    if label.tag in LABEL_TAGS or label.tag in HEADINGS:
        return True
    if not (len(label) and len(holder)):
        return False
    ours, theirs = label[0], holder[0]
    is_a_pair = len(holder) > 1 or bool(HAS_WORD.search(theirs.tail or ""))
    return is_a_pair and (ours.tag, ours.get("class")) == (theirs.tag, theirs.get("class"))


def _certainty(element: Element, holder: Element | None) -> float:
    inner = element
    while len(inner) == 1 and not (inner.text or "").strip() and inner.tag not in LABEL_TAGS:
        inner = inner[0]
    if (
        holder is not None
        and holder.tag == element.tag
        and _is_label(holder)
        and _is_label(element)
    ):
        return 0.1
    if inner.tag in LABEL_TAGS or LABEL_NAMES.search(f"{names_of(element)} {names_of(inner)}"):
        return 1.0
    if inner.tag in ("a", "button", "option") or element.tag in ("a", "li", "tr", "dd", "h1"):
        return 0.2
    parent = element.getparent()
    opens_a_pair = parent is not None and len(parent) <= 3 and element.getprevious() is None
    if element.tag == "td" or element.get("role") in ("cell", "gridcell"):
        if parent is not None and len(parent) > 2 and column_label(element):
            return 0.3 if parent.index(element) else 0.7
        return 0.9 if opens_a_pair else 0.7
    if inner.tag in EMPHASIS or element.tag in EMPHASIS:
        return 0.8
    return 0.75 if opens_a_pair else 0.5


def _is_label(element: Element) -> bool:
    return element.tag in LABEL_TAGS or element.get("role") == "columnheader"
