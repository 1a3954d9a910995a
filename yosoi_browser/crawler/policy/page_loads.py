"""One load of one page, by a given tier: the job for it, and what follows its answer."""

import dataclasses
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import anyio.to_thread

from yosoi_browser.browser.site_data.session_storage import SessionStorage
from yosoi_browser.crawler.extracting import Extractor
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import FetchMode, PageJob
from yosoi_browser.crawler.lists.clicked_rows import lacks_own_links
from yosoi_browser.crawler.politeness.fetcher import PoliteFetcher
from yosoi_browser.crawler.politeness.pacing import Pacer
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.sampling import Sampler
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.outcomes import Outcome

SESSION_STORAGE = "session storage"


@dataclasses.dataclass
class PageLoads:
    state: CrawlState
    polite_fetcher: PoliteFetcher
    pacer: Pacer
    extractor: Extractor
    sampler: Sampler
    examples: Mapping[str, Any] | None = None
    """Of the next page, which then has to be visited alone."""
    session_storage: SessionStorage = dataclasses.field(default_factory=dict, repr=False)
    """Of each origin, as the first start page to set any left it."""
    list_extractor: Extractor | None = None
    """For the pages of a list that is followed. `extractor` then reads those of its rows."""
    detail_examples: Mapping[str, Any] | None = None
    """Of the first row's own page."""
    finds_row_links: bool = False
    """Whether the rows' own pages are wanted, and no field names the link."""
    _with_row_links: set[int] = dataclasses.field(default_factory=set)
    """The lists whose rows have been seen to need no trial clicks."""
    _whole_unscrolled: set[int] = dataclasses.field(default_factory=set)
    """The lists whose pages, by the first one read, gain nothing from being scrolled."""

    def examples_for(self, entry: Entry) -> Mapping[str, Any] | None:
        return self.detail_examples if entry.is_detail else self.examples

    def forget_selectors(self) -> None:
        """Call it when they have been taught in another way than by a page of this run."""
        for extractor in filter(None, (self.extractor, self.list_extractor)):
            extractor.forget_selectors()

    def needs_a_tab(self, entry: Entry) -> bool:
        """No shortcut can scroll a list or press its buttons, or teach from an example."""
        return bool(self.detail_examples if entry.is_detail else self.list_extractor)

    async def rules_for(self, url: str) -> RobotsRules | Exchange:
        if self.state.options.ignore_robots:
            return RobotsRules()
        return await self.polite_fetcher.robots_for(url)

    def follows_links(self, entry: Entry) -> bool:
        deepest = self.state.options.max_depth
        return not self.list_extractor and (deepest is None or entry.depth < deepest)

    async def afresh(self, entry: Entry, rules: RobotsRules, **more: Any) -> FetchedPage:
        return await self.completed(entry, await self.fetch(entry, rules, "browser", **more))

    async def saved(self, entry: Entry) -> FetchedPage:
        assert self.state.given
        corrections = self.extractor.corrections
        page = await anyio.to_thread.run_sync(self.state.given.read_saved, entry)
        return await self.completed(entry, page.with_reading(corrections=corrections))

    async def fetch(
        self, entry: Entry, rules: RobotsRules, mode: FetchMode, **more: Any
    ) -> FetchedPage:
        """`more` are further fields of the job."""
        corrections = self.extractor.corrections
        job = dataclasses.replace(self.job(entry, mode), robots=rules, **more)
        page = await self.polite_fetcher.fetch(job)
        if page.response.session_storage.keys() - self.session_storage.keys():
            self.session_storage = {**page.response.session_storage, **self.session_storage}
            kept = json.dumps(self._session_storage_to_give()).encode()
            self.state.database.private.put(SESSION_STORAGE, kept)
        if page.response.is_json and not self._takes_json(entry):
            reason = "it is JSON, and no start URL is"
            page = page.refused("not_html", reason)
        return page.with_reading(corrections=corrections) if corrections else page

    def _session_storage_to_give(self) -> SessionStorage:
        return {**self._session_storage_before, **self.session_storage}

    @cached_property
    def _session_storage_before(self) -> SessionStorage:
        """A resumed crawl does not load its start pages again."""
        is_resumed = self.state.summary.pages_before > 0
        kept = self.state.database.private.get(SESSION_STORAGE) if is_resumed else None
        return dict(json.loads(kept or "{}"))

    def _takes_json(self, entry: Entry) -> bool:
        """On a site of HTML pages, a link to JSON mostly leads to the same records once more."""
        database = self.state.database
        is_known = database.recall("began_with_json", False)
        if entry.given and not is_known:
            database.remember("began_with_json", True)
        return bool(is_known or entry.given or self.list_extractor)

    def job(self, entry: Entry, mode: FetchMode = "browser") -> PageJob:
        options, host = self.state.options, self.pacer.host_of(entry.url)
        lists = None if entry.is_detail else self.list_extractor
        return PageJob(
            entry.request,
            mode,
            selectors=(lists or self.extractor).selectors_for(entry.url),
            next_clicks=options.next_clicks if lists or self.follows_links(entry) else 0,
            is_list=bool(lists),
            scrolls_if_linked=entry.list_id not in self._whole_unscrolled,
            explores=self.follows_links(entry) or (bool(lists) and self._clicks_rows(entry)),
            click_delay=host.delay or host.spacing,
            is_suspect=entry.family is not None,
            wants_thumbnail=mode in ("browser", "list_by_calls")
            and self.sampler.wants_thumbnail(entry.url),
            examples=self.examples_for(entry),
            wants_capture=bool(self.examples_for(entry)),
            session_storage=None if entry.given else self._session_storage_to_give(),
        )

    def _clicks_rows(self, entry: Entry) -> bool:
        """In doubt they are clicked: a second load may begin at the screen that the first left."""
        return self.finds_row_links and entry.list_id not in self._with_row_links

    def _note_list_page(self, entry: Entry, page: FetchedPage) -> None:
        if entry.given and page.ok and not page.links.was_scrolled:
            self._whole_unscrolled.add(entry.id)
        if (
            page.reading.extraction
            and page.records
            and not lacks_own_links(page.reading.extraction)
        ):
            self._with_row_links.add(entry.list_id or entry.id)

    async def completed(self, entry: Entry, page: FetchedPage) -> FetchedPage:
        if refusal := self.refusal_of_redirect(entry, page):
            reason = f"it redirects to {page.response.final_url}, which is not crawled ({refusal})"
            page = page.refused(refusal, reason)
        if self.list_extractor and not entry.is_detail:
            page = await self.list_extractor.complete_list_page(
                page, self.examples, is_first=entry.given
            )
            self._note_list_page(entry, page)
        else:
            page = await self.extractor.complete(page, self.examples_for(entry))
        if page.ok and entry.is_detail:
            self.detail_examples = None
        elif page.ok:
            self.examples = None
        return page

    def refusal_of_redirect(self, entry: Entry, page: FetchedPage) -> Outcome | None:
        if not page.ok or not page.response.landed_at or not has_moved(entry, page):
            return None
        return self.state.admission.refusal_after_redirect(entry, page.response.landed_at)


def has_moved(entry: Entry, page: FetchedPage) -> bool:
    return page.response.landed_at != entry.url and canonical_url(
        page.response.landed_at or ""
    ) != canonical_url(entry.url)
