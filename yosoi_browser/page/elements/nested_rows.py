"""Rows inside rows, as the replies in a thread are. Each is a record, and no part of its parent."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import NOT_TEXT, text_of

FEWEST_SHARED_KINDS = 2
LEAST_SHARE = 0.6
BOXES = ("div", "section", "aside", "article", "li")
Kind = tuple[object, str]


def is_in_a_nested_row(element: Element, row: Element) -> bool:
    nested = nested_rows(row)
    return bool(nested) and not nested.isdisjoint((element, *element.iterancestors()))


def without_responses(paragraphs: list[Element], row: Element) -> list[Element]:
    """Of a row's text. A response stands apart from its start, under a name or a heading."""
    around_the_start = {_kind(above) for above in paragraphs[0].iterancestors()}

    def is_a_response(block: Element) -> bool:
        if block.tag not in BOXES or not _kind(block)[1] or _kind(block) in around_the_start:
            return False
        own = sum(len(text_of(part)) for part in paragraphs if block in part.iterancestors())
        return len(text_of(block)) > own + len(paragraphs)

    def blocks_above(part: Element) -> Iterator[Element]:
        return takewhile(lambda above: above is not row, part.iterancestors())

    return [part for part in paragraphs if not any(map(is_a_response, blocks_above(part)))]


@lru_cache(maxsize=64)
def nested_rows(row: Element) -> frozenset[Element]:
    """Those of the row's own kind that also say the same kinds of thing. A layout's `.row` inside
    a `.row` says other things."""
    kind = _kind(row)
    if not (kind[1] or row.tag in ("li", "article")):
        return frozenset()
    inner = [other for other in row.iterdescendants(str(row.tag)) if _kind(other) == kind]
    if not inner:
        return frozenset()
    own = _kinds_of_text(row)
    return frozenset(other for other in inner if _are_alike(own, _kinds_of_text(other)))


def _are_alike(ours: set[Kind], theirs: set[Kind]) -> bool:
    shared = len(ours & theirs)
    return shared >= max(FEWEST_SHARED_KINDS, LEAST_SHARE * max(len(ours), len(theirs)))


def _kinds_of_text(row: Element) -> set[Kind]:
    kinds, waiting = set[Kind](), [*row]
    while waiting:
        part = waiting.pop()
        if part.tag not in NOT_TEXT and _kind(part) != _kind(row):
            waiting += part
            if (part.text or "").strip():
                kinds.add(_kind(part))
    return kinds


def _kind(element: Element) -> Kind:
    return element.tag, next(iter(element.get("class", "").split()), "")
