"""A page's lists of records, with their columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

from yosoi_browser.discovery.candidates.labels import column_label
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.roots import ROWS, likely_roots
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.inspection.labelled import is_marked_as_a_label
from yosoi_browser.inspection.offers import (
    MAX_ROWS_READ,
    FieldOffer,
    ListOffer,
    name_from,
    offer_by_example,
    read_offer,
    type_of,
)
from yosoi_browser.inspection.recognised import OF_A_POST, OF_A_ROW, recognised_fields
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.text import NOT_TEXT, text_of
from yosoi_browser.selectors.entry import SelectorEntry

PARTS_OF_A_PAGE = ("comments", "reviews", "answers", "replies", "messages")
MAX_LISTS = 4
MAX_COLUMNS = 12
ROWS_COMPARED = 20
LEAST_COVERAGE = 0.5
ROW_NOUN = re.compile(
    r"comment|review|answer|reply|product|post|article|issue|result|job|event|message|quote"
)
COLUMN_NOUN = re.compile(
    r"(?<![a-z])(?:author|name|title|summary|description|excerpt|text|body|content|message|status|state"
    r"|category|type|label|tag|location|company|count|score|size|brand|sku|user|username)(?![a-z])"
)
COUNTED_NOUN = re.compile(r"(?<![a-z])(comments|replies|answers|views|votes|likes)(?![a-z])")
AVATAR = re.compile(r"avatar|initial|img", re.IGNORECASE)
AUTHOR_INSIDE = "a[contains(@class, 'author')]"
Place = tuple[tuple[object, str, int], ...]


def page_lists(document: Document) -> list[ListOffer]:
    offers: list[ListOffer] = []
    for selectors in likely_roots(document, MAX_LISTS):
        entry = selectors.entries[0]
        rows = tuple(it for it in read_entry(document, ROWS, entry).value or () if text_of(it))
        if _are_records(rows):
            noun = _name_of(document, rows[0])
            columns = _columns(document, rows[:MAX_ROWS_READ], noun in PARTS_OF_A_PAGE)
            if len(columns) > 1:
                name = name_from(noun, (it.name for it in offers))
                offers.append(_without_empty_rows(ListOffer(name, entry, rows, columns)))
    return [it for it in offers if not _is_only_links(it)] or offers[:1]


def _without_empty_rows(offer: ListOffer) -> ListOffer:
    """A row with no value gives no record."""
    values = zip(*(column.values for column in offer.columns), strict=True)
    filled = [row.count(None) < len(row) for row in values]
    columns = (replace(it, values=tuple(compress(it.values, filled))) for it in offer.columns)
    rows = (*compress(offer.rows, filled), *offer.rows[len(filled) :])
    return replace(offer, rows=rows, columns=tuple(columns))


def _is_only_links(offer: ListOffer) -> bool:
    return len(offer.columns) == 2 and offer.columns[1].name == "url"


def _are_records(rows: Sequence[Element]) -> bool:
    """Rows that each are a label and its value describe one thing."""
    return len(rows) > 1 and not all(
        len(row) == 2 and is_marked_as_a_label(row[0]) and row[0].find(".//a") is None
        for row in rows
    )


def _name_of(document: Document, row: Element) -> str:
    if "related" in regions_of(document, row):
        return "related"
    for element in (row, *row[:1], *list(row.iterancestors())[:2]):
        if noun := ROW_NOUN.search(f"{element.get('class', '')} {element.get('id', '')}".lower()):
            return "replies" if noun[0] == "reply" else f"{noun[0]}s"
    return "items"


def _columns(
    document: Document, rows: Sequence[Element], are_posts: bool
) -> tuple[FieldOffer, ...]:
    if headed := _headed_columns(document, rows):
        link = {} if any(it.name == "url" for it in headed) else {"url": "url"}
        return *headed, *recognised_fields(document, link, rows)
    known = recognised_fields(document, OF_A_POST if are_posts else OF_A_ROW, rows)
    columns = [*filter(_is_common, known)]
    for elements in _places(rows[:ROWS_COMPARED]):
        first, texts = elements[0], [*map(text_of, elements)]
        if any(it.covers(first) or _is_inside(it, first) for it in columns):
            continue
        if all(len(text) == 1 and text.isalpha() for text in texts) and _is_an_avatar(first):
            continue
        name = name_from(_column_name(first, texts), (it.name for it in columns))
        if (len(set(texts)) > 1 or name == "author") and len(columns) < MAX_COLUMNS:
            type_name = "body" if _is_prose(first) else type_of(name, texts)
            example = min(texts, key=texts.count)
            offer = offer_by_example(document, name, type_name, example, rows)
            if offer and _is_common(offer) and all(it.values != offer.values for it in columns):
                columns.append(offer)
    return tuple(columns)


def _headed_columns(document: Document, rows: Sequence[Element]) -> list[FieldOffer]:
    columns: list[FieldOffer] = []
    for number, cell in enumerate(rows[0], 1):
        label = column_label(cell)
        texts = [text for row in rows if len(row) >= number and (text := text_of(row[number - 1]))]
        if label and label.certainty == 1 and texts:
            name = name_from(label.text, (it.name for it in columns))
            entry = SelectorEntry("css", f":scope > :nth-child({number})")
            # The same cell. `:nth-child` counts the siblings of each cell, which wide rows feel.
            quick = SelectorEntry("xpath", f"./*[{number}]")
            if offer := read_offer(document, name, type_of(name, texts), quick, rows):
                columns.append(replace(offer, selector=entry))
    return columns


def _places(rows: Sequence[Element]) -> Iterator[list[Element]]:
    """The elements that stand in the same place in most rows, and have text of their own."""
    places: dict[Place, list[Element]] = defaultdict(list)
    for row in rows:
        for place, element in _texts_in(row):
            places[place].append(element)
    return (found for found in places.values() if len(found) > LEAST_COVERAGE * len(rows))


def _texts_in(row: Element) -> Iterator[tuple[Place, Element]]:
    pending: list[tuple[Place, Element]] = [((), row)]
    while pending:
        place, element = pending.pop()
        if element.tag in NOT_TEXT or element.tag in ("button", "select", "svg"):
            continue
        if hides(element):
            continue
        own = "".join([element.text or "", *(child.tail or "" for child in element)])
        if place and element.xpath(AUTHOR_INSIDE):
            own = ""  # in `<a>Ann</a> commented`, the link is the value
        if place and (re.search(r"\w", own) or _is_prose(element)):
            yield place, element
            continue
        seen: Counter[object] = Counter()
        steps = []
        for child in element:
            kind = child.tag, child.get("class", "").strip().partition(" ")[0]
            seen[kind] += 1
            steps.append(((*place, (*kind, seen[kind])), child))
        pending += reversed(steps)


def _is_prose(element: Element) -> bool:
    """Paragraphs that are one text, not one field each."""
    tags = ("p", "ul", "ol", "pre", "blockquote", "table", "br", "hr")
    return element.find("p") is not None and all(
        child.tag in tags and not child.get("class") for child in element
    )


def _is_an_avatar(element: Element) -> bool:
    holders = (element, *list(element.iterancestors())[:2])
    return any(AVATAR.search(holder.get("class", "")) for holder in holders)


def _column_name(element: Element, texts: Sequence[str]) -> str:
    if named := element.get("itemprop"):
        return named
    for holder in (element, *list(element.iterancestors())[:1]):
        classes = holder.get("class", "").lower()
        if all(map(str.isdigit, texts)) and (counted := COUNTED_NOUN.findall(classes)):
            return f"{counted[-1]}_count"
        if nouns := COLUMN_NOUN.findall(classes):
            return "author" if {"author", "username"} & {*nouns} else str(nouns[-1])
    return "title" if re.fullmatch(r"h\d", str(element.tag)) else "text"


def _is_common(column: FieldOffer) -> bool:
    return column.values.count(None) <= (1 - LEAST_COVERAGE) * len(column.values)


def _is_inside(column: FieldOffer, element: Element) -> bool:
    """Whether the element only wraps a few words around the column's value."""
    is_short = len(text_of(element)) < 80
    return is_short and column.type != "url" and not column.elements.isdisjoint(element.iter())
