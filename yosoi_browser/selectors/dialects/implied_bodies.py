"""A page without the `tbody` elements that parsing adds, for selectors such as `table > tr`.

Those are written against the page's source, by hand or by a release that added none.
"""

import copy
import re
from dataclasses import dataclass

from lxml import etree

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.markup import EXACT_MARK, parse_markup

BODY_START = re.compile(r"<tbody(?=[\s/>])", re.IGNORECASE)
WRITTEN, IMPLIED = "yosoi-written", "yosoi-implied"
# In XPath: a step to a row from its parent, or from the table's head or caption.
STEP_TO_A_ROW = re.compile(r"(?:(?<!/)(?<!self::\*)/|child::|sibling::|\[)tr\b|^tr\b|parent::table")


@dataclass(frozen=True)
class SourceTree:
    copies: dict[Element, Element]
    originals: dict[Element, Element]


def may_skip_a_body(xpath: str) -> bool:
    """Whether the path could go between a table and its rows in one step."""
    return "tbody" not in xpath and bool(STEP_TO_A_ROW.search(xpath))


def without_implied_bodies(document: Document) -> SourceTree | None:
    """None if parsing added nothing."""
    if document.html.startswith(EXACT_MARK) or document.root.find(".//tbody") is None:
        return None
    marked = parse_markup(BODY_START.sub(f"<tbody {WRITTEN} ", document.html))
    root = copy.deepcopy(document.root)
    copies = dict(zip(document.root.iter(), root.iter(), strict=True))
    for body, twin in zip(list(root.iter("tbody")), marked.iter("tbody"), strict=False):
        if twin.get(WRITTEN) is None:
            body.tag = IMPLIED
    originals = {twin: original for original, twin in copies.items()}
    etree.strip_tags(root, IMPLIED)
    return SourceTree(copies, originals)
