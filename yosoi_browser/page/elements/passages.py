"""Paragraphs that go on from one another are one text, and a text with commas may be a list."""

import re

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.lengths import reading_length
from yosoi_browser.page.elements.text import NOT_TEXT, text_of

PARTS = ("p", "ul", "ol", "pre", "blockquote")
SHORTEST = 40
BETWEEN_ITEMS = re.compile(r"(?<!\d)[,;]|[,;](?!\d)|[，、；]")


def is_plain_prose(element: Element) -> bool:
    """Whether it is a paragraph that nothing sets apart from those which may follow it."""
    is_plain = element.tag == "p" and not element.get("class") and not element.get("itemprop")
    return is_plain and reading_length(text_of(element)) >= SHORTEST and not _is_a_fact(element)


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


def items_in(text: str) -> list[str]:
    """What stands between its commas or semicolons, but for those inside a number."""
    return [item for part in BETWEEN_ITEMS.split(text) if (item := part.strip())]


def _is_a_fact(block: Element) -> bool:
    label, colon, _ = text_of(block)[:40].partition(":")
    return bool(colon) and label.count(" ") < 3
