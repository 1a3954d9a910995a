"""The marks around a match, and those of a whole item. None of them gives a value away."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates import neighbours
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, label_key, labels_of
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.dialogs import open_record
from yosoi_browser.discovery.posts import is_continued, is_of_a_post
from yosoi_browser.discovery.values import checksum, fold
from yosoi_browser.discovery.vocabulary.concepts import Concept, concept_for
from yosoi_browser.discovery.vocabulary.names import telling_classes
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading
from yosoi_browser.extraction.text_sources import source_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides, is_struck
from yosoi_browser.page.elements.text import NOT_TEXT, text_pieces
from yosoi_browser.selectors.contexts import NEAR, Context
from yosoi_browser.selectors.json_data.sources import is_json, key_paths
from yosoi_browser.selectors.matching import beside_row, parts_of_row

Marks = Iterator[tuple[str, str]]

HEAD_TAGS = ("meta", "title", "link")
LABEL_TAGS = ("th", "dt", "label")
LONG_TEXT = 200
NUMBER = re.compile(r"\d[\d.,]*")
LETTER = re.compile(r"[^\W\d_]")
LABEL_IN_A_TEXT = re.compile(r"\s*((?:[^\W\d_]+ ?){1,3})[:：]")


def context_of(item: Item, field: FieldSpec, reading: Reading) -> Context:
    """What a match's meaning depends on, besides its selector."""
    return tuple(_mark(kind, text) for kind, text in _around_a_match(item, field, reading))


def context_of_root(item: Item, reading: Reading) -> Context:
    """The marks of every place that the rows stand in."""
    return tuple(
        dict.fromkeys(mark for context in rows_by_context(item, reading) for mark in context)
    )


def rows_by_context(item: Item, reading: Reading) -> dict[Context, list[Element]]:
    by_holder: dict[Element | None, list[Element]] = defaultdict(list)
    for row in reading.value:
        by_holder[row.getparent()].append(row)
    rows: dict[Context, list[Element]] = defaultdict(list)
    for holder, its_rows in by_holder.items():
        rows[_context_of_rows(item.document, holder)] += its_rows
    return rows


def _context_of_rows(document: Document, holder: Element | None) -> Context:
    """That of the rows which stand in one element."""
    above = None if holder is None else holder.getparent()
    regions = () if holder is None else regions_of(document, holder)
    return (
        _mark("parent", _signature(holder)),
        _mark("ancestors", _signature(above, classes=1)),
        _mark("region", " ".join(sorted(regions))),
    )


def marks_of(item: Item) -> frozenset[str]:
    """The kinds of markup and the labels that it has. A field that an item lacks is lacked by
    every item that has no other marks."""
    if item.row is None:
        return item.document.derived(_marks_of_page)
    return _marks_of_item(item)


def holder_of(members: tuple[Element, ...]) -> Element:
    above_the_last = set(members[-1].iterancestors())
    return next((up for up in members[0].iterancestors() if up in above_the_last), members[0])


@lru_cache(maxsize=16384)
def _mark(kind: str, text: str) -> str:
    return f"{kind}:{checksum(text)}"


def _signature(element: Element | None, classes: int | None = None) -> str:
    if element is None:
        return ""
    return ".".join([str(element.tag), *telling_classes(element.get("class", ""))[:classes]])


def _around_a_match(item: Item, field: FieldSpec, reading: Reading) -> Marks:
    match, concept = reading.matches[0], concept_for(field)
    is_a_run = field.is_list or field.yosoi_type == "body_text"
    yield "count", "several" if is_a_run or reading.count > 1 else "one"
    if not is_a_run:
        yield "form", _form_of(field, concept, match.text)
    element = source_of(item.document, reading.entry, match, item.row)
    if element is None or element.tag in HEAD_TAGS:
        if item.row is None and not is_a_run:
            yield "shown", str(_is_shown(item.document, reading.value))
        return
    yield "element", _signature(element, classes=1 if is_a_run else None)
    if is_a_run:
        members = tuple(one.element for one in reading.matches if one.element is not None)
        holder = holder_of(members or (element,))
        yield from _place(item, field, [element, *neighbours.line_of(holder, item.row)])
        return
    yield from _place(item, field, list(neighbours.line_of(element, item.row)))
    yield from _labels(element)
    if field.kind in ("int", "float", "decimal"):
        yield from _beside_a_number(item, concept, element)


