"""The links of a page."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.net.urls import canonical_url, is_hash_route, join_url
from yosoi_browser.page.dom import FRAME_TAG, Document

PAGE_TURNS = frozenset({"next", "prev", "previous"})
LINK_TAGS = ("a", "area", "link")
WEB_ADDRESS = re.compile(r"https?://(?:[^/?#\[\]]+|\[[0-9a-f:.]+\](?::\d*)?)(?:[/?#]|$)", re.I)
ITEM_ROUTE = re.compile(r"#(?:(?:[\w-]+[/=])+\d+|(?:[\w-]+[/=])*(?=\D*\d)[0-9a-f-]{8,})/?")
"""A fragment that ends in an id. A number alone is more often a footnote or a slide."""
HEADER_LINK = re.compile(r'<([^<>]*)>((?:"[^"]*"|[^<",])*)')
PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*("[^"]*"|[^;\s]*)')

_canonical = lru_cache(maxsize=4096)(canonical_url)


def links_of(document: Document, *, with_anchors: bool = True) -> list[str]:
    """Each distinct http(s) link, made absolute, in document order."""
    links: dict[str, None] = {}
    # Resolving is the slow part, and a long page links to the same few pages again and again.
    resolved: set[str] = set()
    framed = {link for frame in document.root.iter(FRAME_TAG) for link in frame.iter(*LINK_TAGS)}
    for element in document.root.iter(*LINK_TAGS):
        href = element.get("href") or element.get("xlink:href")
        if href and (element.tag != "link" or _turns_the_page(element.get("rel", ""))):
            if "#" in href and not with_anchors and not is_hash_route(href.partition("#")[2]):
                href = href.partition("#")[0]
            if element in framed:
                links[document.absolute(href, element)] = None
            elif href not in resolved:
                resolved.add(href)
                links[document.absolute(href)] = None
    return [link for link in links if WEB_ADDRESS.match(link)]


def is_a_bare_route(document: Document, href: str) -> bool:
    """Whether a link such as `#4f2a` is for the page's script, since no element has that name."""
    name = unquote(href[1:])
    return href[:1] == "#" and name not in ("", "top") and name not in document.derived(_names)


def bare_routes_to_items(document: Document) -> list[str]:
    hrefs = dict.fromkeys(anchor.get("href", "") for anchor in document.root.iter("a"))
    to_items = (href for href in hrefs if ITEM_ROUTE.fullmatch(href))
    return [document.absolute(href) for href in to_items if is_a_bare_route(document, href)]


def _names(document: Document) -> frozenset[str]:
    return frozenset(map(str, document.root.xpath("//@id | //a/@name")))


def true_address_of(document: Document) -> str | None:
    """By `rel=canonical`. An application's shell may name the home page, whatever it shows."""
    named = document.root.xpath("//link[@rel='canonical']/@href")
    url = join_url(document.url, named[0]) if named else None
    return url if url and urlsplit(url)[2:] not in (("", "", ""), ("/", "", "")) else None


def links_in_headers(
    headers: HeaderPairs | None, base: str, rels: Set[str] = PAGE_TURNS
) -> list[str]:
    """The next and previous pages that `Link` headers name (RFC 8288)."""
    links = (
        join_url(base, target)
        for name, value in headers or ()
        if name == "link"
        for target, parameters in HEADER_LINK.findall(value)
        for key, words in PARAMETER.findall(parameters)
        if key.lower() == "rel" and _turns_the_page(words.strip('"'), rels)
    )
    return [link for link in links if WEB_ADDRESS.match(link)]


def _turns_the_page(rel: str, rels: Set[str] = PAGE_TURNS) -> bool:
    return not rels.isdisjoint(rel.lower().split())


def canonical_links(links: Iterable[str]) -> list[str]:
    """Each distinct page among `links`, in order. A link that is no URL leads nowhere."""
    pages: dict[str, None] = {}
    for link in links:
        try:
            pages[_canonical(link)] = None
        except ValueError:
            continue
    return list(pages)
