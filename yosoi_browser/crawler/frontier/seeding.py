"""Filling the frontier from a site's sitemaps."""

from collections import deque
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

import anyio
import anyio.lowlevel
import anyio.to_thread

from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.frontier.sitemaps import MAX_BYTES, Sitemap, parse_sitemap
from yosoi_browser.crawler.politeness.fetcher import PoliteFetcher
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import join_url, origin_of
from yosoi_browser.page.links import canonical_links
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

MAX_SITEMAPS = 1000  # or one for each page of the budget, if that is more
URLS_AT_ONCE = 1000
# robots.txt and `--per-template` refuse a URL only when its turn has come.
URLS_PER_PAGE = 10
SITEMAP_ENDINGS = (".xml", ".gz", ".txt", ".rss", ".atom")
MAX_START_URLS_TRIED = 5


async def seed_from_sitemaps(
    state: CrawlState, polite_fetcher: PoliteFetcher, origin: str, start_urls: Sequence[str]
) -> None:
    """Queue, at depth 0, what the sitemaps of `origin` list.

    Those are its start URLs that prove to be sitemaps, else robots.txt's, else `/sitemap.xml`.
    """
    done = state.database.recall("sitemaps_read", [])
    if origin in done or state.summary.pages >= state.options.max_pages:
        return
    seeding = _Seeding(state, polite_fetcher, origin)
    own = [url for url in start_urls if origin_of(url) == origin]
    named = [url for url in own if urlsplit(url).path.lower().endswith(SITEMAP_ENDINGS)]
    others = [url for url in own if urlsplit(url)[2:4] not in (("", ""), ("/", ""))]
    await seeding.read([*named, *others[:MAX_START_URLS_TRIED]], may_be_pages={*others} - {*named})
    if not seeding.entries:
        rules = await polite_fetcher.robots_for(origin)
        listed = rules.sitemaps if isinstance(rules, RobotsRules) else []
        await seeding.read(listed or ["/sitemap.xml"])
    if seeding.unlisted_skips:
        logger.warning(
            "%d more URLs of the sitemaps of %s are out of scope, and not in skipped.jsonl",
            seeding.unlisted_skips,
            origin,
        )
    elif seeding.is_complete and seeding.entries:
        state.database.remember("sitemaps_read", [*done, origin])


class _Seeding:
    def __init__(self, state: CrawlState, polite_fetcher: PoliteFetcher, origin: str) -> None:
        self._state, self._polite_fetcher, self._origin = state, polite_fetcher, origin
        self._pages_left = state.options.max_pages - state.summary.pages
        self._skips_left = max(URLS_AT_ONCE, URLS_PER_PAGE * self._pages_left)
        self._sitemaps_left = max(MAX_SITEMAPS, self._pages_left)
        self._met: set[str] = set()
        self.entries = self.unlisted_skips = 0
        self.is_complete = True

    async def read(self, urls: list[str], may_be_pages: Iterable[str] = ()) -> None:
        """Read these sitemaps, and those that they list."""
        unsure = set(canonical_links(may_be_pages))
        waiting = deque(self._unmet(self._origin, urls))
        while waiting and self._has_room():
            if not self._sitemaps_left:
                self._miss(
                    f"{len(waiting)} sitemap(s) of {self._origin} are over the limit and unread;"
                    " raise --max-pages, or give the one that you want as the start URL"
                )
                return
            self._sitemaps_left -= 1
            url = waiting.popleft()
            sitemap = await self._download(url, may_be_a_page=url in unsure)
            self.entries += len(sitemap.pages) + len(sitemap.sitemaps)
            waiting.extend(self._unmet(url, sitemap.sitemaps))
            if not await self._queue(url, sitemap):
                return

    def _unmet(self, base: str, links: list[str]) -> list[str]:
        urls = [url for url in canonical_links(_web_links(base, links)) if url not in self._met]
        self._met.update(urls)
        return urls

    async def _download(self, url: str, *, may_be_a_page: bool) -> Sitemap:
        answer = await self._polite_fetcher.download(url, MAX_BYTES)
        if answer.status != 200:
            if not may_be_a_page:
                why = answer.reason or f"status {answer.status}"
                self._miss(f"the sitemap {url} could not be read: {why}")
            return Sitemap()
        sitemap = await anyio.to_thread.run_sync(parse_sitemap, answer.body)
        if sitemap.is_cut:
            self._miss(f"the sitemap {url} is broken or over 50 MB, so only its start was read")
        elif not (sitemap.pages or sitemap.sitemaps or may_be_a_page):
            self._miss(f"the sitemap {url} lists no page")
        return sitemap

    async def _queue(self, url: str, sitemap: Sitemap) -> bool:
        """Gives whether there was room for all its pages."""
        links = _web_links(url, sitemap.pages)
        good = len(links) + len(_web_links(url, sitemap.sitemaps))
        if bad := sitemap.bad_entries + len(sitemap.pages) + len(sitemap.sitemaps) - good:
            logger.warning("%d of the entries of the sitemap %s hold no usable URL", bad, url)
        for start in range(0, len(links), URLS_AT_ONCE):
            if not self._has_room():
                return False
            with self._state.database.transaction():
                for link in canonical_links(links[start : start + URLS_AT_ONCE]):
                    self._add(Entry(Request(link)))
            await anyio.lowlevel.checkpoint()
        return True

    def _add(self, entry: Entry) -> None:
        refusal = self._state.admission.refusal(entry)
        if refusal and not self._skips_left:
            self.unlisted_skips += 1
        else:
            self._skips_left -= bool(refusal)
            self._state.frontier.add(entry, refusal)

    def _has_room(self) -> bool:
        if self._state.frontier.queued.total() <= URLS_PER_PAGE * self._state.options.max_pages:
            return True
        self._miss(f"the sitemaps of {self._origin} were read only as far as --max-pages needs")
        return False

    def _miss(self, message: str) -> None:
        """A later run will read the sitemaps again."""
        logger.warning("%s", message)
        self.is_complete = False


def _web_links(base: str, links: list[str]) -> list[str]:
    absolute = (join_url(base, link) if link.startswith("/") else link for link in links)
    return [url for url in absolute if origin_of(url).startswith(("http://", "https://"))]
