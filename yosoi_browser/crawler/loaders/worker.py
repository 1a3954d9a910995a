"""The fetcher that has a browser: it serves a crawl on one machine, and each cluster worker."""

import contextlib
import functools
from collections.abc import AsyncIterator, Callable
from typing import Protocol

import anyio
import anyio.to_thread

from yosoi_browser.browser import Browser
from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.interception.vetoes import SplitVeto
from yosoi_browser.browser.signing_in.signs import SessionSigns
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import FetchMode, PageJob, WorkerSettings
from yosoi_browser.crawler.loaders.api import ApiLoader
from yosoi_browser.crawler.loaders.browser import BrowserLoader
from yosoi_browser.crawler.loaders.calls import Caller
from yosoi_browser.crawler.loaders.http import HttpLoader
from yosoi_browser.crawler.loaders.http_client import HttpClient
from yosoi_browser.crawler.loaders.in_app import InAppLoader
from yosoi_browser.crawler.loaders.list_calls import ListCallsLoader
from yosoi_browser.crawler.loaders.page_reading import ReaderThread
from yosoi_browser.crawler.loaders.revalidation import RevalidationLoader
from yosoi_browser.crawler.loaders.tab_extras import read_file
from yosoi_browser.crawler.politeness.addresses import is_private
from yosoi_browser.crawler.politeness.robots import DISALLOWED, RulesByOrigin
from yosoi_browser.errors import CaptureError, InvalidUrlError
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import canonical_url, origin_of
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page.outcome import is_login_route
from yosoi_browser.page.unsafe_links import is_unsafe_url


@contextlib.asynccontextmanager
async def open_worker(settings: WorkerSettings) -> AsyncIterator["Worker"]:
    tap = None
    if settings.replay:
        from yosoi_browser.replay import open_replay

        tap = open_replay(settings.replay)
    async with (
        Browser(settings.browser, tap=tap, redactor=settings.redactor) as browser,
        worker_in(browser, settings) as worker,
    ):
        yield worker


@contextlib.asynccontextmanager
async def worker_in(
    browser: Browser, settings: WorkerSettings, address_rule: Veto | None = None
) -> AsyncIterator["Worker"]:
    """The browser stays open afterwards. `address_rule` says which private addresses are barred."""
    http = HttpClient(browser)
    try:
        yield Worker(settings, browser, http, address_rule)
    finally:
        with anyio.CancelScope(shield=True):
            await http.close()


class Loader(Protocol):
    """One tier's way to have a page. It raises `CaptureError` if there is no answer."""

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage: ...


