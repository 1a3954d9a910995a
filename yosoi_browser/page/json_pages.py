"""A URL that answers JSON, as a page: the JSON as text, and the links that it names."""

import html
import re
from collections.abc import Iterator
from typing import Any

from yosoi_browser.net.responses import decoded, leaves_of
from yosoi_browser.page.dom import Document

MAX_JSON_PAGE_BYTES = 9_000_000
MARK = "yosoi-json"
ADDRESS = re.compile(r"(?:https?://|/|\?)\S*")
NEXT_KEY = re.compile(r"(?:@odata\.)?next[_-]?(?:page)?[_-]?(?:url|link|href)?", re.IGNORECASE)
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


def _links(data: Any) -> Iterator[str]:
    for keys, value in leaves_of(data):
        if isinstance(value, str) and ADDRESS.fullmatch(value):
            href = html.escape(value.encode(errors="replace").decode())
            name = keys[-2] if keys[-1] in LINK_KEYS and len(keys) > 1 else keys[-1]
            if NEXT_KEY.fullmatch(str(name)) and all(isinstance(key, str) for key in keys):
                yield f'<a rel="next" href="{href}"></a>'
            elif keys[-1] in LINK_KEYS:
                yield f'<a href="{href}"></a>'
