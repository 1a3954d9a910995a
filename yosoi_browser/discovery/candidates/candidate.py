"""Every place on a page where a value could stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import regex

from yosoi_browser.discovery.candidates.labels import (
    COLONS,
    HAS_WORD,
    Label,
    label_before,
    labels_of,
)
from yosoi_browser.discovery.candidates.text_index import TextIndex
from yosoi_browser.discovery.vocabulary.words import word_list
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import MARK_PREFIX, hides
from yosoi_browser.page.elements.images import image_address, is_placeholder
from yosoi_browser.page.elements.passages import is_plain_prose, passage_from
from yosoi_browser.page.elements.text import squash, text_node_of, text_of

Form: TypeAlias = Literal["element", "passage", "text", "attribute", "data", "script", "group"]
KeySource: TypeAlias = Literal["label", "class", "container", "data", "unit", "icon", "link"]
LONGEST_TEXT = 600
LONGEST_PASSAGE = 4800
WHOLE_PRICE = regex.compile(r"(?:\p{Sc}\s?\d+(?:[\s.,]\d{3})*|(?<![.,]\d)\d\s?\p{Sc})\s*$")
LONGEST_LINE = 200
SEPARATOR = re.compile(r" ?[|•·] ?| [-–—/»] | ?:: ?| \[(?=[^\[\]]+\]$)")
LIST_MARK = re.compile(r"[|•·]")
INLINE_LABEL = re.compile(r"(?P<label>[^\W\d_][^:：]{0,38}?) ?(?:[:：](?!//)| #) ?(?P<value>\S.*)")
BYLINE = re.compile(
    rf"(?P<label>{'|'.join(sorted(word_list('bylines')))}) (?P<value>(?-i:[^\Wa-z\d]).*)", re.I
)
NEXT_LABEL = re.compile(r"(?:(?<=[\d.)])|(?=[,;]))[,;]? ([A-Z][a-z]+(?: [A-Za-z]+)?): (?=\S)")
ELLIPSES = ("...", "…")
EDGES = " :：|•·,;–—"
UNTELLING_ATTRIBUTES = frozenset({"class", "style", "d", "srcset", "sizes", "points", "transform"})


class Key(NamedTuple):
    """One thing that a page calls a value."""

    text: str
    source: KeySource
    weight: float
    label: Label | None = None


@dataclass(slots=True, eq=False)
class Candidate:
    form: Form
    text: str
    element: Element | None = None
    """The element itself, the owner of a text node or attribute, or what holds a group."""
    attribute: str = ""
    previous: Element | None = None
    """The child that a text node follows."""
    before: str = ""
    after: str = ""
    """What surrounds a value that is only part of the text."""
    keys: tuple[str, ...] = ()
    """What structured data calls it, in full and in short."""
    standing: float = 1.0
    """How surely that statement is about the page's subject."""
    paths: tuple[str, ...] = ()
    """JSONPaths or patterns that lead to it."""
    items: tuple[str, ...] = ()
    members: tuple[Element, ...] = ()
    known_labels: list[Label] | None = field(default=None, repr=False)
    known_keys: list[Key] | None = field(default=None, repr=False)
    known_words: dict[str, float] | None = field(default=None, repr=False)
    known_elements: list[Element] | None = field(default=None, repr=False)
    known_prose: float | None = field(default=None, repr=False)
    known_names: str | None = field(default=None, repr=False)
    known_nearby_names: str | None = field(default=None, repr=False)

    @property
    def is_part(self) -> bool:
        return bool(self.before or self.after)

    @property
    def is_listed_in_one_text(self) -> bool:
        return bool(self.members) and set(self.members) == {self.element}

    @property
    def is_image(self) -> bool:
        """Whether it is an image's real address, which is read from the element as a whole."""
        image = self.element if self.attribute == "src" else None
        return image is not None and image.tag == "img" and self.text == image_address(image)

    @property
    def is_visible(self) -> bool:
        shown = self.form in ("element", "passage", "text", "group")
        return shown and self.element is not None and self.element.tag not in ("title", "meta")

    @property
    def source(self) -> str:
        """Candidates of different sources are independent witnesses."""
        if self.element is None:
            return "data"
        return "head" if self.element.tag in ("meta", "title", "link") else "page"

    @property
    def labels(self) -> list[Label]:
        if self.known_labels is None:
            if self.element is None or self.source != "page":
                self.known_labels = []
            elif self.form == "text":
                label = label_before(self.element, self.previous, None)
                if label and self.before.strip() in COLONS:  # `<b>ISBN</b>: 978...`
                    label = replace(label, certainty=1.0)
                self.known_labels = [label] if label else []
            else:
                self.known_labels = labels_of(self.members[0] if self.members else self.element)
        return self.known_labels

    def part(self, start: int, end: int, label: str | None = None) -> "Candidate":
        before = self.before + self.text[:start]
        labels = [Label(label, "inside", 1.0)] if label else [] if HAS_WORD.search(before) else None
        return replace(
            self,
            text=self.text[start:end],
            before=before,
            after=self.text[end:] + self.after,
            known_labels=labels,
            known_keys=None,
            keys=() if self.form == "attribute" else self.keys,
        )


