"""HAR 1.2: ours, Chrome DevTools' and Playwright's. Names that start with `_` are extensions."""

import base64
import json
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias
from urllib.parse import parse_qsl, urldefrag, urlencode, urlsplit

from pydantic import AliasChoices, BaseModel, Field, field_validator, model_validator

from yosoi_browser.net.exchange import Exchange, SocketMessage
from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.request import Request
from yosoi_browser.replay.recording import Environment, PageRecording

CREATOR = "yosoi-browser"
FORMAT_VERSION = 1
PAGE_ID = "page"
TEXT_FRAME, BINARY_FRAME = 1, 2
SCHEMES = ("http:", "https:", "ws:", "wss:")


class _Lenient(BaseModel):
    """Many tools write null for what they do not know."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class _Pair(_Lenient):
    name: str
    value: str = ""

    @field_validator("name", "value", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value)


class Content(_Lenient):
    """The body of a request or of a response."""

    size: int = 0
    mimeType: str | None = None
    text: str | None = None
    encoding: str | None = Field(
        default=None, validation_alias=AliasChoices("encoding", "_encoding")
    )
    params: list[_Pair] = []
    file: str | None = Field(default=None, alias="_file")
    ending: str | None = Field(default=None, alias="_ending")


class _HarRequest(_Lenient):
    method: str
    url: str
    headers: list[_Pair] = []
    postData: Content | None = None


class _HarResponse(_Lenient):
    status: int
    statusText: str = ""
    headers: list[_Pair] = []
    content: Content = Content()
    redirectURL: str | None = None


class _Frame(BaseModel):
    type: str
    opcode: int = TEXT_FRAME
    data: str = ""
    after: int = Field(default=0, alias="_after")


class _Event(BaseModel):
    eventName: str = "message"
    eventId: str = ""
    data: str = ""


class HarEntry(_Lenient):
    pageref: str | None = None
    startedDateTime: datetime | None = None
    request: _HarRequest
    response: _HarResponse
    kind: str | None = Field(default=None, alias="_resourceType")
    state: Literal["streaming", "unanswered", "failed", "body_missing"] | None = Field(
        default=None, alias="_state"
    )
    frames: list[_Frame] = Field(default=[], alias="_webSocketMessages")
    events: list[_Event] = Field(default=[], alias="_eventSourceMessages")


class _HarPage(BaseModel):
    id: str | None = None
    url: str | None = Field(default=None, alias="_url")
    request: dict[str, Any] | None = Field(default=None, alias="_request")
    environment: Environment | None = Field(default=None, alias="_environment")


class _Log(BaseModel):
    pages: list[_HarPage] = []
    entries: list[HarEntry]


class Har(BaseModel):
    log: _Log


StoreBody: TypeAlias = Callable[[bytes, str], dict[str, Any]]
"""Given a body and its type, puts it somewhere and returns the HAR fields that say where."""
ReadFile: TypeAlias = Callable[[Content], bytes]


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
            "queryString": _listed(tuple(parse_qsl(urlsplit(request.url).query, True))),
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
        "cookies": _listed(_cookies(headers)),
        "headers": _listed(headers),
        "headersSize": -1,
        "bodySize": len(body),
    }


def _cookies(headers: HeaderPairs) -> HeaderPairs:
    sent = [part for name, value in headers if name == "cookie" for part in value.split(";")]
    issued = [value.partition(";")[0] for name, value in headers if name == "set-cookie"]
    parts = (cookie.strip().partition("=") for cookie in (*sent, *issued))
    return tuple((name, value) for name, equals, value in parts if equals)


def check_entry(entry: HarEntry) -> None:
    """Raises ValueError if a URL or an inline body of it cannot be read."""
    urlsplit(entry.request.url).port  # noqa: B018
    _exchange(entry, lambda _: b"")


def _listed(pairs: HeaderPairs) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


def _frame(message: SocketMessage) -> dict[str, Any]:
    data = message.data
    return {
        "type": "send" if message.sent else "receive",
        "time": 0,
        "opcode": TEXT_FRAME if isinstance(data, str) else BINARY_FRAME,
        "data": data if isinstance(data, str) else base64.b64encode(data).decode(),
        "_after": message.after,
    }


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


def _mended(exchange: Exchange, response: _HarResponse) -> Exchange:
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


def _pairs(pairs: list[_Pair]) -> HeaderPairs:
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


def _message(frame: _Frame) -> SocketMessage:
    data = frame.data if frame.opcode == TEXT_FRAME else base64.b64decode(frame.data)
    return SocketMessage(frame.type == "send", data, frame.after)


def _event_text(event: _Event) -> bytes:
    data = "".join(f"data: {line}\n" for line in event.data.split("\n"))
    return f"event: {event.eventName}\nid: {event.eventId}\n{data}\n".encode(errors="replace")
