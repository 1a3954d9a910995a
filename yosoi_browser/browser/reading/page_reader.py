"""From an open page to its capture: settle, scroll, wait for what is wanted, and read."""

import contextlib
import dataclasses
import functools
import math
import re
from collections import deque
from typing import Any, NamedTuple, NoReturn

import anyio
import anyio.to_thread
from playwright.async_api import CDPSession, Error, Page, Request, Response

from yosoi_browser.browser.capture_request import CaptureRequest
from yosoi_browser.browser.failures import (
    GONE,
    broken_off,
    failure_of,
    first_line,
    is_about_navigation,
    quiet_if_given_up,
)
from yosoi_browser.browser.hooks import SERVED_COOKIE_HEADER, Hook
from yosoi_browser.browser.page_script import MainRealm, call
from yosoi_browser.browser.reading.arriving_text import body_within, opens_as_json
from yosoi_browser.browser.reading.evidence import finished_capture
from yosoi_browser.browser.reading.health_watch import HealthWatch
from yosoi_browser.browser.reading.responses import fits_in, json_responses
from yosoi_browser.browser.reading.snapshot import KnownRoles, take_snapshot
from yosoi_browser.browser.steps.acting import Actor, StepFailedError
from yosoi_browser.browser.steps.next_buttons import click_next
from yosoi_browser.browser.steps.panels import open_panel, unfold_row
from yosoi_browser.browser.steps.scroll import scroll_to_end
from yosoi_browser.browser.waiting.settling import Settler, Stop
from yosoi_browser.browser.waiting.traffic import Traffic
from yosoi_browser.browser.waiting.wait_limits import FutileWaits
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.headers import HeaderPairs, header_pairs, header_value
from yosoi_browser.net.responses import is_json_type, may_be_json_type
from yosoi_browser.net.steps import Step
from yosoi_browser.outcomes import StopReason
from yosoi_browser.page.json_pages import MAX_JSON_PAGE_BYTES, markup_of_json
from yosoi_browser.page.outcome import is_html
from yosoi_browser.page.text_pages import MAX_TEXT_PAGE_BYTES, is_text_type, markup_of_text
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redactor

logger = get_logger(__name__)

READY_SECONDS = 1.5
MAX_REDIRECTS = 20
MAX_REREADS = 3
FINAL_STOPS = ("deadline", "too_large", "scroll_limit")
# After the deadline, a renderer gets this long to show that it is alive, and then to be read.
LIFE_SIGN_SECONDS = 1.5
READING_SECONDS = 15
TALLEST_SCREENSHOT = 8000
IMAGES_DECODED = "Promise.allSettled([...document.images].map(it => it.decode())).then(() => 0)"
BARE_TEXT = re.compile(r"<head[^>]*></head><body[^>]*>\s*[\[{]")
LARGEST_PAGE_READ_INLINE = 300_000  # characters; a larger one would stall the other tabs


class PageFrozenError(Exception):
    """The deadline passed and there is nothing to read."""


class _DocumentReplacedError(Exception):
    """What was read may belong to two documents."""


class _DocumentAnswer(NamedTuple):
    """To the request for a document. There is no response if none came."""

    request: Request | None = None
    response: Response | None = None
    status: int = 200
    headers: HeaderPairs | None = None


