"""Two prices side by side that only their order tells apart, such as a sale's old and new one."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import MARK_PREFIX, hides, is_struck, text_style
from yosoi_browser.page.elements.text import short_text_of

LEVELS = 3
"""How many elements may wrap each of the two, itself included."""
LONGEST_BLOCK = 80
AMOUNT = re.compile(r"\d[\d.,\s]*")
WORD = re.compile(r"[^\W\d_]")


def is_one_price(field: FieldSpec) -> bool:
    return field.yosoi_type == "price" and not field.is_list


def has_a_twin(element: Element | None, scope: Element | None = None) -> bool:
    """Whether a neighbour has the same markup, look and words, around another amount."""
    if element is None:
        return False
    line = takewhile(lambda it: it is not scope, (element, *element.iterancestors()))
    for block in islice(line, LEVELS):
        for other in _neighbours(block):
            pairs = list(zip(block.iter("*"), other.iter("*"), strict=False))
            if all(_look(ours) == _look(theirs) for ours, theirs in pairs):
                twin = next((theirs for ours, theirs in pairs if ours is element), None)
                if twin is not None and _differ_only_in(element, twin, block, other):
                    return True
    return False


def _neighbours(block: Element) -> Iterator[Element]:
    """Not those that a column's heading tells apart, or words between or after the two."""
    is_a_cell = block.tag in ("td", "th") or block.get("role", "").endswith("cell")
    if is_a_cell or short_text_of(block, LONGEST_BLOCK) is None:
        return
    for other in (block.getprevious(), block.getnext()):
        if other is not None and not WORD.search(f"{block.tail or ''}{other.tail or ''}"):
            yield other


def _look(element: Element) -> object:
    style = text_style(element)
    attributes = {
        name: AMOUNT.sub("", value) if name != "class" else value
        for name, value in element.items()
        if not name.startswith(MARK_PREFIX)
    }
    font = style and (style.size, style.weight)
    return element.tag, len(element), attributes, hides(element), is_struck(element), font


def _differ_only_in(price: Element, twin: Element, block: Element, other: Element) -> bool:
    ours, theirs, around_ours, around_theirs = (
        short_text_of(it, LONGEST_BLOCK) or "" for it in (price, twin, block, other)
    )
    unit = AMOUNT.sub("0", ours)
    # Two bare numbers in bare elements may as well be a price and a quantity.
    is_marked = unit != "0" or any(not name.startswith(MARK_PREFIX) for name in price.attrib)
    return (
        is_marked
        and ours != theirs
        and unit == AMOUNT.sub("0", theirs)
        and around_ours.replace(ours, theirs, 1) == around_theirs
    )
