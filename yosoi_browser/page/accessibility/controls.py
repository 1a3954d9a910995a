"""A page's controls and landmarks in a person's words, such as `button "Add to cart"`.

They are read from the markup, so that every tier and a saved file have them. What the content puts
into a name, a number or the title of an item, is left out of it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple, TypeAlias

from lxml import etree

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import UNCLICKABLE, hides
from yosoi_browser.page.elements.text import HEADINGS, squash, text_of, text_pieces

ControlState: TypeAlias = Literal["disabled", "read-only"]

IN_A_LIST = " in a list"
MAX_ELEMENTS = 3000
LONGEST_NAME = 60
LEVELS_OF_A_ROW = 4
CONTROL_ROLES = frozenset(
    """button checkbox combobox link listbox menuitem radio searchbox slider spinbutton switch tab
    textbox""".split()  # noqa: SIM905
)
NAMED_BY_TEXT = frozenset({"button", "checkbox", "link", "menuitem", "radio", "switch", "tab"})
LANDMARK_TAGS = {
    "header": "banner",
    "nav": "navigation",
    "main": "main",
    "aside": "complementary",
    "footer": "contentinfo",
    "form": "form",
    "search": "search",
}
LANDMARK_ROLES = frozenset(LANDMARK_TAGS.values())
TAG_ROLES = LANDMARK_TAGS | {"button": "button", "select": "combobox", "textarea": "textbox"}
INPUT_ROLES = {
    **dict.fromkeys(("button", "submit", "reset", "image", "file"), "button"),
    **{"checkbox": "checkbox", "radio": "radio", "range": "slider", "number": "spinbutton"},
    **{"search": "searchbox", "hidden": ""},
}
FIELD_TAGS = ("input", "select", "textarea")
CLOSED_TAGS = frozenset({"template", "noscript", "svg", "iframe", "frame"})
WITH_A_ROLE = etree.XPath("descendant::*[@role]")
# The links in these follow the content, where those of a menu are the site's own.
TRAIL = re.compile(r"crumb|pagina|pager|paging|\btoc\b|contents|recent|related|\btags\b", re.I)
NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")


class _Position(NamedTuple):
    path: int = 0
    """Equal for the elements at one place in the rows of a list."""
    is_shown: bool = True
    is_in_content: bool = False
    is_in_heading: bool = False
    is_disabled: bool = False


class _NamedElement(NamedTuple):
    role: str
    name: str
    path: int
    state: ControlState | None = None


def controls_of(document: Document, redact: Callable[[str], str] = str) -> frozenset[str]:
    """A control that the rows of a list repeat ends in `IN_A_LIST`."""
    return frozenset(phrase for phrase, _ in _phrased(document, redact))


def unusable_controls(
    document: Document, redact: Callable[[str], str] = str
) -> dict[str, ControlState]:
    """Those of `controls_of` that cannot be used. In a list, that is if no row's can."""
    if not any(control.state for control in document.derived(_named_elements)):
        return {}
    phrased = _phrased(document, redact)
    usable = {phrase for phrase, control in phrased if not control.state}
    return {phrase: it.state for phrase, it in phrased if it.state and phrase not in usable}


def _phrased(document: Document, redact: Callable[[str], str]) -> list[tuple[str, _NamedElement]]:
    found = document.derived(_named_elements)
    names = redact("\n".join(control.name for control in found)).split("\n")
    pairs = [(_phrase(it.role, name), it) for it, name in zip(found, names, strict=False)]
    counts = Counter((phrase, control.path) for phrase, control in pairs)
    return [
        (phrase + IN_A_LIST if counts[phrase, control.path] > 1 else phrase, control)
        for phrase, control in pairs
    ]


def _named_elements(document: Document) -> list[_NamedElement]:
    reader = _ControlReader(document.root)
    return [*filter(None, map(reader.read, _candidates(document.root)))]


def _candidates(root: Element) -> Iterator[Element]:
    stated = WITH_A_ROLE(root)[:MAX_ELEMENTS]
    menus = chain(root.iter("nav"), (it for it in stated if it.get("role") == "navigation"))
    links = (link for menu in menus for link in menu.iter("a") if link.get("href") is not None)
    parts = root.iter("input", *TAG_ROLES), stated, links
    return iter(dict.fromkeys(it for part in parts for it in islice(part, MAX_ELEMENTS)))


