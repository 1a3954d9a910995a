"""What one run has already tried, so that it does not try again on every page."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lxml import etree

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.candidates.labels import label_key
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.fingerprint import page_shape_fp
from yosoi_browser.net.routes import Route
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import short_text_of
from yosoi_browser.page_capture import PageCapture

Key: TypeAlias = tuple[str, object]

# More than one, since a single page may lack what its template has: a product that is sold out.
LOOKS_AT_THE_SAME = 3
LOOKS_AT_ANOTHER_TEMPLATE = 2
LOOKS_AT_A_ROUTE = 80
MAX_KEYS = 4000
MAX_ROUTES = 200
LONGEST_LABEL = 40
LABELS = etree.XPath("//th | //dt | //label | //*[@role='columnheader']")
LINKED_DATA = etree.XPath("//script[@type='application/ld+json']/text()")
JSON_KEY = re.compile(r'"(\w+)"\s*:')
WORD = re.compile(r"[^\W\d_]+")


@dataclass
class RunMemory:
    flagged: set[tuple[str, str]] = field(default_factory=set)
    """The set and field of each failure that this run has written down."""
    fruitless: Counter[Key] = field(default_factory=Counter)
    """Looks that found nothing, by what was sought and by shape or URL pattern."""
    seen: dict[Key, frozenset[str]] = field(default_factory=dict)
    """The markup and labels that those looks have met, by what was sought and by route."""
    misses: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each field that was not found, the latest reason and candidates."""

    def looks(self, page: PageCapture, sought: Sequence[FieldSpec]) -> int:
        return max(self.fruitless[key] for key in _keys(page, sought))

    def has_given_up(self, page: PageCapture, sought: Sequence[FieldSpec], *, fits: bool) -> bool:
        """On the contract's own template, a page that shows something new is worth a look."""
        if not self.fruitless:
            return False
        if not fits:
            return self.looks(page, sought) >= LOOKS_AT_ANOTHER_TEMPLATE
        route = _route_key(page, sought)
        if not LOOKS_AT_THE_SAME <= self.fruitless[route] < LOOKS_AT_A_ROUTE:
            return self.fruitless[route] >= LOOKS_AT_A_ROUTE
        return _marks(page, sought) <= self.seen.get(route, frozenset())

    def found_nothing(self, page: PageCapture, sought: Sequence[FieldSpec]) -> None:
        route = _route_key(page, sought)
        self.fruitless.update([route, *_keys(page, sought)])
        # Replaced and not changed, since other threads are reading.
        seen = self.seen | {route: self.seen.get(route, frozenset()) | _marks(page, sought)}
        self.seen = dict(list(seen.items())[-MAX_ROUTES:])
        if len(self.fruitless) > MAX_KEYS:
            self.fruitless = Counter(dict(self.fruitless.most_common(MAX_KEYS // 2)))


def labelled_fields(page: PageCapture, fields: Sequence[FieldSpec]) -> frozenset[str]:
    """The fields that the page has headings or labels for, if that is most of them. One template
    may show any table of an application, and only these tell which."""
    values, texts = [it for it in fields if not it.is_root], page.source.derived(_labels)
    named = frozenset(it.name for it in values if not texts.isdisjoint(concept_for(it).labels))
    return named if len(named) > 1 and 2 * len(named) > len(values) else frozenset()


def _labels(document: Document) -> frozenset[str]:
    texts = (short_text_of(it, LONGEST_LABEL) for it in LABELS(document.root))
    return frozenset(label_key(text) for text in texts if text)


def _keys(page: PageCapture, sought: Sequence[FieldSpec]) -> tuple[Key, Key]:
    names = " ".join([_names(sought), "|", *sorted(labelled_fields(page, sought))])
    return (names, Route.of(page.final_url).pattern), (names, page_shape_fp(page))


def _route_key(page: PageCapture, sought: Sequence[FieldSpec]) -> Key:
    return _names(sought), Route.of(page.final_url).section


def _names(sought: Sequence[FieldSpec]) -> str:
    return " ".join(spec.name for spec in sought)


def _marks(page: PageCapture, sought: Sequence[FieldSpec]) -> frozenset[str]:
    """A field may come as new markup, or as one more row of a table, with its label. A list may
    come as a second element of a kind."""
    label_words = frozenset().union(*(concept_for(spec).label_words for spec in sought))
    marks = page.fingerprint.skeleton | (page.source.derived(_words_of_labels) & label_words)
    is_a_list_sought = any(spec.is_root and spec.name != ROOT for spec in sought)
    return marks | page.source.derived(_repeated_kinds) if is_a_list_sought else marks


def _repeated_kinds(document: Document) -> frozenset[str]:
    elements = document.root.iter("*")
    kinds = Counter((it.getparent(), it.tag, it.get("class")) for it in elements)
    return frozenset(f"several {tag!s}.{names}" for (_, tag, names), n in kinds.items() if n > 1)


def _words_of_labels(document: Document) -> frozenset[str]:
    texts = (str(text).strip().partition(":")[0] for text in document.root.itertext())
    labels = [text for text in texts if len(text) <= LONGEST_LABEL]
    labels += JSON_KEY.findall(" ".join(LINKED_DATA(document.root)))
    return frozenset(WORD.findall(" ".join(labels).casefold()))
