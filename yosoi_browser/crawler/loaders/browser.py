"""The `browser` tier: a fresh load, a click on each "next" button, and the script links."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias
from weakref import WeakKeyDictionary

import anyio
import anyio.to_thread

from yosoi_browser.browser import Browser
from yosoi_browser.browser.exploring.explorer import (
    Explorer,
    LinkMemory,
)
from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.site_data.session_storage import SessionStorage
from yosoi_browser.browser.steps.next_buttons import has_next_button
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import PageJob, WorkerSettings
from yosoi_browser.crawler.lists.next_links import links_onward
from yosoi_browser.crawler.lists.screen_news import ScreenNews
from yosoi_browser.crawler.lists.scrolling import Scrolled, fault_of, scrolled
from yosoi_browser.crawler.loaders.call_headers import CallHeaders
from yosoi_browser.crawler.loaders.page_reading import ReaderThread
from yosoi_browser.crawler.loaders.thumbnails import Thumbnailer
from yosoi_browser.crawler.storage.kept_pages import packed_page
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.steps import Step
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.page.digests import content_of
from yosoi_browser.page.unsafe_links import offers_sign_out
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.closed_panels import PanelSearch
from yosoi_browser.pipeline.retries import throttle_of

if TYPE_CHECKING:
    from collections.abc import Awaitable

    from yosoi_browser.browser.tab import Tab

    TakeOver: TypeAlias = Callable[[Tab, list[PageCapture]], Awaitable[bool]]
    """Is asked before each click on "next". True if it has had the rest of the list itself."""


class BrowserLoader:
    def __init__(
        self,
        settings: WorkerSettings,
        browser: Browser,
        reader: ReaderThread,
        after_each_page: Callable[[], None],
    ) -> None:
        self.showing: WeakKeyDictionary[Tab, PageCapture] = WeakKeyDictionary()
        """The tabs whose page was left running, for a move to start from."""
        self.call_headers = CallHeaders()
        self._settings, self._browser, self._reader = settings, browser, reader
        self._after_each_page = after_each_page
        self._thumbnailer = Thumbnailer()
        self._panels = PanelSearch()
        self._memory = LinkMemory()
        self._recorder = None
        if settings.record:
            from yosoi_browser.replay import Recorder

            self._recorder = Recorder(browser.redactor, settings.scrub, settings.browser.headers)

    async def load(
        self,
        job: PageJob,
        veto: Veto,
        left_the_host: Callable[[], None],
        take_over: "TakeOver | None" = None,
    ) -> FetchedPage:
        ready = partial(self._panels.ready, job.selectors) if job.selectors else None
        return await self.render(
            job, veto, left_the_host, lambda tab, _: tab.load(job.request, ready=ready), take_over
        )

    async def render(
        self,
        job: PageJob,
        veto: Veto,
        left_the_host: Callable[[], None],
        show: "Callable[[Tab, PageCapture | None], Awaitable[PageCapture]]",
        take_over: "TakeOver | None" = None,
    ) -> FetchedPage:
        """`show` brings the page into a tab, and is told what that tab still has running."""
        tap = self._recorder.tap(job.request) if self._recorder else None
        lean = not self._reader.keeps_capture(job)
        timeout = self._browser.options.timeout
        explorer = Explorer(job.request, self._memory, job.click_delay, timeout, not job.is_list)
        async with self._browser.tab(tap=tap, veto=veto, lean=lean) as tab:
            tab.session_storage = job.session_storage or {}
            reads_calls = bool(job.selectors and job.selectors.reads_calls)
            tab.wants_responses = job.wants_responses or reads_calls or job.mode != "browser"
            tab.needs_responses = reads_calls
            captures = [await show(tab, self.showing.pop(tab, None))]
            if job.selectors:
                reveal = partial(self._panels.reveal, job.selectors, job.examples, job.request)
                captures[0] = await reveal(tab, captures[0])
            session_storage: SessionStorage = {}
            if job.session_storage is None and captures[0].ok and tab.has_session_storage:
                session_storage = await tab.read_session_storage()
            thumbnail = None
            if job.wants_thumbnail and captures[0].ok:
                has_fields = self._settings.keeps_pages and job.selectors is not None
                thumbnail = await self._thumbnailer.picture(tab, captures[0], is_tall=has_fields)
            if job.explores and captures[0].ok:
                await self._explore(job, tab, captures[0], explorer, at_once=tap is None)
            scroll = Scrolled()
            if job.is_list and job.next_clicks and captures[0].ok:
                scroll = await scrolled(
                    tab, captures[0], job.next_clicks, if_linked=job.scrolls_if_linked
                )
                captures += [scroll.page] if scroll.page else []
                if scroll.page and job.explores:
                    await explorer.look(tab, scroll.page)
            next_url, fault = await self._click_through(job, tab, captures, explorer, take_over)
            if tap is None:
                await explorer.follow(tab)
            if self._settings.fast and captures[0].ok and len(captures) == 1 and not next_url:
                self.showing[tab] = captures[0]
            else:
                await tab.stop_page()
        if explorer.waiting:  # the clicks have no place in the page's recording
            async with self._browser.tab(veto=veto, lean=True) as tab:
                tab.session_storage = job.session_storage or session_storage
                await explorer.follow(tab)
        self._after_each_page()
        # Otherwise the host may have to be paused before the next turn.
        if captures[0].ok and not throttle_of(*captures):
            left_the_host()
        page = await self._reader.run(lambda: self._reader.read(job, captures))
        if self._browser.may_be_signed_in:
            page = page.with_response(offers_sign_out=captures[0].source.derived(offers_sign_out))
        found = [*explorer.urls, *filter(None, [next_url])]
        shown = ((url, captures[-1].redaction.url(url)) for url in found)
        responses = None
        if job.wants_responses and page.ok and page.response.tier == "browser":
            calls = captures[0].source.responses
            self.call_headers.note(job.url, calls)
            responses = tuple(dataclasses.replace(it, sent_headers=()) for it in calls)
        page = page.with_reading(thumbnail=thumbnail).with_response(
            calls=responses,
            session_storage=session_storage,
            recording=await tap.recording() if tap else None,
        )
        urls = [*page.links.urls, *found]
        page = page.with_links(
            urls=tuple(dict.fromkeys(urls)),
            redacted=page.links.redacted | {a: b for a, b in shown if a != b},
            clicked_to=next_url,
            trial_clicks=tuple(explorer.results) if job.is_list else (),
            was_scrolled=scroll.page is not None,
            broke_off=(fault or scroll.fault) if job.is_list else None,
            unfollowed=explorer.unfollowed,
        )
        # A shortcut is proven only for the fields that were asked for.
        if not (self._settings.keeps_pages and page.ok and page.response.tier == "browser"):
            return page
        return await self._reader.run(
            lambda: page.with_response(packed=packed_page(captures, page.links))
        )

    async def _explore(
        self, job: PageJob, tab: "Tab", page: PageCapture, explorer: Explorer, *, at_once: bool
    ) -> None:
        """Before "next" is clicked, since an application may remember which screen it showed."""
        await explorer.look(tab, page)
        if at_once and job.request.is_plain:
            await explorer.follow(tab)
            if not tab.usable and job.next_clicks and (job.is_list or _has_next(page)):
                await tab.load(job.request)

    async def _click_through(
        self,
        job: PageJob,
        tab: "Tab",
        captures: list[PageCapture],
        explorer: Explorer,
        take_over: "TakeOver | None",
    ) -> tuple[str | None, str | None]:
        """Add what each click on "next" shows. Gives the URL that one led to, or why one failed."""
        if job.is_list and await anyio.to_thread.run_sync(links_onward, captures[-1]):
            return None, None
        contents, fault, news = set(), None, ScreenNews()
        while captures[-1].ok and len(captures) <= job.next_clicks:
            last = captures[-1]
            if not await anyio.to_thread.run_sync(_has_next, last):
                break
            if await anyio.to_thread.run_sync(news.has_dried_up, last):
                break
            contents.add(last.source.derived(content_of))
            await anyio.sleep(job.click_delay)
            try:
                if take_over and not fault and await take_over(tab, captures):
                    break
                after = await tab.act(Step("next"))
            except CaptureError as error:
                if error.reason == "crashed":
                    raise
                captures[0] = captures[0].marked(partial=True)
                return None, str(error)
            there = canonical_url(after.source.url)
            if there != canonical_url(last.source.url):
                return there, None
            fault = fault or fault_of(after, captures[0])
            if not after.ok or await anyio.to_thread.run_sync(_content, after) in contents:
                break
            if job.explores:
                await explorer.look(tab, after, len(captures))
            captures.append(after)
        return None, fault


def _has_next(capture: PageCapture) -> bool:
    return capture.source.derived(has_next_button)


def _content(capture: PageCapture) -> str:
    return capture.source.derived(content_of)
