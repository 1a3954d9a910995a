"""Moves inside a running application: the detour, and the pages that are not believed."""

import dataclasses
from urllib.parse import urlsplit

from yosoi_browser.crawler.jobs import FetchedPage, PageJob
from yosoi_browser.net.urls import origin_of
from yosoi_browser.page.digests import content_of
from yosoi_browser.page_capture import PageCapture

UNKNOWN_ROUTE = "/no-such-page"


def detour_for(url: str) -> str:
    """A route that makes the application put away the page it shows."""
    fragment = urlsplit(url).fragment
    if fragment.startswith(("/", "!")):
        return f"{url.partition('#')[0]}#{'!' * fragment.startswith('!')}{UNKNOWN_ROUTE}"
    return origin_of(url) + UNKNOWN_ROUTE


def after_move(job: PageJob, before: PageCapture, page: FetchedPage) -> FetchedPage:
    """Refuse a page that is still the one before it, and mark one that may be so in part."""
    refused = FetchedPage(page.url, "did_not_move", tier=page.tier, content=page.content)
    if page.content == before.document.derived(content_of):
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
    return dataclasses.replace(page, traits=tuple(unchanged))
