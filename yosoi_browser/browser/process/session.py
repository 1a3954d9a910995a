"""One driver with one browser, from launch to close."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import anyio
from playwright.async_api import Browser, BrowserContext, Error, Playwright

from yosoi_browser.browser.failures import first_line, is_from_playwright
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.process.driver import start_driver
from yosoi_browser.browser.process.launch import start_browser
from yosoi_browser.errors import BrowserCrashedError, InputError
from yosoi_browser.net.headers import PRODUCT_TOKEN
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

CLOSING_SECONDS = 3
ANSWER_SECONDS = 10


class Session:
    browser: Browser
    context: BrowserContext
    """Shared by every tab that has no tap, as the tabs of one person are."""
    sandboxed: bool
    user_agent: str

    def __init__(self, playwright: Playwright, options: BrowserOptions) -> None:
        self._playwright = playwright
        self.options = options
        self.is_alive = True
        self.pages = 0
        self.open_tabs = 0
        self._scopes: set[anyio.CancelScope] = set()

    @classmethod
    async def start(cls, options: BrowserOptions, state: dict[str, Any]) -> "Session":
        session, opened = None, False
        try:
            with anyio.CancelScope(shield=True):  # or the driver would be left with no owner
                playwright = await start_driver()
            session = cls(playwright, options)
            with session.while_alive():
                await session._open(state)
                opened = True
                return session
        except Exception as error:
            if not is_from_playwright(error):
                raise
            logger.debug("while starting: %s", first_line(str(error)))
        finally:
            if session and not opened:
                await session.close()
        raise BrowserCrashedError("the browser crashed as it started; try again", "crashed")

    async def _open(self, state: dict[str, Any]) -> None:
        options = self.options
        self.browser, self.sandboxed = await start_browser(self._playwright, options)
        self.browser.on("disconnected", lambda _: self.mark_dead())
        cdp = self._cdp = await self.browser.new_browser_cdp_session()
        own = (await cdp.send("Browser.getVersion"))["userAgent"]
        self.user_agent = options.user_agent or f"{own} {PRODUCT_TOKEN}"
        # The point of attaching is usually the profile that is signed in there.
        wants_own = options.storage_state or options.user_agent or options.locale
        if options.cdp_url and self.browser.contexts and not wants_own:
            self.context = self.browser.contexts[0]
            self.user_agent = own
        else:
            self.context = await self.new_context(storage_state=state)

    async def new_context(self, **overrides: Any) -> BrowserContext:
        width, height = self.options.viewport
        settings: dict[str, Any] = {
            "viewport": {"width": width, "height": height},
            "user_agent": self.options.user_agent,
            # Only the header gets our name. Scripts may put `navigator.userAgent` into the page or
            # into a request, where it would change fingerprints and miss stored recordings.
            "extra_http_headers": {"User-Agent": self.user_agent},
            "locale": self.options.locale,
            "accept_downloads": False,
            # One would answer later pages itself: without their headers, and past any veto.
            "service_workers": "block",
        }
        try:
            return await self.browser.new_context(**settings | overrides)
        except Error as error:
            if "storage" not in error.message.lower() and "cookie" not in error.message.lower():
                raise
            raise InputError(
                f"the browser refused the storage state ({first_line(error.message)});"
                " save it again with `yosoi-browser login URL`"
            ) from None

    @contextlib.contextmanager
    def while_alive(self, deadline: float = math.inf) -> Iterator[anyio.CancelScope]:
        """A scope that the browser's death cancels: some calls to a dead one never return."""
        with anyio.CancelScope(deadline=deadline) as scope:
            self._scopes.add(scope)
            try:
                yield scope
            finally:
                self._scopes.discard(scope)

    async def check(self) -> None:
        """Find out whether more than a tab has died. A dead driver sends no event."""
        answered = False
        with best_effort(ANSWER_SECONDS), self.while_alive():
            answered = self.is_alive and bool(await self._cdp.send("Browser.getVersion"))
        if not answered:
            self.mark_dead()

    def mark_dead(self) -> None:
        self.is_alive = False
        for scope in self._scopes:
            scope.cancel()

    async def close(self) -> None:
        """Stopping the driver closes a browser that it launched, and lets go of any other."""
        self.mark_dead()
        with best_effort(CLOSING_SECONDS * 10):
            await self._playwright.stop()


@contextlib.contextmanager
def best_effort(seconds: float = CLOSING_SECONDS) -> Iterator[None]:
    """For a step that must be tried even when cancelled, and may find the browser gone or hung."""
    with anyio.move_on_after(seconds, shield=True):
        try:
            yield
        except Exception as error:
            if not is_from_playwright(error):
                raise
            logger.debug("a step that may fail did: %s", first_line(str(error)))
