"""Where in a matched element a field's value stands."""

import copy
import re
from collections.abc import Iterator

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.page.dom import Element
from yosoi_browser.page.text import squash, text_of
from yosoi_browser.selectors.matching import Match

URL_ATTRIBUTES = ("href", "data-src", "src", "content", "action", "data-href", "data-url")
MACHINE_ATTRIBUTES = ("content", "value")
STRUCK_TAGS = ("del", "s", "strike")


def spellings(field: FieldSpec, match: Match) -> Iterator[tuple[str, bool]]:
    """Texts that may be the value, best first, each with whether it was written for programs."""
    element = match.element
    if element is None or not match.is_element:
        in_content = element is not None and element.get("content") == match.text
        yield match.text, match.is_data or in_content
    elif field.yosoi_type == "url":
        yield from _links(element, match.text)
    elif field.yosoi_type == "datetime" or field.kind in ("datetime", "date"):
        stamped = element.xpath("descendant-or-self::*[@datetime]")
        yield from _attributes(stamped[0] if len(stamped) == 1 else element, "datetime", "content")
        yield match.text, False
        yield from _attributes(element, "title")
    else:
        yield _price_text(element) if field.yosoi_type == "price" else match.text, False
        if not match.text:
            yield from _attributes(element, *MACHINE_ATTRIBUTES, "alt")
        if field.yosoi_type == "rating":
            yield from ((text, False) for text, _ in _attributes(element, "aria-label", "title"))
            if classes := re.sub(r"\S*\d\S*", "", element.get("class", "")):
                yield classes, False  # `star-rating Three`; digits there are sizes as often as not


def _attributes(element: Element, *names: str) -> Iterator[tuple[str, bool]]:
    for name in names:
        if value := squash(element.get(name, "")):
            yield value, True


def _links(element: Element, text: str) -> Iterator[tuple[str, bool]]:
    own = list(_attributes(element, *URL_ATTRIBUTES))
    inner = element.xpath(".//a[@href]") or element.xpath(".//img") or element.xpath("ancestor::a")
    if own or inner:
        yield from own or _attributes(inner[0], *URL_ATTRIBUTES)
    elif re.match(r"https?://|/", text):
        yield text, False


def _price_text(element: Element) -> str:
    """Without the struck-out price, and with a point before cents that are only set smaller."""
    if len(element) == 0:
        return text_of(element)
    element = copy.deepcopy(element)
    for node in list(element.iterdescendants()):
        if node.tag in STRUCK_TAGS or "line-through" in node.get("style", ""):
            node.clear(keep_tail=True)
    pieces = [piece.strip() for piece in map(str, element.itertext()) if piece.strip()]
    for index, piece in enumerate(pieces[1:], 1):
        if re.fullmatch(r"\d\d", piece) and re.search(
            r"(?<![\d.,])\d+(?:[.,]\d{3})*$", pieces[index - 1]
        ):
            pieces[index] = ("," if "." in pieces[index - 1] else ".") + piece
            return squash(" ".join(pieces[:index]) + " ".join(pieces[index:]))
    return text_of(element)
