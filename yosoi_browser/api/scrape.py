"""`scrape`: the records of the pages given, without following links."""

import contextlib
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import Fields, config_from, contract_from
from yosoi_browser.api.inputs.pages import Page, PageSource, is_one_page, page_sources
from yosoi_browser.api.inputs.saved_pages import read_page
from yosoi_browser.api.records import Records
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.given_pages import GivenPages, GivenResult, OpenPage
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.results import CrawlSummary
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.crawler.stream import CrawlStream
from yosoi_browser.differences.crawls import GONE_STATUSES
from yosoi_browser.errors import LOOK_FIRST, CaptureError, CrawlError, InputError
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.net.request import Request
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.pipeline.serving.page_result import was_not_found
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.selectors.snapshot import CacheVerdict

logger = get_logger(__name__)


@dataclass(frozen=True)
class ScrapedPage:
    """One page of a `scrape`: its records, or why it has none."""

    url: str
    outcome: Outcome
    extraction: Extraction = field(repr=False)
    """Each field's verdict and selector, and the reason if there is no record."""
    warnings: tuple[str, ...] = ()
    is_another_kind: bool = False
    """Whether other pages gave records, and the contract does not describe this one."""
    errors: tuple[str, ...] = field(default=(), kw_only=True)
    """What was lost on this page."""
    is_gone: bool = field(default=False, kw_only=True)
    """Whether the site says that there is no such page."""

    @property
    def records(self) -> list[dict[str, Any]]:
        return self.extraction.records

    @property
    def failed(self) -> bool:
        """Whether it could not be had, a record was dropped, or it should have given one."""
        return bool(self.errors)


class ScrapeResult(Records):
    """A list of the records of all pages, in the order given.

    `pages` has a `ScrapedPage` for each page, and `summary` is a `CrawlSummary` of them all.
    """

    def __init__(
        self, pages: Sequence[ScrapedPage] = (), summary: CrawlSummary | None = None
    ) -> None:
        super().__init__(record for page in pages for record in page.records)
        self.pages = list(pages)
        self.summary = summary or CrawlSummary()

    @property
    def failures(self) -> list[ScrapedPage]:
        return [page for page in self.pages if page.failed]

    @property
    def ok(self) -> bool:
        """Whether nothing that was asked for is lost. `summary.losses` says what is."""
        return not (self.failures or self.summary.losses)


async def scrape(
    url: Page | Iterable[Page],
    contract: Fields | None = None,
    config: Config | None = None,
    *,
    fields: Fields | None = None,
    root: str | None = None,
    examples: Mapping[str, Any] | None = None,
    force: bool = False,
    **options: Any,
) -> ScrapeResult:
    """The records of one page or of many: URLs, saved files or captures.

    One page that fails raises `CaptureError` or `InvalidRecordError`. Of a list, such pages are in
    the result's `failures`. `examples` are values on the first page. Further keywords are fields
    of `Config` or of `BrowserOptions`.
    """
    config = config_from(config, options, ("contract", "fields", "root", "examples", "force"))
    pipeline = Pipeline(config, contract_from(contract, fields, root, examples), force)
    if pipeline.contract is None:
        raise InputError("nothing to extract; name a field or give a contract")
    run = ScrapeRun(pipeline, page_sources(url), examples)
    async with run.opening() as pages:
        async for _ in pages:
            pass
    result = run.result()
    log_pages(result.pages)
    if is_one_page(url) and (page := result.pages[0]).failed:
        raise_unless_loaded(page)
        pipeline.raise_for_lost_record(page.url, page.extraction)
    return result


scrape_sync = blocking(scrape)


