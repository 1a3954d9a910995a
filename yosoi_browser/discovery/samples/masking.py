"""A page without the site's own text, so that discovery can see what that outshone."""

from collections.abc import Sequence

from yosoi_browser.page.dom import Document
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import select


def without(document: Document, entries: Sequence[SelectorEntry]) -> Document:
    """What `entries` find is emptied and not removed, so that other selectors mean the same."""
    masked = document.copy()
    found = [match for entry in entries for match in select(masked, entry)[:1]]
    for match in found:
        if match.element is None:
            continue
        for name in {"content", "src", "alt", "title"}.intersection(match.element.keys()):
            match.element.set(name, "")
        for part in match.element.iter():
            part.text = None
            part.tail = part.tail if part is match.element else None
    return masked
