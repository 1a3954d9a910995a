"""The rows that a root's selector passes over, because their class is one that it has not met."""

from collections.abc import Sequence

from yosoi_browser.discovery.rows.shapes import Usual, shapes_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides, is_hidden
from yosoi_browser.page.elements.nested_rows import nested_rows
from yosoi_browser.selectors.matching import beside_row

FEWEST_NAMED_PARTS = 2
LEAST_SHARE = 0.8
ROWS_COMPARED = 30


def missed_rows(document: Document, rows: Sequence[Element]) -> list[Element]:
    """The rows' replies, and the siblings that are made as the rows are."""
    replies = {reply for row in rows for reply in nested_rows(row) if not is_hidden(reply, row)}
    return [*replies.difference(rows), *_like_siblings(document, rows)]


def _like_siblings(document: Document, rows: Sequence[Element]) -> list[Element]:
    tags, parents = {row.tag for row in rows}, dict.fromkeys(row.getparent() for row in rows)
    siblings = [child for parent in parents if parent is not None for child in parent]
    others = {child for child in siblings if child.tag in tags and not hides(child)} - {*rows}
    if others:
        others -= {part for row in rows for part in (*beside_row(row), *row.iterancestors())}
    if not others or len(rows) < 2:
        return []
    usual = Usual(shapes_of(document, rows[:ROWS_COMPARED]))
    if sum(bool(part.name) for part in usual.parts) < FEWEST_NAMED_PARTS:
        return []  # bare cells and paragraphs are alike wherever they stand
    shapes = shapes_of(document, [child for child in siblings if child in others])
    return [
        shape.row
        for shape in shapes
        if usual.share_in(shape) >= LEAST_SHARE and len(usual.own_parts(shape)) < len(usual.parts)
    ]
