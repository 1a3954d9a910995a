"""The values that a page names itself: in a table of pairs, a definition list or after a colon."""

import re
from collections.abc import Iterator, Sequence

from yosoi_browser.inspection.furniture import is_content
from yosoi_browser.inspection.offers import FieldOffer, name_from, offer_by_example, type_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import short_text_of, squash

LABEL = re.compile(r"[^\W\d_][^:：.!?]{0,38}(?:\([^)]*\))?|[^\W\d_][^:：]{0,24}")
LABEL_CLASS = re.compile(r"(?:^|[\s_-])(?:label|key|term)(?:\s|$)", re.IGNORECASE)
INLINE_PAIR = re.compile(r"([^\W\d_][^:：]{1,30})[:：] (\S.*)")
LONGEST_LABEL = 40
LONGEST_VALUE = 200
MAX_LABEL_WORDS = 4
MAX_FIELDS = 40


def labelled_fields(document: Document, known: Sequence[FieldOffer]) -> list[FieldOffer]:
    """A label that the page uses more than once belongs to a list's rows, and is left out."""
    pairs: dict[str, list[tuple[str, Element]]] = {}
    for label, value, element in _pairs(document):
        is_label = bool(LABEL.fullmatch(label)) and len(label.split()) <= MAX_LABEL_WORDS
        is_label = is_label and next(element.iter("select", "input", "textarea"), None) is None
        if is_label and re.search(r"\w", value) and is_content(document, element):
            pairs.setdefault(label, []).append((value, element))
    offers: list[FieldOffer] = []
    for label, found in list(pairs.items())[:MAX_FIELDS]:
        value, element = found[0]
        short = [it for it in known if it.type != "body"]
        is_known = any(it.name == name_from(label, ()) and it.covers(element) for it in short)
        if len({text for text, _ in found}) == 1 and not is_known:
            name = name_from(label, (it.name for it in (*known, *offers)))
            offer = offer_by_example(document, name, type_of(name, [value]), value, None)
            # The same value may stand elsewhere too, under another label.
            if offer and (offer.covers(element) or not offer.elements.isdisjoint(element.iter())):
                offers.append(offer)
    return offers


def _pairs(document: Document) -> Iterator[tuple[str, str, Element]]:
    """Each label, with its value and the element that holds the value."""
    for element in document.root.iterfind("body//*"):
        own = squash(element.text or "")
        if not own and element.tag not in ("th", "td", "dt"):
            continue
        if not len(element) and (pair := INLINE_PAIR.fullmatch(own)) and len(own) < 80:
            yield pair[1].strip(), pair[2], element
        elif label := short_text_of(element, LONGEST_LABEL):
            has_colon = own.endswith((":", "："))
            if has_colon and len(element) == 1:
                value, holder = short_text_of(element[0], LONGEST_VALUE), element[0]
                yield own[:-1].strip(), value or "", holder
            elif has_colon or is_marked_as_a_label(element):
                yield from _after(element, label.rstrip(":： "))


def is_marked_as_a_label(element: Element) -> bool:
    parent, following = element.getparent(), element.getnext()
    if parent is None or following is None:
        return False
    if element.tag in ("th", "td"):
        is_under_a_header = element.tag == "td" and parent.xpath("ancestor::table[1]//th")
        return len(parent) == 2 and following.tag == "td" and not is_under_a_header
    is_named = LABEL_CLASS.search(element.get("class", "")) and len(parent) == 2
    return element.tag == "dt" or bool(is_named)


def _after(element: Element, label: str) -> Iterator[tuple[str, str, Element]]:
    parent, following = element.getparent(), element.getnext()
    if (tail := squash(element.tail or "")) and parent is not None:
        if len(tail) <= LONGEST_VALUE and (
            following is None or following.tag in ("br", element.tag)
        ):
            yield label, tail, parent
    elif following is not None and following.tag not in ("ul", "ol", "pre", "select", "button"):
        yield label, short_text_of(following, LONGEST_VALUE) or "", following
