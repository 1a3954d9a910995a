"""The tap that records a page's traffic."""

import base64
import re
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import anyio
from playwright.async_api import BrowserContext, CDPSession, Frame, Page, Response, WebSocket
from playwright.async_api import Error as PlaywrightError

from yosoi_browser.browser.interception.contexts import intercepting
from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.browser.site_data.session_storage import SessionStorage, with_session_storage
from yosoi_browser.net.exchange import DATA_KINDS, Exchange, SocketMessage, media_type
from yosoi_browser.net.headers import header_pairs, header_value
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import origin_of
from yosoi_browser.redaction.redactor import Redactor, compile_patterns
from yosoi_browser.replay.page_script import REPORT_BINDING, recording_script
from yosoi_browser.replay.prefetches import without_prefetches
from yosoi_browser.replay.recording import Environment, PageRecording
from yosoi_browser.replay.redacting import redact_recording

LARGEST_BODY = 64 << 20
WAIT_FOR_COOKIES_SECONDS = 5
SHOWN_AS_A_PAGE = re.compile(r"$|text/(?:html|plain)|.*(?:xml|json)$")
STREAMED_TYPE = re.compile(r"event-stream|ndjson|jsonl|json-seq|stream\+json|^multipart/|/plain|^$")
# A page that is stuck in a synchronous request cannot be asked to copy its body.
WAIT_FOR_PAGE_SECONDS = 1.5
ORDERED_KINDS = DATA_KINDS | {"document", "websocket"}


class Recorder:
    """Makes a tap for each page. `redactor` is the browser's, `secret_patterns` match further
    secrets, and `own_headers` names the headers that the user adds."""

    def __init__(
        self,
        redactor: Redactor,
        secret_patterns: Iterable[str] = (),
        own_headers: Iterable[str] = (),
    ) -> None:
        self._redactor = redactor
        self._patterns = compile_patterns(secret_patterns, "secret")
        self._own_headers = frozenset(name.lower() for name in own_headers)

    def tap(self, request: Request | None = None) -> "RecordingTap":
        """`request` is needed where the page's URL does not say it all."""
        return RecordingTap(self, request)

    async def redact(self, recording: PageRecording) -> PageRecording:
        return await anyio.to_thread.run_sync(
            redact_recording, recording, self._redactor, self._patterns, self._own_headers
        )


class RecordingTap:
    """Records one capture. If the capture is retried, the last attempt counts."""

    def __init__(self, recorder: Recorder, request: Request | None) -> None:
        self._recorder, self._request = recorder, request
        self._traffic = PageLog(Request(""))
        self.session_storage: SessionStorage = {}

    def context_options(self, url: str) -> dict[str, Any]:
        return {}

    @asynccontextmanager
    async def attach(self, context: BrowserContext, url: str) -> AsyncIterator[None]:
        traffic = self._traffic = PageLog(self._request or Request(url))
        state = with_session_storage(await context.storage_state(), self.session_storage)
        traffic.page.environment.storage_state = state
        await context.expose_function(REPORT_BINDING, traffic.note_readings)
        await context.add_init_script(recording_script(traffic.page))
        context.on("page", traffic.watch)
        context.on("response", traffic.note_cookies)
        async with intercepting(context, traffic.on_paused):
            yield
            await traffic.close()

    async def recording(self) -> PageRecording:
        """What the capture asked for, scrubbed."""
        return await self._recorder.redact(self._traffic.page)


