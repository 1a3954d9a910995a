"""Recordings from a HAR, with what other tools leave out filled in."""

import base64
import re
import time
from collections.abc import Callable
from typing import TypeAlias
from urllib.parse import urldefrag, urlencode, urlsplit

from yosoi_browser.net.exchange import Exchange, SocketMessage
from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.request import Request
from yosoi_browser.replay.files.har import (
    BINARY_FRAME,
    TEXT_FRAME,
    Content,
    Har,
    HarEntry,
    HarEvent,
    HarFrame,
    HarPair,
    HarResponse,
)
from yosoi_browser.replay.files.har_writing import (
    inline_body,
)
from yosoi_browser.replay.recording import Environment, PageRecording

SCHEMES = ("http:", "https:", "ws:", "wss:")
ReadFile: TypeAlias = Callable[[Content], bytes]


def from_har(har: Har, read_file: ReadFile) -> list[PageRecording]:
    """One recording for each page of ours. Another tool's pages share a cache and cookies, so
    they stay together as one. Raises ValueError for base64 that is cut short."""
    entries = [entry for entry in har.log.entries if entry.request.url.startswith(SCHEMES)]
    is_alone = len(har.log.pages) == 1
    ours = [
        PageRecording(
            Request.from_json(page.url, page.request),
            _with_cached_bodies(
                [_exchange(e, read_file) for e in entries if is_alone or e.pageref == page.id]
            ),
            page.environment,
        )
        for page in har.log.pages
        if page.url and page.environment
    ]
    if ours:
        return ours
    exchanges = [_mended(_exchange(entry, read_file), entry.response) for entry in entries]
    clock = min((item.started_at for item in exchanges if item.started_at), default=time.time())
    url = exchanges[0].request.url if exchanges else ""
    return [PageRecording(Request(url), _with_cached_bodies(exchanges), Environment(clock=clock))]


def check_entry(entry: HarEntry) -> None:
    """Raises ValueError if a URL or an inline body of it cannot be read."""
    urlsplit(entry.request.url).port  # noqa: B018
    _exchange(entry, lambda _: b"")


def _exchange(entry: HarEntry, read_file: ReadFile) -> Exchange:
    response, content, url = entry.response, entry.response.content, entry.request.url
    kind = "websocket" if url.startswith("ws") else (entry.kind or "other").lower()
    return Exchange(
        Request(
            urldefrag(url).url,
            entry.request.method.upper(),
            _body(entry.request.postData or Content(), read_file),
            headers=_pairs(entry.request.headers),
            kind=kind,
        ),
        entry.state or ("answered" if response.status > 0 or kind == "websocket" else "failed"),
        response.status,
        response.statusText,
        _pairs(response.headers),
        _body(content, read_file) or b"".join(map(_event_text, entry.events)),
        [_message(frame) for frame in entry.frames if frame.opcode in (TEXT_FRAME, BINARY_FRAME)],
        entry.startedDateTime.timestamp() if entry.startedDateTime else 0.0,
    )


def _mended(exchange: Exchange, response: HarResponse) -> Exchange:
    """Other tools store text as UTF-8 whatever it was sent as, and leave some things out."""
    content = response.content
    content_type = exchange.content_type or (content.mimeType or "").replace("x-unknown", "")
    if (
        not content.encoding
        and not exchange.body.isascii()
        and "text" in inline_body(exchange.body)
    ):
        content_type = re.sub(r";\s*charset=[^;]*", "", content_type or "text/plain", flags=re.I)
        content_type += "; charset=utf-8"
    added = {"content-type": content_type}
    if response.redirectURL and not header_value(exchange.headers, "location"):
        added["location"] = response.redirectURL
    kept = [pair for pair in exchange.headers if pair[0] not in added]
    exchange.headers = (*kept, *(pair for pair in added.items() if pair[1]))
    if "event-stream" in content_type and exchange.state == "answered":
        exchange.state = "streaming"
    elif (
        not exchange.body
        and exchange.status in (200, 201, 203, 206)
        and _had_a_body(exchange, content)
    ):
        exchange.state = "body_missing"
    return exchange


def _had_a_body(exchange: Exchange, content: Content) -> bool:
    """HAR leaves out the text that is not known, so only a stated zero means an empty body."""
    if exchange.request.method in ("HEAD", "OPTIONS"):
        return False
    if content.size > 0:
        return True
    stated = content.size == 0 and "size" in content.model_fields_set
    is_empty = stated or header_value(exchange.headers, "content-length") == "0"
    return content.text is None and content.file is None and not is_empty


def _with_cached_bodies(exchanges: list[Exchange]) -> list[Exchange]:
    """A replay starts with an empty cache, so "not modified" has to become the thing itself."""
    whole = {item.request.url: item for item in exchanges if item.status == 200 and item.body}
    for item in exchanges:
        if item.status == 200 and item.body:
            whole[item.request.url] = item
        elif item.status == 304 or item.state == "body_missing":
            source = item if item.body else whole.get(item.request.url)
            if source and item.request.method == "GET":
                item.state, item.status, item.status_text = "answered", 200, "OK"
                item.headers, item.body = source.headers, source.body
            else:
                item.state = "body_missing"
    return exchanges


def _pairs(pairs: list[HarPair]) -> HeaderPairs:
    return tuple(
        (pair.name.lower(), value)
        for pair in pairs
        if not pair.name.startswith(":")
        for value in pair.value.split("\n")
    )


def _body(content: Content, read_file: ReadFile) -> bytes:
    if content.file is not None:
        return read_file(content)
    if content.text and content.encoding == "base64":
        return base64.b64decode(content.text)
    text = content.text or urlencode([(pair.name, pair.value) for pair in content.params])
    return text.encode(errors="replace")


def _message(frame: HarFrame) -> SocketMessage:
    data = frame.data if frame.opcode == TEXT_FRAME else base64.b64decode(frame.data)
    return SocketMessage(frame.type == "send", data, frame.after)


def _event_text(event: HarEvent) -> bytes:
    data = "".join(f"data: {line}\n" for line in event.data.split("\n"))
    return f"event: {event.eventName}\nid: {event.eventId}\n{data}\n".encode(errors="replace")