def texts_in(text_index: TextIndex, scope: Element | None) -> Iterator[Candidate]:
    """Elements, and the text nodes that share an element with others."""
    for element in text_index.inside(scope):
        extent = text_index.extents[element]
        if not extent.length or element.tag in ("html", "head", "body"):
            continue
        own = [(previous, text_node_of(element, previous)) for previous in (None, *element)]
        nodes = [(previous, text) for previous, text in own if text and not text.isspace()]
        wraps = not nodes and any(
            child in text_index.extents
            and text_index.extents[child].length == extent.length
            and not hides(child)
            for child in element
        )
        if extent.length <= _longest(element, extent.blocks) and not wraps:
            yield Candidate("element", text_index.text(element), element)
        if extent.text_nodes > 1:
            for previous, text in nodes:
                if HAS_WORD.search(text) and not _lacks_its_cents(text, element, previous):
                    yield Candidate("text", squash(text), element, previous=previous)


def passages_among(texts: list[Candidate]) -> Iterator[Candidate]:
    """Paragraphs that go on from one another, each run as one text."""
    read = set[Element]()
    for candidate in texts:
        first = candidate.element
        if first is None or candidate.form != "element" or first in read:
            continue
        if is_plain_prose(first) and len(parts := passage_from(first)) > 1:
            read.update(parts)
            yield Candidate("passage", " ".join(filter(None, map(text_of, parts))), first)


def _longest(element: Element, blocks: int) -> int:
    """A long text is one value only if it is a passage: one block, or a run of paragraphs."""
    is_a_passage = not blocks or 2 * len(element.findall("p")) > len(element)
    return LONGEST_PASSAGE if is_a_passage else LONGEST_TEXT


def _lacks_its_cents(text: str, owner: Element, previous: Element | None) -> bool:
    """As the first text of `1 199€<sup>95</sup>` does."""
    following = next(iter(owner), None) if previous is None else previous.getnext()
    if following is None or following.tag != "sup":
        return False
    return bool(WHOLE_PRICE.search(text[-40:]) and re.fullmatch(r"\d\d", text_of(following)))


def parts_of(candidate: Candidate) -> Iterator[Candidate]:
    """The values in a line such as `By Ann Lee | Pages: 320`."""
    text = candidate.text
    if len(text) > LONGEST_LINE:
        return
    cuts = [0, *(edge for found in SEPARATOR.finditer(text) for edge in found.span()), len(text)]
    segments = list(zip(cuts[::2], cuts[1::2], strict=True))
    if len(segments) > 1 and not LIST_MARK.search(text):
        segments.append((0, len(text)))  # a dash or a slash is as often inside a value
    for start, end in segments:
        segment = text[start:end]
        start, end = end - len(segment.lstrip(EDGES)), start + len(segment.rstrip(EDGES))
        if start >= end:
            continue
        if end - start < len(text):
            yield candidate.part(start, end)
        if found := INLINE_LABEL.match(text, start, end) or BYLINE.match(text, start, end):
            yield from _labelled_values(candidate, start, found.start("value"), end)


def _labelled_values(line: Candidate, start: int, value: int, end: int) -> Iterator[Candidate]:
    """One value after each label of `Height: 2 m Weight: 90 kg`."""
    while later := NEXT_LABEL.search(line.text, value + 1, end):
        yield line.part(value, later.start(), line.text[start:value])
        start, value = later.start(1), later.end()
    yield line.part(value, end, line.text[start:value])


def attributes_in(text_index: TextIndex, scope: Element | None) -> Iterator[Candidate]:
    for element in text_index.inside(scope):
        pairs = element.items()
        if element.tag == "img":  # its real address stands for all that lead to it
            address = image_address(element) or ""
            pairs = [(name, it) for name, it in pairs if it != address and not is_placeholder(it)]
            pairs.append(("src", address))
        for name, value in pairs:
            is_telling = name not in UNTELLING_ATTRIBUTES and not name.startswith(MARK_PREFIX)
            if is_telling and 0 < len(value) <= 2000 and value.strip():
                yield Candidate("attribute", squash(value), element, attribute=name)
