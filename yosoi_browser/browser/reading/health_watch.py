"""What goes wrong in a tab while its page loads."""

import contextlib
import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import anyio
from playwright.async_api import Error, Page, Request, WebError

from yosoi_browser.browser.capture_request import CaptureRequest
from yosoi_browser.browser.failures import first_line
from yosoi_browser.browser.reading.page_requests import PageRequests
from yosoi_browser.browser.reading.responses import json_responses
from yosoi_browser.browser.waiting.traffic import Traffic
from yosoi_browser.net.responses import JsonResponse, decoded, leaves_of, may_be_json_type
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import squash, text_of
from yosoi_browser.page.health.page_health import FailedRequest, PageHealth
from yosoi_browser.page.health.shapes import (
    MAX_ITEMS,
    NO_JSON,
    TOP,
    JsonShape,
    merged_shape,
    shape_of_json,
)
from yosoi_browser.page.health.shown_text import garbled_texts, phrases_in_doubt
from yosoi_browser.page_capture import PageCapture

NO_CONTENT = 204
MAX_ERRORS = 50
LONGEST_ERROR = 300
PICTURE_SECONDS = 3
BODY_SECONDS = 3
# A crawl's pages make the same calls over and over, and reading an answer costs a round trip.
ANSWERS_SAMPLED_OF_A_CALL, ANSWERS_SAMPLED_OF_A_TAB = 5, 150
# The request is judged in its own right, and a third party's may fail.
FAILED_REQUEST_ERROR = re.compile(r"TypeError: Failed to fetch|AbortError\b|\w+: Network Error$")
URL_IN_A_STACK = re.compile(r"https?://[^\s/)]+")
SHORTEST_TELLING_VALUE = 3


class HealthWatch:
    def __init__(self, page: Page, traffic: Traffic) -> None:
        self.has_pictures = False
        self.refused: list[tuple[str, str]] = []
        """As the latest snapshot has them."""
        self._page, self._traffic = page, traffic
        self._errors: dict[str, list[str]] = {}
        """Each with the sites whose scripts it came through."""
        self._document_of_errors: Request | None = None
        self._awaited_pictures: set[Request] = set()
        self._sampled: Counter[str] = Counter()
        page.context.on("weberror", self._thrown)
        page.on("close", self._closed)

    def stop_listening(self) -> None:
        self._page.context.remove_listener("weberror", self._thrown)
        self._page.remove_listener("close", self._closed)

    async def catch_up(self) -> None:
        """Learn what Playwright remembers of a page that was opened before we listened."""
        for error in await self._page.page_errors():
            self._note(error, "")

    async def wait_for_pictures(self) -> None:
        """A picture that is still on its way would pass for a sound one. Each gets one wait."""
        pictures = {it for it in self._traffic.requests if it.resource_type == "image"}
        waiting, self._awaited_pictures = pictures - self._awaited_pictures, pictures
        with anyio.move_on_after(PICTURE_SECONDS), contextlib.suppress(Error):
            for picture in waiting:
                if not (picture.existing_response or picture.failure):
                    await picture.response()

    async def added_to(self, capture: PageCapture, wanted: CaptureRequest) -> PageCapture:
        if wanted.tier != "browser":
            return capture  # an application that was running already has had its errors before
        requests = PageRequests(self._page, capture.source.url, self._traffic.requests)
        calls = [call for call in self._traffic.answered_calls if _has_succeeded(call)]
        scripted = await self._not_sent(phrases_in_doubt(capture.source))
        if wanted.reads_responses:
            responses = capture.source.responses
        else:
            calls = self._sample(calls, requests)
            responses = (await json_responses(calls)).responses
        responses = tuple(it for it in responses if it.status < 400 and it.status != NO_CONTENT)
        failures = [
            *requests.failures(self.refused, is_settled=not capture.partial),
            *_answers_with_errors(responses, requests),
        ]
        health = PageHealth(
            is_watched=True,
            has_pictures=self.has_pictures,
            errors=self._own_errors(requests, capture),
            failed_requests=tuple(sorted(set(failures), key=lambda it: (str(it), it.address))),
            answers=_shapes(calls, responses, requests, capture),
            garbled_texts=garbled_texts(capture.source, scripted),
        )
        return capture.marked(_watched_health=health.redacted(capture.redaction.message))

    def _sample(self, calls: Iterable[Request], requests: PageRequests) -> list[Request]:
        sample = []
        for call in filter(_may_answer_json, calls):
            name = requests.name_of(call.url, _sent_by(call))
            has_room = self._sampled.total() < ANSWERS_SAMPLED_OF_A_TAB
            if has_room and self._sampled[name] < ANSWERS_SAMPLED_OF_A_CALL:
                self._sampled[name] += 1
                sample.append(call)
        return sample

    async def _not_sent(self, phrases: set[str]) -> set[str]:
        """Those that stand in nothing that the page received. Without all of that, none."""
        if not phrases:
            return phrases
        sources = (*self._traffic.answered_calls, *filter(_is_a_script, self._traffic.requests))
        with anyio.move_on_after(BODY_SECONDS), contextlib.suppress(Error):
            for request in filter(None, (self._traffic.document, *sources)):
                text = await _text_of_answer(request)
                phrases = {phrase for phrase in phrases if phrase not in text}
                if not phrases:
                    break
            return phrases
        return set()

    def _own_errors(self, requests: PageRequests, capture: PageCapture) -> tuple[str, ...]:
        if self._document_of_errors is not self._traffic.document:
            return ()
        own = (
            capture.redaction.message(error)[:LONGEST_ERROR]
            for error, sites in self._errors.items()
            if not sites or any(map(requests.is_own, sites))
        )
        return tuple(sorted(set(own)))

    def _thrown(self, thrown: WebError) -> None:
        if thrown.page is self._page:
            self._note(thrown.error, thrown.location["url"])

    def _note(self, error: Error, script_url: str) -> None:
        if self._document_of_errors is not self._traffic.document:
            self._document_of_errors, self._errors = self._traffic.document, {}
        message = squash(first_line(error.message))
        text = f"{error.name}: {message}" if error.name else message
        if len(self._errors) < MAX_ERRORS and not FAILED_REQUEST_ERROR.match(text):
            frames = (error.stack or "").partition("\n    at ")[2]
            self._errors.setdefault(text, URL_IN_A_STACK.findall(f"{script_url} {frames}"))

    def _closed(self, _: Page) -> None:
        self.stop_listening()


