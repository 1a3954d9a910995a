"""`scrape`: the records of the pages given, without following links."""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import Fields, config_from, contract_from
from yosoi_browser.api.inputs.pages import Page, PageSource, is_one_page, page_sources, try_pages
from yosoi_browser.api.records import Records
from yosoi_browser.errors import LOOK_FIRST, CaptureError, InputError
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.batches import BatchReader, Read
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import (
    Pipeline,
    raise_for_failed_page,
    raise_for_missing_example,
)
from yosoi_browser.pipeline.serving.page_result import was_not_found
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import redact_url

logger = get_logger(__name__)
PAGES_AT_A_TIME = 16
MAX_PAGES_WAITING = 64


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

    @property
    def records(self) -> list[dict[str, Any]]:
        return self.extraction.records

    @property
    def failed(self) -> bool:
        """Whether a record was dropped, or a page of the wanted kind gave none."""
        return bool(self.extraction.errors) or not (self.records or self.is_another_kind)


class ScrapeResult(Records):
    """A list of the records of all pages, in the order given.

    `pages` has a `ScrapedPage` for each page.
    """

    def __init__(self, pages: Sequence[ScrapedPage] = ()) -> None:
        super().__init__(record for page in pages for record in page.records)
        self.pages = list(pages)

    @property
    def failures(self) -> list[ScrapedPage]:
        return [page for page in self.pages if page.failed]

    @property
    def ok(self) -> bool:
        return not self.failures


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
    pages: list[ScrapedPage] = []

    def take(page: ScrapedPage, capture: PageCapture | None) -> None:
        if capture and is_one_page(url):
            raise_for_failed_page(capture, page.extraction)
            pipeline.raise_for_lost_record(capture, page.extraction)
        pages.append(page)

    await scrape_each(pipeline, page_sources(url), examples, take, must_load=is_one_page(url))
    result = ScrapeResult(pages)
    result.contract = pipeline.contract
    return result


scrape_sync = blocking(scrape)


async def scrape_each(
    pipeline: Pipeline,
    sources: Sequence[PageSource],
    examples: Mapping[str, Any] | None,
    take: Callable[[ScrapedPage, PageCapture | None], None],
    *,
    must_load: bool,
) -> None:
    """Hand each page to `take` as soon as those before it are done.

    Until there is a record, pages wait: only then is one that has none known for no failure.
    """
    if pipeline.contract is None:
        raise InputError("nothing to extract; name a field or give a contract")
    missed_before: set[str] = set()
    waiting: list[Read | ScrapedPage] = []
    has_records = False

    def hand_over() -> None:
        while waiting:
            if isinstance(read := waiting.pop(0), ScrapedPage):
                take(read, None)
            else:
                read = read._replace(is_another_kind=read.is_another_kind and has_records)
                take(_reported(read, missed_before), read.page)

    async with pipeline:
        async for read in _read_all(pipeline, sources, examples, must_load=must_load):
            waiting.append(read)
            has_records |= bool(read.extraction.records)
            if has_records or len(waiting) >= MAX_PAGES_WAITING:
                hand_over()
        hand_over()


async def _read_all(
    pipeline: Pipeline,
    sources: Sequence[PageSource],
    examples: Mapping[str, Any] | None,
    *,
    must_load: bool,
) -> AsyncIterator[Read | ScrapedPage]:
    reader = BatchReader(pipeline)
    # Examples describe the first page, which therefore goes alone.
    starts = [0] * bool(examples) + [*range(bool(examples), len(sources), PAGES_AT_A_TIME)]
    for start, end in pairwise([*starts, len(sources)]):
        pages = await try_pages(sources[start:end], pipeline, examples=examples)
        captures = [page for page in pages if isinstance(page, PageCapture)]
        all_read = iter(await reader.read(captures, examples))
        for source, page in zip(sources[start:end], pages, strict=True):
            if isinstance(page, PageCapture):
                read = next(all_read)
                raise_for_missing_example(read.extraction)
                yield read
            elif isinstance(page, CaptureError) and not (must_load or examples):
                logger.error("%s", page)
                nothing = Extraction(reason=str(page), fits=False)
                yield ScrapedPage(redact_url(str(source)), page.reason, nothing)
            else:
                raise page
        examples = None


def _reported(read: Read, missed_before: set[str]) -> ScrapedPage:
    """A field that is missing is warned of once, and joins `missed_before`."""
    page, extraction, is_another_kind = read
    if is_another_kind:
        extraction = extraction.model_copy(update={"errors": (), "rejected": (), "fits": False})
    warnings = [*map(str, extraction.heals), *extraction.doubts(), *extraction.warnings]
    if page.partial or page.truncated:
        warnings.append(f"the page may not be whole ({page.stop_reason})")
    if extraction.records:
        missing = {n: it for n, it in extraction.fields.items() if was_not_found(it)}
        warnings += [f"no {n}: {it.reason}" for n, it in missing.items() if n not in missed_before]
        missed_before.update(missing)
        errors = [f"record dropped: {error}" for error in dict.fromkeys(extraction.errors)]
    elif is_another_kind:
        errors = []
        warnings.append(f"no record: {extraction.reason}")
    else:
        errors = [f"no record: {extraction.reason}" + f"; {LOOK_FIRST}" * page.ok]
    logger.info("%s: %d record(s)", page.url, len(extraction.records))
    for line in warnings:
        logger.warning("%s: %s", page.url, line)
    for line in errors:
        logger.error("%s: %s", page.url, line)
    return ScrapedPage(page.url, page.outcome, extraction, tuple(warnings), is_another_kind)
