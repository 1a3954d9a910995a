"""One tab, which loads page after page."""

import contextlib
import dataclasses
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import urldefrag

import anyio
from playwright.async_api import BrowserContext, Error, Page

from yosoi_browser.browser.capture_request import CaptureRequest
from yosoi_browser.browser.failures import GONE, crash_of, failure_of, is_from_playwright
from yosoi_browser.browser.hooks import (
    Hook,
    KeepsSessionStorage,
    NetworkTap,
    Ready,
    Veto,
    is_replay,
)
from yosoi_browser.browser.interception.tab_rules import TabRules
from yosoi_browser.browser.page_script import call, page_script
from yosoi_browser.browser.process.session import Session, best_effort
from yosoi_browser.browser.reading.page_reader import PageFrozenError, PageReader
from yosoi_browser.browser.site_data.session_storage import (
    READ,
    SessionStorage,
    restoring_script,
    with_session_storage,
)
from yosoi_browser.browser.site_data.storage_state import learn_secrets
from yosoi_browser.browser.state import BrowserState
from yosoi_browser.browser.steps.panels import panels_call
from yosoi_browser.browser.window import Window
from yosoi_browser.errors import BrowserCrashedError, CaptureError, InputError
from yosoi_browser.net.request import Request
from yosoi_browser.net.steps import Step
from yosoi_browser.page.outcome import leads_home
from yosoi_browser.page.unsafe_links import offers_sign_out
from yosoi_browser.page_capture import PageCapture

LEAVING_SECONDS = 3
HUNG_SECONDS = 40


