"""One driver with one browser, from launch to close."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import anyio
from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from yosoi_browser.browser.failures import first_line, is_from_playwright
from yosoi_browser.browser.launch import start_browser
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.errors import InputError

logger = logging.getLogger(__name__)

CLOSING_SECONDS = 3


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

    @classmethod
    async def start(cls, options: BrowserOptions, state: dict[str, Any]) -> "Session":
        with anyio.CancelScope(shield=True):  # or the driver would be left with no owner
            session = cls(await async_playwright().start(), options)
        try:
            await session._open(state)
        except BaseException:
            await session.close()
            raise
        return session

    async def _open(self, state: dict[str, Any]) -> None:
        options = self.options
        self.browser, self.sandboxed = await start_browser(self._playwright, options)
        self.browser.on("disconnected", lambda _: self.mark_dead())
        # The point of attaching is usually the profile that is signed in there.
        wants_own = options.storage_state or options.user_agent or options.locale
        if options.cdp_url and self.browser.contexts and not wants_own:
            self.context = self.browser.contexts[0]
        else:
            self.context = await self.new_context(storage_state=state)
        cdp = await self.browser.new_browser_cdp_session()
        self.user_agent = options.user_agent or (await cdp.send("Browser.getVersion"))["userAgent"]

    async def new_context(self, **overrides: Any) -> BrowserContext:
        width, height = self.options.viewport
        settings: dict[str, Any] = {
            "viewport": {"width": width, "height": height},
            "user_agent": self.options.user_agent,
            "locale": self.options.locale,
            "accept_downloads": False,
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

    def mark_dead(self) -> None:
        self.is_alive = False

    async def close(self) -> None:
        """Stopping the driver closes a browser that it launched, and lets go of any other."""
        self.is_alive = False
        with tidying(CLOSING_SECONDS * 10):
            await self._playwright.stop()


@contextlib.contextmanager
def tidying(seconds: float = CLOSING_SECONDS) -> Iterator[None]:
    """For a step that must be tried even when cancelled, and may find the browser gone or hung."""
    with anyio.move_on_after(seconds, shield=True):
        try:
            yield
        except Exception as error:
            if not is_from_playwright(error):
                raise
            logger.debug("while tidying up: %s", first_line(str(error)))
