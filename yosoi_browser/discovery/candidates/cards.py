"""Cards: the small blocks that show another page of this page's kind, and so are not about it."""

from itertools import islice

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.vocabulary.words import word_pattern, words_in
from yosoi_browser.net.routes import are_siblings, route_segments
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import HEADINGS, text_of
from yosoi_browser.selectors.memory import Memory

MAX_ELEMENTS = 80
MAX_CHARACTERS = 700
MAX_CHARACTERS_BEFORE_THE_LINK = 40


def is_card(document: Document, element: Element) -> bool:
    """Where every page is at the root, any link looks like a sibling's, and one is not enough."""
    if not _shows_a_sibling(document, element):
        return False
    if len(route_segments(document.url)) > 1:
        return True
    beside = (element.getprevious(), element.getnext())
    return any(other is not None and _shows_a_sibling(document, other) for other in beside)


def may_be_in_a_card(field: FieldSpec, memory: Memory) -> bool:
    """Whether the field is about other pages: by its name, or by where an example showed it."""
    if field.name == ROOT or {"card", "related"} & {*memory.regions}:
        return True
    words = words_in(field.name)
    return bool(word_pattern("related").search(" ".join(words)) or {"next", "previous"} & {*words})


def _shows_a_sibling(document: Document, element: Element) -> bool:
    first = next(element.iter("a"), None)
    if first is None or not document.url.startswith("http"):
        return False
    inside = list(islice(element.iter(), MAX_ELEMENTS + 1))
    if len(inside) > MAX_ELEMENTS or any(part.tag in ("h1", "main") for part in inside):
        return False
    links = [a for a in inside if a.tag == "a" and a.get("href") == first.get("href")]
    name = _name_in(links)
    if not name or not are_siblings(document.url, document.absolute(first.get("href", ""), first)):
        return False
    text = text_of(element)
    opens_with_it = not _text_before(element, first)[MAX_CHARACTERS_BEFORE_THE_LINK:]
    title = fold(document.root.findtext("head/title") or "")
    opening = fold(next((part for part in map(str, element.itertext()) if part.strip()), ""))
    is_this_page = fold(name) in title or (len(opening) > 5 and title.startswith(opening))
    return opens_with_it and len(text) <= MAX_CHARACTERS and not is_this_page


def _name_in(links: list[Element]) -> str:
    """What the links call their page, if they present it: in a heading, or with a picture."""
    has_a_picture = any(link.find(".//img") is not None for link in links)
    for link in links:
        parent = link.getparent()
        is_heading = next(link.iter(*HEADINGS), None) is not None or (
            parent is not None and parent.tag in HEADINGS
        )
        if (has_a_picture or is_heading) and (name := text_of(link)):
            return name
    return ""


def _text_before(element: Element, link: Element) -> str:
    pieces = []
    for part in element.iter():
        if part is link:
            break
        pieces.append((part.text or "").strip())
    return "".join(pieces)
