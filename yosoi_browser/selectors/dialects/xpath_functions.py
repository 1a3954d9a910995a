"""XPath with the functions that Scrapy adds, those of our CSS, and two for rows."""

from typing import Any

from lxml import etree

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.grids import grid_of
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.page.elements.text import NOT_TEXT, squash, text_of

NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}


def compile_xpath(expression: str) -> etree.XPath:
    # Setting these up costs time at each run, which most expressions need not pay.
    used: Any = {(None, name): it for name, it in FUNCTIONS.items() if name in expression}
    namespaces = {name: uri for name, uri in NAMESPACES.items() if f"{name}:" in expression}
    return etree.XPath(expression, namespaces=namespaces or None, extensions=used or None)


def _has_class(context: Any, *names: object) -> bool:
    return set(map(str, names)) <= set(context.context_node.get("class", "").split())


def _has_text(context: Any, *words: object) -> bool:
    element = context.context_node
    if element.tag in NOT_TEXT or element.tag in ("head", "title"):
        return False
    return squash(" ".join(map(str, words))).casefold() in text_of(element).casefold()


def _count_of_type(context: Any, side: object = "preceding") -> int:
    element = context.context_node
    return sum(1 for _ in element.itersiblings(element.tag, preceding=side == "preceding"))


def _cell(context: Any, column: object) -> list[Element]:
    grid = grid_of(context.context_node)
    wanted = int(column) - 1 if isinstance(column, float) else str(column)
    cell = grid.cell(context.context_node, wanted) if grid else None
    return [] if cell is None else [cell]


FUNCTIONS = {
    "has-class": _has_class,
    "has-text": _has_text,
    "count-of-type": _count_of_type,
    "cell-under": _cell,
    "rest-of-row": lambda context: rest_of_row(context.context_node),
}
