"""What JSON-LD means: its references, which item a page is about, and the text of a string."""

import copy
import html
import re
from html.entities import html5
from typing import Any, TypeAlias

from yosoi_browser.page.elements.text import BLOCKS, squash

Item: TypeAlias = dict[str, Any]

SITE_FURNITURE = frozenset(
    {"WebSite", "WebPage", "Organization", "BreadcrumbList", "SiteNavigationElement", "ImageObject"}
)
# schema.org's subtypes of those. Most are named after their parent.
PAGE = re.compile(r"\w+Page|(?:Media|Image|Video)Gallery")
PUBLISHER = re.compile(
    r"\w+Organization|Online(?:Store|Business|Marketplace)|Corporation|NGO|Airline|Consortium"
    r"|WP(?:Header|Footer|SideBar|AdBlock)|WebPageElement|ImageObjectSnapshot|Barcode"
)
BUSINESS = re.compile(
    r"\w*(?:Business|Store|Shop|Agency|Agent|Dealer|Restaurant|Establishment|Salon|School)"
    r"|(?:Professional|Legal|Financial)Service|CollegeOrUniversity|Hotel|Bakery|Brewery|Winery"
    r"|Pharmacy|Dentist|Florist|Library|(?:Radio|Television)Station"
)
# Beside one of these, a business is the seller or the publisher.
OFFERED = re.compile(r"\w*(?:Product|Article|Posting)\w*|Recipe|Book|Course|Vehicle|Car")
OF_ANY_THING = frozenset({"name", "url", "description", "image", "@id", "@type"})
ENTITY = re.compile(r"&(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,32};)")
TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)(?:[\s/][^<>]*)?>")
NEED_NO_END = frozenset({"br", "hr", "img", "wbr", "p", "li"})


def types_of(item: Item) -> set[str]:
    kinds = item.get("@type")
    kinds = kinds if isinstance(kinds, list) else [kinds]
    return {re.split(r"[/:]", kind)[-1] for kind in kinds if isinstance(kind, str)}


def subject_first(items: list[Item], key: str | None) -> list[Item]:
    """The items to look for `key` in, so that `$.name` is not the name of the site."""

    def is_a(item: Item, kinds: re.Pattern[str]) -> bool:
        return any(map(kinds.fullmatch, types_of(item)))

    has_offer = any(is_a(item, OFFERED) for item in items)

    def distance(item: Item) -> int:
        if is_a(item, OFFERED):
            return 0
        if is_a(item, PUBLISHER) or (has_offer and is_a(item, BUSINESS)):
            return 3
        return 2 if is_a(item, PAGE) else int("Person" in types_of(item))

    subjects = [item for item in items if not types_of(item) & SITE_FURNITURE]
    ranked = sorted(subjects or items, key=distance)
    if key in OF_ANY_THING and ranked and distance(ranked[0]) == 0:
        return [item for item in ranked if distance(item) < 2]
    return ranked


def with_references_followed(items: list[Item]) -> list[Item]:
    """A copy in which `{"@id": ...}` has the keys of the node that it names. It may hold loops."""
    if not any(map(_is_reference, _nodes(items))):
        return items
    items = copy.deepcopy(items)
    nodes = _nodes(items)
    fullest = {node["@id"]: dict(node) for node in sorted(nodes, key=len)}
    tops = set(map(id, items))
    for node in nodes:
        if _is_reference(node) and id(node) not in tops:
            node.update(fullest[node["@id"]] | node)
    return items


def _is_reference(node: Item) -> bool:
    return node.keys() <= {"@id", "@type", "name"}


def _nodes(items: list[Item]) -> list[Item]:
    """The objects that have an `@id`, at any depth."""
    nodes: list[Item] = []
    waiting: list[Any] = [items]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            nodes += [value] * isinstance(value.get("@id"), str)
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
    return nodes


def plain_text(text: str) -> str:
    """A JSON string is no HTML, but sites put entities and tags in one, and even escape those."""
    if "&" not in text and "<" not in text:
        return squash(text)
    stripped = _without_tags(text)
    if stripped == text:
        text = _unescaped(text)
        stripped = _without_tags(text)
    return squash(text if stripped == text else _unescaped(stripped))


def _unescaped(text: str) -> str:
    return ENTITY.sub(
        lambda it: html.unescape(it[0]) if it[1][0] == "#" else html5.get(it[1], it[0]), text
    )


def _without_tags(text: str) -> str:
    """`List<String>` and `a<b and c>d` have no end tag, so they are not markup."""
    real = NEED_NO_END | {name.lower() for slash, name in TAG.findall(text) if slash}
    return TAG.sub(
        lambda tag: " " * (tag[2].lower() in BLOCKS) if tag[2].lower() in real else tag[0], text
    )
