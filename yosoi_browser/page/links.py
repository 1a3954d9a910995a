"""The links of a page."""

import re

from yosoi_browser.page.dom import Document

WEB_ADDRESS = re.compile(r"https?://(?:[^/?#\[\]]+|\[[0-9a-f:.]+\](?::\d*)?)(?:[/?#]|$)", re.I)


def links_of(document: Document) -> list[str]:
    """Each distinct http(s) link, made absolute, in document order. Fragments are kept."""
    links: dict[str, None] = {}
    for element in document.root.iter("a", "area", "link"):
        href = element.get("href") or element.get("xlink:href")
        if href and (element.tag != "link" or element.get("rel") in ("next", "prev")):
            links[document.absolute(href, element)] = None
    return [link for link in links if WEB_ADDRESS.match(link)]
