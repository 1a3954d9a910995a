"""A request taken apart into named values, so that two can be compared value by value."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias
from urllib.parse import parse_qsl, unquote, urlsplit

from yosoi_browser.net.exchange import media_type, text_of_bytes
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import canonical_url

# What the browser sets by itself, or what says who asks and not what is asked.
UNTELLING_HEADER = re.compile(
    r"accept-(?:encoding|language|charset)|(?:proxy-)?(?:authorization|connection)|cookie|host"
    r"|content-(?:type|length)|cache-control|pragma|origin|user-agent|priority|dnt|te|purpose"
    r"|upgrade.*|sec-.*|if-.*|access-control-.*|x-client-data|last-event-id"
)
BOUNDARY = re.compile(r'boundary="?([^";]+)')
# Socket.IO and its like put a number before the JSON.
FRAMED_JSON = re.compile(r"(\d*)([\[{].*)", re.DOTALL)


class RequestSlot(NamedTuple):
    """Where in a request a value stands."""

    part: str
    path: str

    @property
    def name(self) -> str:
        return re.sub(r"(?:\[\d+\])+$", "", self.path).rpartition(".")[2]

    def __str__(self) -> str:
        return f"{self.part} {self.path}".strip()


Parts: TypeAlias = dict[RequestSlot, str]


def address_of(url: str) -> str:
    """A URL up to its query, in one spelling."""
    return canonical_url(url).partition("#")[0].partition("?")[0]


def parts_of(request: Request) -> Parts:
    parts: Parts = {}
    _add_pairs(parts, "query", _query_pairs(urlsplit(request.url).query))
    for name, value in request.headers:
        if not UNTELLING_HEADER.fullmatch(name.lower()):
            parts[RequestSlot("header", name.lower())] = value
    text = text_of_bytes(request.body)
    if boundary := BOUNDARY.search(request.content_type):
        _add_pairs(parts, "body", _multipart_pairs(text, boundary[1]))
    elif media_type(request.content_type).endswith("urlencoded") and text[:1] not in "[{":
        _add_pairs(parts, "body", _query_pairs(text))
    elif text:
        parts |= parts_of_message(text)
    return parts


def parts_of_message(text: str) -> Parts:
    parts: Parts = {}
    _add_text(parts, RequestSlot("body", ""), text)
    return parts


def _query_pairs(query: str) -> Iterable[tuple[str, str]]:
    for pair in filter(None, query.split("&")):
        if "=" in pair:
            yield from parse_qsl(pair, keep_blank_values=True, errors="surrogateescape")
        else:
            yield "", unquote(pair, errors="surrogateescape")  # as in `app.js?1700000000`


def _multipart_pairs(text: str, boundary: str) -> Iterable[tuple[str, str]]:
    for piece in text.split(f"--{boundary}"):
        head, _, value = piece.partition("\r\n\r\n")
        name = re.search(r'\bname="([^"]*)"', head)
        if filename := re.search(r'filename="([^"]*)"', head):
            yield f"{name[1] if name else ''}.filename", filename[1]
        if name or value:
            yield name[1] if name else "", value.removesuffix("\r\n")


def _add_pairs(parts: Parts, part: str, pairs: Iterable[tuple[str, str]]) -> None:
    counts: dict[str, int] = {}
    for name, value in pairs:
        count = counts[name] = counts.get(name, -1) + 1
        _add_text(parts, RequestSlot(part, f"{name}[{count}]" if count else name), value)


def _add_text(parts: Parts, slot: RequestSlot, text: str) -> None:
    framed = FRAMED_JSON.fullmatch(text.strip())
    try:
        # Numbers stay as they were written: a float would round away the end of a long id.
        value = json.loads(framed[2], parse_float=str) if framed else text
        _add_value(parts, slot, value)
    except (ValueError, RecursionError):
        parts[slot] = text
    else:
        if framed and framed[1]:
            parts[slot] = framed[1]


def _add_value(parts: Parts, slot: RequestSlot, value: object) -> None:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            _add_value(
                parts, RequestSlot(slot.part, f"{slot.path}.{key}" if slot.path else key), item
            )
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            _add_value(parts, RequestSlot(slot.part, f"{slot.path}[{index}]"), item)
    else:
        parts[slot] = value if isinstance(value, str) else json.dumps(value)
