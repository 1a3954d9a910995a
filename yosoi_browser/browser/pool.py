"""`Browser`: a pool of tabs, in a browser that is replaced when it crashes or grows old."""

import contextlib
import dataclasses
import gc
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import anyio

from yosoi_browser.browser.hooks import Hook, NetworkTap, Ready, Veto, is_replay
from yosoi_browser.browser.options import BrowserOptions, default_concurrency
from yosoi_browser.browser.signing_in.signs import SessionSigns
from yosoi_browser.browser.site_data.session_storage import with_session_storage
from yosoi_browser.errors import BrowserCrashedError, BrowserUnavailableError, InputError
from yosoi_browser.net.request import Request
from yosoi_browser.redaction.logs import get_logger

if TYPE_CHECKING:
    from playwright.async_api import Page

    from yosoi_browser.browser.process.session import Session
    from yosoi_browser.browser.signing_in.keeper import SessionKeeper
    from yosoi_browser.browser.tab import Tab
    from yosoi_browser.page_capture import PageCapture
    from yosoi_browser.redaction.redactor import Redactor

logger = get_logger(__name__)
Loaded = TypeVar("Loaded")

# A renderer, the browser and Playwright's driver all grow with every page.
PAGES_PER_TAB = 100
PAGES_PER_BROWSER = 1000


