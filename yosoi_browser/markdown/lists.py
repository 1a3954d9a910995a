"""The markers of lists and quotations, with the numbers that the page shows."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import hides

BULLET = "- "
ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class ListWriter:
    """Sets blocks, one after another, inside their items and quotations."""

    def __init__(self) -> None:
        self._open: list[tuple[Element, str]] = []
        """The items and quotations around the last block, each with its indent."""
        self._numbers: dict[Element, int] = {}
        self._last_items: dict[Element | None, tuple[int, str]] = {}
        """The number and the sign of each list's latest item."""

    def place(self, lines: Sequence[str], nesting: Sequence[Element]) -> str:
        """The block's lines, after the line breaks that part it from the block before."""
        shared = 0
        for (opened, _), wanted in zip(self._open, nesting, strict=False):
            if opened is not wanted:
                break
            shared += 1
        before = [element for element, _ in self._open]
        del self._open[shared:]
        start = outer = self._indent()
        markers = [self._enter(element) for element in nesting[shared:]]
        start += "".join(markers)
        indent = self._indent()
        rest = (indent + line if line else indent.rstrip() for line in lines[1:])
        left = before[max(0, shared - 1) :]
        is_tight = bool(markers) and _goes_on(left, nesting[shared], markers[0])
        return ("\n" if is_tight else f"\n{outer.rstrip()}\n") + "\n".join(
            [start + lines[0], *rest]
        )

    def _indent(self) -> str:
        return "".join(indent for _, indent in self._open)

    def _enter(self, element: Element) -> str:
        marker = "> " if element.tag == "blockquote" else self._marker(element)
        width = marker.index(" ") + 1
        self._open.append((element, marker if element.tag == "blockquote" else " " * width))
        return marker

    def _marker(self, item: Element) -> str:
        holder = item.getparent()
        if holder is None or holder.tag != "ol":
            return BULLET
        if item not in self._numbers:
            self._numbers.update(_numbers_of(holder))
        number = self._numbers[item]
        if (label := _label(number, holder.get("type", ""))) is not None:
            return f"{BULLET}{label}. "
        last, sign = self._last_items.get(holder, (number - 1, "."))
        if number != last + 1:  # Markdown counts on by itself, until the sign changes
            sign = ")" if sign == "." else "."
        self._last_items[holder] = number, sign
        return f"{number}{sign} "


def _goes_on(before: list[Element], item: Element, marker: str) -> bool:
    """Whether `item` needs no blank line: it follows one of its list, or opens a list in one."""
    if item.tag != "li" or not before:
        return False
    if any(other.tag == "li" and other.getparent() is item.getparent() for other in before[:2]):
        return True
    is_within = before[0].tag == "li" and before[0] in item.iterancestors("li")
    return is_within and len(before) == 1 and marker.startswith((BULLET, "1. "))


def _numbers_of(holder: Element) -> dict[Element, int]:
    items = [*holder.iterchildren("li")]
    step = 1 if holder.get("reversed") is None else -1
    number = _stated(holder.get("start"), 1 if step == 1 else len(items))
    numbers = {}
    for item in items:
        numbers[item] = number = _stated(item.get("value"), number)
        if not hides(item):
            number += step
    return numbers


def _stated(written: str | None, otherwise: int) -> int:
    return int(written) if written and re.fullmatch(r"-?[0-9]{1,8}", written) else otherwise


def _label(number: int, style: str) -> str | None:
    """For an item whose number Markdown cannot write."""
    if number < 0:
        return f"−{-number}"
    if style in ("a", "A") and 0 < number <= len(ascii_lowercase):
        label = ascii_lowercase[number - 1]
    elif style in ("i", "I") and 0 < number < 400:
        label = ""
        for letters, value in ROMAN.items():
            times, number = divmod(number, value)
            label += letters * times
    else:
        return None
    return label.upper() if style.isupper() else label