class Worker:
    def __init__(
        self,
        settings: WorkerSettings,
        browser: Browser,
        http: HttpClient,
        address_rule: Veto | None = None,
    ) -> None:
        self._address_rule = address_rule
        self._settings = settings
        self._browser = browser
        self._http = http
        self._has_started = False
        for url in settings.urls_with_credentials:
            browser.learn_credentials(url)
        reader = ReaderThread(
            returns_captures=settings.returns_captures,
            markdown=settings.markdown,
            whole_page=settings.whole_page,
        )
        self._tabs = BrowserLoader(settings, browser, reader, http.note_cookies_may_have_changed)
        caller = Caller(http, self._tabs.call_headers, browser.redactor)
        in_app = InAppLoader(self._tabs, reader)
        self._loaders: dict[FetchMode, Loader] = {
            "browser": self._tabs,
            "http": HttpLoader(http, reader, browser.redactor),
            "api": ApiLoader(self._tabs, caller),
            "list_by_calls": ListCallsLoader(self._tabs, caller),
            "revalidation": RevalidationLoader(http),
            "in_app": in_app,
            "in_app_by_detour": in_app,
        }

    @property
    def capacity(self) -> int:
        return self._browser.concurrency

    async def start(self) -> int:
        """Launch the browser, if that has not happened yet. Gives `capacity`."""
        if not self._has_started:
            async with self._browser.tab():
                self._has_started = True
        return self.capacity

    async def fetch(self, job: PageJob, left_the_host: Callable[[], None]) -> FetchedPage:
        unknown: list[str] = []
        veto = SplitVeto(
            functools.partial(self._veto_of_page, job, unknown), functools.partial(self._veto, job)
        )

        async def load() -> FetchedPage:
            page = await self._load(job, veto, left_the_host)
            if not page.ok:  # the next try may be in a new session
                self._http.note_cookies_may_have_changed()
            return page

        page = await self._browser.in_session(load, _signs_of)
        return page.with_response(stopped_before=unknown[0]) if unknown else page

    async def _load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        try:
            if reason := await self._refusal_of_address(job.url):
                raise CaptureError("a crawl of a public site keeps off private addresses", reason)
            return await self._loaders[job.mode].load(job, veto, left_the_host)
        except (CaptureError, InvalidUrlError) as error:
            return FetchedPage(self._browser.redactor.url(job.url), *self._explained(error))

    async def download(
        self, url: str, max_bytes: int, robots: RulesByOrigin | None = None
    ) -> Exchange:
        stopped: list[str] = []

        async def veto(target: str) -> Outcome | None:
            if (refusal := await self._refusal_of_address(target)) or robots is None:
                return refusal
            if (rules := robots.get(origin_of(target))) and rules.allows(target):
                return None
            stopped.append(target)
            return "robots"

        answer = await self._download(url, max_bytes, veto)
        is_stopped = stopped and answer.outcome == "robots"
        return Exchange.failed(Request(stopped[0]), "robots", DISALLOWED) if is_stopped else answer

    async def _download(self, url: str, max_bytes: int, veto: Veto) -> Exchange:
        try:
            await self.start()  # for its user agent
            try:
                return await self._http.get(url, max_bytes, veto)
            except CaptureError as error:
                if error.reason != "connection":
                    raise
            # The browser may know a way that we do not: its flags, certificates or machine.
            async with self._browser.tab(veto=veto) as tab:
                self._tabs.showing.pop(tab, None)
                return await read_file(tab, Request(url), max_bytes)
        except (CaptureError, InvalidUrlError) as error:
            return Exchange.failed(Request(url), *self._explained(error))

    def _explained(self, error: CaptureError | InvalidUrlError) -> tuple[Outcome, str]:
        outcome: Outcome = error.reason if isinstance(error, CaptureError) else "invalid_url"
        return outcome, self._browser.redactor.text(str(error))

    async def _veto_of_page(self, job: PageJob, unknown: list[str], url: str) -> Outcome | None:
        """Another origin's robots.txt binds the page, but no frame, which is a part like a script.

        A URL whose rules the job lacks is added to `unknown`.
        """
        if (refusal := await self._veto(job, url)) or job.robots_elsewhere is None:
            return refusal
        if not url.startswith("http") or origin_of(url) == origin_of(job.url):
            return None
        rules = job.robots_elsewhere.get(origin_of(url))
        if rules is None:
            unknown.append(url)
        elif rules.allows(url):
            return None
        return "login_wall" if is_login_route(url) else "robots"

    async def _veto(self, job: PageJob, url: str) -> Outcome | None:
        """Why a redirect, a script or a frame may not go to `url`."""
        if not url.startswith("http") or _document_of(url) == _document_of(job.url):
            return None
        is_disallowed = origin_of(url) == origin_of(job.url) and not job.robots.allows(url)
        if is_disallowed or is_unsafe_url(url):
            # Most sites disallow their login page, and a lost session must not pass for a skip.
            if is_login_route(url):
                return "login_wall"
            return "robots" if is_disallowed else "unsafe_link"
        return await self._refusal_of_address(url)

    async def _refusal_of_address(self, url: str) -> Outcome | None:
        if self._address_rule:
            return await self._address_rule(url)
        allowed = self._settings.private_origins
        if allowed is not None and origin_of(url) not in allowed and await is_private(url):
            return "private_address"
        return None


def _signs_of(page: FetchedPage) -> SessionSigns:
    response = page.response
    return SessionSigns(
        page.url,
        page.outcome,
        response.status,
        page.links.urls,
        response.was_denied,
        response.offers_sign_out,
    )


def _document_of(url: str) -> str:
    return canonical_url(url.partition("#")[0])
