"""One session for all the tabs of a browser: begun before the first page, and renewed once."""

import dataclasses
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import Any, TypeVar

import anyio

from yosoi_browser.browser.process.session import best_effort
from yosoi_browser.browser.signing_in.form import FormMissingError, SignInForm
from yosoi_browser.browser.signing_in.login import Login
from yosoi_browser.browser.signing_in.signs import REFUSALS, SessionSigns
from yosoi_browser.browser.site_data.session_storage import session_storage_in, with_session_storage
from yosoi_browser.browser.state import BrowserState
from yosoi_browser.browser.tab import Tab
from yosoi_browser.errors import CaptureError, LoginError
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import PROGRESS, get_logger
from yosoi_browser.redaction.secrets import is_distinctive

logger = get_logger(__name__)
Loaded = TypeVar("Loaded")

MAX_LOADS = 4
MAX_FUTILE_RENEWALS = 2
MAX_SECTIONS = 10_000


class SessionKeeper:
    def __init__(
        self,
        login: Login,
        state: BrowserState,
        spare_tab: Callable[[], AbstractAsyncContextManager[Tab]],
    ) -> None:
        """`spare_tab` must not wait for the tabs that are waiting for the session."""
        self._login, self._state, self._spare_tab = login, state, spare_tab
        self._given = with_session_storage(state.storage, state.session_storage)
        self._landing = login.landing
        self._turn = anyio.Lock()
        self._refusal: LoginError | None = None
        self._alive_at = -1.0
        self._renewals_in_a_row = self._wrong_guesses = 0
        self._usual_signs: set[tuple[Section, str]] = set()
        """Those that a section's pages show to a member too."""

    @property
    def login(self) -> Login:
        """For another browser that is given this one's storage state."""
        return dataclasses.replace(self._login, landing=self._landing)

    async def begin(self) -> None:
        """Returns once there is a session, which waits for a renewal that is under way."""
        async with self._turn:
            if self._landing is None or self._refusal:
                await self._sign_in()

    async def load(
        self, load: Callable[[], Awaitable[Loaded]], signs_of: Callable[[Loaded], SessionSigns]
    ) -> Loaded:
        """What `load` gives; and if the session had ended by then, what it gives in a new one."""
        has_renewed = False
        for _ in range(MAX_LOADS):
            await self.begin()
            sign_ins = self._state.sign_ins
            page = await load()
            signs, loaded_at = signs_of(page), anyio.current_time()
            if not self._is_suspect(signs):
                self._renewals_in_a_row = 0
                break
            async with self._turn:
                if sign_ins != self._state.sign_ins:
                    continue
                has_ended = await self._has_ended(signs, loaded_at)
                if has_ended is None:  # only a new session can tell
                    self._wrong_guesses += has_renewed
                    has_ended = not has_renewed and self._wrong_guesses < MAX_FUTILE_RENEWALS
                if not has_ended or self._renewals_in_a_row >= MAX_FUTILE_RENEWALS:
                    break
                logger.log(PROGRESS, "the session seems to have ended; signing in again")
                self._renewals_in_a_row += 1
                await self._sign_in()
                has_renewed = True
        return page

    def _is_suspect(self, signs: SessionSigns) -> bool:
        if signs.is_walled or signs.status in REFUSALS:
            return True
        return not self._signs_of_a_stranger(signs) <= self._usual_signs

    def _signs_of_a_stranger(self, signs: SessionSigns) -> set[tuple[Section, str]]:
        assert self._landing
        shown = {
            "sign-in link": self._landing.is_invited_to_sign_in(signs),
            "no sign-out": self._landing.has_lost_sign_out(signs),
        }
        return {(section_of(signs.url), name) for name, is_shown in shown.items() if is_shown}

    async def _has_ended(self, signs: SessionSigns, loaded_at: float) -> bool | None:
        """A page may be closed to this user, or gone, so the landing page is asked as well."""
        landing = self._landing
        assert landing
        if landing.url and loaded_at > self._alive_at:
            asked_at = anyio.current_time()
            with suppress(CaptureError):
                async with self._spare_tab() as tab:
                    if landing.shows_no_session(await tab.load(landing.url)):
                        return True
                self._alive_at = asked_at
        # A script may draw "Sign out" for a token that the server no longer takes.
        is_alive = loaded_at <= self._alive_at and landing.has_sign_out and not signs.was_denied
        if signs.is_walled:
            return False if is_alive else None
        if signs.outcome == "ok" and len(self._usual_signs) < MAX_SECTIONS:
            self._usual_signs |= self._signs_of_a_stranger(signs)
        return False

    async def _sign_in(self) -> None:
        """A refusal is final, or the site would lock the account."""
        if self._refusal:
            raise self._refusal
        try:
            password = self._login.secret()
            if is_distinctive(password, is_likely=True):  # a plain word would be cut out of pages
                self._state.redactor.learn(password)
            try:
                await self._sign_in_from(self._given, password)
            except FormMissingError:
                if not (self._given["cookies"] or self._given["origins"]):
                    raise
                # With what is left of an old session, a site may show no form.
                await self._sign_in_from({"cookies": [], "origins": []}, password)
        except LoginError as error:
            self._refusal = error
            raise

    async def _sign_in_from(self, storage: dict[str, Any], password: str) -> None:
        """In a context of its own, which then replaces the one that all tabs share."""
        async with self._spare_tab() as tab:
            context = tab.context = await tab.session.new_context(storage_state=storage)
            tab.session_storage = session_storage_in(storage)
            try:
                as_stranger = partial(self._load_as_stranger, storage)
                form = SignInForm(tab, self._login, password, self._state.redactor, as_stranger)
                self._landing, signed_in = await form.submit()
            except BaseException:
                with best_effort():
                    await context.close()
                raise
            tab.session.context = context
            self._state.begin_session(signed_in)
        logger.info("signed in as %s", self._login.user)

    async def _load_as_stranger(self, storage: dict[str, Any], url: str) -> PageCapture:
        """`storage` is what the browser had before it signed in."""
        async with self._spare_tab() as tab:
            context = tab.context = await tab.session.new_context(storage_state=storage)
            try:
                return await tab.load(url)
            finally:
                with best_effort():
                    await context.close()
