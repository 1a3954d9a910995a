"""What an icon says: the name that the page gives it, or a tick or a cross."""

import re
from collections.abc import Iterator
from itertools import islice

from yosoi_browser.page.elements.appearance import HIDDEN
from yosoi_browser.page.markup import Element

TICK, CROSS = "✓", "✗"
MAX_ICON_SIZE = 40
MOST_ELEMENTS = 40
CONTROLS = ("a", "button")
NAMING_ATTRIBUTES = ("class", "data-icon", "data-testid", "icon", "name", "href", "xlink:href")
NAME_PART = re.compile(r"[A-Z]?[a-z]+")
SIGNS = {
    **dict.fromkeys(("check", "checkmark", "tick", "done", "yes"), TICK),
    **dict.fromkeys(("x", "xmark", "cross", "times", "close", "cancel", "no"), CROSS),
}
# Parts of an icon's name that leave its meaning as it is, unlike the `user` of `user-check`.
ICON_NAME = re.compile(
    r"(?:(?:fa|bi|mdi|pi|ti|ri|ph|bx|ion|lucide|feather|octicon|glyphicon|svg|icons?) )*"
    r"(?:circle |square )?(\w+?)(?: (?:circle|square|lg|fill|line|solid|outlined?|icon))*"
)
LIGATURE_CLASS = re.compile(r"(?:^|\s)material-(?:icons|symbols)")


def icon_text(element: Element) -> str:
    """What the icons in an element say, for one that has no text.

    Those of its links and buttons name actions, and say nothing.
    """
    names = [name for name in islice(_names(element, 0), MOST_ELEMENTS) if name]
    return " ".join(" ".join(names).split()) or next(filter(None, _signs(element)), "")


def sign_of_icon(icon: Element) -> str:
    """A tick or a cross, if that is what the element's names say it draws."""
    if icon.tag == "input":
        is_ticked = icon.get("checked") is not None
        return (TICK if is_ticked else CROSS) if icon.get("type") == "checkbox" else ""
    names = [name for key in NAMING_ATTRIBUTES for name in icon.get(key, "").split()]
    if icon.tag == "img":
        names.append(icon.get("src", "").rpartition("/")[2].partition(".")[0])
    if is_ligature(icon):
        names.append(icon.text or "")
    for name in names:
        found = ICON_NAME.fullmatch(" ".join(NAME_PART.findall(name.rpartition("#")[2])).lower())
        if found and found[1] in SIGNS and not re.search(r"\d", name):
            return SIGNS[found[1]]
    return ""


def is_small_picture(image: Element) -> bool:
    sizes = [image.get(side, "") for side in ("width", "height")]
    return any(size.isdecimal() and len(size) < 3 and int(size) <= MAX_ICON_SIZE for size in sizes)


def is_ligature(element: Element) -> bool:
    """Whether an icon font draws its word, such as `arrow_back`, as a picture."""
    return LIGATURE_CLASS.search(element.get("class", "")) is not None


def _names(element: Element, depth: int) -> Iterator[str]:
    if element.get(HIDDEN) == "spoken":
        yield "".join(map(str, element.itertext()))
    elif element.tag == "img":
        is_icon = is_small_picture(element) or re.search(r"icon|\.svg", element.get("src", ""))
        if is_icon or sign_of_icon(element):
            yield element.get("alt") or element.get("title", "")
    elif _is_drawing(element) and (name := element.get("aria-label") or element.get("title")):
        yield name
    elif element.tag == "svg":
        yield element.findtext("title") or ""
    elif depth < MOST_ELEMENTS:
        for child in filter(_may_say_something, element):
            yield from _names(child, depth + 1)


def _signs(element: Element) -> Iterator[str]:
    waiting = [element]
    while waiting:
        part = waiting.pop()
        if part.tag in ("svg", "use", "img", "input") or _is_drawing(part):
            yield sign_of_icon(part)
        waiting += filter(_may_say_something, reversed(part))


def _is_drawing(element: Element) -> bool:
    return element.tag in ("svg", "i", "span") or "icon" in str(element.tag)


def _may_say_something(element: Element) -> bool:
    return element.tag not in CONTROLS and element.get(HIDDEN) != "none"
