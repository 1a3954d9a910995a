"""Which part of a page an element is in: its subject, or the furniture around it."""

import re

from lxml import etree

from yosoi_browser.discovery.candidates.cards import is_card
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.discovery.vocabulary.words import word_list, word_pattern
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import FOLDED, hides, is_struck
from yosoi_browser.page.elements.text import HEADINGS, text_of

BY_TAG = {
    "nav": "chrome",
    "footer": "chrome",
    "aside": "chrome",
    "dialog": "chrome",
    "select": "control",
    "button": "control",
    "textarea": "control",
    "main": "main",
    "article": "main",
    "figcaption": "caption",
    "figure": "caption",
}
BY_ROLE = {
    "navigation": "chrome",
    "banner": "chrome",
    "contentinfo": "chrome",
    "complementary": "chrome",
    "dialog": "chrome",
    "menu": "chrome",
    "tablist": "control",
    "main": "main",
}
BY_NAME = ("chrome", "breadcrumb", "related", "comments", "struck")
# `with-sidebar` is the part of the page that is not the sidebar.
LAYOUT = re.compile(r"\b(?:has|with|without|no|non) \w+( \w+)?")
HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
ASIDES = frozenset({"chrome", "breadcrumb", "related", "comments"})
LONGEST_FURNITURE = 600
NO_REGIONS: frozenset[str] = frozenset()


class Regions:
    """Worked out as elements are asked about, so that checking one field stays cheap."""

    def __init__(self, document: Document) -> None:
        self._document, self._root = document, document.root
        self._guesses = not document.has_appearance
        self._known: dict[Element, frozenset[str]] = {}
        self._page_length: int | None = None

    def of(self, element: Element) -> frozenset[str]:
        if (known := self._known.get(element)) is not None:
            return known
        unknown, regions = [element], NO_REGIONS
        for above in element.iterancestors():
            if above in self._known:
                regions = self._known[above]
                break
            unknown.append(above)
        for below in reversed(unknown):
            if own := self._own(below, regions):
                regions = regions | own
            self._known[below] = regions
        return regions

    def _own(self, element: Element, outer: frozenset[str]) -> set[str]:
        tag = str(element.tag)
        if tag in ("html", "body"):
            return set()
        own = {BY_TAG.get(tag, ""), BY_ROLE.get(element.get("role", ""), "")} - {""}
        if tag == "header" and "main" not in outer:
            own.add("chrome")
        if tag == "footer" and "main" in outer:
            own.discard("chrome")
        if names := LAYOUT.sub("", names_of(element)):
            own.update(region for region in BY_NAME if word_pattern(region).search(names))
        if "related" in own and self._is_asked_for(names):
            own.discard("related")
        if is_struck(element):
            own.add("struck")
        if hides(element):
            own |= {"hidden", "unshown"}
        elif element.get(FOLDED) is not None or (self._guesses and _looks_hidden(element, names)):
            own.add("hidden")
        if len(element) > 1 and (headed := _headed_as(element)):
            own.add(headed)
        if "card" not in outer and is_card(self._document, element):
            own.add("card")
        if own & ASIDES and not own <= outer:
            if _holds_the_headline(element):
                own -= ASIDES  # `<div class="has-sidebar">` around the whole article
            elif "chrome" in own and tag not in BY_TAG and self._is_most_of_the_page(element):
                own.discard("chrome")
        return own

    def _is_asked_for(self, names: str) -> bool:
        """`#popular` is what the page at `/popular` is there for."""
        steps = re.split(r"[/?&=#.]", self._document.url.split("/", 3)[-1])
        return not set(word_pattern("related").findall(names)).isdisjoint(steps)

    def _is_most_of_the_page(self, element: Element) -> bool:
        if (length := _length(element)) < LONGEST_FURNITURE:
            return False
        if self._page_length is None:
            self._page_length = _length(self._root)
        return length > 0.6 * self._page_length


def _holds_the_headline(element: Element) -> bool:
    if next(element.iter("main"), None) is not None:
        return True
    heading = next(element.iter("h1"), None)
    if element.tag == "aside" and _FOLLOWS_A_HEADING(element):
        return False
    return heading is not None and element.tag != "nav" and heading.find(".//a") is None


def regions_of(document: Document, element: Element) -> frozenset[str]:
    return document.derived(Regions).of(element)


def _looks_hidden(element: Element, names: str) -> bool:
    style = element.get("style", "")
    return (
        element.get("hidden") is not None
        or bool(style and HIDDEN_STYLE.search(style))
        or bool(names and not word_list("hidden").isdisjoint(names.split(" | ")))
    )


def _headed_as(element: Element) -> str | None:
    """`related` for a section that opens with "You may also like"."""
    first = element[0]
    while first.tag not in HEADINGS and len(first) == 1:
        first = first[0]
    if first.tag not in HEADINGS or first.tag == "h1" or len(text := text_of(first)) > 60:
        return None
    text = text.casefold()
    if any(phrase in text for phrase in word_list("related_headings")):
        return "related"
    return "comments" if word_pattern("comment_headings").search(text) else None


_FOLLOWS_A_HEADING = etree.XPath("preceding::h2[ancestor::main or ancestor::article]")
_WORDS_OUTSIDE_SCRIPTS = etree.XPath(
    "descendant::text()[not(parent::script or parent::style)]", smart_strings=False
)


def _length(element: Element) -> int:
    return sum(len(text.strip()) for text in _WORDS_OUTSIDE_SCRIPTS(element))