def _form_of(field: FieldSpec, concept: Concept, text: str) -> str:
    """Numbers and dates are checked by their types, and a text only by this."""
    if "moment" in concept.traits:
        return " ".join(concept.against.findall(text.casefold()))
    if field.kind != "str" or field.yosoi_type == "url":
        return "zero" if not text.strip("0.,") else ""
    is_typical = concept.must is None or concept.must.search(text)
    is_long = "headline" in concept.traits and len(text) > LONG_TEXT
    return f"{bool(LETTER.search(text))} {bool(is_typical)} {is_long}"


def _place(item: Item, field: FieldSpec, line: list[Element]) -> Marks:
    """`line` is the match and its ancestors."""
    yield "parent", " ".join(map(_signature, line[1:2]))
    if item.row is not None:
        yield "ancestors", " ".join(_signature(above, classes=1) for above in line[2:])
        yield "region", f"{any(map(is_struck, line))} {any(map(hides, line))}"
        return
    yield "ancestors", " ".join(_signature(above, classes=1) for above in line[2:3])
    state = sorted(regions_of(item.document, line[0])) if line else []
    if is_of_a_post(field) and is_continued(item.document):
        state.append("on a later page")
    if (dialog := open_record(item.document)) is not None and dialog not in line:
        state.append("behind a dialog")
    yield "region", " ".join(state)


def _labels(element: Element) -> Marks:
    labels = [label for label in labels_of(element) if label.place != "attribute"]
    yield "label", " ".join(label.key for label in labels if label.certainty >= CLEAR_LABEL)
    yield NEAR, " ".join(label.key for label in labels if label.certainty < CLEAR_LABEL)


def _beside_a_number(item: Item, concept: Concept, element: Element) -> Marks:
    yield "words", " ".join(neighbours.words_beside(element, item.row))
    yield "notes", " ".join(map(_signature, neighbours.notes_beside(element, item.row)))
    if concept.looks:
        near = neighbours.siblings_near(element, item.row)
        rivals = {other for other in near if concept.looks.search(neighbours.brief_text(other))}
        yield "rivals", " ".join(sorted(set(map(_signature, rivals))))


def _is_shown(document: Document, value: object) -> bool:
    """Whether a reader sees what the page's metadata states, and not struck out."""
    text, numbers = document.derived(_shown)
    if isinstance(value, str):
        return not value[:4].isdigit() and fold(value) in text
    return _digits(str(value)) in numbers


def _shown(document: Document) -> tuple[str, frozenset[str]]:
    body = next(document.root.iter("body"), document.root)
    text = " ".join(text_pieces(body, lambda part: hides(part) or is_struck(part)))
    return fold.__wrapped__(text), frozenset(map(_digits, NUMBER.findall(text)))


def _digits(number: str) -> str:
    """The same for `1,299.50` and `1299.5`."""
    return re.sub(r"\D", "", number).strip("0")


def _marks_of_page(document: Document) -> frozenset[str]:
    return _marks_of_item(Item(document))


def _marks_of_item(item: Item) -> frozenset[str]:
    if is_json(item.document, item.row):
        return frozenset(map(str, key_paths(item.document, item.row)))
    parts = [item.document.root]
    if item.row is not None:
        parts = [*parts_of_row(item.row), *beside_row(item.row)]
    marks, kinds = set[str](), Counter[tuple[object, str]]()
    for element in (element for part in parts for element in part.iter("*")):
        parent = element.getparent()
        kind = f"{_signature(parent, classes=1)} > {_signature(element)}"
        kinds[parent, kind] += 1
        marks.update(_said_by(element, kind))
        if item.row is not None and parent is item.row and (element.text or len(element)):
            marks.add(f"{kind} {parent.index(element)}")  # a cell that other rows leave empty
    marks.update(f"{kind} several" if count > 1 else kind for (_, kind), count in kinds.items())
    return frozenset(marks)


def _said_by(element: Element, kind: str) -> Iterator[str]:
    text = (element.text or "").strip()
    if element.tag in NOT_TEXT:
        if element.get("type") == "application/ld+json":
            yield from re.findall(r'"\w+"(?=\s*:)', text)
        return
    if element.tag == "meta":
        yield element.get("property") or element.get("name") or ""
    if text:
        yield f"{kind} {'digits' if NUMBER.search(text) else 'words'} {hides(element)}"
    if element.tag in LABEL_TAGS or element.get("role") == "columnheader":
        yield label_key(neighbours.brief_text(element))
    elif label := LABEL_IN_A_TEXT.match(text):
        yield label_key(label[1])