class Browser:
    """Captures pages. Use it in `async with`; it starts on first use, and calls may overlap.

    Keywords override the fields of `options`.
    """

    def __init__(
        self,
        options: BrowserOptions | None = None,
        *,
        tap: NetworkTap | None = None,
        redactor: "Redactor | None" = None,
        **overrides: Any,
    ) -> None:
        from yosoi_browser.browser.state import BrowserState

        known = [field.name for field in dataclasses.fields(BrowserOptions)]
        if unknown := overrides.keys() - set(known):
            raise InputError(f"{min(unknown)!r} is no option; choose from {', '.join(known)}")
        self.options = dataclasses.replace(options or BrowserOptions(), **overrides)
        self.concurrency = self.options.concurrency or default_concurrency()
        self._state = BrowserState(self.options, redactor)
        self._tap = tap
        self._images = self.options.images or self.options.headed or bool(self.options.cdp_url)
        self._session: Session | None = None
        self._sessions: set[Session] = set()
        self._unavailable: BrowserUnavailableError | None = None
        self._idle: list[Tab] = []
        self._slots = anyio.Semaphore(self.concurrency)
        self._starting = anyio.Lock()
        self._keeper: SessionKeeper | None = None
        if self.options.login:
            from yosoi_browser.browser.signing_in import keeper

            self._keeper = keeper.SessionKeeper(self.options.login, self._state, self._spare_tab)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """End every process that was started. Leaving the `async with` block does this."""
        idle, sessions = self._idle, self._sessions
        self._session, self._idle, self._sessions = None, [], set()
        for tab in idle if self.options.cdp_url else ():  # the browser is not ours to close
            await tab.close()
        for session in sessions:
            await session.close()

    @property
    def redactor(self) -> "Redactor":
        """Knows the secrets of the options, and those that pages have shown."""
        return self._state.redactor

    @property
    def may_be_signed_in(self) -> bool:
        """Whether its pages may be those of an account."""
        return self._state.may_be_signed_in

    @property
    def user_agent(self) -> str | None:
        """None until the browser has started, unless the options name one."""
        return self._session.user_agent if self._session else self.options.user_agent

    def headers_for(self, url: str) -> dict[str, str]:
        """The user's headers, if `url`'s origin may have them."""
        return self._state.headers_for(url)

    def learn_credentials(self, url: str) -> None:
        """From now on, send the user and password in `url` with each request to its origin."""
        self._state.request_for(url)

    async def cookies(self) -> list[Any]:
        """Every cookie, in Playwright's form. This does not start a browser."""
        if self._session and self._session.is_alive:
            from yosoi_browser.browser.process.session import best_effort

            with best_effort():
                return await self._session.context.cookies()
        return [cookie for cookie in self._state.storage["cookies"] if "domain" in cookie]

    async def capture(
        self,
        url: str | Request,
        *,
        ready: Ready | None = None,
        screenshot: bool = False,
        hook: Hook | None = None,
        tap: NetworkTap | None = None,
        veto: Veto | None = None,
        then: "Callable[[Tab, PageCapture], Awaitable[PageCapture]] | None" = None,
    ) -> "PageCapture":
        """Load `url`, wait until it is whole, and give its evidence.

        An error status, a challenge or a file is a capture with that `outcome`. `CaptureError`
        means that there was no answer at all. A page whose browser crashed is tried once more.
        `then` may do more with the tab while it shows the page, and gives the capture to keep.
        """
        request = self.options.request_of(url)

        async def attempt() -> "PageCapture":
            async with self.tab(tap=tap, veto=veto, images=screenshot) as tab:
                capture = await tab.load(request, ready=ready, screenshot=screenshot, hook=hook)
                capture = await then(tab, capture) if then else capture
                await tab.stop_page()
                return capture

        self._images |= screenshot
        try:
            return await self.in_session(attempt, SessionSigns.of, tap)
        except BrowserCrashedError as error:
            logger.info("trying once more: %s", error)
            return await self.in_session(attempt, SessionSigns.of, tap)

    async def in_session(
        self,
        load: Callable[[], Awaitable[Loaded]],
        signs_of: Callable[[Loaded], SessionSigns],
        tap: NetworkTap | None = None,
    ) -> Loaded:
        """With a `login`, a page that shows that the session has ended is loaded in a new one."""
        if self._keeper is None or is_replay(tap or self._tap):
            return await load()
        return await self._keeper.load(load, signs_of)

    async def sign_in(self) -> BrowserOptions:
        """Sign in now, if there is a `login`, and not before the first page.

        Gives the options with which another browser shares this session.
        """
        if self._keeper is None:
            return self.options
        await self._keeper.begin()
        state = with_session_storage(self._state.storage, self._state.session_storage)
        return dataclasses.replace(self.options, storage_state=state, login=self._keeper.login)

    async def capture_page(
        self, page: "Page", *, ready: Ready | None = None, screenshot: bool = False
    ) -> "PageCapture":
        """Capture a page of your own async Playwright code, as it is now. It stays open."""
        from yosoi_browser.browser.open_page import capture_open_page

        wanted = self._state.capture_request(Request(page.url), ready=ready, screenshot=screenshot)
        return await capture_open_page(page, self._state, wanted)

    @contextlib.asynccontextmanager
    async def tab(
        self,
        *,
        tap: NetworkTap | None = None,
        veto: Veto | None = None,
        images: bool = False,
        lean: bool = False,
    ) -> AsyncIterator["Tab"]:
        """Hold one of the `concurrency` tabs, to capture again after a click or a move.

        `lean` saves what neither fingerprints nor selectors need: little of the window is drawn,
        and the accessibility snapshot has each role once, with no names.
        """
        tap = tap or self._tap
        self._images |= images
        async with self._slots:
            if self._keeper and not is_replay(tap):
                await self._keeper.begin()
            tab = await self._take_tab(fresh=tap is not None)
            tab.veto, tab.lean, tab.session_storage = veto, lean, {}
            tab.wants_responses = tab.needs_responses = False
            try:
                async with tab.tapped(tap) if tap else contextlib.nullcontext():
                    yield tab
            finally:
                await self._put_back(tab, keep=tap is None)

    @contextlib.asynccontextmanager
    async def _spare_tab(self) -> AsyncIterator["Tab"]:
        """A new one, beyond `concurrency`."""
        tab = await self._take_tab(fresh=True)
        try:
            yield tab
        finally:
            await self._discard(tab)

    async def _take_tab(self, *, fresh: bool) -> "Tab":
        from yosoi_browser.browser.tab import Tab

        session = await self._current_session()
        outdated = [tab for tab in self._idle if tab.session is not session or not tab.is_current]
        self._idle = [tab for tab in self._idle if tab not in outdated]
        if self._idle and not fresh:
            tab = self._idle.pop()
        else:
            tab = Tab(session, self._state)
            session.open_tabs += 1
        for old in outdated:
            await self._discard(old)
        return tab

    async def _put_back(self, tab: "Tab", *, keep: bool) -> None:
        if keep and tab.usable and tab.pages < PAGES_PER_TAB and tab.session is self._session:
            self._idle.append(tab)
        else:
            await self._discard(tab)

    async def _discard(self, tab: "Tab") -> None:
        await tab.close()
        tab.session.open_tabs -= 1
        await self._close_if_unused(tab.session)
        if tab.pages >= PAGES_PER_TAB:
            # Playwright's objects for a tab's requests refer to each other, and have lived too
            # long for the collector to come by on its own.
            gc.collect()

    async def _close_if_unused(self, session: "Session") -> None:
        if session is not self._session and not session.open_tabs and session in self._sessions:
            await session.close()
            self._sessions.discard(session)

    async def _current_session(self) -> "Session":
        """The lock makes one restart serve all tabs. Pages under way finish in the old browser."""
        from yosoi_browser.browser.process.session import Session, best_effort

        async with self._starting:
            old = self._session
            if old and old.is_alive:
                worn = old.pages >= PAGES_PER_BROWSER and not self.options.cdp_url
                if not worn and old.options.images == self._images:
                    return old
                with best_effort(10):
                    self._state.keep_storage(await old.context.storage_state(indexed_db=True))
            options = dataclasses.replace(self.options, images=self._images)
            if self._unavailable:  # every waiting page would try the download again
                raise self._unavailable
            try:
                session = self._session = await Session.start(options, self._state.storage)
            except BrowserUnavailableError as error:
                self._unavailable = None if old or self.options.cdp_url else error
                raise
            self._sessions.add(session)
            if old:
                await self._close_if_unused(old)
            return session

    def __repr__(self) -> str:
        return f"Browser({self.options!r})"
