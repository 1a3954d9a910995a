"""A run of a crawl: check what was asked, put the parts together, and stream the pages."""

import contextlib
import dataclasses
import functools
import json
import operator
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import anyio
import anyio.to_thread

from yosoi_browser.browser.options import usable_cores
from yosoi_browser.contract.following import Details
from yosoi_browser.crawler.extracting import Extractor
from yosoi_browser.crawler.frontier.scope import Scope
from yosoi_browser.crawler.jobs import Fetcher, WorkerSettings
from yosoi_browser.crawler.lists.endings import sum_up_lists
from yosoi_browser.crawler.lists.joining import split_examples
from yosoi_browser.crawler.lists.walking import ListWalk
from yosoi_browser.crawler.loaders.worker import open_worker
from yosoi_browser.crawler.loop import CrawlLoop
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.policy.default import LoadPolicy
from yosoi_browser.crawler.policy.fast import FastPolicy
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.policy.shortcuts import Shortcuts
from yosoi_browser.crawler.politeness.addresses import is_private
from yosoi_browser.crawler.politeness.fetcher import PoliteFetcher
from yosoi_browser.crawler.politeness.pacing import Pacer
from yosoi_browser.crawler.politeness.ramp import Ramp
from yosoi_browser.crawler.refresh.promotion import discard_refresh, promote
from yosoi_browser.crawler.refresh.refresh import refreshing
from yosoi_browser.crawler.refresh.unchanged_pages import UnchangedPages
from yosoi_browser.crawler.sampling import Sampler
from yosoi_browser.crawler.storage.database import (
    open_database,
    storage_errors_explained,
)
from yosoi_browser.crawler.storage.markdown_files import (
    MARKDOWN,
    prepare_for_markdown,
    record_formats,
)
from yosoi_browser.crawler.storage.outputs import check_formats, remove_outputs, write_outputs
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.crawler.stream import CrawlStream
from yosoi_browser.crawler.visiting import Visitor
from yosoi_browser.errors import InputError, cure_for_extra, first_error
from yosoi_browser.extraction.examples import checked_examples
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import origin_of
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redactor

logger = get_logger(__name__)

OpenFetcher: TypeAlias = Callable[[WorkerSettings], contextlib.AbstractAsyncContextManager[Fetcher]]

MAX_ORIGINS_LOOKED_UP = 100


