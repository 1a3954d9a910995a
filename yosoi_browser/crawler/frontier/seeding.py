"""Filling the frontier from a site's sitemaps."""

from collections import deque

import anyio
import anyio.lowlevel
import anyio.to_thread

from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.frontier.sitemaps import MAX_BYTES, parse_sitemap
from yosoi_browser.crawler.politeness.fetcher import PoliteFetcher
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import join_url
from yosoi_browser.page.links import canonical_links
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

MAX_SITEMAPS = 1000
URLS_AT_ONCE = 1000


async def seed_from_sitemaps(
    state: CrawlState, polite_fetcher: PoliteFetcher, origin: str, given: list[str]
) -> None:
    """Read the given sitemaps, those of robots.txt, or else `/sitemap.xml`, as depth 0."""
    done = state.database.recall("sitemaps_read", [])
    if origin in done:
        return
    rules = await polite_fetcher.robots_for(origin)
    named = rules.sitemaps if isinstance(rules, RobotsRules) else []
    waiting = deque(_web_links(origin, given or named or ["/sitemap.xml"]))
    met, found, is_complete = set(waiting), 0, True
    for _ in range(MAX_SITEMAPS):
        if not waiting:
            break
        if state.frontier.queued.total() > 10 * state.options.max_pages:
            is_complete = False
            break
        url = waiting.popleft()
        answer = await polite_fetcher.download(url, MAX_BYTES)
        if answer.status != 200:
            why = answer.reason or f"status {answer.status}"
            logger.warning("the sitemap %s could not be read: %s", url, why)
            is_complete = False
            continue
        sitemap = await anyio.to_thread.run_sync(parse_sitemap, answer.body)
        further = [link for link in _web_links(url, sitemap.sitemaps) if link not in met]
        met.update(further)
        waiting.extend(further)
        found += len(sitemap.pages)
        for start in range(0, len(sitemap.pages), URLS_AT_ONCE):
            with state.database.transaction():
                for link in _web_links(url, sitemap.pages[start : start + URLS_AT_ONCE]):
                    entry = Entry(Request(link))
                    state.frontier.add(entry, state.admission.refusal(entry))
            await anyio.lowlevel.checkpoint()
    if is_complete and not found:
        logger.warning("the sitemaps of %s list no page", origin)
    elif is_complete:
        state.database.remember("sitemaps_read", [*done, origin])


def _web_links(base: str, links: list[str]) -> list[str]:
    absolute = [join_url(base, link) if link.startswith("/") else link for link in links]
    return [url for url in canonical_links(absolute) if url.startswith(("http://", "https://"))]
