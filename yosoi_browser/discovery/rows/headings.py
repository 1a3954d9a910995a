"""The headings of a list's groups. What one says is true of each row under it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from yosoi_browser.discovery.vocabulary.names import IDENTIFIER, lasting_classes
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.text import NOT_TEXT, short_text_of

LEVELS = 5
LONGEST_HEADING = 120
FROM_A_ROW = "ancestor-or-self::*"


class Heading(NamedTuple):
    element: Element
    path: str
    """The XPath that leads from any row of the list to its own heading of this kind."""


def groups_of(rows: Collection[Element]) -> dict[Element, list[Heading]]:
    """By row. It is empty unless the rows are under at least two different headings."""
    return _groups_of(frozenset(rows))


@lru_cache(maxsize=8)
def _groups_of(rows: frozenset[Element]) -> dict[Element, list[Heading]]:
    holders = {above for row in rows for above in row.iterancestors()} | rows
    groups = defaultdict(list)
    for level in range(LEVELS):
        lines = {row: _above(row, level) for row in rows}
        for step, headings in _before({*lines.values()}, holders).items():
            under = {row: headings[line] for row, line in lines.items() if line in headings}
            used = set(under.values())
            texts = {short_text_of(heading, LONGEST_HEADING) for heading in used}
            if len(under) == len(rows) > len(used) and len(texts) > 1 and None not in texts:
                path = f"{FROM_A_ROW}[{level + 1}]/preceding-sibling::{step}[1]"
                for row, heading in under.items():
                    groups[row].append(Heading(heading, path))
    return dict(groups)


def _above(row: Element, level: int) -> Element:
    return [row, *islice(row.iterancestors(), level)][-1]


def _before(lines: set[Element], holders: set[Element]) -> dict[str, dict[Element, Element]]:
    """By an XPath step, the nearest sibling before each line that it matches."""
    found: dict[str, dict[Element, Element]] = defaultdict(dict)
    of_rows = set[str]()
    for parent in {line.getparent() for line in lines}:
        latest: dict[str, Element] = {}
        for child in () if parent is None else parent:
            if child in holders:
                of_rows.update(_steps(child))
            elif child.tag not in NOT_TEXT and not hides(child):
                latest |= dict.fromkeys(_steps(child), child)
            for step, heading in latest.items() if child in lines else ():
                found[step][child] = heading
    return {step: headings for step, headings in found.items() if step not in of_rows}


def _steps(element: Element) -> Iterator[str]:
    tag = str(element.tag)
    if not IDENTIFIER.fullmatch(tag):
        return
    yield tag
    for name in sorted(lasting_classes(element)):
        yield f'{tag}[has-class("{name}")]'
    if element.get("class") is None:
        yield f"{tag}[not(@class)]"
    if tag == "tr":
        yield f"tr[count(*)={len(element)}]"
