"""The `in_app` tier: a move inside an application that a tab already has running."""

from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.browser import BrowserLoader
from yosoi_browser.crawler.loaders.left_overs import left_overs
from yosoi_browser.crawler.loaders.page_reading import ReaderThread
from yosoi_browser.net.urls import origin_of
from yosoi_browser.page.digests import content_of
from yosoi_browser.page_capture import PageCapture

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

UNKNOWN_ROUTE = "/no-such-page"


class InAppLoader:
    """A tab that is not in the application loads the page afresh instead."""

    def __init__(self, tabs: BrowserLoader, reader: ReaderThread) -> None:
        self._tabs, self._reader = tabs, reader

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        move: list[PageCapture] = []

        async def show(tab: "Tab", before: PageCapture | None) -> PageCapture:
            if before is None or origin_of(before.final_url) != origin_of(job.url):
                return await tab.load(job.request, ready=job.ready)
            via = detour_for(job.url) if job.mode == "in_app_by_detour" else None
            move.extend([before, await tab.move(job.url, ready=job.ready, via=via)])
            return move[-1]

        page = await self._tabs.render(job, veto, left_the_host, show)
        if not move:
            return page
        return await self._reader.run(lambda: after_move(job, move[0], move[1], page))


def detour_for(url: str) -> str:
    """A route that makes the application put away the page it shows."""
    fragment = urlsplit(url).fragment
    if fragment.startswith(("/", "!")):
        return f"{url.partition('#')[0]}#{'!' * fragment.startswith('!')}{UNKNOWN_ROUTE}"
    return origin_of(url) + UNKNOWN_ROUTE


def after_move(
    job: PageJob, before: PageCapture, after: PageCapture, page: FetchedPage
) -> FetchedPage:
    """Refuse a page that is still the one before it, and mark one that may be so in part."""
    refused = page.refused("did_not_move", None).with_reading(content=page.reading.content)
    if page.reading.content == before.source.derived(content_of):
        return refused
    # Read with this page's selectors, which may have been learnt since.
    earlier = job.selectors.verify(before).records if job.selectors else []
    names = {name for record in page.records for name in record if not name.startswith("_")}
    unchanged = sorted(
        name
        for name in names
        if [record.get(name) for record in page.records] == [r.get(name) for r in earlier]
    )
    if names and len(unchanged) == len(names):
        return refused
    marks = left_overs(after.source, page.records, earlier)
    return page.with_reading(traits=tuple(unchanged), marks=marks)
