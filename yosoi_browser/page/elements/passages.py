"""Paragraphs that go on from one another, and so are one text."""

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.text import NOT_TEXT, text_of

PARTS = ("p", "ul", "ol", "pre", "blockquote")
SHORTEST = 40


def is_plain_prose(element: Element) -> bool:
    """Whether it is a paragraph that nothing sets apart from those which may follow it."""
    is_plain = element.tag == "p" and not element.get("class") and not element.get("itemprop")
    return is_plain and len(text_of(element)) >= SHORTEST and not _is_a_fact(element)


def passage_from(first: Element) -> list[Element]:
    """It and the plain blocks of text right after it. A paragraph that opens with a label, as in
    `<b>Room:</b> 4`, is a fact of its own."""
    parts = [first]
    for other in first.itersiblings("*"):
        if other.tag in NOT_TEXT or hides(other):
            continue
        if other.tag not in PARTS or other.get("class") or _is_a_fact(other):
            break
        parts.append(other)
    return parts


def _is_a_fact(block: Element) -> bool:
    label, colon, _ = text_of(block)[:40].partition(":")
    return bool(colon) and label.count(" ") < 3
