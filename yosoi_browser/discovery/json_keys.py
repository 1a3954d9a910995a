"""Rows and fields in JSON, which says what each value is by its key."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.findings import NO_RECORDS, NOTHING, FieldQuery, Finding
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.discovery.vocabulary.words import listed, table
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.net.routes import bare_letters
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.json_pages import is_json_page
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry
from yosoi_browser.selectors.json_data.sources import is_json_row, json_at

KeyPath = tuple[str | None, ...]
"""None stands for each item of an array."""

MAX_DEPTH = 6
MAX_PATHS = 2000
MAX_ROWS_EXAMINED = 200
SAME_NAME, SAME_MEANING, ONLY_THE_EXAMPLE = 0.97, 0.85, 0.8
COST_OF_A_LEVEL = 0.01
# These say nothing of what they hold: `data.attributes.name` is a name, and `seller.name` is not.
WRAPPERS = frozenset({"data", "attributes", "node", "edges", "fields", "result", "item", "source"})
# The one value of an object such as an author, a price or an image.
MAIN_KEYS = ("name", "title", "label", "value", "amount", "text", "rendered", "url", "src", "href")


def is_json(document: Document, rows: Sequence[Element] | None) -> bool:
    return is_json_row(rows[0]) if rows else is_json_page(document)


def find_key(document: Document, wanted: FieldQuery, rows: Sequence[Element] | None) -> Finding:
    field, scopes = wanted.field, _scopes(rows)
    scores = {}
    for path in key_paths(document, scopes, of_rows=False):
        score = _score(field, path, _wrappers_in(document, scopes[0]))
        if (score or wanted.example is not None) and (field.is_list or None not in path):
            readings = (read_entry(document, field, entry_for(path), it) for it in scopes)
            values = [it.value for it in readings if it.failure is None]
            is_taught = wanted.example is not None
            if values and (not is_taught or agrees(document, field, values, wanted.example)):
                scores[path] = score or ONLY_THE_EXAMPLE - COST_OF_A_LEVEL * len(path)
    best = [path for path, score in scores.items() if score == max(scores.values())]
    if len(best) == 1:
        why = "its key has the field's name" if wanted.example is None else "it has the example"
        return Finding(FieldSelectors.of(entry_for(best[0])), scores[best[0]], why)
    if best:
        return Finding(
            reason=f"{entry_for(best[0])} and {entry_for(best[1])} are as likely; pin one"
        )
    if wanted.example is not None:
        return Finding(reason="no value in the JSON is the example")
    cure = "pin it with json:PATH" + ", or give --root auto for a list" * (rows is None)
    return Finding(reason=f"{NOTHING} {field.leaf_name}: no key has that name; {cure}")


def find_array(
    document: Document,
    root: FieldSpec,
    members: Sequence[FieldQuery],
    rows: Sequence[Element] | None,
) -> Finding:
    """A nested one is known by its key. The records are the array that has most of the fields."""
    scopes, merits = _scopes(rows), {}
    named = root.model_copy(update={"name": root.name.removesuffix(f".{ROOT}"), "yosoi_type": None})
    for path in key_paths(document, scopes, of_rows=True):
        score = _score(named, path, _wrappers_in(document, scopes[0]))
        if (root.is_list == (None in path)) if score else root.name == ROOT and path[-1] is None:
            read = (read_entry(document, root, entry_for(path), it).value or [] for it in scopes)
            found = [row for its in read for row in its]
            if served := sum(_serves(document, it, found) for it in members if found):
                merits[path] = served, score, -path.count(None), -len(path), len(found)
    if not merits:
        return Finding(reason=f"the JSON has {NO_RECORDS} with these fields")
    best = [path for path, it in merits.items() if it[:-1] == max(merits.values())[:-1]]
    if len(best) > 1:
        return Finding(
            reason=f"{entry_for(best[0])} and {entry_for(best[1])} are as likely; pin one"
        )
    return Finding(FieldSelectors.of(entry_for(best[0])), SAME_NAME, "its items have the fields")


def _serves(document: Document, member: FieldQuery, rows: list[Element]) -> bool:
    if pins := member.field.selector:
        readings = (read_entry(document, member.field, e, it) for e in pins.entries for it in rows)
        return any(it.failure is None for it in readings)
    return find_key(document, member, rows).selectors is not None


def _scopes(rows: Sequence[Element] | None) -> Sequence[Element | None]:
    return rows[:MAX_ROWS_EXAMINED] if rows else [None]


def _score(field: FieldSpec, path: KeyPath, wrappers: frozenset[str]) -> float:
    keys = [bare_letters(key) for key in path if key is not None]
    name = field.name.removeprefix((field.within or ROOT).removesuffix(ROOT))
    spellings = {bare_letters(name): SAME_NAME}
    concept = concept_for(field)
    if concept.name and concept.qualifier is None and "." not in name:
        others = {
            *concept.keys,
            *map(bare_letters, listed(table("concepts")[concept.name]["names"])),
        }
        spellings = dict.fromkeys(others, SAME_MEANING) | spellings
    scores = [0.0]
    for start in range(len(keys)):
        own = [it for it in keys[start:] if it not in WRAPPERS] or keys[start:]
        scores.append(spellings.get("".join(own), 0) - COST_OF_A_LEVEL * len(keys))
        if own[-1] in MAIN_KEYS and (field.yosoi_type == "url") == (own[-1] in MAIN_KEYS[-3:]):
            cost = COST_OF_A_LEVEL * (len(keys) + MAIN_KEYS.index(own[-1]) / len(MAIN_KEYS))
            scores.append(spellings.get("".join(own[:-1]), 0) - cost)
        if keys[start] not in wrappers:
            break
    return max(scores)


def _wrappers_in(document: Document, scope: Element | None) -> frozenset[str]:
    """A key that stands alone wraps the whole, as in `{"product": {...}}`."""
    data, keys = json_at(document, scope)[0], set(WRAPPERS)
    while isinstance(data, dict):
        inner = [*data] if len(data) == 1 else [key for key in data if key in WRAPPERS]
        if len(inner) != 1:
            break
        keys.add(bare_letters(inner[0]))
        data = data[inner[0]]
    return frozenset(keys)


def key_paths(
    document: Document, scopes: Sequence[Element | None], *, of_rows: bool
) -> list[KeyPath]:
    nodes = (it for scope in scopes for it in _nodes(json_at(document, scope)[0], ()))
    paths = (path for path, value in nodes if path and isinstance(value, dict) == of_rows)
    return [*dict.fromkeys(paths)][:MAX_PATHS]


def _nodes(data: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """All but arrays and nulls."""
    if data is not None and not isinstance(data, list):
        yield path, data
    if isinstance(data, dict) and len(path) < MAX_DEPTH:
        for key, value in data.items():
            yield from _nodes(value, (*path, key))
    elif isinstance(data, list) and len(path) < MAX_DEPTH:
        for item in data[:MAX_ROWS_EXAMINED]:
            yield from _nodes(item, (*path, None))


def entry_for(path: KeyPath) -> SelectorEntry:
    return SelectorEntry("json", "$" + "".join(map(_step, path)))


def _step(key: str | None) -> str:
    if key is None:
        return "[*]"
    return f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else f"[{json.dumps(key)}]"