@contextlib.asynccontextmanager
async def run_crawl(
    start: Sequence[str | Request],
    pipeline: Pipeline,
    options: CrawlOptions,
    examples: Mapping[str, Any] | None,
    open_fetcher: OpenFetcher | None = None,
    details: Details | None = None,
) -> AsyncIterator[CrawlStream]:
    """With `details`, the pipeline has the contract of the rows."""
    contract = details.whole if details else pipeline.contract
    open_fetcher = open_fetcher or _opener_for(options)
    requests = [*map(pipeline.config.browser.request_of, start)]
    urls = [request.url for request in requests]
    examples, detail_examples = split_examples(details, examples) if details else (examples, None)
    options = _checked(urls, pipeline, options, examples)
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(
            options.out or stack.enter_context(tempfile.TemporaryDirectory())
        ).expanduser()
        stack.enter_context(storage_errors_explained(folder))
        await stack.enter_async_context(pipeline)
        if options.paginate and pipeline.contract:
            pipeline.learner.marks_rows = True
        extractor = Extractor(pipeline)
        extractor.selectors_for(urls[0])  # a broken cache is reported before anything is changed
        list_extractor, of_details = extractor if options.paginate else None, None
        if details:
            of_details = Pipeline(pipeline.config, details.of_pages, pipeline.force)
            extractor = Extractor(await stack.enter_async_context(of_details))
        session = is_recorded = None
        if options.record:
            from yosoi_browser.regression.session_recorder import SessionRecorder

            session = SessionRecorder(Path(options.record), pipeline, options.scrub, of_details)
        if pipeline.config.replay:
            from yosoi_browser.replay import open_replay

            is_recorded = open_replay(pipeline.config.replay).has_page
        refresh = None
        if not promote(folder) and options.refresh:  # else the refresh that was asked for is done
            refresh = stack.enter_context(refreshing(folder, requests, contract, options))
            folder, options = refresh.staging, refresh.options
        database = stack.enter_context(open_database(folder, fresh=options.fresh))
        if options.fresh:
            discard_refresh(folder)
            remove_outputs(folder)
        options = prepare_for_markdown(database, options)
        state = CrawlState.resume(database, folder, requests, contract, options, is_recorded)
        stream = CrawlStream(state.summary)
        if refresh:
            refresh.begin(state)
        settings = await _worker_settings(urls, pipeline.config, options)
        try:
            async with open_fetcher(settings) as fetcher:
                is_local = not (options.cluster or options.workers)
                ramp = Ramp(usable_cores()) if options.fast and is_local else None
                pacer = Pacer(options, lambda: fetcher.capacity, ramp)
                count_retry = functools.partial(state.page_store.count, "retries")
                polite_fetcher = PoliteFetcher(fetcher, pacer, options, count_retry)
                loads = PageLoads(
                    state,
                    polite_fetcher,
                    pacer,
                    extractor,
                    Sampler(state),
                    examples,
                    list_extractor=list_extractor,
                    detail_examples=detail_examples,
                    finds_row_links=bool(details and not details.link_field),
                )
                fast = functools.partial(
                    FastPolicy,
                    shortcuts=Shortcuts(ramp.places if ramp else None),
                    needs_markup=settings.markdown or settings.returns_captures,
                )
                policy = fast if options.fast else LoadPolicy
                unchanged = UnchangedPages(loads, pipeline.config, refresh.old if refresh else None)
                walk = ListWalk(state, details) if options.paginate else None
                visitor = Visitor(loads, policy, stream._send.send, unchanged, session, walk)
                async with stream._fed_by(CrawlLoop(visitor, urls), folder):
                    yield stream
        except BaseExceptionGroup as errors:
            error = first_error(errors)
            raise error from error.__cause__
        finally:
            state.summary.discoveries = pipeline.counts["discoveries"]
            state.summary.discoveries += of_details.counts["discoveries"] if of_details else 0
            if options.paginate:
                sum_up_lists(state)
            if details and options.out is None:
                rows = database.execute("SELECT data FROM records ORDER BY page, position")
                stream._joined = [json.loads(data) for (data,) in rows]
            state.summary.notes += session.summary() if session else []
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(
                    refresh.conclude if refresh else operator.call,
                    write_outputs,
                    state,
                    Redactor(keep=settings.browser.keep),
                    contract,
                    pipeline.config.audit,
                )


def _checked(
    urls: Sequence[str],
    pipeline: Pipeline,
    options: CrawlOptions,
    examples: Mapping[str, Any] | None,
) -> CrawlOptions:
    """Refuse what cannot work, before any file is touched. Gives the options that apply."""
    contract = pipeline.contract
    if not urls:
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
        options = dataclasses.replace(options, ignore_robots=True, sitemap=False, delay=0)
    return dataclasses.replace(options, concurrency=options.concurrency or browser.concurrency)


async def _worker_settings(
    urls: Sequence[str], config: Config, options: CrawlOptions
) -> WorkerSettings:
    origins = tuple(dict.fromkeys(map(origin_of, urls)))
    began_in_private = config.replay or (
        len(origins) <= MAX_ORIGINS_LOOKED_UP and await _all_private(origins)
    )
    browser = dataclasses.replace(
        config.browser,
        concurrency=options.concurrency,
        header_origins=config.browser.header_origins or origins,
    )
    return WorkerSettings(
        browser,
        replay=Path(config.replay).resolve() if config.replay else None,
        fast=options.fast,
        record=bool(options.record),
        scrub=tuple(options.scrub),
        returns_captures=bool(options.record or options.keep_captures or config.debug),
        markdown=MARKDOWN in options.formats,
        private_origins=None if began_in_private else frozenset(origins),
        urls_with_credentials=tuple(url for url in urls if urlsplit(url).username is not None),
    )


async def _all_private(origins: Sequence[str]) -> bool:
    for origin in origins:
        if not await is_private(origin):
            return False
    return True


def _opener_for(options: CrawlOptions) -> OpenFetcher:
    if not (options.cluster or options.workers):
        return open_worker
    try:
        from yosoi_browser.crawler.cluster.fetcher import open_cluster
    except ModuleNotFoundError:
        raise InputError(f"a cluster needs Dask; {cure_for_extra('cluster')}") from None
    return lambda settings: open_cluster(settings, options.cluster, options.workers)
