"""The fields and lists of a page that is JSON, each named by its key."""

from collections.abc import Iterator, Sequence

from yosoi_browser.discovery.roots import ROWS
from yosoi_browser.discovery.vocabulary.words import words_in
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.inspection.lists import MAX_LISTS
from yosoi_browser.inspection.offers import (
    MAX_ROWS_READ,
    FieldOffer,
    ListOffer,
    name_from,
    read_offer,
    type_of,
)
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.json_data.sources import entry_for, key_paths

MAX_FIELDS = 30


def json_fields(document: Document, rows: Sequence[Element] | None = None) -> list[FieldOffer]:
    offers: list[FieldOffer] = []
    scopes: Sequence[Element | None] = rows or [None]
    paths = dict.fromkeys(path for scope in scopes for path in key_paths(document, scope))
    for path in [it for it in paths if None not in it[:-1]][:MAX_FIELDS]:
        name, entry = name_from(_words(path), (it.name for it in offers)), entry_for(path)
        if offer := read_offer(document, name, "list" if path[-1] is None else "text", entry, rows):
            texts = [it for it in offer.values if isinstance(it, str)]
            is_a_count = texts and type_of(name, texts) == "int"
            offers.append((is_a_count and read_offer(document, name, "int", entry, rows)) or offer)
    return offers


def json_lists(document: Document) -> list[ListOffer]:
    """The one with the most values first."""
    lists = sorted(_lists(document), key=lambda it: -len(it.rows) * len(it.columns))
    return lists[:MAX_LISTS]


def _lists(document: Document) -> Iterator[ListOffer]:
    for path in key_paths(document, None, of_rows=True):
        if path[-1] is None and None not in path[:-1]:
            rows = tuple(read_entry(document, ROWS, entry_for(path)).value or ())
            if rows and (columns := json_fields(document, rows[:MAX_ROWS_READ])):
                name = name_from(_words(path) or "items", ())
                yield ListOffer(name, entry_for(path), rows, tuple(columns))


def _words(path: Sequence[str | None]) -> str:
    return " ".join(word for key in path if key for word in words_in(key))
