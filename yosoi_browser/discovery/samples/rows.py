"""A list's rows are a sample too: the selector that one row suggests must suit the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.fields import discover_fields, find_in_row
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.samples.beliefs import Option, Witness
from yosoi_browser.discovery.samples.voting import vote
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import SelectorEntry

ROWS_HEARD = 8
OF_A_NAMED_COLUMN = 0.8
OF_THE_FIRST = 6.0
"""On the scale of a proposal's: the first answer stands unless another does better."""


def discover_in_rows(
    document: Document, wanted: Sequence[FieldQuery], rows: Sequence[Element]
) -> dict[str, Finding]:
    firsts = discover_fields(document, wanted, rows=rows)
    rows = [row for row in rows if row in text_index_of(document).extents]
    findings = {}
    for one in wanted:
        found = firsts[one.field.name]
        if found.selectors and len(rows) > 2:
            found = _agreed(document, one, found, rows)
        if one.example is None and found.confidence < OF_A_NAMED_COLUMN:
            found = _named_column(document, one, found, rows) or found
        findings[one.field.name] = found
    return findings


def _named_column(
    document: Document, wanted: FieldQuery, weak: Finding, rows: list[Element]
) -> Finding | None:
    """The likeliest value of one row is borne out if most rows have it under the field's name."""
    field = wanted.field
    entries = weak.selectors.entries if weak.selectors else [it.selector for it in weak.candidates]
    if not entries or field.is_list:
        return None
    heard = _varied(document, rows)
    readings = {row: read_entry(document, field, entries[0], row) for row in heard}
    named = {
        row: reading.value
        for row, reading in readings.items()
        if reading.count == 1
        and (element := reading.matches[0].element) is not None
        and field.leaf_name in element.get("class", "").split()
    }
    if 2 * len(named) <= len(heard):
        return None
    row, value = next(iter(named.items()))
    found = weak if weak.selectors else find_in_row(document, FieldQuery(field, value), row, rows)
    memory = {key: it for key, it in found.memory.items() if key != "taught"}
    reason = "its element has the field's name in most rows"
    sure = replace(found, confidence=OF_A_NAMED_COLUMN, reason=reason, memory=memory)
    return sure if found.selectors else None


def _agreed(document: Document, wanted: FieldQuery, first: Finding, rows: list[Element]) -> Finding:
    assert first.selectors
    field, primary = wanted.field, first.selectors.entries[0]
    is_taught = wanted.example is not None
    meaning = {key: first.memory[key] for key in ("taught", "concept") if key in first.memory}
    query = FieldQuery(field, memory={"concept": meaning.get("concept")}) if is_taught else wanted
    witnesses = []
    for row in _varied(document, rows):
        witnesses.append(witness := Witness(document, [row]))
        witness.hear(field, find_in_row(document, query, row, rows))
    if is_taught:
        witnesses = _held_to_the_example(wanted, first, witnesses, rows)
    if not witnesses:
        return first
    found = vote(field, witnesses, Option(primary, first.memory, OF_THE_FIRST, first)).finding
    if found.selectors is None:
        # An example is beyond doubt. A guess that the other rows do not bear out is dropped.
        return first if is_taught else replace(found, reason=found.reason.replace("page", "row"))
    confidence = first.confidence if is_taught else round(found.confidence, 2)
    if found.selectors.primary == primary and found.variants == 1:
        return replace(first, confidence=confidence)
    return replace(found, reason=first.reason, confidence=confidence, memory=found.memory | meaning)


def _varied(document: Document, rows: list[Element]) -> list[Element]:
    """Evenly spread over the rows by size, since it is the unusual ones that differ."""
    by_size = sorted(rows, key=text_index_of(document).text_nodes_of_row)
    steps = (round(n * (len(rows) - 1) / (ROWS_HEARD - 1)) for n in range(ROWS_HEARD))
    return [by_size[index] for index in dict.fromkeys(steps)]


def _held_to_the_example(
    wanted: FieldQuery, first: Finding, witnesses: list[Witness], rows: list[Element]
) -> list[Witness]:
    """The other rows only choose among the selectors that give the example, and never one that
    reads less of their texts."""
    assert first.selectors
    field, primary, document = wanted.field, first.selectors.entries[0], witnesses[0].document

    def value(entry: SelectorEntry, row: Element | None) -> Any:
        return read_entry(document, field, entry, row).value

    def gives_it(entry: SelectorEntry, row: Element) -> bool:
        found = value(entry, row)
        return found is not None and agrees(document, field, [found], wanted.example)

    def cuts(entry: SelectorEntry) -> bool:
        both = ((value(entry, it.scopes[0]), value(primary, it.scopes[0])) for it in witnesses)
        pairs = [(new, old) for new, old in both if old is not None]
        is_shorter = any(isinstance(new, str) and new != old and new in old for new, old in pairs)
        return is_shorter or 2 * sum(new is None for new, _ in pairs) > len(pairs)

    shown_in = next((row for row in rows if gives_it(primary, row)), None)
    if shown_in is None:
        return []
    teacher = Witness(document, [shown_in])
    teacher.hear(field, first)
    for witness in (teacher, *witnesses):
        giving = (it for it in witness.options if gives_it(it.entry, shown_in))
        witness.options = [option for option in giving if not cuts(option.entry)]
    return [teacher, *(it for it in witnesses if it.scopes[0] is not shown_in)]
