"""A URL that answers JSON, as a page: the JSON as text, and the links that it names."""

import html
import re
from collections.abc import Iterator
from typing import Any

from yosoi_browser.net.responses import decoded, leaves_of, nodes_of
from yosoi_browser.page.dom import Document
from yosoi_browser.redaction.secrets import name_words

MAX_JSON_PAGE_BYTES = 9_000_000
MARK = "yosoi-json"
ADDRESS = re.compile(r"(?:https?://|/|\?)\S*")
# These match the words of a key.
NEXT_KEY = re.compile(
    r"(?:odata |hydra )?next(?: (?:page|records|results))?(?: ur[il]| link| href)?"
)
NAMES_AN_ADDRESS = re.compile(r"(?:ur[il]|link|href)$")
RELATIVE_ADDRESS = re.compile(r"(?:https?://|/|[\w./-]*\?)[^\n]*")
LINK_KEYS = ("url", "href", "link", "permalink")


def markup_of_json(body: bytes) -> str:
    """Empty if it is no whole JSON object or array."""
    text = body.decode(errors="replace")
    data = decoded(text) if len(body) <= MAX_JSON_PAGE_BYTES else None
    if not isinstance(data, dict | list):
        return ""
    shown = f'<pre id="{MARK}">{html.escape(text, quote=False)}</pre>'
    return f"<!DOCTYPE html><html><body>{shown}{''.join(_links(data))}</body></html>"


def json_of_page(document: Document) -> Any:
    """None for any other page. Use it through `derived`."""
    first = document.root.find("body/*")
    is_json = first is not None and first.tag == "pre" and first.get("id") == MARK
    return decoded(first.text or "") if is_json and first is not None else None


def is_json_page(document: Document) -> bool:
    return document.derived(json_of_page) is not None


def next_addresses(data: Any) -> Iterator[str]:
    """Where the answer says that its list goes on, as it is written."""
    for keys, value in nodes_of(data):
        is_in_an_array = not all(isinstance(key, str) for key in keys)
        if isinstance(value, dict) and all(isinstance(key, str) for key in keys[:-1]):
            address = value.get("href") or value.get("url")
            if "next" in (value.get("rel"), value.get("relation")) and isinstance(address, str):
                yield address
        elif isinstance(value, str) and value and not is_in_an_array:
            is_nested = keys[-1] in LINK_KEYS and len(keys) > 1
            name = name_words(str(keys[-2] if is_nested else keys[-1]))
            is_an_address = RELATIVE_ADDRESS.fullmatch(value) or NAMES_AN_ADDRESS.search(name)
            if NEXT_KEY.fullmatch(name) and is_an_address:
                yield value


def _links(data: Any) -> Iterator[str]:
    onward = dict.fromkeys(next_addresses(data))
    yield from (f'<a rel="next" href="{_quoted(address)}"></a>' for address in onward)
    for keys, value in leaves_of(data):
        is_a_link = keys[-1] in LINK_KEYS and isinstance(value, str) and ADDRESS.fullmatch(value)
        if is_a_link and value not in onward:
            yield f'<a href="{_quoted(value)}"></a>'


def _quoted(address: str) -> str:
    return html.escape(address.encode(errors="replace").decode())