class PageLog:
    def __init__(self, request: Request) -> None:
        environment = Environment(clock=round(time.time(), 3), random_seed=secrets.randbits(31))
        self.page = PageRecording(request, [], environment)
        self._waiting: dict[str, Exchange] = {}
        self._ended: list[Exchange] = []
        self._streams: dict[str, Exchange] = {}
        self._sessions: list[CDPSession] = []
        self._readings: dict[str, dict[str, str]] = {}
        self._responses: Counter[tuple[str, str]] = Counter()
        self._cookies: dict[tuple[str, str, int], list[str]] = {}
        self._cookies_awaited = 0
        self._closed = False
        self._visited: set[str] = set()
        self._at_snapshot: list[tuple[int, int]] | None = None

    async def on_paused(self, paused: PausedRequest, session: CDPSession) -> Command:
        if paused.is_answered:
            if paused.id in self._waiting:
                await self._note_answer(session, paused.event, self._waiting[paused.id])
        elif "access-control-request-method" not in dict(paused.request.headers):
            self._waiting[paused.id] = Exchange(paused.request, "unanswered")
        return paused.proceed()

    async def _note_answer(
        self, session: CDPSession, event: dict[str, Any], item: Exchange
    ) -> None:
        if event.get("responseErrorReason") == "Aborted":
            return
        headers = header_pairs(event.get("responseHeaders"))
        status = event.get("responseStatusCode", 0)
        kind = media_type(header_value(headers, "content-type") or "")
        length = header_value(headers, "content-length") or ""
        is_download = item.request.kind == "document" and not SHOWN_AS_A_PAGE.match(kind)
        may_be_endless = (
            item.request.kind in DATA_KINDS and not length and STREAMED_TYPE.search(kind)
        )
        item.state, item.status, item.headers = "unanswered", status, headers
        item.status_text = event.get("responseStatusText", "")
        if not status:
            item.state = "failed"
        elif is_download or (300 <= status < 400 and header_value(headers, "location")):
            item.state = "answered"
        elif item.request.kind == "media" or (length.isdecimal() and int(length) > LARGEST_BODY):
            item.state = "body_missing"
        elif may_be_endless and await self._follow_stream(event.get("networkId", ""), item):
            item.state = "streaming"
        elif kind == "text/event-stream":
            item.state = "body_missing"  # in a worker, where waiting for its end would hang
        else:
            request = {"requestId": event["requestId"]}
            await _read_body(item, session.send("Fetch.getResponseBody", request))
        if not self._closed:
            self._ended.append(self._waiting.pop(event["requestId"]))

    async def _follow_stream(self, network_id: str, item: Exchange) -> bool:
        """Copy the body as the page reads it, since holding it back would starve the page."""
        seconds = None if "event-stream" in item.content_type else WAIT_FOR_PAGE_SECONDS
        for session in self._sessions:
            with anyio.move_on_after(seconds), suppress(PlaywrightError):
                await session.send("Network.streamResourceContent", {"requestId": network_id})
                self._streams[network_id] = item
                return True
        return False

    async def watch(self, page: Page) -> None:
        def on_data(event: dict[str, Any]) -> None:
            item = self._streams.get(event["requestId"])
            if item and len(item.body) < LARGEST_BODY:
                item.body += base64.b64decode(event.get("data", ""))

        async def on_end(event: dict[str, Any]) -> None:
            request = {"requestId": event["requestId"]}
            if item := self._streams.pop(event["requestId"], None):
                item.state = "answered"
                if not item.body:  # one that is read as a blob does not pass by in pieces
                    item.state = "body_missing"
                    await _read_body(item, session.send("Network.getResponseBody", request))

        if page.viewport_size and not self.page.environment.viewport:
            size = page.viewport_size
            self.page.environment.viewport = (size["width"], size["height"])
        page.on("websocket", self.watch_socket)
        page.on("framenavigated", self._note_visit)
        with suppress(PlaywrightError):
            session = await page.context.new_cdp_session(page)
            session.on("Network.dataReceived", on_data)
            session.on("Network.loadingFinished", on_end)
            self._sessions.append(session)
            await session.send("Network.enable")

    def _note_visit(self, frame: Frame) -> None:
        if frame.parent_frame is None and frame.url.startswith("http"):
            self._visited.add(frame.url)

    def watch_socket(self, socket: WebSocket) -> None:
        def note(data: str | bytes, *, sent: bool) -> None:
            if not self._closed:
                answered = sum(other.is_answered_data for other in self._ended)
                item.messages.append(SocketMessage(sent, data, answered))

        def note_failure(_: object) -> None:
            item.state = "answered" if item.messages else "failed"

        item = Exchange(Request(socket.url, kind="websocket"), status=101)
        self._ended.append(item)
        socket.on("framesent", lambda data: note(data, sent=True))
        socket.on("framereceived", lambda data: note(data, sent=False))
        socket.on("socketerror", note_failure)

    async def note_cookies(self, response: Response) -> None:
        """The Fetch domain hides Set-Cookie."""
        key = (response.request.method, response.url.partition("#")[0])
        self._responses[key] += 1
        turn = self._responses[key]
        self._cookies_awaited += 1
        try:
            with suppress(PlaywrightError):
                self._cookies[*key, turn] = await response.header_values("set-cookie")
        finally:
            self._cookies_awaited -= 1

    def note_readings(self, report: dict[str, Any]) -> None:
        """Each report has all of a place's readings in one document so far."""
        if not self._closed:
            self._readings.setdefault(report["visitId"], {}).update(report["readings"])
            if report.get("snapshot"):
                self._at_snapshot = [(len(it.messages), len(it.body)) for it in self._ended]
            for name in ("timezone", "locale"):
                if value := report.get("settings", {}).get(name):
                    setattr(self.page.environment, name, str(value))

    async def close(self) -> None:
        self._closed = True
        self._streams.clear()
        ended, waiting = list(self._ended), list(self._waiting.values())
        with anyio.move_on_after(WAIT_FOR_COOKIES_SECONDS):
            while self._cookies_awaited:
                await anyio.sleep(0.01)
        self._put_together(ended, waiting)

    def finish(self) -> None:
        """`close`, without waiting for cookies."""
        self._closed = True
        self._put_together(list(self._ended), list(self._waiting.values()))

    def _put_together(self, ended: list[Exchange], waiting: list[Exchange]) -> None:
        turns: Counter[tuple[str, str]] = Counter()
        for item in ended:
            item.started_at = self.page.environment.clock  # as it will be stored
            key = (item.request.method, item.request.url)
            turns[key] += bool(item.status)
            cookies = self._cookies.get((*key, turns[key]), ()) if item.status else ()
            kept = (pair for pair in item.headers if pair[0] != "set-cookie")
            item.headers = (*kept, *(("set-cookie", value) for value in cookies))
        environment = self.page.environment
        if self._at_snapshot is not None:
            ended = _as_far_as_seen(ended, self._at_snapshot)
        self.page.exchanges = without_prefetches(_in_stored_order(ended, waiting), self._visited)
        # A document that was loaded twice starts its readings over, so the first load's are kept.
        merged = {k: v for one in reversed(self._readings.values()) for k, v in one.items()}
        environment.readings = dict(sorted(merged.items()))
        environment.storage_state = _relevant_part(environment.storage_state or {}, ended)


