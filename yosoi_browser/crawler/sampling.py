"""Templates while the crawl runs: provisional ids, `--per-template`, and which get a picture."""

import contextlib
from collections.abc import AsyncIterator

import anyio

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.storage.packing import stored_fingerprints
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.fingerprint import TemplateMap
from yosoi_browser.net.routes import Section, section_of

MAX_THUMBNAILS = 60
MAX_THUMBNAILS_OF_A_ROUTE = 4
MAX_PAGES_RECALLED = 10_000


class Sampler:
    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._templates = TemplateMap()
        self._sampling: list[str] = []
        self._sample_ended = anyio.Event()
        self._thumbnailed: dict[str, Section] = {}
        for url, fingerprint in stored_fingerprints(state.database, MAX_PAGES_RECALLED):
            self._templates.add(url, fingerprint)
        state.summary.templates = len(self._templates)

    def template_of(self, page: FetchedPage) -> str | None:
        if page.reading.fingerprint is None:
            return None
        template = self._templates.add(page.url, page.reading.fingerprint)
        self._state.summary.templates = len(self._templates)
        return template

    @contextlib.asynccontextmanager
    async def sampling(self, entry: Entry) -> AsyncIterator[bool]:
        """Whether the URL is still wanted. That may depend on pages that are loading."""
        most, templates = self._state.options.per_template, self._templates
        if most is None:
            yield True
            return
        while not entry.given and (missing := most - templates.sampled(entry.url)) > 0:
            pattern = templates.pattern_of(entry.url)
            if sum(templates.pattern_of(url) == pattern for url in self._sampling) < missing:
                break
            await self._sample_ended.wait()
        self._sampling.append(entry.url)
        try:
            yield entry.given or templates.sampled(entry.url) < most
        finally:
            self._sampling.remove(entry.url)
            self._sample_ended.set()
            self._sample_ended = anyio.Event()

    def wants_thumbnail(self, url: str) -> bool:
        """A template is only known after the tab has moved on, so its URL has to foretell it."""
        if self._state.options.out is None or len(self._thumbnailed) >= MAX_THUMBNAILS:
            return False
        pattern, route = self._templates.pattern_of(url), section_of(url)
        taken = list(self._thumbnailed.values()).count(route)
        if pattern in self._thumbnailed or taken >= MAX_THUMBNAILS_OF_A_ROUTE:
            return False
        self._thumbnailed[pattern] = route
        return True
