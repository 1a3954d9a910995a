"""Where in a matched element a field's value stands."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise

from lxml import etree

from yosoi_browser.contract.coercion import NUMBER_KINDS
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import HIDDEN, hides, is_struck
from yosoi_browser.page.elements.icons import icon_text, is_ligature
from yosoi_browser.page.elements.images import image_address, is_placeholder, lazy_address
from yosoi_browser.page.elements.raised import has_a_note
from yosoi_browser.page.elements.stars import stars_of_icons
from yosoi_browser.page.elements.text import squash, text_of, text_pieces
from yosoi_browser.selectors.matching import Match

URL_ATTRIBUTES = ("href", "data-src", "src", "content", "action", "data-href", "data-url")
MACHINE_ATTRIBUTES = ("content", "value")
WHOLE = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*\s*$")
SHIFTED_CENTS = re.compile(r"\s*[⁰¹²³⁴-⁹₀-₉]{2}\s*")
EDITORS = etree.XPath(".//*[@contenteditable][not(@contenteditable='false')]")
IN_AN_EDITORS_TOOLBAR = etree.XPath(
    "ancestor-or-self::*[@role='toolbar' or contains(@class, 'toolbar')"
    " or contains(@class, 'menubar')]/following-sibling::*/descendant-or-self::*[@contenteditable]"
)
COUNTED_THING = re.compile(r"\s*(?:%|(?!each|per\b|euro?s?\b)[a-z]{4})")


def spellings(field: FieldSpec, match: Match) -> Iterator[tuple[str, bool]]:
    """Texts that may be the value, best first, each with whether it was written for programs."""
    element = match.element
    if element is not None and not field.selector and IN_AN_EDITORS_TOOLBAR(element):
        return
    if element is None or not match.is_element:
        in_content = element is not None and element.get("content") == match.text
        text = match.text
        if element is not None and element.tag == "img" and field.yosoi_type == "url":
            text = _instead_of_a_placeholder(element, text)
        yield text, match.is_data or in_content
    elif field.kind == "bool" and element.get("type") in ("checkbox", "radio"):
        yield str(element.get("checked") is not None), True
    elif field.yosoi_type == "url":
        yield from _links(element, match.text)
    elif field.yosoi_type == "datetime" or field.kind in ("datetime", "date"):
        stamped = element.xpath("descendant-or-self::*[@datetime]")
        yield from _attributes(stamped[0] if len(stamped) == 1 else element, "datetime", "content")
        yield match.text, False
        yield from _attributes(element, "title", "value")
    else:
        if field.yosoi_type == "title" and not field.selector:
            yield _uncut(element, match.text), False
        yield _shown_text(field, element, match.text), False
        if not match.text:
            yield from _attributes(element, *MACHINE_ATTRIBUTES, "alt")
            yield _spoken_text(element), False
            yield icon_text(element), False
        elif field.kind == "bool" and any(map(is_ligature, element.iter("i", "span"))):
            yield icon_text(element), False
        if field.yosoi_type == "rating":
            yield from ((text, False) for text, _ in _attributes(element, "aria-label", "title"))
            if classes := re.sub(r"\S*\d\S*", "", element.get("class", "")):
                yield classes, False  # `star-rating Three`; digits there are sizes as often as not
            yield stars_of_icons(element), False


def _shown_text(field: FieldSpec, element: Element, text: str) -> str:
    """A number is read without the mark of a footnote."""
    if len(element) == 0:
        return text
    if not field.selector and len(editors := EDITORS(element)) == 1:
        return text_of(editors[0])  # without its toolbar
    if field.yosoi_type == "price":
        return _price_text(element)
    is_a_number = field.yosoi_type == "rating" or field.kind in NUMBER_KINDS
    if is_a_number and (not text.isascii() or "^" in text):
        return squash("".join(text_pieces(element, _is_beside_a_number)))
    return text


def _is_beside_a_number(element: Element) -> bool:
    return hides(element) or has_a_note(element)


def _uncut(element: Element, text: str) -> str:
    """The whole of a text that ends in an ellipsis, if a tooltip or an accessible name has it."""
    start = text.removesuffix("...").removesuffix("…").rstrip()
    if not start or start == text:
        return ""
    near = (element, *element.iter("a"), *islice(element.iterancestors(), 2))
    wholes = (whole for it in near for whole, _ in _attributes(it, "title", "aria-label"))
    return next((whole for whole in wholes if whole.startswith(start)), "")


def _attributes(element: Element, *names: str) -> Iterator[tuple[str, bool]]:
    for name in names:
        if value := squash(element.get(name, "")):
            yield value, True


def _links(element: Element, text: str) -> Iterator[tuple[str, bool]]:
    has_own = element.tag == "img" or any(_attributes(element, *URL_ATTRIBUTES))
    inner = element.xpath(".//a[@href]") or element.xpath(".//img") or element.xpath("ancestor::a")
    holder = element if has_own else inner[0] if inner else None
    if holder is None:
        if re.match(r"https?://|/", text):
            yield text, False
    elif holder.tag != "img":
        yield from _attributes(holder, *URL_ATTRIBUTES)
    elif address := image_address(holder):
        yield address, True


def _instead_of_a_placeholder(image: Element, text: str) -> str:
    """A selector that names `src` gets that, unless it only stands in for the image."""
    stands_in = text == image.get("src", "").strip() and lazy_address(image)
    return (image_address(image) or "") if stands_in or is_placeholder(text) else text


def _price_text(element: Element) -> str:
    """Without the struck-out price, and with a point before cents that are only set smaller."""

    def is_left_out(part: Element) -> bool:
        # Where the whole is struck out, that is the price that was asked for.
        return _is_beside_a_number(part) or (is_struck(part) and not is_struck(element))

    pieces = [
        unicodedata.normalize("NFKC", piece) if SHIFTED_CENTS.fullmatch(piece) else piece
        for piece in text_pieces(element, is_left_out)
    ]
    filled = [index for index, piece in enumerate(pieces) if piece.strip()]
    for whole, cents in pairwise(filled):
        is_cents = re.fullmatch(r"\d\d", pieces[cents].strip()) and WHOLE.search(pieces[whole])
        # `<b>$5</b> <b>12</b> sold`: set apart, and followed by a word that is no currency.
        is_apart = (
            pieces[whole][-1].isspace() or "".join(pieces[whole + 1 : cents + 1])[0].isspace()
        )
        if is_cents and not (is_apart and COUNTED_THING.match("".join(pieces[cents + 1 :]))):
            point = "," if "." in pieces[whole] else "."
            pieces[whole : cents + 1] = [
                pieces[whole].rstrip() + point + pieces[cents].strip() + " "
            ]
            break
    return squash("".join(pieces))


def _spoken_text(element: Element) -> str:
    """What a screen reader is told in place of a drawing, such as a row of stars."""
    return squash("".join(text_pieces(element, lambda node: node.get(HIDDEN) == "none")))
