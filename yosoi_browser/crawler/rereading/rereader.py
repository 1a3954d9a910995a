"""The crawl's source of pages during `extract`. Those not kept are left to the browser."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import anyio.to_thread

from yosoi_browser.browser.exploring.explorer import ClickResult
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.contract.base import Contract
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import PageJob, WorkerSettings
from yosoi_browser.crawler.loaders.page_reading import ReaderThread
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.rereading.example_pages import ExampleSearch
from yosoi_browser.crawler.rereading.reopening import Reopening
from yosoi_browser.crawler.rereading.staging import CrawlCopy
from yosoi_browser.crawler.storage.history import stored_inventory
from yosoi_browser.crawler.storage.kept_pages import KeptPage, kept_page, packed_data
from yosoi_browser.crawler.storage.visitors import other_flags, visitor_of
from yosoi_browser.discovery.ranking.explaining import quoted
from yosoi_browser.errors import CrawlError, ExampleNotFoundError, InputError
from yosoi_browser.extraction.examples import checked_examples
from yosoi_browser.pipeline.pipeline import Pipeline, raise_for_missing_example
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.redaction.placeholders import REDACTED

FAILURES_THAT_END_IT = 5
"""Of the pages that are loaded again, before any has come through."""
TOKEN_IS_GONE = "it was not kept, and its address needs a secret that is not in the folder"


class Rereader:
    def __init__(
        self, loads: PageLoads, copy: CrawlCopy, settings: WorkerSettings, contract: type[Contract]
    ) -> None:
        self._loads, self._copy, self._contract = loads, copy, contract
        self._state, self._database = loads.state, loads.state.database
        self._browser: BrowserOptions = settings.browser
        self._reader = ReaderThread(
            returns_captures=settings.returns_captures,
            markdown=settings.markdown,
            whole_page=settings.whole_page,
        )
        self._reopening = Reopening(self._state)
        self._lessons: list[tuple[Pipeline, dict[str, Any], bool]] = []
        self._of_other_kinds: set[int] = set()
        self._known_to_be_right = self._reopening.pages_known_to_be_right()
        self._loading: set[int] = set()
        self._loaded = self._failed = 0
        self._first_failure = ""

    def add_examples(
        self, pipeline: Pipeline, examples: Mapping[str, Any] | None, *, of_details: bool
    ) -> None:
        if examples and pipeline.contract:
            by_name = checked_examples(pipeline.contract.field_specs(), examples)
            self._lessons.append((pipeline, by_name, of_details))

    def spare_other_kinds(self) -> None:
        self._of_other_kinds = self._reopening.pages_of_other_kinds()

    async def begin(self) -> None:
        await self._teach()
        has_unkept_pages = self._database.value(
            "SELECT 1 FROM earlier_pages WHERE came_through"
            " AND id NOT IN (SELECT page FROM kept_pages WHERE NOT is_private)"
        )
        if not (has_unkept_pages or self._state.options.paginate):
            self._refuse_untaught()
        self._reopening.queue_pages()

    async def has_more(self) -> bool:
        """Call it when the queue has run dry. An example may be on a page that had to be loaded."""
        if not self._state.frontier.queued and self._reopening.queue_next_round():
            return True
        if self._failed and not self._loaded and self._has_lost_pages():
            raise self._site_is_away()
        if self._loaded and await self._teach():
            self._state.page_store.expect_corrections()
            self._reopening.queue_pages()
            return True
        self._refuse_untaught()
        self._reopening.close(self._contract)
        if self._loaded:
            self._state.summary.notes.append(
                f"{self._loaded:,} page(s) had not been kept, and were loaded from the site"
            )
        self._copy.has_been_read = True
        return False

    async def page_for(self, entry: Entry) -> FetchedPage | None:
        """None if it has to be loaded."""
        number = self._number_of(entry)
        job, kept = self._loads.job(entry), kept_page(self._database, number)
        if kept and not _lacks_calls(kept, job):
            inventory = stored_inventory(self._database, number)
            job = replace(job, wants_links=job.is_list, is_suspect=False, inventory=inventory)
            corrections = self._loads.extractor.corrections
            page = await self._reader.run(lambda: self._read(job, kept, number))
            page = page.with_reading(corrections=corrections).with_response(
                packed=packed_data(self._database, number)
            )
            return await self._loads.completed(entry, page)
        if failure := self._reopening.earlier_failure(number):
            return failure
        self._loading.add(entry.id)
        if REDACTED in entry.url or self._state.frontier.has_lost_request(entry):
            return FetchedPage(entry.redacted or entry.url, "failed", TOKEN_IS_GONE)
        if flags := other_flags(self._database, visitor_of(self._browser)):
            raise InputError(
                f"some pages were not kept and have to be loaded, but the crawl had a different"
                f" {' and '.join(flags)}; give the same"
            )
        return None

    def note(self, entry: Entry, page: FetchedPage) -> None:
        """Is told of each page that is committed."""
        if entry.id not in self._loading:
            return
        self._loading.remove(entry.id)
        if page.ok or page.response.packed:
            self._loaded += 1
            return
        self._failed += 1
        why = page.reason or page.outcome
        self._first_failure = self._first_failure or (
            why if page.url in why else f"{page.url}: {why}"
        )
        if self._failed >= FAILURES_THAT_END_IT and not self._loaded:
            raise self._site_is_away()

    def _has_lost_pages(self) -> bool:
        """Whether no page has come through, or the site does not answer for one that once did."""
        return bool(
            not self._state.summary.tiers
            or self._database.value(
                "SELECT 1 FROM pages JOIN earlier_pages USING (id)"
                " WHERE came_through AND pages.outcome = 'connection'"
            )
        )

    def _site_is_away(self) -> CrawlError:
        return CrawlError(
            f"some pages were not kept, and cannot be loaded again ({self._first_failure});"
            f" {self._copy.home} is as it was"
        )

    def _read(self, job: PageJob, kept: KeptPage, number: int) -> FetchedPage:
        page, found = self._reader.read(job, kept.captures), kept.found_in_the_tab
        if job.selectors and number in self._of_other_kinds:
            page = _without_a_search(page, job.selectors)
        if number in self._known_to_be_right:
            page = page.with_reading(signature=None)
        clicks = tuple(ClickResult(*click) for click in found["trial_clicks"])
        has_moved = page.response.final_url != page.url
        response = replace(
            page.response,
            landed_at=page.response.landed_at if has_moved else job.url,
            offers_sign_out=False if kept.is_private else None,
            fetched_at=kept.fetched_at,
        )
        return replace(page, response=response).with_links(**found | {"trial_clicks": clicks})

    def _number_of(self, entry: Entry) -> int:
        """A link on a kept page has lost its secret, and is known by how its URL is shown."""
        if entry.is_detail and REDACTED in entry.url:
            return self._details_with_secrets.get(entry.url, entry.id)
        return entry.id

    @cached_property
    def _details_with_secrets(self) -> dict[str, int]:
        query = (
            "SELECT scrubbed, id FROM urls JOIN kept_pages ON id = page"
            " WHERE is_detail AND scrubbed IS NOT NULL GROUP BY scrubbed HAVING count(*) = 1"
        )
        return dict(self._database.execute(query))

    async def _teach(self) -> bool:
        """Learn from each example on the page that shows it. Gives whether any was found."""
        has_taught = False
        for pipeline, examples, of_details in self._lessons:
            if not (examples and pipeline.contract):
                continue
            fields = pipeline.contract.field_specs()
            search = ExampleSearch(self._database, fields, of_details=of_details)
            for page, shown in await anyio.to_thread.run_sync(search.pages_for, examples):
                raise_for_missing_example(await pipeline.extract(page, shown))
                self._state.summary.notes.append(f"learnt {', '.join(shown)} from {page.url}")
                for name in shown:
                    del examples[name]
                has_taught = True
        self._loads.forget_selectors()
        return has_taught

    def _refuse_untaught(self) -> None:
        for _, examples, of_details in self._lessons:
            where, cure = "the crawl", "write it as a page shows it"
            if of_details:
                where = "the rows' own"
            elif self._state.options.paginate:
                where, cure = "the list", f"{cure}, or make it a --detail"
            for name, value in examples.items():
                shown = quoted(str(value))
                raise ExampleNotFoundError(
                    f"example {name}: {shown} is on no page of {where}; {cure}"
                )


def _without_a_search(page: FetchedPage, selectors: CachedSelectors) -> FetchedPage:
    """Unless an example has made its template one of the contract's."""
    screens = []
    for screen in page.reading.screens:
        if screen.capture and not screen.extraction:
            if selectors.choice(screen.capture).fits:
                return page
            screen = replace(screen, extraction=selectors.verify(screen.capture))
        screens.append(screen)
    return page.with_reading(screens=tuple(screens))


def _lacks_calls(kept: KeptPage, job: PageJob) -> bool:
    """The answers to a page's calls are only had, and so kept, where a run has asked for them."""
    page = kept.captures[0]
    return bool(
        job.selectors and job.selectors.reads_calls and page.endpoints and not page.responses
    )