async def _read_body(item: Exchange, asked: Awaitable[dict[str, Any]]) -> None:
    with suppress(PlaywrightError):  # the page gave it up halfway
        reply = await asked
        text = reply["body"]
        item.body = base64.b64decode(text) if reply["base64Encoded"] else text.encode()
        item.state = "answered"


def _as_far_as_seen(ended: list[Exchange], sizes: list[tuple[int, int]]) -> list[Exchange]:
    """Messages and polls that came after the page was read would take a replay past that state.

    `sizes` has the number of messages and of bytes that each exchange had then.
    """
    seen, later = ended[: len(sizes)], ended[len(sizes) :]
    for item, (messages, length) in zip(seen, sizes, strict=True):
        del item.messages[messages:]
        if item.state == "streaming":
            item.body = item.body[:length]
    polled = {(it.request.method, it.request.url, it.request.body) for it in seen}
    return seen + [
        it for it in later if (it.request.method, it.request.url, it.request.body) not in polled
    ]


def _in_stored_order(ended: list[Exchange], waiting: list[Exchange]) -> list[Exchange]:
    """Files are sorted, since the order of their arrival would only add noise to a diff."""
    answered = {(item.request.url, item.request.body) for item in ended if item.state == "answered"}
    ended = [item for item in ended if item.state != "unanswered"]
    # What was given up and asked again need not hang a replay; a long poll's next turn has to.
    last = [
        Exchange(item.request, "unanswered")
        for item in waiting
        if item.request.kind in DATA_KINDS or (item.request.url, b"") not in answered
    ]
    files = (item for item in ended if item.request.kind not in ORDERED_KINDS)
    return [
        *(item for item in ended if item.request.kind in ORDERED_KINDS),
        *sorted(files, key=lambda item: item.request.url),
        *last,
    ]


def _relevant_part(state: dict[str, Any], exchanges: list[Exchange]) -> dict[str, Any]:
    """A saved login may cover other sites too, which have no place in this recording."""
    origins = {origin_of(item.request.url) for item in exchanges}
    hosts = {f".{urlsplit(origin).hostname}" for origin in origins}
    cookies = [
        cookie
        for cookie in state.get("cookies", ())
        if any(host.endswith("." + cookie["domain"].lstrip(".")) for host in hosts)
    ]
    stored = [item for item in state.get("origins", ()) if item["origin"] in origins]
    return {"cookies": cookies, "origins": stored}
