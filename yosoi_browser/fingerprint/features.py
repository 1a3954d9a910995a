"""From a page's evidence to the features of each layer. No feature holds content."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from yosoi_browser.errors import InputError
from yosoi_browser.fingerprint.class_names import stable_classes
from yosoi_browser.page.ax import ax_roles
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.headers import cookie_names, header_pairs
from yosoi_browser.page.secrets import looks_like_token
from yosoi_browser.page.urls import looks_like_id

IDENTIFYING_ATTRIBUTES = frozenset({"id", "data-testid", "name", "role", "aria-label"})
LANDMARKS = ("header", "nav", "main", "aside", "footer", "section", "article", "form")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
NOTABLE_TAGS = frozenset({*LANDMARKS, *HEADINGS, "script"})
# These draw nothing. Counting them would lift an application's empty shell out of degeneracy.
UNSEEN_TAGS = frozenset({"base", "link", "meta", "noscript", "script", "style", "template"})

PUNCTUATION = str.maketrans("./#", "___")
ITEM_TYPES = etree.XPath("descendant-or-self::*/@itemtype", smart_strings=False)
# A pattern and not a parser, since much of the web's JSON-LD is not valid JSON.
JSON_LD_TYPE = re.compile(r'"@type"\s*:\s*("[^"]*"|\[[^\]]*\])')
TYPE_NAME = re.compile(r"(\w+)/?(?:\"|\s|$)")
ENDPOINT = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//)?(?:[^/?#]*@)?([^/?#]*)([^?#]*)", re.I)
DEFAULT_PORT = re.compile(r":(?:80|443)$")
OPAQUE_SEGMENT = re.compile(r".*redacted.*|[0-9a-f-]{16,}|\{id\}|.+@.+\.[a-z]{2,}", re.I)


class MarkupFeatures(NamedTuple):
    skeleton: frozenset[str]
    semantic: frozenset[str]
    identity: frozenset[str]


def markup_features(document: Document) -> MarkupFeatures:
    """The three layers that come from the HTML, in one walk."""
    root = document.root
    symbols: dict[Element | None, str | None] = {None: ""}
    # Most elements repeat an earlier one, so the walk does as little as it can for each.
    kinds: dict[tuple[Any, ...], str | None] = {}
    edges: set[tuple[str | None, str | None]] = set()
    roles: set[str] = set()
    notable: list[Element] = []
    for element in root.iter("*"):
        tag, names = element.tag, element.keys()
        if tag in NOTABLE_TAGS:
            notable.append(element)
        classes = element.get("class") if "class" in names else None
        if "role" in names:
            roles.add(element.get("role", ""))
        kind: tuple[Any, ...] = (tag, classes, *names)
        try:
            symbol = kinds[kind]
        except KeyError:
            symbol = kinds[kind] = _symbol(*kind)
        above = symbols[element.getparent()]
        symbols[element] = None if above is None else symbol
        edges.add((above, symbol))

    attributes = {name for kind in kinds for name in kind[2:]}
    semantic = {f"role:{role}" for role in " ".join(roles).lower().split()}
    if "itemtype" in attributes:
        semantic.update(_schema_types(" ".join(ITEM_TYPES(root))))
    counts = Counter(element.tag for element in notable)
    semantic.update(f"lm:{tag}" for tag in LANDMARKS if counts[tag])
    semantic.update(f"{tag}:{_band(counts[tag])}" for tag in HEADINGS if counts[tag])
    for element in notable:
        if element.tag == "script" and "ld+json" in element.get("type", "").lower():
            for types in JSON_LD_TYPE.findall(element.text or ""):
                semantic.update(_schema_types(types))
    return MarkupFeatures(
        skeleton=_shared(f"{above}/{symbol}" for above, symbol in edges if above and symbol),
        semantic=_shared(semantic),
        identity=_shared(f"data:{key}" for key in attributes if key.startswith("data-")),
    )


def ax_features(snapshot: object) -> frozenset[str]:
    return _shared(f"ax:{role}" for role in ax_roles(snapshot))


def network_features(headers: object) -> frozenset[str]:
    pairs = header_pairs(headers)
    names = [f"hdr:{name}" for name, _ in pairs if name and not name.startswith(":")]
    return _shared([*names, *(f"cookie:{name}" for name in cookie_names(pairs))])


def endpoint_features(endpoints: object) -> frozenset[str]:
    if endpoints is None:
        return frozenset()
    if isinstance(endpoints, Iterable) and not isinstance(endpoints, str | bytes):
        urls = list(endpoints)
        if all(isinstance(url, str) for url in urls):
            return _shared(map(_endpoint_feature, urls)) - {"ep:"}
    raise InputError("endpoints must be a list of URLs, each a string")


@lru_cache(maxsize=16384)
def _symbol(tag: str, classes: str | None, *attribute_names: str) -> str | None:
    if tag in UNSEEN_TAGS:
        return None
    mark = "" if IDENTIFYING_ATTRIBUTES.isdisjoint(attribute_names) else "#"
    return ".".join([tag.translate(PUNCTUATION) + mark, *stable_classes(classes or "")[:2]])


def _band(count: int) -> str:
    return "lo" if count <= 2 else "mid" if count <= 6 else "hi"


def _schema_types(text: str) -> list[str]:
    return [f"schema:{name}" for name in TYPE_NAME.findall(text)]


@lru_cache(maxsize=4096)
def _endpoint_feature(url: str) -> str:
    found = ENDPOINT.match(url.strip())
    host, path = found.groups() if found else ("", "")
    segments = [segment.partition(";")[0] for segment in path.split("/") if segment]
    route = ["{id}" if _is_opaque(segment) else segment for segment in segments]
    return "/".join([f"ep:{DEFAULT_PORT.sub('', host.lower())}", *route])


def _is_opaque(segment: str) -> bool:
    plain = unquote(segment)
    return (
        looks_like_id(segment) or looks_like_token(plain) or bool(OPAQUE_SEGMENT.fullmatch(plain))
    )


def _shared(features: Iterable[str]) -> frozenset[str]:
    """One copy of each string serves all the pages of a site."""
    return frozenset(map(intern, features))
