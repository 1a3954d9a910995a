"""The element that a bare text came from, where a string function or a pattern has cut it out."""

import re

from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import SelectorEntry, xpath
from yosoi_browser.selectors.matching import Match, select

CUT = re.compile(r"""(?:substring-(?:before|after)|concat)\((.*), (?:'[^']*'|"[^"]*")\)""")


def source_of(
    document: Document, entry: SelectorEntry | None, match: Match, scope: Element | None
) -> Element | None:
    if match.element is not None or entry is None:
        return match.element
    if entry.type == "regex":
        return _innermost(document, entry, match, document.root if scope is None else scope)
    path = entry.value
    while entry.type == "xpath" and (cut := CUT.fullmatch(path)):
        path = cut[1]
    if path == entry.value:
        return None
    try:
        return next((it.element for it in select(document, xpath(path), scope)), None)
    except InvalidSelectorError:  # a person's own function call, with more arguments
        return None


def _innermost(document: Document, entry: SelectorEntry, match: Match, holder: Element) -> Element:
    def holds_it(child: Element) -> bool:
        return select(document, entry, child)[:1] == [match]

    while (child := next(filter(holds_it, holder.iterchildren("*")), None)) is not None:
        holder = child
    return holder
