"""Filling in a sign-in form, on one screen or two, and telling whether the site accepted it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any
from urllib.parse import unquote_plus

import anyio
from playwright.async_api import CDPSession, ElementHandle, Error, Frame, Page

from yosoi_browser.browser.failures import GONE, first_line, is_about_navigation
from yosoi_browser.browser.interception.contexts import intercepting
from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.browser.signing_in import words
from yosoi_browser.browser.signing_in.login import PASSWORD_VARIABLE, Login
from yosoi_browser.browser.signing_in.proof import Load, is_signed_in
from yosoi_browser.browser.signing_in.signs import Landing
from yosoi_browser.browser.site_data.session_storage import with_session_storage
from yosoi_browser.browser.steps.acting import click, type_into
from yosoi_browser.browser.steps.controls import frames_of, script
from yosoi_browser.browser.tab import Tab
from yosoi_browser.errors import CaptureError, LoginError
from yosoi_browser.net.urls import origin_of
from yosoi_browser.page.unsafe_links import offers_sign_out
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.redaction.redactor import Redactor, spellings_of
from yosoi_browser.redaction.secrets import basic_password

ANSWER_SECONDS = 4
SECONDS_BETWEEN_LOOKS = 0.3
LONGEST_QUOTE = 300
BRIEF_PAGE_LINES = 12
PARTS = ("user", "password", "submit", "opener")


class FormMissingError(LoginError):
    """The page has nothing to sign in with."""


@dataclass
class FormScreen:
    """As form.js gives it."""

    user: ElementHandle | None = None
    password: ElementHandle | None = None
    submit: ElementHandle | None = None
    opener: ElementHandle | None = None
    action: str = ""
    origin: str = ""
    has_captcha: bool = False
    asks_for_code: bool = False
    lines: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    invalid: list[str] = field(default_factory=list)


class SignInForm:
    def __init__(
        self, tab: Tab, login: Login, password: str, redactor: Redactor, load_as_stranger: Load
    ) -> None:
        self._tab, self._login, self._password, self._redactor = tab, login, password, redactor
        self._load_as_stranger = load_as_stranger
        self._withheld_from: str | None = None
        self._is_typed = False

    async def submit(self) -> tuple[Landing, dict[str, Any]]:
        """Sends the password once. Gives where that led, and the storage state there."""
        form_page = await self._tab.load(self._login.url)
        context = self._tab.page.context
        try:
            async with intercepting(context, self._guard):
                page = await self._fill_in(form_page)
            self._tab.session_storage = await self._tab.read_session_storage()
            await self._require_proof(page, form_page)
            stored = await context.storage_state(indexed_db=True)
        except Error as error:
            raise self._error(first_line(error.message), self._by_hand) from None
        except CaptureError as error:
            if not self._is_typed:
                raise
            raise self._refusal(str(error)) from None
        state = with_session_storage(stored, self._tab.session_storage)
        if not (state["cookies"] or state["origins"]):
            raise self._refusal("the site set no cookie and stored nothing, so no session lasts")
        return Landing.of(page, form_page), state

    async def _require_proof(self, page: PageCapture, form_page: PageCapture) -> None:
        if offers_sign_out(page.source) and not offers_sign_out(form_page.source):
            return
        user, load = self._login.user, self._tab.load
        if await is_signed_in(page, form_page, user, load, self._load_as_stranger):
            return
        if self._withheld_from:
            raise self._refusal("")
        cause = f"it led to {page.final_url}, which shows no more than it does to a stranger"
        raise self._error(cause, f"check --user and {PASSWORD_VARIABLE}, or {self._by_hand}")

    async def _fill_in(self, page: PageCapture) -> PageCapture:
        screen = await self._look()
        if not (screen.user or screen.password) and screen.opener:
            await click(screen.opener)
            page, screen = await self._settled()
        self._require_no_person(page, screen)
        if screen.user and not screen.password:
            await type_into(screen.user, self._login.user)
            await self._send(screen, screen.user)
            page, screen = await self._password_screen(screen)
        if screen.password is None:
            status = f" (status {page.status})" if page.status >= 400 else ""
            cause = f"{page.final_url} shows no sign-in form{status}"
            raise FormMissingError(str(self._error(cause, f"check the URL, or {self._by_hand}")))
        for url in (screen.origin, screen.action):
            if url.startswith(("http", "null")) and not self._login.trusts(url):
                self._withheld_from = origin_of(url)
                raise self._refusal("")
        if screen.user and await screen.user.input_value() != self._login.user:
            await type_into(screen.user, self._login.user)
        self._is_typed = True
        await type_into(screen.password, self._password)
        await self._send(screen, screen.password)
        return await self._accepted(page, screen)

    async def _send(self, screen: FormScreen, last_field: ElementHandle) -> None:
        if screen.submit:
            await click(screen.submit)
        else:
            await last_field.press("Enter", no_wait_after=True)

    async def _password_screen(self, before: FormScreen) -> tuple[PageCapture, FormScreen]:
        give_up_at = anyio.current_time() + ANSWER_SECONDS
        while True:
            page, screen = await self._settled()
            self._require_no_person(page, screen)
            if screen.password:
                return page, screen
            if _complaints(before, screen) or anyio.current_time() > give_up_at:
                said = _said(before, screen)
                raise self._error(
                    f"no password was asked for{said}", f"check the user, or {self._by_hand}"
                )
            await anyio.sleep(SECONDS_BETWEEN_LOOKS)

    async def _accepted(self, form_page: PageCapture, before: FormScreen) -> PageCapture:
        give_up_at = anyio.current_time() + ANSWER_SECONDS
        while True:
            page, screen = await self._settled()
            is_in = offers_sign_out(page.source) and not offers_sign_out(form_page.source)
            # A page that asks for the second factor may offer to sign out, but little else.
            if not is_in or len(screen.lines) <= BRIEF_PAGE_LINES:
                self._require_no_person(page, screen)
            if is_in:
                return page
            has_form = bool(screen.password or (screen.user and screen.lines == before.lines))
            is_brief = len(screen.lines) <= BRIEF_PAGE_LINES
            complaints = _complaints(before, screen)
            is_refused = any(map(words.REFUSED.search, complaints)) and (has_form or is_brief)
            if is_refused or (page.status >= 400 and page.status != 404):
                break
            is_greeted = any(map(words.ACCEPTED.match, _new(before.lines, screen.lines)))
            if not has_form or (is_greeted and not complaints):
                return page
            if complaints or anyio.current_time() > give_up_at:
                break
            await anyio.sleep(SECONDS_BETWEEN_LOOKS)
        cause = f"it answered {page.status}" if page.status >= 400 else "it was not accepted"
        raise self._refusal(cause + _said(before, screen))

    def _require_no_person(self, page: PageCapture, screen: FormScreen) -> None:
        if screen.has_captcha or page.outcome == "challenge":
            raise self._error("the site asks for a captcha", self._by_hand)
        if screen.asks_for_code:
            raise self._error("the site asks for a second factor", self._by_hand)

    async def _settled(self) -> tuple[PageCapture, FormScreen]:
        while True:
            page = await self._tab.act(_nothing)
            try:
                return page, await self._look()
            except Error as error:
                if GONE.search(error.message) or not is_about_navigation(error):
                    raise

    async def _look(self) -> FormScreen:
        """That of the frame with the most of a form."""
        main, *others = frames_of(self._tab.page)
        screens = [await _screen_of(main)]
        for frame in () if screens[0].password else others:
            with anyio.move_on_after(ANSWER_SECONDS), suppress(Error):
                screens.append(await _screen_of(frame))
        return max(screens, key=lambda it: (bool(it.password), bool(it.user)))

    async def _guard(self, paused: PausedRequest, _: CDPSession) -> Command:
        """Stops whatever would take the password elsewhere: a script, or a redirect of the form."""
        request = paused.request
        if not self._is_typed or paused.is_answered or self._login.trusts(request.url):
            return paused.proceed()
        sent = [request.url, request.body.decode(errors="replace")]
        sent += [basic_password(it.removeprefix("Basic ")) or it for _, it in request.headers]
        text = "\n".join([*sent, *map(unquote_plus, sent)])
        if any(spelling in text for spelling in spellings_of(self._password)):
            self._withheld_from = origin_of(request.url)
            return paused.fail("Aborted")
        return paused.proceed()

    @property
    def _by_hand(self) -> str:
        return (
            f"sign in by hand with `yosoi-browser login {self._login.url} -o state.json`,"
            " and give --storage-state state.json"
        )

    def _refusal(self, cause: str) -> LoginError:
        if origin := self._withheld_from:
            cause = f"the password would go to {origin}, and was not sent there"
            return self._error(cause, f"if that is right, add --login-origin {origin}")
        return self._error(cause, f"check --user and {PASSWORD_VARIABLE}")

    def _error(self, cause: str, cure: str) -> LoginError:
        cause = re.sub(rf"(?<!\w){re.escape(self._password)}(?!\w)", REDACTED, cause)
        message = f"signing in as {self._login.user} failed: {cause}; {cure}"
        return LoginError(self._redactor.url(message))


async def _screen_of(frame: Frame) -> FormScreen:
    finder = files(__package__).joinpath("form.js").read_text("utf-8")
    found = await frame.evaluate_handle(
        f"(words) => (\n{finder})({script('controls')}, words)", words.FORM_WORDS
    )
    parts = await found.get_properties()
    elements: dict[str, Any] = {name: parts[name].as_element() for name in PARTS if name in parts}
    return FormScreen(**elements, **await parts["facts"].json_value())


async def _nothing(_: Page) -> None:
    """Acting is what makes a tab settle and read its page again."""


def _new(before: list[str], after: list[str]) -> list[str]:
    return [line for line in dict.fromkeys(after) if line not in before]


def _complaints(before: FormScreen, after: FormScreen) -> list[str]:
    refusals = [*filter(words.REFUSED.search, _new(before.lines, after.lines))]
    return after.invalid or _new(before.lines, after.alerts) or refusals


def _said(before: FormScreen, after: FormScreen) -> str:
    lines = _complaints(before, after) or _new(before.lines, after.lines)
    return f', and the site says "{" ".join(lines)[:LONGEST_QUOTE]}"' if lines else ""
