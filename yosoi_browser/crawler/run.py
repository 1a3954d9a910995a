"""A run of a crawl: check what was asked, put the parts together, and stream the pages."""

import contextlib
import dataclasses
import functools
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, TypeAlias, cast
from urllib.parse import urlsplit

import anyio
import anyio.to_thread

from yosoi_browser.browser.options import usable_cores
from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.following import Details
from yosoi_browser.contract.spelling import Spelling
from yosoi_browser.crawler.extracting import Extractor
from yosoi_browser.crawler.frontier.scope import Scope, matches_any
from yosoi_browser.crawler.given_pages import GivenPages
from yosoi_browser.crawler.jobs import Fetcher, WorkerSettings
from yosoi_browser.crawler.lists.joining import split_examples
from yosoi_browser.crawler.lists.walking import ListWalk
from yosoi_browser.crawler.loop import CrawlLoop
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.policy.default import Commit, LoadPolicy
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.politeness.addresses import is_private
from yosoi_browser.crawler.politeness.fetcher import PoliteFetcher
from yosoi_browser.crawler.politeness.pacing import Pacer
from yosoi_browser.crawler.politeness.ramp import Ramp
from yosoi_browser.crawler.refresh.targets import Target, open_target
from yosoi_browser.crawler.refresh.unchanged_pages import UnchangedPages
from yosoi_browser.crawler.rereading.earlier_crawl import EarlierCrawl
from yosoi_browser.crawler.rereading.rereader import Rereader
from yosoi_browser.crawler.rereading.staging import CrawlCopy, open_copy
from yosoi_browser.crawler.samples import SAMPLE_SIZE, SAMPLE_SIZE_OF_A_SCRAPE
from yosoi_browser.crawler.sampling import Sampler
from yosoi_browser.crawler.storage.database import (
    open_database,
    storage_errors_explained,
)
from yosoi_browser.crawler.storage.history import stored_records
from yosoi_browser.crawler.storage.markdown_files import (
    MARKDOWN,
    prepare_for_markdown,
    record_formats,
    start_markdown_over,
)
from yosoi_browser.crawler.storage.outputs import check_formats, write_outputs
from yosoi_browser.crawler.storage.state import CrawlState, claim
from yosoi_browser.crawler.storage.visitors import other_flags, visitor_of
from yosoi_browser.crawler.stream import CrawlStream
from yosoi_browser.crawler.totals import sum_up
from yosoi_browser.crawler.visiting import Recorder, Visitor
from yosoi_browser.differences.records import RecordChange
from yosoi_browser.errors import InputError, cure_for_extra, first_error
from yosoi_browser.extraction.examples import checked_examples
from yosoi_browser.net.failed_calls import LONGEST_PAUSE
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import origin_of
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

OpenFetcher: TypeAlias = Callable[[WorkerSettings], contextlib.AbstractAsyncContextManager[Fetcher]]

MAX_ORIGINS_LOOKED_UP = 100
# Ctrl-C has to be quick. Past this size the files wait for the run that completes.
MAX_PAGES_WRITTEN_ON_INTERRUPT = 10_000


