"""What all the tabs of a `Browser` share, and what outlives any one browser process."""

import base64
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

import anyio

from yosoi_browser.browser.capture_request import CaptureRequest
from yosoi_browser.browser.hooks import Ready
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.site_data.session_storage import session_storage_in
from yosoi_browser.browser.site_data.storage_state import learn_secrets, read_storage_state
from yosoi_browser.browser.steps.acting import secrets_of
from yosoi_browser.browser.waiting.wait_limits import FutileWaits
from yosoi_browser.net.headers import cookies_sent
from yosoi_browser.net.request import Request
from yosoi_browser.net.routes import looks_like_token
from yosoi_browser.net.steps import steps_of
from yosoi_browser.net.urls import origin_of
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.redaction.secrets import SHORTEST_SECRET, certainty_of, kind_of_name
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import compile_selector, select

logger = get_logger(__name__)

COOKIE_FIELDS = ("name", "value", "domain", "path", "expires", "httpOnly", "secure", "sameSite")
MAX_COOKIES_KEPT = 3000


class WorkingTab(Protocol):
    async def stop_if_frozen_with(self, thread: str, url: str) -> None:
        """Give up the page being loaded if its scripts run on `thread`, as those of `url` do."""


class BrowserState:
    def __init__(self, options: BrowserOptions, redactor: Redactor | None = None) -> None:
        self.options = options
        self.redactor = redactor or Redactor(keep=options.keep)
        self.futile = FutileWaits()
        self.working_tabs: set[WorkingTab] = set()
        self.frozen_together: set[str] = set()
        """URLs whose tabs froze at once. Each gets a process of its own for its second try."""
        self._wait_for = _is_present(options.wait_for) if options.wait_for else None
        self._too_short: set[str] = set()
        self._credentials: dict[str, str] = {}
        self.keep_storage(_starting_storage(options))
        self.session_storage = session_storage_in(self.storage)
        self.sign_ins = 0
        """How many sessions have been begun. A tab that was opened in an earlier one is spent."""
        self.has_seen_sign_out = False
        """Whether a step or a hook has led to a page that offers to sign out."""
        self._learn_secrets()

    def begin_session(self, storage: dict[str, Any]) -> None:
        self.keep_storage(storage)
        self.session_storage = session_storage_in(storage)
        learn_secrets(storage, self.redactor)
        self.sign_ins += 1

    @property
    def may_be_signed_in(self) -> bool:
        """Whether the user has given a way into an account, or has taken one."""
        has_credentials = leads_into_an_account(self.options) or bool(self._credentials)
        return has_credentials or self.has_seen_sign_out

    def capture_request(self, request: Request, **wanted: Any) -> CaptureRequest:
        self.redactor.learn_url(request.url)
        for name, value in () if wanted.get("is_replay") else secrets_of(request.steps).items():
            self.redactor.learn(value)
            if len(value) < SHORTEST_SECRET and name not in self._too_short:
                self._too_short.add(name)
                logger.warning("env:%s is too short to be found in pages and taken out", name)
        deadline = anyio.current_time() + self.options.timeout
        return CaptureRequest(
            request, deadline, wait_for=self._wait_for, scroll=self.options.scroll, **wanted
        )

    def headers_for(self, url: str) -> dict[str, str]:
        """The user's headers, if `url`'s origin may have them."""
        return self._headers_by_origin(url).get(origin_of(url), {})

    def request_for(self, url: str) -> tuple[str, dict[str, dict[str, str]]]:
        """The URL to load, and the headers to add by origin.

        A user and password move from the URL to a header: a page whose own URL has them cannot
        call `fetch`.
        """
        parts = urlsplit(url)
        if parts.username is not None:
            pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            encoded = base64.b64encode(pair.encode()).decode()
            self.redactor.learn(encoded)
            self._credentials[origin_of(url)] = f"Basic {encoded}"
            url = url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)
        return url, self._headers_by_origin(url)

    @property
    def storage(self) -> dict[str, Any]:
        """The cookies and storage that a new context starts with."""
        return {"cookies": list(self._cookies.values()), "origins": self._origins}

    def keep_storage(self, storage: Any) -> None:
        self._origins = storage["origins"]
        self._cookies: dict[tuple[str, ...], dict[str, Any]] = {}
        self.keep_cookies(storage["cookies"])

    def keep_cookies(self, cookies: list[dict[str, Any]]) -> None:
        """A crashed browser cannot be asked, so the cookies of each page are noted."""
        for cookie in cookies:
            key = tuple(cookie.get(part, "") for part in ("name", "domain", "path", "url"))
            if cookie["name"] and (key in self._cookies or len(self._cookies) < MAX_COOKIES_KEPT):
                self._cookies[key] = {
                    name: cookie[name] for name in (*COOKIE_FIELDS, "url") if name in cookie
                }

    def _headers_by_origin(self, url: str) -> dict[str, dict[str, str]]:
        by_origin = {origin: {"Authorization": it} for origin, it in self._credentials.items()}
        if self.options.headers:
            for origin in map(origin_of, self.options.header_origins or [url]):
                by_origin[origin] = by_origin.get(origin, {}) | dict(self.options.headers)
        return by_origin

    def _learn_secrets(self) -> None:
        learn_secrets(self.storage, self.redactor)
        for name, value in self.options.headers.items():
            if name.lower() == "cookie":
                for cookie in cookies_sent(value).items():
                    self.redactor.observe_cookie(*cookie, private=True)
            elif certainty_of(name, value) or looks_like_token(value):
                self.redactor.learn(value.rpartition(" ")[2])
        if (proxy := self.options.proxy_parts()) and proxy.password:
            self.redactor.observe(unquote(proxy.password))


def leads_into_an_account(options: BrowserOptions) -> bool:
    has_secret_header = any(
        name.lower() == "cookie" or kind_of_name(name) or looks_like_token(value)
        for name, value in options.headers.items()
    )
    has_secret_step = any(step.variable for step in steps_of(options.steps))
    has_session = options.login or options.storage_state or options.cdp_url
    return bool(has_session or has_secret_header or has_secret_step)


def _starting_storage(options: BrowserOptions) -> dict[str, Any]:
    """The storage state, but for the cookies that a `Cookie` header of the user's replaces."""
    storage = read_storage_state(options.storage_state)
    header = next((text for name, text in options.headers.items() if name.lower() == "cookie"), "")
    given = cookies_sent(header) if header else {}
    return {**storage, "cookies": [it for it in storage["cookies"] if it["name"] not in given]}


def _is_present(selector: str) -> Ready:
    entry = SelectorEntry.parse(selector)
    compile_selector(entry)
    return lambda capture: bool(select(capture.source, entry))
