"""A recording as HAR 1.2."""

import base64
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, urlsplit

from yosoi_browser.net.exchange import Exchange, SocketMessage
from yosoi_browser.net.headers import HeaderPairs, header_value, name_value_objects
from yosoi_browser.replay.files.har import BINARY_FRAME, FORMAT_VERSION, TEXT_FRAME
from yosoi_browser.replay.recording import PageRecording

CREATOR = "yosoi-browser"
PAGE_ID = "page"
StoreBody: TypeAlias = Callable[[bytes, str], dict[str, Any]]
"""Given a body and its type, puts it somewhere and returns the HAR fields that say where."""


def to_har(recording: PageRecording, store_body: StoreBody) -> dict[str, Any]:
    """Durations are left at zero: they would change every line of a diff, and are not replayed."""
    environment = recording.environment
    started = _moment(environment.clock)
    page = {
        "id": PAGE_ID,
        "title": recording.url,
        "startedDateTime": started,
        "pageTimings": {},
        "_url": recording.url,
        "_environment": environment.model_dump(mode="json", exclude_none=True),
    }
    if request := recording.request.to_json():
        page["_request"] = request
    return {
        "log": {
            "version": "1.2",
            "creator": {"name": CREATOR, "version": str(FORMAT_VERSION)},
            "_version": FORMAT_VERSION,
            "pages": [page],
            "entries": [_entry(item, started, store_body) for item in recording.exchanges],
        }
    }


def inline_body(body: bytes, _content_type: str = "") -> dict[str, Any]:
    try:
        return {"text": body.decode()}
    except UnicodeDecodeError:
        return {"text": base64.b64encode(body).decode(), "encoding": "base64"}


def _entry(exchange: Exchange, started: str, store_body: StoreBody) -> dict[str, Any]:
    request = exchange.request
    content = {"size": len(exchange.body), "mimeType": exchange.content_type or "x-unknown"}
    entry: dict[str, Any] = {
        "pageref": PAGE_ID,
        "startedDateTime": _moment(exchange.started_at) if exchange.started_at else started,
        "time": 0,
        "_resourceType": request.kind,
        "request": {
            "method": request.method,
            "url": request.url,
            **_message_fields(request.headers, request.body),
            "queryString": name_value_objects(tuple(parse_qsl(urlsplit(request.url).query, True))),
        },
        "response": {
            "status": exchange.status,
            "statusText": exchange.status_text,
            **_message_fields(exchange.headers, exchange.body),
            "redirectURL": header_value(exchange.headers, "location") or "",
            "content": content
            | (store_body(exchange.body, exchange.content_type) if exchange.body else {"text": ""}),
        },
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
    }
    if request.body:
        posted = {"mimeType": request.content_type} | inline_body(request.body)
        if "encoding" in posted:  # HAR has it only for responses
            posted["_encoding"] = posted.pop("encoding")
        entry["request"]["postData"] = posted
    if exchange.state != "answered":
        entry["_state"] = exchange.state
    if exchange.messages:
        entry["_webSocketMessages"] = [_frame(message) for message in exchange.messages]
    return entry


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _message_fields(headers: HeaderPairs, body: bytes) -> dict[str, Any]:
    return {
        "httpVersion": "HTTP/1.1",
        "cookies": name_value_objects(_cookies(headers)),
        "headers": name_value_objects(headers),
        "headersSize": -1,
        "bodySize": len(body),
    }


def _cookies(headers: HeaderPairs) -> HeaderPairs:
    sent = [part for name, value in headers if name == "cookie" for part in value.split(";")]
    issued = [value.partition(";")[0] for name, value in headers if name == "set-cookie"]
    parts = (cookie.strip().partition("=") for cookie in (*sent, *issued))
    return tuple((name, value) for name, equals, value in parts if equals)


def _frame(message: SocketMessage) -> dict[str, Any]:
    data = message.data
    return {
        "type": "send" if message.sent else "receive",
        "time": 0,
        "opcode": TEXT_FRAME if isinstance(data, str) else BINARY_FRAME,
        "data": data if isinstance(data, str) else base64.b64encode(data).decode(),
        "_after": message.after,
    }
