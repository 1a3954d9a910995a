"""`crawl`: a site's records, page by page or all at once."""

import contextlib
import dataclasses
import json
from collections.abc import Generator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from anyio.from_thread import start_blocking_portal

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import Fields, config_from, contract_from, field_names
from yosoi_browser.api.inputs.url_lists import read_urls
from yosoi_browser.api.records import Records
from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.following import Details
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.rereading.earlier_crawl import EarlierCrawl
from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.crawler.storage.outputs import check_formats, output_files
from yosoi_browser.crawler.stream import CrawlStream
from yosoi_browser.errors import InputError
from yosoi_browser.net.urls import parse_url
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.store.files import refuse_to_replace


class CrawlResult(Records):
    """A list of the records of a whole crawl, with those of earlier runs in its folder.

    `summary` is its `CrawlSummary`, and `failures` has a `CrawledPage` for each page that failed.
    """

    def __init__(
        self,
        records: Iterable[dict[str, Any]],
        summary: CrawlSummary,
        failures: Iterable[CrawledPage],
    ) -> None:
        super().__init__(records)
        self.summary = summary
        self.failures = list(failures)
        """The pages that failed in this run."""

    @property
    def ok(self) -> bool:
        """Whether nothing that was asked for is lost. `summary.losses` says what is."""
        return not self.summary.losses


class Crawl(contextlib.AbstractAsyncContextManager[CrawlStream]):
    """Iterate it, or enter it with `async with`, for its pages. `await` it for a `CrawlResult`."""

    def __init__(
        self,
        run: contextlib.AbstractAsyncContextManager[CrawlStream],
        contract: type[Contract] | None = None,
    ) -> None:
        self._run = run
        self._contract = contract
        self.summary: CrawlSummary | None = None
        """Once a `for` loop over it has begun."""

    async def __aenter__(self) -> CrawlStream:
        return await self._run.__aenter__()

    async def __aexit__(self, *error: Any) -> bool | None:
        return await self._run.__aexit__(*error)

    def __await__(self) -> Generator[Any, None, CrawlResult]:
        return self._to_the_end().__await__()

    def __iter__(self) -> Iterator[CrawledPage]:
        """The crawl runs in another thread. Leaving the loop stops it, and writes its files."""
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(self) as pages:
            self.summary = pages.summary
            while page := portal.call(_next_page, pages):
                yield page

    def __aiter__(self) -> NoReturn:
        raise InputError("a crawl has to be closed; write `async with crawl(...) as pages` first")

    async def _to_the_end(self) -> CrawlResult:
        records: list[dict[str, Any]] = []
        failures = []
        async with self as pages:
            async for page in pages:
                if page.is_correction:
                    records = [record for record in records if record["_url"] != page.url]
                records += [] if pages.summary.folder else page.records
                if page.failed:
                    failures.append(page)
        records = pages._final_records or records
        if (folder := pages.summary.folder) and (folder / "records.jsonl").is_file():
            with (folder / "records.jsonl").open("rb") as lines:
                records = [*map(json.loads, lines)]
        result = CrawlResult(records, pages.summary, failures)
        result.contract = self._contract
        return result


async def _next_page(pages: CrawlStream) -> CrawledPage | None:
    return await anext(pages, None)


def crawl(
    urls: Iterable[str] | str | Path,
    contract: Fields | None = None,
    *,
    fields: Fields | None = None,
    root: str | None = None,
    detail: Fields | None = None,
    follow: str | None = None,
    config: Config | None = None,
    examples: Mapping[str, Any] | None = None,
    force: bool = False,
    options: CrawlOptions | None = None,
    **overrides: Any,
) -> Crawl:
    """Crawl from `urls`, or from the URLs in the file that a `Path` names.

    `await` it for a `CrawlResult`. For a stream of `CrawledPage`, loop over it with `for`, or enter
    it with `async with`. Leaving the loop or the block stops the crawl and writes its files.

    `examples` are values on the first page. `detail` has the fields to read on the page that each
    row links to, and `follow` names that link. Further keywords are fields of `CrawlOptions`, of
    `Config` or of `BrowserOptions`.
    """
    names = field_names(CrawlOptions)
    own = {name: overrides.pop(name) for name in names & overrides.keys()}
    config = config_from(
        config, overrides, (*names, "contract", "fields", "root", "examples", "detail", "follow")
    )
    options = dataclasses.replace(options or CrawlOptions(), **own)
    given = read_urls(urls) if isinstance(urls, Path) else [urls] if isinstance(urls, str) else urls
    if isinstance(urls, Path) and options.out:
        refuse_as_output(urls, Path(options.out))
    whole = contract_from(contract, fields, root, examples)
    return crawl_of(
        [*map(parse_url, given)], whole, detail, follow, config, examples, force, options
    )


def crawl_of(
    start: list[str] | EarlierCrawl,
    whole: type[Contract] | None,
    detail: Fields | None,
    follow: str | None,
    config: Config,
    examples: Mapping[str, Any] | None,
    force: bool,
    options: CrawlOptions,
) -> Crawl:
    if details := _details(whole, detail, follow):
        if isinstance(start, EarlierCrawl) and not options.paginate:
            raise InputError("details are read for a list's rows; crawl the list with --paginate")
        whole, options = details.whole, dataclasses.replace(options, paginate=True)
        check_formats(options.formats, whole)
        for name in {*options.unique} & (whole.model_fields.keys() - details.of_rows.model_fields):
            raise InputError(f"--unique {name} is a detail; name a field of the row, such as url")
    pipeline = Pipeline(config, details.of_rows if details else whole, force)
    return Crawl(run_crawl(start, pipeline, options, examples, details=details), whole)


def refuse_as_output(url_file: Path, out: Path) -> None:
    for path in output_files(out.expanduser()):
        refuse_to_replace(path, [url_file])


def _details(
    contract: type[Contract] | None, detail: Fields | None, follow: str | None
) -> Details | None:
    declared = Details.declared_in(contract) if contract else None
    of_pages = contract_from(detail, None, None, None) if detail else None
    if of_pages is None:
        if follow and not declared:
            raise InputError("--follow names the link to a row's details; add --detail FIELD")
        return declared and dataclasses.replace(declared, follow=follow or declared.follow)
    if declared:
        raise InputError("--detail and Follow() both describe the details; give only one of them")
    if contract is None:
        raise InputError("--detail adds to a list's rows; add --root auto and a --field")
    return Details.beside(contract, of_pages, follow)


crawl_sync = blocking(crawl)