class Tab:
    """Get one from `Browser.tab`. It may still be showing the page of its last holder."""

    _reader: PageReader
    _rules: TabRules
    _window: Window

    def __init__(self, session: Session, state: BrowserState) -> None:
        self.session = session
        self.veto: Veto | None = None
        self.lean = False
        self.wants_responses = False
        """Whether even a lean capture is to have the answers to the page's calls."""
        self.needs_responses = False
        """Whether a capture that lacks one of them is `truncated`."""
        self.before_load: Hook | None = None
        """Is given the page, which may be a new one, before it goes to a URL."""
        self.session_storage: SessionStorage = {}
        """What pages start with, besides what the storage state holds."""
        self.context: BrowserContext | None = None
        """In place of the one that all tabs share. It outlives the tab."""
        self._restored: SessionStorage = {}
        self._known_reads: set[str] | None = None
        self._sign_ins = state.sign_ins
        self.pages = 0
        self._url = ""
        self._page: Page | None = None
        self._own_context: BrowserContext | None = None
        self._state = state
        self._tap: NetworkTap | None = None
        self._tapped = contextlib.AsyncExitStack()
        self._is_open = self._is_showing = self._is_spoilt = self._is_gone = False
        self._work = anyio.CancelScope()

    @property
    def page(self) -> Page:
        """There from the first `load` on, and replaced when the tab has to start afresh."""
        if self._page is None:
            raise InputError("this tab has no page yet; call load() first")
        return self._page

    @property
    def usable(self) -> bool:
        """Whether the tab can take another page."""
        return self.is_current and self.session.is_alive and not (self._is_spoilt or self._is_gone)

    @property
    def is_current(self) -> bool:
        """Whether nobody has signed in since its page was opened."""
        return self._sign_ins == self._state.sign_ins

    @property
    def may_be_signed_in(self) -> bool:
        return self._state.may_be_signed_in

    @contextlib.asynccontextmanager
    async def tapped(self, tap: NetworkTap) -> AsyncIterator[None]:
        """Give each load its own context, which ends with the next load or with this block."""
        self._tap = tap
        async with self._tapped:
            yield

    async def _open(self) -> None:
        self._is_showing, self._is_spoilt, self._is_gone = False, False, False
        context = self._own_context or self.context or self.session.context
        page = self._page = await context.new_page()
        page.on("crash", self._gone)
        page.on("close", self._gone)
        page.on("popup", _close_popup)
        await page.add_init_script(page_script(late=False, images=self.session.options.images))
        if self._restored:
            await page.add_init_script(restoring_script(self._restored))
        cdp = await page.context.new_cdp_session(page)
        self._reader = PageReader(page, cdp, self._state.redactor, self._state.futile)
        self._reader.health.has_pictures = self.session.options.images
        target = await cdp.send("Target.getTargetInfo")
        self._rules = TabRules(cdp, target["targetInfo"]["targetId"], self.session.user_agent)
        self._window = Window(page, cdp)
        self._is_open = True

    async def close(self) -> None:
        owned = self._own_context or self._page
        self._is_open, self._page, self._own_context = False, None, None
        if owned and self.session.is_alive:
            with best_effort():
                await owned.close()

    async def load(
        self,
        url: str | Request,
        *,
        ready: Ready | None = None,
        screenshot: bool = False,
        hook: Hook | None = None,
    ) -> PageCapture:
        """Load `url` afresh and capture it."""
        hook = hook or self._state.options.hook
        wanted = self._capture_request(
            Request.of(url), ready=ready, screenshot=screenshot, hook=hook
        )
        capture = await self._guarded(wanted, self._load)
        if (hook or wanted.request.steps) and offers_sign_out(capture.source):
            self._state.has_seen_sign_out = True
        elif self._was_sent_home(wanted, capture):
            capture = capture.marked(outcome="sent_home")
        # A hook may have left routes and listeners, and a file may still be arriving.
        self._is_spoilt |= hook is not None or capture.stop_reason == "no_page"
        self._is_spoilt |= self._own_context is not None and self._tap is None
        return capture

    def _was_sent_home(self, wanted: CaptureRequest, page: PageCapture) -> bool:
        """As some sites do once a session has ended."""
        is_plain = wanted.request.is_plain and not (wanted.hook or wanted.is_replay)
        if not (is_plain and page.ok and self.may_be_signed_in):
            return False
        return leads_home(wanted.url, page.source.url) and not offers_sign_out(page.source)

    async def act(self, action: Hook | Step, *, ready: Ready | None = None) -> PageCapture:
        """Do something to the page that is showing, such as a click, and capture it again."""

        async def work(wanted: CaptureRequest) -> PageCapture:
            await self._reader.perform(action, wanted)
            return await self._reader.read(wanted)

        return await self._guarded(self._capture_request(Request(self.page.url), ready=ready), work)

    async def move(
        self, url: str, *, ready: Ready | None = None, via: str | None = None
    ) -> PageCapture:
        """Ask the running application to show `url`, first passing through the route `via`.

        An application may ignore this and keep its old page. Checking is the caller's job.
        """

        async def work(wanted: CaptureRequest) -> PageCapture:
            with anyio.CancelScope(deadline=wanted.deadline):
                if via:
                    await call(self._reader.realm, "passThrough", via)
                self._reader.traffic.forget_calls()
                await call(self._reader.realm, "moveTo", url)
            return await self._reader.read(wanted)

        return await self._guarded(
            self._capture_request(Request(url), ready=ready, tier="in_app"), work
        )

    async def evaluate(self, expression: str) -> Any:
        """In the page that is showing, with the console's helpers. None if that gives no answer."""
        request = {"expression": expression, "returnByValue": True, "includeCommandLineAPI": True}
        with anyio.move_on_after(LEAVING_SECONDS * 3), contextlib.suppress(Error):
            if self._is_open:
                reply = await self._reader.realm.cdp.send("Runtime.evaluate", request)
                return reply["result"].get("value")
        return None

    async def closed_panels(self) -> list[str]:
        """The labels of the tabs and disclosures that the step `open` can be given."""
        return await self.evaluate(panels_call("list")) or []

    async def scroll_steps(self) -> int:
        """How often the page that is showing has been scrolled on."""
        return await self.evaluate("__yosoi__.scrollSteps()") or 0

    async def settle(self) -> None:
        """Wait for the page that is showing, without reading it."""
        with anyio.move_on_after(self._state.options.timeout), contextlib.suppress(Error):
            await self._reader.settle()

    async def forbid_writes(self) -> bool:
        """Refuse each request of the page that could change something. The next load is free again.

        In an account, the page may only repeat what it asked for as it loaded.
        False if no page is showing.
        """
        if self._is_open:
            if self._rules.refused_writes is None:
                is_strict = self.may_be_signed_in and not self._state.options.trial_requests
                self._known_reads = self._reader.traffic.urls_read if is_strict else None
            self._is_spoilt = True
            with anyio.move_on_after(LEAVING_SECONDS), contextlib.suppress(Error):
                await self._rules.forbid_writes(self._known_reads)
                return True
        return False

    @property
    def refused_writes(self) -> int:
        """Since `forbid_writes`."""
        return self._rules.refused_writes or 0

    async def thumbnail(self, *, is_tall: bool = False) -> bytes | None:
        """A small JPEG of the page that is showing, if one can be had.

        None in an account, since a picture cannot be redacted.
        """
        return None if self.may_be_signed_in else await self._window.thumbnail(is_tall=is_tall)

    async def picture(self, width: int, height: int) -> bytes | None:
        """A JPEG of this much of the page that is showing, from its top left."""
        return await self._window.picture(width, height)

    @property
    def has_session_storage(self) -> bool:
        """As of the latest capture."""
        return self._reader.has_session_storage

    async def read_session_storage(self) -> SessionStorage:
        """That of the page that is showing."""
        with anyio.move_on_after(LEAVING_SECONDS), contextlib.suppress(Error):
            return dict(await self._reader.realm.evaluate(READ))
        return {}

    async def stop_page(self) -> None:
        """Stop the page that is showing, and wipe what it would leave to the next."""
        if self._is_showing and self.usable and self._tap is None:
            self._is_showing, self._is_spoilt = False, True
            with anyio.move_on_after(LEAVING_SECONDS), contextlib.suppress(Error):
                await call(self._reader.realm, "leave")
                self._is_spoilt = False

    def _capture_request(self, request: Request, **wanted: Any) -> CaptureRequest:
        return self._state.capture_request(
            request,
            lean=self.lean,
            reads_responses=self.wants_responses or not self.lean,
            needs_responses=self.needs_responses,
            is_replay=is_replay(self._tap),
            **wanted,
        )

    async def _load(self, wanted: CaptureRequest) -> PageCapture:
        await self._make_fresh(wanted.url)
        if self.before_load:
            await self.before_load(self.page)
        # Making room is not the page's time.
        timeout = self._state.options.timeout
        wanted = dataclasses.replace(wanted, deadline=anyio.current_time() + timeout)
        target, headers = self._state.request_for(wanted.url)
        traffic = self._reader.traffic
        with anyio.CancelScope(deadline=wanted.deadline) as scope:
            await self._rules.prepare(wanted.request, headers, self.veto)
            is_watched = self.session.options.images or wanted.hook is not None
            await self._window.draw(corner_only=wanted.lean and not is_watched)
            # The browser would only scroll, and leave the old page in place.
            if "#" in target and self.page.url != "about:blank":
                await self._clear_unless_elsewhere(target)
            traffic.navigation = None
            try:
                await self.page.goto(target, wait_until="commit", timeout=0)
            except Error as error:
                asked = traffic.navigation
                answered = asked and not self._rules.refusal and not GONE.search(error.message)
                capture = answered and asked and await self._reader.without_page(wanted.url, asked)
                if not capture:
                    raise
                return capture
        if scope.cancelled_caught:
            raise PageFrozenError
        self._is_showing = True
        return await self._reader.read(wanted)

    async def _clear_unless_elsewhere(self, target: str) -> None:
        there = await self._reader.realm.evaluate(f"new URL({json.dumps(target)}).href")
        if urldefrag(there)[0] == urldefrag(self.page.url)[0]:
            await self.page.goto("about:blank", wait_until="commit", timeout=0)

    async def _make_fresh(self, url: str) -> None:
        await self.stop_page()
        apart = url in self._state.frozen_together
        shared = {} if self.context else self._state.session_storage
        # What a start page left may belong to a session that has ended since.
        storage = {**shared, **self.session_storage, **(shared if self._state.sign_ins else {})}
        if self._is_open and self.usable and not (self._tap or apart) and storage == self._restored:
            return
        self._restored = storage
        learn_secrets(with_session_storage({"cookies": []}, storage), self._state.redactor)
        await self._tapped.aclose()
        await self.close()
        self._sign_ins = self._state.sign_ins
        if self._tap or apart:
            self._state.frozen_together.discard(url)
            settings: dict[str, Any] = {"storage_state": self._state.storage}
            if self._tap:
                settings |= self._tap.context_options(url)
            context = self._own_context = await self.session.new_context(**settings)
            if isinstance(self._tap, KeepsSessionStorage):
                self._tap.session_storage = storage
            if self._tap:
                await self._tapped.enter_async_context(self._tap.attach(context, url))
        await self._open()

    async def _guarded(
        self, wanted: CaptureRequest, work: Callable[[CaptureRequest], Awaitable[PageCapture]]
    ) -> PageCapture:
        """Run `work`, and turn each way in which it can go wrong into one of our errors."""
        redactor = self._state.redactor
        url, self._url = redactor.url(wanted.url), wanted.url
        self.pages += 1
        self.session.pages += 1
        capture = None
        failure: CaptureError = crash_of(url)
        self._state.working_tabs.add(self)
        try:
            # Each step has its own deadline. This one is for a browser that has hung as a whole.
            with self.session.while_alive(wanted.deadline + HUNG_SECONDS) as self._work:
                capture = await work(wanted)
        except PageFrozenError:
            raise await self._timeout(url) from None
        except Exception as error:
            if not is_from_playwright(error):
                raise
            failure = failure_of(url, redactor.text(str(error)))
        finally:
            self._state.working_tabs.discard(self)
            self._is_spoilt |= capture is None
        if self._is_open and (reason := self._rules.refusal):
            self._rules.refusal = None
            raise CaptureError(f"{url} leads to a page that is not followed ({reason})", reason)
        if capture is not None:
            self._state.keep_cookies(self._reader.cookies if self.is_current else [])
            return capture
        if failure.reason in ("crashed", "failed"):
            await self.session.check()
        raise crash_of(url) if self._is_gone or not self.session.is_alive else failure

    async def _timeout(self, url: str) -> CaptureError:
        seconds = f"{self._state.options.timeout:g} s"
        if await self._reader.awaits_server():
            return CaptureError(f"{url} did not answer in {seconds}; raise the timeout", "timeout")
        with best_effort(0.2):
            await self._reader.realm.cdp.send("Runtime.terminateExecution")
        # Tabs may share a process, and then nothing shows whose script it was that never ended.
        others = self._state.working_tabs - {self}
        if others and (thread := await self._reader.script_thread()):
            async with anyio.create_task_group() as tasks:
                for other in others:
                    tasks.start_soon(other.stop_if_frozen_with, thread, self._url)
        in_doubt = self._url in self._state.frozen_together
        return (BrowserCrashedError if in_doubt else CaptureError)(
            f"a script of {url} was still running after {seconds}; raise the timeout if it ends",
            "timeout",
        )

    async def stop_if_frozen_with(self, thread: str, url: str) -> None:
        own_url, work = self._url, self._work
        if self._is_open and await self._reader.script_thread() == thread:
            self._state.frozen_together |= {url, own_url}
            work.cancel()

    def _gone(self, page: Page) -> None:
        if page is self._page:
            self._is_gone = True
            self._work.cancel()


async def _close_popup(popup: Page) -> None:
    with best_effort():
        await popup.close()
