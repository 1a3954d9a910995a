"""What a tab has asked the network for, from its workers and frames too."""

import contextlib
import re
import time
from collections import deque
from collections.abc import Collection
from urllib.parse import urldefrag

import anyio
from playwright.async_api import Error, Frame, Page, Request

from yosoi_browser.browser.waiting.wait_limits import Wait, nature_of
from yosoi_browser.browser.words import is_third_party_tracker
from yosoi_browser.net.background_calls import (
    CallAnswer,
    is_background_call,
    is_data_of_another_page,
)
from yosoi_browser.net.failed_calls import DENIALS, FailedCall
from yosoi_browser.net.routes import Route
from yosoi_browser.net.sites import is_same_site
from yosoi_browser.net.validators import Validator, validator_of
from yosoi_browser.page.outcome import PASSING_STATUSES
from yosoi_browser.redaction.places import places_in_header
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.redaction.secrets import kind_of_name

CALLS = ("xhr", "fetch")
KINDS = {"script": "code", "stylesheet": "code", "document": "frame"}
MAX_ENDPOINTS = 2000
BROKEN_OFF = re.compile(
    r"EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED)|LENGTH_MISMATCH|INCOMPLETE_CHUNKED"
    r"|(HTTP2|QUIC)_PROTOCOL_ERROR|CONTENT_DECODING_FAILED"
)