@contextlib.asynccontextmanager
async def run_crawl(
    start: Sequence[str | Request] | GivenPages | EarlierCrawl,
    pipeline: Pipeline,
    options: CrawlOptions,
    examples: Mapping[str, Any] | None,
    open_fetcher: OpenFetcher | None = None,
    details: Details | None = None,
    recorder: Recorder | None = None,
    longest_pause: float = LONGEST_PAUSE,
) -> AsyncIterator[CrawlStream]:
    """With `details`, the pipeline has the contract of the rows.

    `recorder` writes the session that `options.record` names, in place of the usual one. A site
    that asks for more than `longest_pause` seconds is asked no further.
    """
    contract, config = details.whole if details else pipeline.contract, pipeline.config
    if isinstance(start, GivenPages):
        given, requests, urls = start, start.requests, start.urls
    elif isinstance(start, EarlierCrawl):
        given, requests, urls = None, [*map(Request, start.start_urls)], start.start_urls
    else:
        given, requests = None, [*map(config.browser.request_of, start)]
        urls = [request.url for request in requests]
    examples, detail_examples = split_examples(details, examples) if details else (examples, None)
    options = _checked(requests, pipeline, options, examples)
    settings = await _worker_settings(urls, pipeline, options, given)
    opener = open_fetcher or (_opener_for(options) if urls else _no_site)
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(options.out or stack.enter_context(TemporaryDirectory())).expanduser()
        stack.enter_context(storage_errors_explained(folder))
        await stack.enter_async_context(pipeline)
        if options.paginate and pipeline.contract:
            pipeline.learner.marks_rows = True
        for url in urls[:1] if pipeline.contract else ():
            pipeline.cached(url)  # a broken cache is reported before anything is changed
        of_details = None
        if details:
            of_details = Pipeline(
                config, details.of_pages, pipeline.force, redactor=pipeline.redactor
            )
            await stack.enter_async_context(of_details)
        session = None
        if options.record and not recorder:
            from yosoi_browser.regression.session_recorder import SessionRecorder

            session = SessionRecorder(Path(options.record), pipeline, options.scrub, of_details)
        if isinstance(start, EarlierCrawl):
            target, state = _open_copy(stack, folder, urls, contract, options, settings)
        else:
            target, state = _open(
                stack, folder, requests, contract, options, settings, config, given
            )
        database, options = state.database, state.options
        database.remember("spelling", dataclasses.asdict(Spelling.of(contract, details)))
        if not (state.is_read_again and database.recall("window_width")):
            database.remember("window_width", config.browser.viewport[0])
        target.begin(state)
        settings = dataclasses.replace(
            settings, markdown=MARKDOWN in options.formats, whole_page=options.whole_page
        )
        stream = CrawlStream(state.summary)
        try:
            async with opener(settings) as fetcher:
                sample_size = SAMPLE_SIZE_OF_A_SCRAPE if given else SAMPLE_SIZE
                extractor = Extractor(pipeline, sample_size, options.records_at)
                loads, policy = _loading(state, fetcher, settings, extractor, longest_pause)
                if options.paginate:
                    loads.list_extractor = extractor
                if details and of_details:
                    loads.extractor = Extractor(of_details)
                    loads.finds_row_links = not details.link_field
                rereader = None
                if isinstance(target, CrawlCopy) and contract:
                    rereader = Rereader(loads, target, settings, contract)
                    if not (pipeline.force or options.paginate):
                        rereader.spare_other_kinds()
                    rereader.add_examples(pipeline, examples, of_details=False)
                    rereader.add_examples(of_details or pipeline, detail_examples, of_details=True)
                else:
                    loads.examples, loads.detail_examples = examples, detail_examples
                unchanged = UnchangedPages(loads, config, target.old)
                walk = ListWalk(state, details) if options.paginate else None
                deliver, recorder = stream._send.send, recorder or session
                visitor = Visitor(loads, policy, deliver, unchanged, recorder, walk, rereader)
                loop = CrawlLoop(visitor, [request.url for request in requests])
                async with stream._fed_by(loop, folder):
                    yield stream
        except BaseExceptionGroup as errors:
            error = first_error(errors)
            raise error from error.__cause__
        finally:
            pipelines = filter(None, (pipeline, of_details))
            state.summary.discoveries = sum(each.counts["discoveries"] for each in pipelines)
            state.summary.notes += session.summary() if session else []
            streamed = state.summary.records
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(_conclude, state, target, contract, config)
            if options.out is None and (details or state.summary.records != streamed):
                stream._final_records = [*stored_records(database)]


def _open(
    stack: contextlib.AsyncExitStack,
    folder: Path,
    requests: Sequence[Request],
    contract: type[Contract] | None,
    options: CrawlOptions,
    settings: WorkerSettings,
    config: Config,
    given: GivenPages | None,
) -> tuple[Target, CrawlState]:
    claim_it = functools.partial(
        claim, folder=folder, requests=requests, contract=contract, options=options
    )
    target = stack.enter_context(open_target(folder, options, claim_it))
    database = stack.enter_context(open_database(target.folder))
    options = prepare_for_markdown(database, target.options)
    who, is_recorded = visitor_of(config.browser), _recorded_pages(config)
    state = CrawlState.resume(
        database,
        target.folder,
        requests,
        contract,
        options,
        settings.redactor,
        is_recorded,
        given,
        who,
    )
    if flags := target.old and other_flags(target.old, who):
        state.summary.notes.append(f"the earlier crawl had a different {' and '.join(flags)}")
    return target, state


def _open_copy(
    stack: contextlib.AsyncExitStack,
    folder: Path,
    urls: Sequence[str],
    contract: type[Contract] | None,
    options: CrawlOptions,
    settings: WorkerSettings,
) -> tuple[Target, CrawlState]:
    copy = stack.enter_context(open_copy(folder, options))
    database = stack.enter_context(open_database(copy.folder))
    options = prepare_for_markdown(database, start_markdown_over(database, options))
    return copy, CrawlState.to_read_again(
        database, copy.folder, urls, contract, options, settings.redactor
    )


def _loading(
    state: CrawlState,
    fetcher: Fetcher,
    settings: WorkerSettings,
    extractor: Extractor,
    longest_pause: float,
) -> tuple[PageLoads, Callable[[PageLoads, Commit], LoadPolicy]]:
    options = state.options
    is_local = not (options.cluster or options.workers)
    ramp = Ramp(usable_cores()) if options.fast and is_local else None
    pacer = Pacer(options, lambda: fetcher.capacity, ramp)
    count_retry = functools.partial(state.page_store.count, "retries")
    polite_fetcher = PoliteFetcher(fetcher, pacer, options, count_retry, longest_pause)
    loads = PageLoads(state, polite_fetcher, pacer, extractor, Sampler(state))
    if not options.fast:
        return loads, LoadPolicy
    from yosoi_browser.crawler.policy.fast import FastPolicy
    from yosoi_browser.crawler.policy.shortcuts import Shortcuts

    shortcuts = Shortcuts(ramp.places if ramp else None)
    needs_markup = settings.markdown or settings.returns_captures
    return loads, functools.partial(FastPolicy, shortcuts=shortcuts, needs_markup=needs_markup)


