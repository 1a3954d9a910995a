"""From a page's evidence to the features of each layer. No feature holds content."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from sys import intern
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from yosoi_browser.errors import InputError
from yosoi_browser.fingerprint.build_hashes import hashed_among, without_scope
from yosoi_browser.fingerprint.class_names import classes_by_first_rules, stable_classes
from yosoi_browser.net.headers import cookie_names, header_pairs
from yosoi_browser.net.routes import looks_like_id, looks_like_token
from yosoi_browser.page.accessibility.tree import ax_roles
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import HEADINGS

IDENTIFYING_ATTRIBUTES = frozenset({"id", "data-testid", "name", "role", "aria-label"})
LANDMARKS = ("header", "nav", "main", "aside", "footer", "section", "article", "form")
# These draw nothing. Counting them would lift an application's empty shell out of degeneracy.
UNSEEN_TAGS = frozenset({"base", "link", "meta", "noscript", "script", "style", "template"})

PUNCTUATION = str.maketrans("./#", "___")
ROLES = etree.XPath("descendant-or-self::*/@role", smart_strings=False)
CLASSES = etree.XPath("descendant-or-self::*/@class", smart_strings=False)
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


@dataclass(slots=True, eq=False)
class _ElementFeatures:
    """What an element adds to the layers, given its tag, classes, attribute names and parent."""

    symbol: str | None
    """None if the element is, or is inside, one that draws nothing."""
    edge: str | None = None
    attribute_names: tuple[str, ...] = ()
    classes: str = ""


def markup_features(document: Document, *, first_rules: bool = False) -> MarkupFeatures:
    """The three layers that come from the HTML. `first_rules` are those of the first release."""
    root = document.root
    distinct = _distinct_elements(root, {}, first_rules)
    if not first_rules and (hashed := hashed_among({it.classes for it in distinct})):
        distinct = _distinct_elements(root, hashed, first_rules)
    attributes = set[str]().union(*{place.attribute_names for place in distinct})
    keys = attributes if first_rules else map(without_scope, attributes)
    return MarkupFeatures(
        skeleton=frozenset([place.edge for place in distinct if place.edge]),
        semantic=_shared(_semantic_features(root, attributes)),
        identity=_shared(f"data:{key}" for key in keys if key.startswith("data-")),
    )


def hashed_classes(document: Document) -> dict[str, str]:
    """The names that only the rest of their page shows to hold a hash, with their lasting parts."""
    return hashed_among(set(CLASSES(document.root)))


def _distinct_elements(
    root: Element, hashed: Mapping[str, str], first_rules: bool
) -> set[_ElementFeatures]:
    places: dict[Element | None, _ElementFeatures] = {None: _ElementFeatures("")}
    # Most elements repeat one of this page or of an earlier one, so this is mostly a look-up.
    for element in root.iter("*"):
        above, classes = places[element.getparent()].symbol, element.get("class", "")
        if hashed and "_" in classes:
            classes = " ".join([hashed.get(name, name) for name in classes.split()])
        places[element] = _element_features(
            above, str(element.tag), classes, first_rules, *element.keys()
        )
    return set(places.values())


def _semantic_features(root: Element, attributes: set[str]) -> Iterator[str]:
    if "role" in attributes:
        yield from (f"role:{role}" for role in set(" ".join(ROLES(root)).lower().split()))
    if "itemtype" in attributes:
        yield from _schema_types(" ".join(ITEM_TYPES(root)))
    counts = Counter([element.tag for element in root.iter(*LANDMARKS, *HEADINGS)])
    yield from (f"lm:{tag}" for tag in LANDMARKS if tag in counts)
    yield from (f"{tag}:{_band(counts[tag])}" for tag in HEADINGS if tag in counts)
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            for types in JSON_LD_TYPE.findall(script.text or ""):
                yield from _schema_types(types)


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
def _element_features(
    above: str | None, tag: str, classes: str, first_rules: bool, *attribute_names: str
) -> _ElementFeatures:
    if above is None or tag in UNSEEN_TAGS:
        return _ElementFeatures(None, None, attribute_names)
    is_identified = not IDENTIFYING_ATTRIBUTES.isdisjoint(attribute_names)
    symbol = _symbol(tag, classes, is_identified, first_rules)
    edge = intern(f"{above}/{symbol}") if above else None
    return _ElementFeatures(symbol, edge, attribute_names, classes)


@lru_cache(maxsize=16384)
def _symbol(tag: str, classes: str, is_identified: bool, first_rules: bool) -> str:
    name = tag.translate(PUNCTUATION) + "#" * is_identified
    lasting = (classes_by_first_rules if first_rules else stable_classes)(classes)
    return intern(".".join([name, *lasting[:2]]))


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
