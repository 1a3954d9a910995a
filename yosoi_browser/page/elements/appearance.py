"""What the browser knew of each element: whether it is shown, how, and where.

browser/scripts/appearance.js writes it as attributes. They are in the parsed tree, and not in the
page's HTML, which stays as the site made it. Saved HTML has none.
"""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from yosoi_browser.page.markup import Element

MARK_PREFIX = "yosoi-"
SEEN, HIDDEN, FOLDED, STRUCK, BEFORE, AFTER, CHOSEN, IMAGE, TEXT = (
    MARK_PREFIX + name
    for name in ("seen", "hidden", "folded", "struck", "before", "after", "chosen", "image", "text")
)
SHIFTED, LINE, STARS = (MARK_PREFIX + name for name in ("shifted", "line", "stars"))
UNCLICKABLE = MARK_PREFIX + "unclickable"
MARKS_IN_A_TAG = re.compile(rf' {MARK_PREFIX}[a-z]+="[^"]*"')
STRUCK_TAGS = ("del", "s", "strike")

Marks: TypeAlias = Sequence[tuple[int, Mapping[str, str]]]
"""For each marked element, its number in document order and its marks, without their prefix."""


class TextStyle(NamedTuple):
    """Sizes and places are in pixels, from the top left of the page."""

    size: int
    weight: int
    left: int
    top: int
    width: int = 0
    height: int = 0


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def without_marks(html: str) -> str:
    return MARKS_IN_A_TAG.sub("", html)


def marks_in(root: Element) -> Marks | None:
    if root.get(SEEN) is None:
        return None
    start = len(MARK_PREFIX)
    return tuple(
        (number, {name[start:]: value for name, value in pairs if name.startswith(MARK_PREFIX)})
        for number, element in enumerate(root.iter("*"))
        if (pairs := element.items()) and pairs[-1][0].startswith(MARK_PREFIX)  # they come last
    )


def put_marks(root: Element, marks: Marks) -> None:
    by_number = dict(marks)
    for number, element in enumerate(root.iter("*")):
        for name, value in by_number.get(number, {}).items():
            element.set(MARK_PREFIX + name, value)


def with_texts_changed(marks: Marks, change: Callable[[str], str]) -> Marks:
    """`change` is applied to the marks that quote the page."""
    quoting = {name.removeprefix(MARK_PREFIX) for name in (BEFORE, AFTER, CHOSEN, IMAGE)}
    return tuple(
        (number, {name: change(text) if name in quoting else text for name, text in own.items()})
        for number, own in marks
    )


def checked_marks(marks: Iterable[tuple[int, Mapping[str, str]]]) -> Marks:
    """Raises ValueError or TypeError for what `marks_in` cannot have given."""
    checked = tuple((operator.index(number), dict(own)) for number, own in marks)
    for _, own in checked:
        if not all(re.fullmatch("[a-z]+", name) and isinstance(own[name], str) for name in own):
            raise ValueError("a mark is not a word with a text")
    return checked


def hides(element: Element) -> bool:
    """Whether this element keeps all that is in it from a reader."""
    return element.get(HIDDEN) is not None


def is_hidden(element: Element, within: Element | None = None) -> bool:
    """Whether it, or an ancestor below `within`, hides. What is only folded away does not."""
    for above in (element, *element.iterancestors()):
        if above is within:
            break
        if hides(above):
            return True
    return False


def is_struck(element: Element) -> bool:
    by_markup = element.tag in STRUCK_TAGS or "line-through" in element.get("style", "")
    return by_markup or element.get(STRUCK) is not None


def text_style(element: Element) -> TextStyle | None:
    """Of the element's own text, on a page whose appearance is known."""
    try:
        return TextStyle(*map(int, element.get(TEXT, "").split()))
    except (TypeError, ValueError):
        return None


def box_around(elements: Iterable[Element]) -> Box | None:
    """Around all the text in them, where the browser has measured that."""
    parts = (part for element in elements for part in element.iter("*"))
    styles = [style for style in map(text_style, parts) if style and style.width]
    if not styles:
        return None
    left, top = min(style.left for style in styles), min(style.top for style in styles)
    right = max(style.left + style.width for style in styles)
    bottom = max(style.top + style.height for style in styles)
    return Box(left, top, right - left, bottom - top)