def _shapes(
    calls: Iterable[Request],
    responses: Sequence[JsonResponse],
    requests: PageRequests,
    capture: PageCapture,
) -> dict[str, JsonShape]:
    """A third party's answer counts only if the page shows something of it."""
    shapes = defaultdict(list)
    with_json = {response.url for response in responses}
    for call in calls:
        if _answers_text(call) and call.url not in with_json and requests.is_own(call.url):
            shapes[requests.name_of(call.url, _sent_by(call))].append({TOP: NO_JSON})
    for response in responses:
        if requests.is_own(response.url) or _is_shown(response, capture):
            is_broken = response.data is None and response.text.strip() != "null"
            shape = {TOP: NO_JSON} if is_broken else shape_of_json(response.data)
            shapes[requests.name_of(response.url, response.body)].append(shape)
    return {name: dict(sorted(merged_shape(shapes[name]).items())) for name in sorted(shapes)}


def _answers_with_errors(
    responses: Iterable[JsonResponse], requests: PageRequests
) -> Iterable[FailedRequest]:
    """GraphQL and JSON:API report a failure in the body, whatever the status."""
    for response in responses:
        errors = response.data.get("errors") if isinstance(response.data, dict) else None
        if isinstance(errors, list) and errors and isinstance(errors[0], dict):
            yield requests.failed("fetch", response.url, "answered with errors", response.status)


def _is_shown(response: JsonResponse, capture: PageCapture) -> bool:
    shown = capture.source.derived(_text_of_page)
    values = (str(value) for _, value in leaves_of(response.data, MAX_ITEMS))
    return any(len(value) >= SHORTEST_TELLING_VALUE and value in shown for value in values)


def _text_of_page(document: Document) -> str:
    return text_of(document.root)


def _sent_by(call: Request) -> str:
    return (call.post_data_buffer or b"").decode(errors="replace")


def _has_succeeded(call: Request) -> bool:
    return call.existing_response is not None and 200 <= call.existing_response.status < 300


def _content_type(call: Request) -> str:
    return call.existing_response.headers.get("content-type", "") if call.existing_response else ""


def _may_answer_json(call: Request) -> bool:
    return may_be_json_type(_content_type(call))


def _answers_text(call: Request) -> bool:
    return _content_type(call).startswith(("text/html", "text/plain"))


def _is_a_script(request: Request) -> bool:
    return request.resource_type == "script"


async def _text_of_answer(request: Request) -> str:
    response = request.existing_response
    if response is None or not _has_succeeded(request):
        return ""
    text = (await response.body()).decode(errors="replace")
    if data := decoded(text):  # of which only the strings are prose
        text = " ".join(value for _, value in leaves_of(data) if isinstance(value, str))
    return squash(html.unescape(text))
