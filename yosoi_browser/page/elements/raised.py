"""Text that is set above or below the line: powers, indices, cents and the marks of footnotes."""

import re
from functools import lru_cache
from itertools import islice

from yosoi_browser.page.elements.appearance import SHIFTED
from yosoi_browser.page.markup import Element

RAISED_SIGNS = str.maketrans("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
LOWERED_SIGNS = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
LONGEST_SHIFTED_TEXT = 24
# `.99` and `,-` go on from the number before them.
FIGURES = re.compile(r"(?![.,])[\W\d]+")
# One letter, or a sum. A word is a unit or an ending, as are the `e`, `o` and `a` of ordinals.
EXPONENT = re.compile(r"(?![eoa]$)[^\W\d]|(?=.*[\d+−-])(?:[^\W\d](?![^\W\d])|[\d+−/() -])+")
NOTE_MARK = re.compile(r"(?:\w{1,3}\)?|[*†‡§]+)(?:, ?\w{1,3})*")
IN_BRACKETS = re.compile(r"(?:\[[^][]+\])+")


def shift_of(element: Element) -> str | None:
    """`sup` or `sub`, by its tag or by the style that the browser saw."""
    return str(element.tag) if element.tag in ("sup", "sub") else element.get(SHIFTED)


def shifted_text(element: Element) -> str | None:
    """`⁶` for a raised 6, `^n` for a raised n. None for what reads the same on the line."""
    written = _written(element)
    text, is_raised = written.strip(), shift_of(element) == "sup"
    if not 0 < len(text) <= LONGEST_SHIFTED_TEXT:
        return None
    if FIGURES.fullmatch(text):
        return written.translate(RAISED_SIGNS if is_raised else LOWERED_SIGNS)
    before = _text_before(element)[-1:]
    if is_raised and before.isalnum() and EXPONENT.fullmatch(text):
        return written.replace(text, f"^{text}" if len(text) == 1 else f"^({text})")
    if not is_raised and before.isalpha() and text.isalnum():
        return written.replace(text, f"_{text}")
    return None


def is_footnote_mark(element: Element) -> bool:
    """Whether this is raised, and is in square brackets or links to a place in a page."""
    text = _written(element).strip()
    if shift_of(element) != "sup" or len(text) > LONGEST_SHIFTED_TEXT:
        return False
    if IN_BRACKETS.fullmatch(text):
        return True
    links = [link for link in (element.getparent(), *element.iter()) if link is not None]
    return bool(NOTE_MARK.fullmatch(text.strip("()"))) and any(
        "#" in link.get("href", "") and _written(link).strip() == text for link in links
    )


def has_a_note(element: Element) -> bool:
    """Whether this is raised, and a note on its page begins with the same mark.

    A raised number after a 10 is as likely to be a power.
    """
    if shift_of(element) != "sup" or re.search(r"(?<![\d.,])10$", _text_before(element)):
        return False
    marks = _marks_of_notes(element.getroottree().getroot())
    return all(mark.strip("() ") in marks for mark in _written(element).split(","))


@lru_cache(maxsize=2)
def _marks_of_notes(root: Element) -> frozenset[str]:
    marks = set()
    for raised in root.xpath(f"//sup | //*[@{SHIFTED}='sup']"):
        opens_a_line = not _text_before(raised)[-1:].strip()
        if opens_a_line and _text_after(raised).strip(" .:)\xa0\n")[:1].isalpha():
            marks.add(_written(raised).strip("().: "))
    return frozenset(marks)


def _written(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def _text_before(element: Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return previous.tail or _written(previous)
    return "" if parent is None else parent.text or ""


def _text_after(element: Element) -> str:
    """Also past a wrapper, such as a link."""
    for part in islice((element, *element.iterancestors()), 2):
        if (part.tail or "").strip():
            return part.tail or ""
        if (following := part.getnext()) is not None:
            return _written(following)
    return ""