class _ControlReader:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._places: dict[Element | None, _Position] = {None: _Position()}
        self._labels = {label.get("for"): label for label in root.iter("label")}
        self._by_id: dict[str | None, Element] = {}
        self._choices = Counter(field.get("name") for field in root.iter("input"))
        self._titles: dict[Element, list[str]] = {}
        self._headlines = [it for it in map(text_of, islice(root.iter("h1"), 3)) if " " in it]

    def read(self, element: Element) -> _NamedElement | None:
        role, place = _role_of(element), self._place_of(element)
        around = self._places[element.getparent()]
        if not place.is_shown:
            return None
        if role in LANDMARK_ROLES:
            if element.tag in ("header", "footer") and around.is_in_content:
                return None  # of an article, and not of the page
            name = self._without_content(squash(element.get("aria-label", "")), element)
            return _NamedElement(f"landmark {role}", name, place.path)
        is_content = around.is_in_heading or (role == "link" and around.is_in_content)
        if role not in CONTROL_ROLES or is_content:
            return None
        name = self._name_of(element, role)
        name = name if role == "link" else self._without_content(name, element)
        return _NamedElement(role, name, place.path, _state_of(element, place))

    def _place_of(self, element: Element) -> _Position:
        unknown, current = [], element
        while current not in self._places:
            unknown.append(current)
            current = current.getparent()  # type: ignore[assignment]
        place = self._places[current]
        for each in reversed(unknown):
            tag, role = each.tag, each.get("role")
            is_hidden = hides(each) or each.get("aria-hidden") == "true" or tag in CLOSED_TAGS
            is_content = tag in ("main", "article", "aside", "section") or role == "main"
            if tag in ("nav", "ul", "ol") or role == "navigation":
                is_content |= bool(TRAIL.search(f"{each.get('aria-label')} {each.get('class')}"))
            place = self._places[each] = _Position(
                hash((place.path, tag)),
                place.is_shown and not is_hidden,
                place.is_in_content or is_content,
                place.is_in_heading or tag in HEADINGS,
                place.is_disabled or _disables(each),
            )
        return place

    def _name_of(self, element: Element, role: str) -> str:
        group = element.get("name")
        if (
            role in ("radio", "checkbox")
            and group
            and (role == "radio" or self._choices[group] > 1)
        ):
            return squash(group)  # the choices themselves are content
        return next(filter(None, map(squash, self._names(element, role))), "")

    def _names(self, element: Element, role: str) -> Iterator[str]:
        """In the order in which a browser tries them."""
        if ids := element.get("aria-labelledby", "").split():
            self._by_id = self._by_id or {it.get("id"): it for it in self._root.iter("*")}
            yield " ".join(text_of(self._by_id[name]) for name in ids if name in self._by_id)
        yield element.get("aria-label", "")
        if element.tag in FIELD_TAGS:
            own = [self._labels[element.get("id")]] if element.get("id", "") in self._labels else []
            for label in (*own, *element.iterancestors("label")):
                yield "".join(text_pieces(label, lambda it: hides(it) or it.tag in FIELD_TAGS))
            if role == "button":
                yield element.get("value") or element.get("alt", "")
        elif role in NAMED_BY_TEXT:
            yield text_of(element)
            yield from (
                it.get("alt") or it.get("aria-label", "") for it in element.iter("img", "svg")
            )
        yield from (element.get(name, "") for name in ("title", "placeholder", "name"))

    def _without_content(self, name: str, element: Element) -> str:
        if " " not in name:
            return name
        rows = islice(element.iterancestors(), LEVELS_OF_A_ROW)
        titles = [title for row in rows for title in self._titles_in(row)]
        for title in sorted({*titles, *self._headlines}, key=lambda it: (-len(it), it)):
            if title != name and title in name:
                return name.replace(title, "…")
        return name

    def _titles_in(self, row: Element) -> list[str]:
        """What a card, a row or the page's own item is called."""
        if row not in self._titles:
            is_item = row.tag in ("li", "tr", "article") or any(
                other is not None and (other.tag, other.get("class")) == (row.tag, row.get("class"))
                for other in (row.getprevious(), row.getnext())
            )
            tags = (
                (*HEADINGS, "a", "th", "td") if is_item else HEADINGS[1:] if len(row) < 10 else ()
            )
            texts = map(text_of, islice(row.iter(*tags), 4)) if tags else ()
            self._titles[row] = [
                text for text in texts if len(text) > 2 and (is_item or " " in text)
            ]
        return self._titles[row]


def _disables(element: Element) -> bool:
    """Whether neither it nor anything in it can be used."""
    if element.tag == "fieldset" and element.get("disabled") is not None:
        return True
    return element.get("inert") is not None or element.get("aria-disabled") == "true"


def _state_of(element: Element, place: _Position) -> ControlState | None:
    attributes = element.attrib
    if place.is_disabled or "disabled" in attributes or UNCLICKABLE in attributes:
        return "disabled"
    return "read-only" if "readonly" in attributes else None


def _role_of(element: Element) -> str:
    if stated := element.get("role", "").lower().split():
        return stated[0]
    if element.tag == "input":
        return INPUT_ROLES.get(element.get("type", "").lower(), "textbox")
    return TAG_ROLES.get(str(element.tag), "link")


def _phrase(role: str, name: str) -> str:
    name = NUMBER.sub("#", name)
    if len(name) > LONGEST_NAME:
        name = name[:LONGEST_NAME].rpartition(" ")[0] + "…"
    return f'{role} "{name}"' if name else role
