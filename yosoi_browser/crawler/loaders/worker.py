"""The fetcher that has a browser: it serves a crawl on one machine, and each cluster worker."""

import contextlib
import dataclasses
import functools
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import anyio
import anyio.to_thread

from yosoi_browser.browser import Browser
from yosoi_browser.browser.steps.next_buttons import click_next, has_next_button
from yosoi_browser.crawler.jobs import Download, FetchedPage, PageJob, WorkerSettings
from yosoi_browser.crawler.loaders.in_app import after_move, detour_for
from yosoi_browser.crawler.loaders.page_reading import read_page
from yosoi_browser.crawler.loaders.plain_http import PlainHttp
from yosoi_browser.crawler.loaders.tab_extras import read_file
from yosoi_browser.crawler.loaders.thumbnails import Photographer
from yosoi_browser.crawler.politeness.addresses import is_private
from yosoi_browser.errors import CaptureError, InvalidUrlError
from yosoi_browser.net.urls import canonical_url, origin_of
from yosoi_browser.page.digests import content_of
from yosoi_browser.page.outcome import is_login_route
from yosoi_browser.page.unsafe_links import is_unsafe_url
from yosoi_browser.page_capture import PageCapture

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab


@contextlib.asynccontextmanager
async def open_worker(settings: WorkerSettings) -> AsyncIterator["Worker"]:
    tap = None
    if settings.replay:
        from yosoi_browser.replay import open_replay

        tap = open_replay(settings.replay)
    async with Browser(settings.browser, tap=tap) as browser:
        http = PlainHttp(browser)
        try:
            yield Worker(settings, browser, http)
        finally:
            with anyio.CancelScope(shield=True):
                await http.close()


class Worker:
    def __init__(self, settings: WorkerSettings, browser: Browser, http: PlainHttp) -> None:
        self._settings = settings
        self._browser = browser
        self._http = http
        self._shown: WeakKeyDictionary[Tab, PageCapture] = WeakKeyDictionary()
        # More threads would only take turns at the interpreter's lock.
        self._reader = anyio.CapacityLimiter(1)
        self._photographer = Photographer()
        self._has_started = False
        self._recorder = None
        if settings.record:
            from yosoi_browser.replay import Recorder

            self._recorder = Recorder(settings.scrub, settings.browser.headers)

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
        try:
            if reason := await self._refusal_of_address(job.url):
                raise CaptureError("a crawl of a public site keeps off private addresses", reason)
            if job.mode == "http":
                answer = await self._http.get_page(job.url, functools.partial(self._veto, job))
                parse = functools.partial(answer.capture, job.url, self._browser.redactor)
                return await self._read(job, lambda: [parse()], left_the_host, answer.status < 400)
            return await self._render(job, left_the_host)
        except (CaptureError, InvalidUrlError) as error:
            return FetchedPage(self._browser.redactor.url(job.url), *self._explained(error))

    async def download(self, url: str, max_bytes: int) -> Download:
        veto = self._refusal_of_address
        try:
            await self.start()  # for its user agent
            try:
                return await self._http.download(url, max_bytes, veto)
            except CaptureError as error:
                if error.reason != "connection":
                    raise
            # The browser may know a way that we do not: its flags, certificates or machine.
            async with self._browser.tab(veto=veto) as tab:
                self._shown.pop(tab, None)
                return await read_file(tab, url)
        except (CaptureError, InvalidUrlError) as error:
            return Download(None, b"", *self._explained(error))

    def _explained(self, error: CaptureError | InvalidUrlError) -> tuple[str, str]:
        outcome = error.reason if isinstance(error, CaptureError) else "invalid_url"
        return outcome, self._browser.redactor.text(str(error))

    async def _render(self, job: PageJob, left_the_host: Callable[[], None]) -> FetchedPage:
        tap = self._recorder.tap() if self._recorder else None
        ready = job.selectors.ready if job.selectors else None
        veto = functools.partial(self._veto, job)
        async with self._browser.tab(tap=tap, veto=veto, lean=not self._keeps_capture(job)) as tab:
            before = self._shown.pop(tab, None)
            is_in_the_application = before and origin_of(before.final_url) == origin_of(job.url)
            if job.mode != "browser" and is_in_the_application:
                via = detour_for(job.url) if job.mode == "in_app_by_detour" else None
                captures = [await tab.move(job.url, ready=ready, via=via)]
            else:
                before = None
                captures = [await tab.load(job.url, ready=ready)]
            thumbnail = None
            if job.wants_thumbnail and captures[0].ok:
                thumbnail = await self._photographer.picture(tab, captures[0])
            next_url = await self._click_through(job, tab, captures)
            if self._settings.fast and captures[0].ok and len(captures) == 1 and not next_url:
                self._shown[tab] = captures[0]
            else:
                await tab.stop_page()
        self._http.note_cookies_may_have_changed()
        page = await self._read(job, lambda: captures, left_the_host, captures[0].ok)
        if before:
            page = await anyio.to_thread.run_sync(
                after_move, job, before, page, limiter=self._reader
            )
        page = dataclasses.replace(page, thumbnail=thumbnail)
        if next_url:
            page = dataclasses.replace(page, links=(*page.links, next_url))
        if tap:
            page = dataclasses.replace(page, recording=await tap.recording())
        return page

    async def _read(
        self,
        job: PageJob,
        captures: Callable[[], list[PageCapture]],
        left_the_host: Callable[[], None],
        ok: bool,
    ) -> FetchedPage:
        if ok:  # otherwise the host may have to be paused before the next turn begins
            left_the_host()

        def read() -> FetchedPage:
            screens = captures()
            page = read_page(job, screens, keep=self._keeps_capture(job))
            if not any(screen.unscrubbed_links for screen in screens):
                return page
            shown = ((link, self._browser.redactor.url(link)) for link in page.links)
            return dataclasses.replace(page, scrubbed_links={a: b for a, b in shown if a != b})

        return await anyio.to_thread.run_sync(read, limiter=self._reader)

    def _keeps_capture(self, job: PageJob) -> bool:
        return self._settings.returns_captures or job.wants_capture

    async def _click_through(
        self, job: PageJob, tab: "Tab", captures: list[PageCapture]
    ) -> str | None:
        """Add a capture for each click on "next". If one leads to another URL, give that."""
        contents = set()
        while captures[-1].ok and len(captures) <= job.next_clicks:
            last = captures[-1]
            if not await anyio.to_thread.run_sync(_has_next, last):
                break
            contents.add(last.document.derived(content_of))
            await anyio.sleep(job.click_delay)
            try:
                after = await tab.act(click_next)
            except CaptureError as error:
                if error.reason == "crashed":
                    raise
                captures[0] = dataclasses.replace(captures[0], partial=True)
                break
            there = canonical_url(after.unscrubbed_url or after.final_url)
            if there != canonical_url(last.unscrubbed_url or last.final_url):
                return there
            if not after.ok or await anyio.to_thread.run_sync(_content, after) in contents:
                break
            captures.append(after)
        return None

    async def _veto(self, job: PageJob, url: str) -> str | None:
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

    async def _refusal_of_address(self, url: str) -> str | None:
        allowed = self._settings.private_origins
        if allowed is not None and origin_of(url) not in allowed and await is_private(url):
            return "private_address"
        return None


def _document_of(url: str) -> str:
    return canonical_url(url.partition("#")[0])


def _has_next(capture: PageCapture) -> bool:
    return capture.document.derived(has_next_button)


def _content(capture: PageCapture) -> str:
    return capture.document.derived(content_of)
