"""An agent's eyes: a template's slots, a page's outline, and what a selector reads.

All of it is read from the redacted side of each page.
"""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from yosoi_browser.api.inputs.arguments import contract_from
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.roots import ROWS
from yosoi_browser.errors import InputError
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.results import FieldResult
from yosoi_browser.inspection.outline import outline
from yosoi_browser.inspection.slot_offers import form_of, slot_offers
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import compile_selector

OUTLINE_BYTES = 12_000
ITEMS_COMPARED = 5
PARTS_OUTLINED = 3
ROWS_SHOWN = 10
CANDIDATES_SHOWN = 4


def slots_of(
    pages: Sequence[PageCapture], type_name: str, root: str | None
) -> list[dict[str, Any]]:
    items = [item for page in pages for item in _items(page, root)][:ITEMS_COMPARED]
    if not items:
        raise InputError(f"the root {root} matches nothing; `inspect` shows a page's lists")
    return [
        {"name": slot.name, "selector": str(slot.selector), "values": [*slot.values]}
        for slot in slot_offers(items, form_of(field_of(f"value:{type_name}")))
    ]


def outline_of(page: PageCapture, selector: str | None) -> str:
    parts = [page.document.root]
    if selector:
        parts = [item.row for item in _items(page, selector) if item.row is not None]
    if not parts:
        raise InputError(f"{selector} matches no element; leave it out for the whole page")
    more = f"\n({len(parts) - PARTS_OUTLINED} more match)" if parts[PARTS_OUTLINED:] else ""
    return outline(parts[:PARTS_OUTLINED], OUTLINE_BYTES) + more


def trial_of(
    pages: Sequence[PageCapture], field: FieldSpec, root: str | None
) -> list[dict[str, Any]]:
    """A line for each page, after a warning if it gives no value at all."""
    assert field.selector and field.selector.primary
    entry, lines, has_a_value = field.selector.primary, list[dict[str, Any]](), False
    for page in pages:
        items = _items(page, root)
        readings = [read_entry(item.document, field, entry, item.row) for item in items]
        with_a_value = sum(not reading.failure for reading in readings)
        has_a_value |= bool(with_a_value)
        if root:
            shown = [*map(_shown, readings[:ROWS_SHOWN])]
            said = {"rows": len(readings), "rows_with_a_value": with_a_value, "first_rows": shown}
        else:
            said = _shown(readings[0])
        lines.append({"_url": page.url} | said)
    return lines if has_a_value else [nowhere_warning(field), *lines]


def nowhere_warning(field: FieldSpec) -> dict[str, Any]:
    selector = field.selector and field.selector.primary
    return {
        "_warning": f"{field.name}: {selector} gives no value on any page; `slots` shows others"
    }


def explained(result: FieldResult) -> dict[str, Any]:
    candidates = [
        {"selector": str(one.selector), "text": one.text, "score": one.score}
        for one in result.candidates[:CANDIDATES_SHOWN]
    ]
    said = result.model_dump(mode="json", include={"verdict", "confidence", "origin", "reason"})
    return {"selector": result.entry and str(result.entry), **said, "candidates": candidates}


def field_of(text: str) -> FieldSpec:
    contract = contract_from(None, [text], None, None)
    assert contract
    return contract.field_specs()[-1]


def _items(page: PageCapture, root: str | None) -> list[Item]:
    if root is None:
        return [Item(page.document)]
    if root == "auto":
        raise InputError("give the rows' selector as the root; `inspect` shows it")
    entry = SelectorEntry.parse(root)
    compile_selector(entry)
    return [Item(page.document, row) for row in read_entry(page.document, ROWS, entry).value or ()]


def _shown(reading: Reading) -> dict[str, Any]:
    if reading.failure:
        return {"value": None, "why": f"it {reading.failure}"}
    return {"value": to_jsonable_python(reading.value, fallback=str), "matches": reading.count}
