"""The array of a JSON page or row that holds the records."""

from collections.abc import Sequence
from statistics import fmean

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.candidates.json_values import own_keys, wrappers_in
from yosoi_browser.discovery.candidates.statements import key_of
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.json_data.sources import entry_for, key_paths


def find_array(item: Item, root: FieldSpec, members: Sequence[FieldQuery]) -> Finding:
    """A nested one is known by its key. The records are the array that has most of the fields."""
    name = key_of(root.name.removesuffix(f".{ROOT}").rpartition(".")[2])
    wrappers, merits, chances = wrappers_in(item), {}, {}
    for path in key_paths(item.document, item.row, of_rows=True):
        is_named = name in map(key_of, own_keys(path, wrappers)[:1])
        is_of_its_form = root.is_list == (None in path)
        if not ((is_named and is_of_its_form) or (root.name == ROOT and path[-1] is None)):
            continue
        rows = read_entry(item.document, root, entry_for(path), item.row).value or []
        if rows and (found := _chances_of(item.document, members, rows)):
            merits[path] = len(found), is_named, -path.count(None), -len(path)
            chances[path] = fmean(found)
    if not merits:
        return Finding(confidence=1.0, reason="the JSON has no repeated records with these fields")
    best, *rivals = (path for path, merit in merits.items() if merit == max(merits.values()))
    if rivals:
        return Finding(
            reason=f"{entry_for(best)} and {entry_for(rivals[0])} are as likely; pin one"
        )
    return Finding(FieldSelectors.of(entry_for(best)), chances[best], "its items have the fields")


def _chances_of(
    document: Document, members: Sequence[FieldQuery], rows: list[Element]
) -> list[float]:
    """Of the members that the rows have."""
    chances = []
    for member in members:
        if pins := member.field.selector:
            readings = (read_entry(document, member.field, pins.entries[0], row) for row in rows)
            if any(reading.failure is None for reading in readings):
                chances.append(1.0)
        elif (found := discover_fields(document, [member], rows)[member.field.name]).selectors:
            chances.append(found.confidence)
    return chances
