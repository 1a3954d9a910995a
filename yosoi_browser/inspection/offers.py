"""A field or a list that the page offers, and the search that verifies one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.contract.type_names import TYPES
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import SelectorEntry

MONEY = re.compile(r"(?:[A-Z]{0,3} ?[$€£¥₹] ?\d[\d.,\s]*|\d[\d.,\s]*(?:[$€£¥₹]|US\$|USD|EUR|GBP))")
COUNT = re.compile(r"0|[1-9][0-9]{0,5}")
CODE_NAME = re.compile(r"(?:^|_)(?:id|no|code|sku|upc|ean|isbn|zip|phone|version|ref\w*)(?:_|$)")
LONGEST_NAME = 32
MAX_ROWS_READ = 200


@dataclass(frozen=True)
class FieldOffer:
    name: str
    type: str
    selector: SelectorEntry
    values: tuple[Any, ...]
    """One for the page, or one for each row; None where it is absent."""
    elements: frozenset[Element]

    @property
    def is_everywhere(self) -> bool:
        return None not in self.values

    def covers(self, element: Element) -> bool:
        """Whether the element's text is already this field's, or a part of it."""
        around = (element, *element.iterancestors())
        return self.type != "url" and not self.elements.isdisjoint(around)


@dataclass(frozen=True)
class ListOffer:
    name: str
    selector: SelectorEntry
    rows: tuple[Element, ...]
    columns: tuple[FieldOffer, ...]

    def holds(self, field: FieldOffer) -> bool:
        rows = set(self.rows)
        return any(not rows.isdisjoint((it, *it.iterancestors())) for it in field.elements)


def spec_for(name: str, type_name: str) -> FieldSpec:
    yosoi_type, kind = TYPES["text" if type_name == "list" else type_name]
    return FieldSpec(name=name, yosoi_type=yosoi_type, kind=kind, is_list=type_name == "list")


def offer_by_example(
    document: Document, name: str, type_name: str, example: str, rows: Sequence[Element] | None
) -> FieldOffer | None:
    query = FieldQuery(spec_for(name, type_name), example)
    finding = discover_fields(document, [query], rows=rows)[name]
    return offer_of(document, name, type_name, finding, rows)


def offer_of(
    document: Document, name: str, type_name: str, finding: Finding, rows: Sequence[Element] | None
) -> FieldOffer | None:
    if not (finding.selectors and (entry := finding.selectors.primary)):
        return None
    return read_offer(document, name, type_name, entry, rows)


def read_offer(
    document: Document,
    name: str,
    type_name: str,
    entry: SelectorEntry,
    rows: Sequence[Element] | None,
) -> FieldOffer | None:
    spec = spec_for(name, type_name)
    scopes: Sequence[Element | None] = rows or (None,)
    readings = [read_entry(document, spec, entry, scope) for scope in scopes]
    values = tuple(reading.value for reading in readings)
    matches = (match for reading in readings for match in reading.matches)
    elements = frozenset(match.element for match in matches if match.element is not None)
    is_empty = all(value is None for value in values)
    return None if is_empty else FieldOffer(name, type_name, entry, values, elements)


def type_of(name: str, texts: Sequence[str]) -> str:
    """Text, unless every value is plainly something else."""
    if all(map(MONEY.fullmatch, texts)):
        return "price"
    return "int" if all(map(COUNT.fullmatch, texts)) and not CODE_NAME.search(name) else "text"


def name_from(label: str, taken: Iterable[str]) -> str:
    """A label as a field's name: `Price (excl. tax)` is `price_excl_tax`."""
    name = "_".join(re.findall(r"[^\W_]+", label.lower()))[:LONGEST_NAME].strip("_") or "text"
    if name[0].isdigit() or hasattr(Contract, name) or name.startswith("model_"):
        name = f"the_{name}"
    used = set(taken)
    numbered = (f"{name}_{number}" for number in range(2, len(used) + 3))
    return next(it for it in (name, *numbered) if it not in used)