def _conclude(
    state: CrawlState, target: Target, contract: type[Contract] | None, config: Config
) -> None:
    summary = state.summary
    is_large = summary.folder and summary.pages > MAX_PAGES_WRITTEN_ON_INTERRUPT
    if is_large and summary.stopped_by == "interrupt":
        summary.notes.append("all is kept in crawl.db; the other files follow when the crawl ends")
        return
    totals = sum_up(state, contract)

    def write(changes: Sequence[RecordChange] | None) -> None:
        write_outputs(state, totals, contract, config, changes)

    target.conclude(state, write)


def _recorded_pages(config: Config) -> Callable[[str], bool] | None:
    if not config.replay:
        return None
    from yosoi_browser.replay import open_replay

    return open_replay(config.replay).has_page


def _checked(
    requests: Sequence[Request],
    pipeline: Pipeline,
    options: CrawlOptions,
    examples: Mapping[str, Any] | None,
) -> CrawlOptions:
    """Refuse what cannot work, before any file is touched. Gives the options that apply."""
    contract = pipeline.contract
    if not requests:
        raise InputError("no URL was given; give one, or --urls FILE")
    if contract is None and (examples or options.unique or record_formats(options.formats)):
        raise InputError(
            "examples, --unique and --format need records; add a --field or --contract"
        )
    if contract:
        checked_examples(contract.field_specs(), examples)
        for name in set(options.unique) - contract.model_fields.keys() - {"_url"}:
            fields = ", ".join(contract.model_fields)
            raise InputError(f"--unique {name} is not a field; choose from {fields}")
    Scope(options)
    matches_any(options.records_at, "")
    check_formats(options.formats, contract)
    if pipeline.config.replay and options.record:
        raise InputError("--record needs the live site and --replay closes it; give one")
    if pipeline.config.replay and options.cluster:
        raise InputError("a cluster's workers cannot read --replay's folder; use --workers")
    browser = pipeline.config.browser
    if options.fast and (options.record or pipeline.config.replay or browser.hook):
        logger.warning(
            "--fast is off: recording, replaying and hooks need a fresh load of each page"
        )
        options = dataclasses.replace(options, fast=False)
    if pipeline.config.replay:
        options = dataclasses.replace(
            options, ignore_robots=True, sitemap=False, delay=0, retries=0
        )
    return dataclasses.replace(options, concurrency=options.concurrency or browser.concurrency)


async def _worker_settings(
    urls: Sequence[str], pipeline: Pipeline, options: CrawlOptions, given: GivenPages | None
) -> WorkerSettings:
    config = pipeline.config
    origins = tuple(dict.fromkeys(map(origin_of, urls)))
    began_in_private = config.replay or (
        len(origins) <= MAX_ORIGINS_LOOKED_UP and await _all_private(origins)
    )
    browser = dataclasses.replace(
        config.browser,
        concurrency=options.concurrency,
        header_origins=config.browser.header_origins or origins,
    )
    keeps_captures = options.keep_captures or (given and given.keeps_captures)
    return WorkerSettings(
        browser,
        redactor=pipeline.redactor,
        replay=Path(config.replay).resolve() if config.replay else None,
        fast=options.fast,
        record=bool(options.record),
        scrub=tuple(options.scrub),
        returns_captures=bool(options.record or keeps_captures or config.debug),
        keeps_pages=options.keep_pages and options.out is not None,
        private_origins=None if began_in_private else frozenset(origins),
        urls_with_credentials=tuple(url for url in urls if urlsplit(url).username is not None),
    )


async def _all_private(origins: Sequence[str]) -> bool:
    for origin in origins:
        if not await is_private(origin):
            return False
    return True


def _no_site(settings: WorkerSettings) -> contextlib.AbstractAsyncContextManager[Fetcher]:
    """Saved pages are never fetched, so nothing of a browser has to be imported for them."""
    return contextlib.nullcontext(cast(Fetcher, SimpleNamespace(capacity=1)))


def _opener_for(options: CrawlOptions) -> OpenFetcher:
    if not (options.cluster or options.workers):
        from yosoi_browser.crawler.loaders.worker import open_worker

        return open_worker
    try:
        from yosoi_browser.crawler.cluster.fetcher import open_cluster
    except ModuleNotFoundError:
        raise InputError(f"a cluster needs Dask; {cure_for_extra('cluster')}") from None
    return lambda settings: open_cluster(settings, options.cluster, options.workers)
