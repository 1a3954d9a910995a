"""What stands right beside an element. It needs no index of the page, so it is cheap."""

import re
from collections.abc import Iterator
from itertools import islice

from yosoi_browser.extraction.items import Scope
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.text import BLOCKS, NOT_TEXT

WORD = re.compile(r"[^\W\d_]+")
WORDS_ON_A_SIDE = 3
LEVELS = 2
LONGEST_TEXT = 60
LONGEST_NOTE = 24
MAX_SIBLINGS = 6
CELLS = ("td", "th")


def line_of(element: Element, row: Scope) -> Iterator[Element]:
    """The element and its ancestors, below the row or the page's body."""
    top = None if row is None else row.getparent()
    current: Element | None = element
    while current is not None and current is not row and current is not top:
        if current.tag in ("body", "html"):
            return
        yield current
        current = current.getparent()


def brief_text(element: Element) -> str:
    """Empty for one that is hidden, or that says more than a value does."""
    if element.tag in NOT_TEXT or hides(element):
        return ""
    text = ""
    for piece in element.itertext() if len(element) else [element.text or ""]:
        text += str(piece).strip() + " "
        if len(text) > LONGEST_TEXT:
            return ""
    return text.strip()


def words_beside(element: Element, row: Scope) -> dict[str, float]:
    """The words in a number's own text and in the bare text on either side, each with how surely
    it is about this number. One between two numbers may be about either."""
    words = dict[str, float]()
    for part in islice(line_of(element, row), LEVELS):
        previous, parent = part.getprevious(), part.getparent()
        before = parent.text if previous is None and parent is not None else None
        if previous is not None:
            before = previous.tail
        if before:
            words |= dict.fromkeys(_words(before)[-WORDS_ON_A_SIDE:], _share_beside(previous))
        if part.tail:
            words |= dict.fromkeys(
                _words(part.tail)[:WORDS_ON_A_SIDE], _share_beside(part.getnext())
            )
    return words | dict.fromkeys(_words(brief_text(element)), 1.0)


def words_of_notes(element: Element, row: Scope) -> dict[str, float]:
    """The same of the small elements next to it."""
    words = dict[str, float]()
    for note in notes_beside(element, row):
        has_two_sides = all(_share_beside(one) < 1 for one in (note.getprevious(), note.getnext()))
        words |= dict.fromkeys(_words(brief_text(note)), 0.5 if has_two_sides else 1.0)
    return words


def _share_beside(other: Element | None) -> float:
    return 0.5 if other is not None and any(map(str.isdigit, brief_text(other))) else 1.0


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def notes_beside(element: Element, row: Scope) -> list[Element]:
    """The small elements on either side that may say more of it, as `<small>a month</small>`."""
    part = next(_with_siblings(element, row), None)
    beside = () if part is None else (part.getprevious(), part.getnext())
    return [other for other in beside if other is not None and _is_a_note(other)]


def siblings_near(element: Element, row: Scope) -> Iterator[Element]:
    """Those of the element and of the block that it is in, but not a table's other cells."""
    for part in islice(_with_siblings(element, row), LEVELS):
        yield from islice(part.itersiblings("*", preceding=True), MAX_SIBLINGS)
        yield from islice(part.itersiblings("*"), MAX_SIBLINGS)


def _with_siblings(element: Element, row: Scope) -> Iterator[Element]:
    for part in line_of(element, row):
        if part.tag in CELLS:
            return
        if part.getprevious() is not None or part.getnext() is not None:
            yield part


def _is_a_note(element: Element) -> bool:
    if element.tag in BLOCKS or element.tag == "a":
        return False
    text = brief_text(element)
    return 0 < len(text) <= LONGEST_NOTE and not any(map(str.isdigit, text))
