"""How a value is to be read: by the language around it, and by the field's other values."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from yosoi_browser.contract.values.dates.days import NUMERIC, order_shown
from yosoi_browser.contract.values.digits import AMBIGUOUS, point_shown
from yosoi_browser.contract.values.numbers import NUMBER
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import text_of

MAX_PEERS = 200


def language_at(document: Document | None, element: Element | None) -> str:
    """The nearest `lang`, which a quotation or a widget may set for itself."""
    while element is not None:
        if language := element.get("lang", "").strip():
            return language.replace("_", "-")
        element = element.getparent()
    return document.language if document else ""


def point_among_peers(text: str, document: Document | None, element: Element | None) -> str | None:
    """`$1.299` beside `$24,90` is over a thousand."""
    if document is None or element is None or not AMBIGUOUS.search(text):
        return None
    return _agreed(_peers(document, element), _wording(text), _points)


def order_among_peers(text: str, document: Document | None, element: Element | None) -> str | None:
    """`03/04/2024` beside `25/04/2024` is in April."""
    if document is None or element is None or not NUMERIC.search(text):
        return None
    return _agreed(_peers(document, element), _wording(text), _orders)


def _points(text: str) -> list[str | None]:
    return [point_shown(number) for number in NUMBER.findall(text)]


def _orders(text: str) -> list[str | None]:
    return [order_shown(date) for date in NUMERIC.finditer(text)]


@lru_cache(maxsize=64)
def _agreed(
    peers: tuple[str, ...], wording: str, read: Callable[[str], list[str | None]]
) -> str | None:
    """Only a peer with the same words around its number is surely of the same field."""
    shown = {one for peer in peers if _wording(peer) == wording for one in read(peer) if one}
    return shown.pop() if len(shown) == 1 else None


def _wording(text: str) -> str:
    return re.sub(r"[\d.,\s]", "", text)


def _peers(document: Document, element: Element) -> tuple[str, ...]:
    """The texts of the elements that stand where `element` does, in other rows or items."""
    texts, place = document.derived(_texts_by_place), _place(element)
    if place not in texts:
        alike = document.derived(_elements_by_place).get(place, [])
        texts[place] = tuple(map(text_of, alike[:MAX_PEERS]))
    return texts[place]


def _texts_by_place(_: Document) -> dict[object, tuple[str, ...]]:
    return {}


def _elements_by_place(document: Document) -> dict[object, list[Element]]:
    places = defaultdict(list)
    for element in document.root.iter("*"):
        places[_place(element)].append(element)
    return places


def _place(element: Element) -> object:
    """Equal for the cells of one column, and for elements that are styled alike."""
    parent = element.getparent()
    if parent is None:
        return element
    if element.tag == "td":
        return parent.getparent(), parent.index(element)
    if style := element.get("class") or parent.get("class"):
        return parent.tag, element.tag, style
    return (parent, element.tag) if element.tag == "li" else element
