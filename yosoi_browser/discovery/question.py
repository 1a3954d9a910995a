"""One field, to be found in one page or one row of it."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lxml import etree

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import MAX_PIECES, label_key
from yosoi_browser.discovery.candidates.regions import Regions
from yosoi_browser.discovery.candidates.text_index import TextIndex, text_index_of
from yosoi_browser.discovery.rows.headings import Heading
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.vocabulary.concepts import Concept
from yosoi_browser.discovery.vocabulary.meaning import FieldName, phrase_of, synonyms_of
from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.json_data.sources import is_json
from yosoi_browser.selectors.matching import parts_of_row
from yosoi_browser.selectors.memory import Memory

IN_A_HEADER_ROW = etree.XPath(
    "ancestor::tr[not(preceding-sibling::tr)] | ancestor-or-self::*[@role='columnheader']"
)
KNOWN_BY_THEIR_FORM = frozenset({"headline", "money", "moment", "prose", "link", "picture"})


@dataclass(eq=False)
class Question:
    document: Document
    field: FieldSpec
    concept: Concept
    scope: Element | None = None
    others: tuple[Item, ...] = ()
    """Other rows of the page, or other pages of its template."""
    memory: Memory = dataclasses.field(default_factory=Memory)
    headline: Element | None = None
    """The element that names the page's subject."""
    lead: Element | None = None
    """The element that names the row."""
    example: Any = None
    """The identity of the example's value."""
    repeat_counts: Counter[int] = dataclasses.field(default_factory=Counter)
    """How many different candidate texts there are in elements of each kind."""
    still_matched: frozenset[Element | None] = frozenset()
    """What the field's old selectors find on this page."""
    matched: list[Candidate] = dataclasses.field(default_factory=list)
    """The places that known selectors read here, which are to be judged."""
    is_for_the_page: bool = False
    """Whether the scope is no row, but the part that the page is about: a post or a dialog."""
    headings: tuple[Heading, ...] = ()
    """Those of the row's groups, if the value is to be looked for in them too."""
    most_prose: float = 1.0
    """The most running text that any one candidate holds."""

    @cached_property
    def text_index(self) -> TextIndex:
        return text_index_of(self.document)

    @cached_property
    def is_json(self) -> bool:
        return is_json(self.document, self.scope)

    @cached_property
    def name(self) -> FieldName | None:
        """None for a plain title, price or date, which its form and its concept's words give away.
        A remembered field needs no encoder, so a cached crawl loads none."""
        concept, phrase = self.concept, phrase_of(self.field.leaf_name)
        forms = KNOWN_BY_THEIR_FORM - (set() if self.takes_a_run or self.is_json else {"prose"})
        has_a_form = concept.qualifier is None and concept.traits & forms
        if (has_a_form and not self.is_json) or not any(len(word) > 1 for word in phrase.split()):
            return None
        phrase = phrase.removesuffix("s") if self.field.is_list else phrase  # of each item
        synonyms = synonyms_of(phrase) | concept.names
        uses_encoder = not (self.memory or has_a_form or self.example is not None)
        return FieldName(phrase, (self.field.description or "").casefold(), synonyms, uses_encoder)

    @property
    def for_selectors(self) -> "Question":
        """A selector is run on the whole page, whichever part its value was looked for in."""
        return dataclasses.replace(self, scope=None, others=()) if self.is_for_the_page else self

    @cached_property
    def regions(self) -> Regions:
        return self.document.derived(Regions)

    @cached_property
    def texts_elsewhere(self) -> list[frozenset[str]]:
        return [
            document.derived(_page_texts)
            if scope is None
            else _texts(*parts_of_row(scope), *text_index_of(document).beside(scope))
            for document, scope in self.others
        ]

    @cached_property
    def kinds_elsewhere(self) -> list[frozenset[int]]:
        """For each other item, the kinds of element that hold its texts."""
        found = []
        for document, scope in self.others:
            index = text_index_of(document)
            extents = (index.extents[element] for element in index.inside(scope))
            found.append(frozenset(extent.kind for extent in extents if extent.length))
        return found

    @cached_property
    def after_a_label(self) -> frozenset[int] | None:
        """The positions just after a word of the field's labels. Looking for every element's
        label is slow, and only these can have one. None if a column's heading has such a word,
        as any may over a row."""
        if self.scope is not None and not self.is_for_the_page:
            return None
        concept, positions = self.concept, set[int]()
        for position, text, element in self.text_index.short_texts:
            key = label_key(text)
            if not concept.label_words.isdisjoint(key.split()) or concept.in_labels.search(key):
                if IN_A_HEADER_ROW(element):
                    return None
                positions.update(range(position + 1, position + 2 * MAX_PIECES))
        return frozenset(positions)

    @cached_property
    def beside_the_row(self) -> list[Element]:
        return [] if self.scope is None or self.is_json else self.text_index.beside(self.scope)

    @property
    def takes_a_run(self) -> bool:
        """Whether the value is made of several elements."""
        listed = self.field.is_list and not self.field.delimiter
        is_a_post = self._is_a_plain_text and self._is_in_a_post
        return listed or is_a_post or self.is_a_pages_text or self.field.yosoi_type == "body_text"

    @property
    def is_a_pages_text(self) -> bool:
        """Whether only its name, such as `content`, says that it is the page's main text."""
        return self._is_a_plain_text and not (self._is_in_a_post or self.has("of_a_post"))

    @property
    def _is_a_plain_text(self) -> bool:
        field = self.field
        is_typed = field.is_list or field.yosoi_type == "body_text" or self.takes_a_moment
        return self.has("prose") and field.kind == "str" and not is_typed

    @property
    def _is_in_a_post(self) -> bool:
        return self.scope is not None or self.is_for_the_page

    @property
    def takes_a_moment(self) -> bool:
        return self.field.yosoi_type == "datetime" or self.field.kind in ("date", "datetime")

    @property
    def takes_a_number(self) -> bool:
        return self.field.kind in ("int", "float", "decimal")

    def is_row(self, element: Element) -> bool:
        """Whether `element` is the row that the field is read in, or a piece of it."""
        if self.scope is None or element is self.scope:
            return element is self.scope
        if element in self.beside_the_row or any(element is one.element for one in self.headings):
            return True
        index = self.scope.get("aria-rowindex")
        return index is not None and element.get("aria-rowindex") == index

    def has(self, trait: str) -> bool:
        return trait in self.concept.traits

    def regions_of(self, candidate: Candidate) -> frozenset[str]:
        """In a row, only the regions that open inside it."""
        element = candidate.members[0] if candidate.members else candidate.element
        if element is None:
            return frozenset()
        regions = self.regions.of(element)
        return regions if self.scope is None else regions - self.regions.of(self.scope)


def _page_texts(document: Document) -> frozenset[str]:
    return _texts(document.root)


def _texts(*scopes: Element) -> frozenset[str]:
    return frozenset(
        fold(text) for scope in scopes for text in map(str, scope.itertext()) if len(text) < 400
    )
