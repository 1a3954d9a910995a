"""Which elements are a page's subject, and which its furniture."""

from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.page.dom import Document, Element

FURNITURE = frozenset({"chrome", "breadcrumb", "hidden", "control"})


def is_content(document: Document, element: Element) -> bool:
    in_code = next(element.iterancestors("pre", "code", "script", "style"), None) is not None
    return not in_code and FURNITURE.isdisjoint(regions_of(document, element))
