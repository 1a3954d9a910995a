"""Which JSON a `json:` selector reads: a row, a page that is JSON, a call's answer, or state."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import unquote

from lxml import etree

from yosoi_browser.net.responses import JsonResponse, decoded, encoded
from yosoi_browser.net.routes import ID, route_segments
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.json_pages import is_json_page, json_of_page
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.json_data.page_state import state_in, states_of
from yosoi_browser.selectors.json_data.tables import is_a_table, is_keyed

KeyPath = tuple[str | None, ...]
"""None stands for each member of an array."""

ROW_TAG = "json-row"
MAX_DEPTH = 6
MAX_PATHS = 2000
MAX_MEMBERS = 200


def row_of(data: dict[str, Any]) -> Element:
    """An element that stands for an object, since a row is an element. It has no text to read."""
    row = etree.Element(ROW_TAG)
    etree.SubElement(row, "script").text = encoded(data).replace("\x7f", "\\u007f")
    return row


def is_json_row(scope: Element | None) -> bool:
    return scope is not None and scope.tag == ROW_TAG and scope.getparent() is None


def json_at(document: Document, scope: Element | None) -> list[Any]:
    """What a path with no endpoint may be in."""
    if scope is not None and is_json_row(scope):
        return [_decoded_row(scope[0].text or "")]
    if scope is not None:
        return [state for script in scope.iter("script") for state in state_in(script)]
    own = document.derived(json_of_page)
    return document.derived(states_of) if own is None else [own]


def answers_from(document: Document, endpoint: str) -> Iterator[Any]:
    """Of the calls that fit best: `/api/item/*` is the item's own call, and not its reviews'."""
    pattern = "[^/]*".join(map(re.escape, re.split(rf"\*|{re.escape(ID)}", endpoint.rstrip("/"))))
    calls = [it for it in document.responses if it.status < 400]
    whole = [it for it in calls if re.search(rf"{pattern}/?(?:[?&]|$)", unquote(it.url))]
    calls = whole or [it for it in calls if re.search(rf"{pattern}\b", unquote(it.url))]
    named = set(route_segments(document.url))
    most = max((_shared(it, named) for it in calls), default=0)
    return (it.data for it in calls if _shared(it, named) == most)


def _shared(call: JsonResponse, named: set[str]) -> int:
    return len(named.intersection(route_segments(call.url)))


_decoded_row = lru_cache(maxsize=1024)(decoded)


def is_json(document: Document, scope: Element | None) -> bool:
    return is_json_page(document) if scope is None else is_json_row(scope)


def key_paths(document: Document, scope: Element | None, *, of_rows: bool = False) -> list[KeyPath]:
    """The ways to each kind of plain value, or with `of_rows` to each kind of object."""
    nodes = _nodes(json_at(document, scope)[0], (), of_rows)
    paths = (path for path, value in nodes if path and isinstance(value, dict) == of_rows)
    return [*dict.fromkeys(paths)][:MAX_PATHS]


def entry_for(path: KeyPath) -> SelectorEntry:
    return SelectorEntry("json", "$" + "".join(map(_step, path)))


def _nodes(data: Any, path: KeyPath, of_rows: bool) -> Iterator[tuple[KeyPath, Any]]:
    """All but arrays and nulls. Rows may also be arrays, or stand under their ids."""
    if data is not None and not isinstance(data, list):
        yield path, data
    if len(path) == MAX_DEPTH:
        return
    if of_rows and (is_keyed(data) or is_a_table(data)):
        yield (*path, None), {}
    if isinstance(data, dict):
        for key, value in islice(data.items(), MAX_MEMBERS if is_keyed(data) else None):
            yield from _nodes(value, (*path, key), of_rows)
    elif isinstance(data, list):
        for member in data[:MAX_MEMBERS]:
            yield from _nodes(member, (*path, None), of_rows)


def _step(key: str | None) -> str:
    if key is None:
        return "[*]"
    return f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else f"[{json.dumps(key)}]"