class PageReader:
    def __init__(
        self, page: Page, cdp: CDPSession, redactor: Redactor, futile: FutileWaits
    ) -> None:
        self.page = page
        self.realm = MainRealm(page.main_frame, cdp)
        self.traffic = Traffic(page, redactor)
        self.health = HealthWatch(page, self.traffic)
        self.cookies: list[dict[str, Any]] = []
        self.has_session_storage = False
        """As of the latest capture."""
        self._known_roles = KnownRoles()
        self._redactor = redactor
        self._futile = futile
        self._loads_at_reading = 0
        self._answer = _DocumentAnswer()

    async def read(self, wanted: CaptureRequest) -> PageCapture:
        actions: deque[Hook | Step] = deque(wanted.request.steps)
        actions += [wanted.hook] if wanted.hook else []
        if actions and actions[-1] == Step("scroll"):  # how that ends is how waiting ends
            actions.pop()
            wanted = dataclasses.replace(wanted, scroll=True)
        for _ in range(MAX_REDIRECTS + len(actions)):
            try:
                while actions:
                    with anyio.CancelScope(deadline=wanted.deadline):
                        await self._settler().settle()
                    await self.perform(actions.popleft(), wanted)
                return await self._read_document(wanted)
            except _DocumentReplacedError:
                continue
            except CaptureError as error:
                is_first = len(actions) == len(wanted.request.steps) + bool(wanted.hook) - 1
                if error.reason == "step_failed" and is_first:
                    # A login wall or an error page is the cause, and the missing control is not.
                    with contextlib.suppress(_DocumentReplacedError):
                        page = await self._read_document(dataclasses.replace(wanted, ready=None))
                        if not page.ok:
                            return page
                raise
            except Error as error:
                if GONE.search(error.message) or not is_about_navigation(error):
                    raise
                await self.traffic.next_answer(0.05)
        url = self._redactor.url(wanted.url)
        raise CaptureError(f"{url} keeps redirecting; it may need a login", "too_many_redirects")

    async def perform(self, action: Hook | Step, wanted: CaptureRequest) -> None:
        if not isinstance(action, Step):
            await self._run_hook(action, wanted)
        elif action.action == "next":
            await self._run_hook(click_next, wanted)
        elif action.action == "open":
            with anyio.CancelScope(deadline=wanted.deadline):
                await open_panel(self.realm, action.target, self.settle)
        elif action.action == "unfold":
            with anyio.CancelScope(deadline=wanted.deadline):
                await unfold_row(self.realm, action.target, self.settle)
        elif action.action == "scroll":
            with anyio.CancelScope(deadline=wanted.deadline):
                await scroll_to_end(self.realm, self._settler, Stop("settled"))
        else:
            await self._take_step(action, wanted)

    async def _take_step(self, step: Step, wanted: CaptureRequest) -> None:
        cause = "the page's time ran out; raise the timeout"
        try:
            with anyio.CancelScope(deadline=wanted.deadline):
                await call(self.realm, "beforeStep")
                actor = Actor(self.page, self.realm.cdp, self._redactor, self.settle)
                return await actor.take(step, is_replay=wanted.is_replay)
        except StepFailedError as error:
            cause = str(error)
        message = f"the step '{step}' failed on {self.page.url}: {cause}"
        raise CaptureError(self._redactor.url(message), "step_failed")

    async def _run_hook(self, hook: Hook, wanted: CaptureRequest) -> None:
        url = self._redactor.url(wanted.url)
        try:
            with anyio.CancelScope(deadline=wanted.deadline) as scope:
                await hook(self.page)
        except Exception as error:  # the user's code may raise anything
            if self.page.is_closed():
                raise
            cause = self._redactor.text(f"{type(error).__name__}: {first_line(str(error))}")
            raise CaptureError(f"the hook failed on {url} ({cause})", "hook_failed") from None
        if scope.cancelled_caught:
            raise CaptureError(f"the hook ran out of time on {url}; raise the timeout", "timeout")

    async def _answer_to(self, request: Request | None) -> _DocumentAnswer:
        if request is not self._answer.request:
            response = (request.existing_response or await request.response()) if request else None
            headers = None
            if response:
                headers = header_pairs(await quiet_if_given_up(response.headers_array()))
            headers = headers and tuple(
                ("set-cookie" if name == SERVED_COOKIE_HEADER else name, value)
                for name, value in headers
            )
            self._answer = _DocumentAnswer(
                request, response, response.status if response else 200, headers
            )
        return self._answer

    async def without_page(self, url: str, request: Request, html: str = "") -> PageCapture | None:
        """The capture of an answer that a browser does not show, such as a download."""
        _, _, status, headers = await self._answer_to(request)
        if headers is None or 300 <= status < 400:
            return None
        raw = PageCapture(
            url, html, headers=headers, final_url=request.url, status=status, stop_reason="no_page"
        )
        capture = finished_capture(raw, self._redactor)
        return capture.marked(outcome="not_html") if capture.ok else capture

    async def _plain_text(self, wanted: CaptureRequest, request: Request) -> str:
        """The markup of a text file that came whole and in time. Empty for anything else."""
        _, response, _, headers = await self._answer_to(request)
        content_type = header_value(headers, "content-type")
        if response and is_text_type(content_type) and fits_in(response, MAX_TEXT_PAGE_BYTES):
            with anyio.CancelScope(deadline=wanted.deadline), contextlib.suppress(Error):
                if (
                    body := await body_within(self.realm, response, MAX_TEXT_PAGE_BYTES)
                ) is not None:
                    return markup_of_text(body, content_type)
        return ""

    async def _json_page(self, wanted: CaptureRequest, request: Request) -> PageCapture | None:
        _, response, status, headers = await self._answer_to(request)
        content_type = header_value(headers, "content-type")
        may_be_json = status < 400 and may_be_json_type(content_type)
        if not (response and may_be_json and fits_in(response, MAX_JSON_PAGE_BYTES)):
            return None
        with anyio.CancelScope(deadline=wanted.deadline):
            if not is_json_type(content_type) and not await opens_as_json(self.realm):
                return None
            try:
                body = await body_within(self.realm, response, MAX_JSON_PAGE_BYTES)
            except Error:
                raise broken_off(self._redactor.url(wanted.url)) from None
            if not (body and (html := await anyio.to_thread.run_sync(markup_of_json, body))):
                return None
            raw = PageCapture(
                wanted.url,
                html,
                headers=headers,
                final_url=request.url,
                status=status,
                stop_reason="downloaded",
                validators=self.traffic.validators,
            )
            return await anyio.to_thread.run_sync(finished_capture, raw, self._redactor)
        raise broken_off(self._redactor.url(wanted.url))

    async def script_thread(self) -> str | None:
        """The id of the thread that runs this page's scripts, or None if it does not answer."""
        with anyio.move_on_after(LIFE_SIGN_SECONDS), contextlib.suppress(Error):
            return str((await self.realm.cdp.send("Runtime.getIsolateId"))["id"])
        return None

    async def awaits_server(self) -> bool:
        """While a server keeps a tab waiting, the tab answers no call, frozen or not."""
        request = self.traffic.navigation
        if request is None or not self.traffic.is_navigating:
            return False
        with anyio.move_on_after(0.5) as scope, contextlib.suppress(Error):
            await request.response()
        return scope.cancelled_caught

    async def settle(self) -> None:
        await self._settler().settle()

    def _settler(self, refresh_header: str | None = None) -> Settler:
        return Settler(self.realm, self.traffic, self._futile, refresh_header)

    async def _read_document(self, wanted: CaptureRequest) -> PageCapture:
        document = self.traffic.document
        headers = (await self._answer_to(document)).headers
        if document and not is_html(headers):
            if page := await self._json_page(wanted, document):
                return page
            text = await self._plain_text(wanted, document)
            return await self.without_page(wanted.url, document, text) or self._fail(wanted)
        stop, settler = Stop("deadline"), self._settler(header_value(headers, "refresh"))
        with anyio.CancelScope(deadline=wanted.deadline):
            settled = await settler.settle()
            stop = (
                await scroll_to_end(self.realm, self._settler, settled)
                if wanted.scroll
                else settled
            )
        capture = await self._capture(wanted, stop, document)
        may_be_json = document and BARE_TEXT.search(capture.source.html, 0, 200)
        if document and may_be_json and (page := await self._json_page(wanted, document)):
            return page
        for _ in range(MAX_REREADS):  # code that was asked for while the page was being read
            if self.traffic.loads == self._loads_at_reading or stop.reason in FINAL_STOPS:
                break
            stop = await self._settle_again(settler, wanted, stop, wanting=False)
            capture = await self._capture(wanted, stop, document)
        for condition, seconds in ((wanted.wait_for, math.inf), (wanted.ready, READY_SECONDS)):
            give_up_at = anyio.current_time() + seconds
            while (
                condition
                and capture.ok
                and stop.reason not in FINAL_STOPS
                and not condition(capture)
            ):
                if condition is wanted.ready and not stop.alive:
                    break
                if anyio.current_time() >= give_up_at:
                    capture = _stopped(capture, "fields_missing")
                    break
                before, stop = stop, await self._settle_again(settler, wanted, stop, wanting=True)
                if stop != before or self.traffic.document is not document:
                    capture = await self._capture(wanted, stop, document)
        capture = await self.health.added_to(capture, wanted)
        return await self._with_screenshot(capture) if wanted.screenshot else capture

    async def _settle_again(
        self, settler: Settler, wanted: CaptureRequest, before: Stop, *, wanting: bool
    ) -> Stop:
        with anyio.CancelScope(deadline=wanted.deadline):
            return await settler.settle(wanting=wanting)
        return Stop("deadline", before.elements)

    async def _capture(
        self, wanted: CaptureRequest, stop: Stop, document: Request | None
    ) -> PageCapture:
        await self.health.wait_for_pictures()
        self._loads_at_reading = self.traffic.loads
        if stop.reason == "deadline" and not await self.script_thread():
            raise PageFrozenError
        with anyio.CancelScope(deadline=wanted.deadline + READING_SECONDS) as scope:
            _, response, status, headers = await self._answer_to(document)
            snapshot = await take_snapshot(
                self.realm, stop.elements, response, wanted.roles, self._known_roles
            )
            jar = await self.realm.cdp.send("Network.getCookies")
            calls = self.traffic.answered_calls if wanted.reads_responses else ()
            answers = await json_responses(calls)
        if scope.cancelled_caught:
            raise PageFrozenError
        moving_on = self.traffic.is_navigating and stop.reason != "deadline"
        if self.traffic.document is not document or moving_on:
            raise _DocumentReplacedError
        if snapshot.url.startswith("chrome-error:"):
            failed = self.traffic.navigation
            return (failed and await self.without_page(wanted.url, failed)) or self._fail(wanted)
        # A page of no stated length may be a stream, which is read as far as it has come.
        is_overdue = stop.reason == "deadline" and header_value(headers, "content-length")
        is_stalled = (
            is_overdue and self.traffic.is_document_arriving and not self.traffic.is_navigating
        )
        if self.traffic.is_document_broken_off or is_stalled:
            raise broken_off(self._redactor.url(wanted.url))
        self.cookies, self.health.refused = jar["cookies"], snapshot.refused
        self.has_session_storage = snapshot.has_session_storage
        reason: StopReason = "frame_pending" if snapshot.lacks_a_frame else stop.reason
        if reason not in FINAL_STOPS and self.traffic.lacks_an_answer:
            reason = "request_failed"
        lacks_data = wanted.needs_responses and answers.left_out > 0
        truncated = snapshot.truncated or reason == "too_large" or lacks_data
        can_be_revalidated = wanted.tier == "browser" and not snapshot.has_read_the_date
        raw = PageCapture(
            wanted.url,
            snapshot.html,
            ax_snapshot=snapshot.roles,
            headers=headers if wanted.tier == "browser" else None,
            endpoints=self.traffic.endpoints,
            final_url=snapshot.url,
            status=status,
            stop_reason="too_large" if truncated else reason,
            partial=truncated or reason != "settled",
            truncated=truncated,
            tier=wanted.tier,
            failed_calls=self.traffic.failed_calls,
            validators=self.traffic.validators if can_be_revalidated else (),
        ).marked(_responses=answers.responses)
        for cookie in self.cookies:
            name, value, private = cookie["name"], cookie["value"], cookie["httpOnly"]
            self._redactor.observe_cookie(name, value, snapshot.url, private=private)
        finish = functools.partial(finished_capture, raw, self._redactor)
        if len(raw.html) > LARGEST_PAGE_READ_INLINE:
            return await anyio.to_thread.run_sync(finish)
        return finish()

    async def _with_screenshot(self, capture: PageCapture) -> PageCapture:
        size = self.page.viewport_size
        try:
            with anyio.move_on_after(3):  # images are not waited for otherwise
                await self.realm.evaluate(IMAGES_DECODED)
            picture = await self.page.screenshot(
                full_page=True,
                clip=size
                and {"x": 0, "y": 0, "width": size["width"], "height": TALLEST_SCREENSHOT},
                timeout=READING_SECONDS * 1000,
            )
        except Error as error:
            logger.warning("no screenshot of %s: %s", capture.url, first_line(error.message))
            return capture
        return capture.marked(screenshot=picture)

    def _fail(self, wanted: CaptureRequest) -> NoReturn:
        failed = self.traffic.navigation
        url = self._redactor.url(failed.url if failed else wanted.url)
        raise failure_of(url, (failed and failed.failure) or "net::ERR_FAILED")


def _stopped(capture: PageCapture, reason: StopReason) -> PageCapture:
    if capture.partial:
        return capture
    return capture.marked(stop_reason=reason, partial=True)
