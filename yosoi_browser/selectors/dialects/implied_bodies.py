"""A page with the `tbody` elements that a browser adds, for selectors copied from DevTools.

They are not put in the page's own tree, since selectors written against the source, such as
`table > tr`, have to match too.
"""

import copy
from dataclasses import dataclass

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.markup import EXACT_MARK

ENDS_A_BODY = ("thead", "tbody", "tfoot", "caption", "colgroup", "col")


@dataclass(frozen=True)
class BrowserTree:
    copies: dict[Element, Element]
    originals: dict[Element, Element]


def with_implied_bodies(document: Document) -> BrowserTree | None:
    """None if a browser would add nothing."""
    if document.html.startswith(EXACT_MARK) or document.root.find(".//table/tr") is None:
        return None
    root = copy.deepcopy(document.root)
    copies = dict(zip(document.root.iter(), root.iter(), strict=True))
    for table in list(root.iter("table")):
        body = None
        for child in list(table):
            if child.tag in ENDS_A_BODY:
                body = None
            elif child.tag == "tr" and body is None:
                child.addprevious(body := table.makeelement("tbody"))
            if body is not None:
                body.append(child)
    return BrowserTree(copies, {twin: original for original, twin in copies.items()})