class ScrapeRun:
    """A crawl that follows no link. A later page may correct any record, so all come at the end."""

    def __init__(
        self,
        pipeline: Pipeline,
        sources: Sequence[PageSource | Request],
        examples: Mapping[str, Any] | None = None,
        *,
        keeps_captures: bool = False,
    ) -> None:
        self._pipeline, self._sources, self._examples = pipeline, sources, examples
        self.given = GivenPages([*map(self._given, sources)], keeps_captures=keeps_captures)
        self._summary = CrawlSummary()
        self._why_stopped = "the run was interrupted"

    def _given(self, source: PageSource | Request) -> Request | OpenPage:
        if isinstance(source, PageCapture):
            return lambda: source
        if isinstance(source, Path):
            return partial(read_page, source)
        return self._pipeline.config.browser.request_of(source)

    @contextlib.asynccontextmanager
    async def opening(
        self, options: Mapping[str, Any] | None = None, **how: Any
    ) -> AsyncIterator[CrawlStream]:
        """`options` are further fields of `CrawlOptions`, and `how` is for `run_crawl`."""
        # The pages were named one by one, as in a browser's address bar.
        chosen = CrawlOptions(
            max_depth=0, max_pages=len(self._sources), ignore_robots=True, **(options or {})
        )
        try:
            async with run_crawl(
                self.given, self._pipeline, chosen, self._examples, **how
            ) as pages:
                self._summary = pages.summary
                yield pages
        except CrawlError as error:
            self._why_stopped = str(error)

    def result(self) -> ScrapeResult:
        """Raises `CaptureError` if the page that the examples describe could not be had."""
        result = ScrapeResult([*self._pages()], self._summary)
        result.contract = self._pipeline.contract
        if self._examples:
            raise_unless_loaded(result.pages[0])
        return result

    def _pages(self) -> Iterator[ScrapedPage]:
        missed_before: set[str] = set()
        for source, found in zip(self._sources, self.given.results(), strict=True):
            if found is None:
                url = source.url if isinstance(source, PageCapture | Request) else str(source)
                yield self._failed(self._unreached(self._pipeline.redactor.url(url)))
            elif found.page.ok:
                yield self._read(found, missed_before)
            else:
                yield self._failed(found.page)

    def _unreached(self, url: str) -> FetchedPage:
        if self._summary.stopped_by == "retry_after":
            return FetchedPage(url, "http_error", "its site wants a long pause; try again later")
        return FetchedPage(url, "failed", f"it was not read, since {self._why_stopped}")

    def _failed(self, page: FetchedPage) -> ScrapedPage:
        reason, status = page.reason or page.outcome, page.response.status
        if status:
            reason = f"the page is not the one asked for: {page.outcome} (status {status})"
            if page.reason and page.outcome != "http_error":
                reason += f": {page.reason}"
        specs = self._pipeline.contract.field_specs() if self._pipeline.contract else ()
        unread = FieldResult(verdict=CacheVerdict.STALE, reason=reason)
        nothing = Extraction(
            fields={spec.name: unread for spec in specs}, reason=reason, fits=False
        )
        is_gone = status in GONE_STATUSES or page.outcome == "not_found"
        return ScrapedPage(page.url, page.outcome, nothing, errors=(reason,), is_gone=is_gone)

    def _read(self, found: GivenResult, missed_before: set[str]) -> ScrapedPage:
        """A field that is missing is warned of once, and joins `missed_before`."""
        page, read = found.page, found.page.reading.extraction or Extraction()
        warnings = [*map(str, read.heals), *read.doubts(), *read.warnings]
        if page.response.partial or page.response.truncated:
            warnings.append(f"the page may not be whole ({page.response.stop_reason})")
        errors, is_another_kind = [], False
        if read.records or self._pipeline.contract is None:
            for name, result in read.fields.items():
                if was_not_found(result) and name not in missed_before:
                    warnings.append(f"no {name}: {result.reason}")
                    missed_before.add(name)
            errors = [f"record dropped: {error}" for error in dict.fromkeys(read.errors)]
        elif found.is_empty_list:
            warnings.append("its list has no rows")
        elif found.is_lost or self._summary.losses["no_record"]:
            errors = [f"no record: {read.reason}; {LOOK_FIRST}"]
        else:
            is_another_kind = True
            read = read.model_copy(update={"errors": (), "rejected": (), "fits": False})
            warnings.append(f"no record: {read.reason}")
        return ScrapedPage(
            page.url, "ok", read, tuple(warnings), is_another_kind, errors=tuple(errors)
        )


def raise_unless_loaded(page: ScrapedPage) -> None:
    if page.outcome != "ok":
        raise CaptureError(about(page, page.errors[0]), page.outcome)


def about(page: ScrapedPage, line: str) -> str:
    """A browser's error names its URL already."""
    return line if page.outcome != "ok" and page.url in line else f"{page.url}: {line}"


def log_pages(pages: Iterable[ScrapedPage]) -> None:
    for page in pages:
        for line in page.warnings:
            logger.warning("%s", about(page, line))
        for line in page.errors:
            logger.error("%s", about(page, line))