class Traffic:
    def __init__(self, page: Page, redactor: Redactor) -> None:
        self._page = page
        self._redactor = redactor
        self._pending: dict[Request, float] = {}
        self._calls: dict[str, Request] = {}
        self._asked: deque[Request] = deque(maxlen=MAX_ENDPOINTS)
        self._changed = anyio.Event()
        self._ended_navigation: Request | None = None
        self._has_a_channel = False
        self.navigation: Request | None = None
        """The main frame's latest request, which may have failed or still be on its way."""
        self.document: Request | None = None
        """The request whose answer the tab is showing."""
        self.requests: deque[Request] = deque(maxlen=MAX_ENDPOINTS)
        """Those of every kind that the document has made."""
        self.loads = 0
        """How many scripts, styles and documents have been asked for."""
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("framenavigated", self._navigated)
        page.on("websocket", self._note_channel)

    def stop_listening(self) -> None:
        self._page.remove_listener("request", self._started)
        self._page.remove_listener("requestfinished", self._ended)
        self._page.remove_listener("requestfailed", self._ended)
        self._page.remove_listener("framenavigated", self._navigated)
        self._page.remove_listener("websocket", self._note_channel)

    async def catch_up(self) -> None:
        """Learn what Playwright remembers of a page that was opened before we listened."""
        for request in await self._page.requests():
            self._started(request)
            if request is self.navigation and not request.redirected_to and not request.failure:
                self._commit()
            if request.failure or request.timing["startTime"] > 0:
                self._ended(request)

    def forget_calls(self) -> None:
        self._calls.clear()
        self._asked.clear()
        self.requests.clear()

    @property
    def endpoints(self) -> list[str]:
        return [address for address, call in self._calls.items() if self._is_needed(call)]

    @property
    def validators(self) -> tuple[Validator, ...]:
        """For the document and all that it was made with, or none if that cannot all be asked."""
        if self.document is None or self._has_a_channel or len(self._asked) == MAX_ENDPOINTS:
            return ()
        found: dict[Validator, None] = {}
        for request in (self.document, *self._needed):
            kind, response = request.resource_type, request.existing_response
            is_whole = response and response.status in (200, 304) and request.method == "GET"
            headers = response.headers if response and is_whole else {}
            is_code = KINDS.get(kind) == "code"
            is_fixed = is_code and "immutable" in headers.get("cache-control", "")
            if is_fixed:
                continue
            if validator := validator_of(urldefrag(request.url)[0], headers, is_shared=is_code):
                found[validator] = None
            elif kind != "stylesheet":  # which brings no data
                return ()
        return tuple(found)

    @property
    def answered_calls(self) -> list[Request]:
        """The page's own, in the order in which it made them."""
        return [
            call
            for call in self._needed
            if call.resource_type in CALLS
            and not call.failure
            and (call not in self._pending or _has_a_known_end(call))
        ]

    @property
    def urls_read(self) -> set[str]:
        """What the page has asked for with a GET."""
        return {request.url for request in self._asked if request.method == "GET"}

    @property
    def is_navigating(self) -> bool:
        return self.navigation is not self.document and self.navigation in self._pending

    @property
    def lacks_an_answer(self) -> bool:
        """Whether a server failed one of the page's requests, and no repeat of it got through."""
        if not any(map(_has_failed, self._asked)):
            return False
        latest = {(request.url, request.post_data_buffer): request for request in self._needed}
        return any(map(_has_failed, latest.values()))

    @property
    def is_document_broken_off(self) -> bool:
        return bool(self.document and BROKEN_OFF.search(self.document.failure or ""))

    @property
    def is_document_arriving(self) -> bool:
        return self.document is not None and self.document is not self._ended_navigation

    @property
    def failed_calls(self) -> tuple[FailedCall, ...]:
        calls = [request for request in self._needed if request.resource_type in CALLS]
        if not any(_has_failed(call) or _is_denied(call) for call in calls):
            return ()
        latest = {(call.url, call.post_data_buffer): call for call in calls}
        failed = (call for call in latest.values() if _has_failed(call) or _is_denied(call))
        return tuple(dict.fromkeys(map(self._described, failed)))

    @property
    def _needed(self) -> list[Request]:
        return [request for request in self._asked if self._is_needed(request)]

    def _is_needed(self, request: Request) -> bool:
        if is_data_of_another_page(request.url, self._page.url):
            return False
        return request.resource_type not in CALLS or not _is_background(request)

    def _described(self, call: Request) -> FailedCall:
        response = call.existing_response
        return FailedCall(
            Route.of(self._redactor.url(_address(call.url))).pattern,
            response.status if response and response.status >= 400 else 0,
            is_same_site(call.url, self._page.url),
            response.headers.get("retry-after") if response else None,
        )

    def waits(self, seen_by_page: Collection[str] | None) -> list[Wait]:
        """What is in flight that the page's script cannot see.

        It sees its own calls; with `seen_by_page`, any others, such as a worker's, are included.
        """
        waits = []
        for request, since in self._pending.items():
            address = _address(request.url)
            kind = KINDS.get(request.resource_type, "request")
            if seen_by_page is None and kind == "request":
                continue
            if request is not self.document and address not in (seen_by_page or ()):
                waits.append(Wait(kind, address, time.monotonic() - since))
        return waits

    async def next_answer(self, seconds: float) -> None:
        self._changed = anyio.Event()
        with anyio.move_on_after(seconds):
            await self._changed.wait()

    def _started(self, request: Request) -> None:
        kind, url = request.resource_type, request.url
        if kind == "document" and self._is_main(request):
            self.navigation = request
        elif not url.startswith("http") or is_third_party_tracker(url, self._page.url):
            return
        self.requests.append(request)
        self._has_a_channel |= kind == "eventsource"
        if kind in CALLS:
            self._note_secrets(request)
            known = self._calls.get(_address(url))
            if len(self._calls) < MAX_ENDPOINTS and (known is None or _is_background(known)):
                self._calls[_address(url)] = request
        if kind in KINDS:
            self.loads += 1
        if kind in KINDS or kind in CALLS:
            self._pending[request] = time.monotonic()
            if request is not self.navigation:
                self._asked.append(request)

    def _note_channel(self, _: object) -> None:
        self._has_a_channel = True

    def _note_secrets(self, request: Request) -> None:
        for name, value in request.headers.items():
            if kind_of_name(name) and name != "cookie":
                self._redactor.observe_places(places_in_header(name, value, ""))

    def _is_main(self, request: Request) -> bool:
        with contextlib.suppress(Error):  # a service worker's request has no frame
            return request.frame is self._page.main_frame
        return False

    def _ended(self, request: Request) -> None:
        if request is self.navigation:
            self._ended_navigation = request
        if self._pending.pop(request, None):
            self._changed.set()

    def _navigated(self, frame: Frame) -> None:
        request = self.navigation
        if frame is not self._page.main_frame or request in (None, self.document):
            return
        if request and not request.failure and urldefrag(frame.url)[0] == urldefrag(request.url)[0]:
            self._commit()

    def _commit(self) -> None:
        self.document = self.navigation
        self._has_a_channel = False
        self._pending.clear()
        self.forget_calls()
        self._changed.set()


def _has_failed(request: Request) -> bool:
    response = request.existing_response
    is_refused = response is not None and response.status in PASSING_STATUSES
    if not is_refused and not BROKEN_OFF.search(request.failure or ""):
        return False
    # Long polls end in time-outs as a matter of course.
    return nature_of(Wait("request", _address(request.url))) != "socket"


def _is_background(call: Request) -> bool:
    answer = None
    if response := call.existing_response:
        length = response.headers.get("content-length", "")
        content_type = response.headers.get("content-type", "")
        answer = CallAnswer(
            response.status, content_type, int(length) if length.isdecimal() else None
        )
    return is_background_call(call.method, call.url, call.headers, answer)


def _has_a_known_end(request: Request) -> bool:
    """A page may be done with an answer before we are told that all of it has come."""
    response = request.existing_response
    return response is not None and "content-length" in response.headers


def _is_denied(request: Request) -> bool:
    return request.existing_response is not None and request.existing_response.status in DENIALS


def _address(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]
