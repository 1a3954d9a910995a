"""`record`: save pages with their traffic, as a session that `check` and pytest replay."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import Fields, as_texts, config_from, contract_from
from yosoi_browser.api.inputs.pages import page_sources
from yosoi_browser.api.scrape import ScrapeRun, about
from yosoi_browser.crawler.loaders.worker import worker_in
from yosoi_browser.crawler.results import describe_losses
from yosoi_browser.errors import CrawlError, InputError
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.regression.record import RecordingRun, RecordResult


async def record(
    url: str | Iterable[str],
    contract: Fields | None = None,
    config: Config | None = None,
    *,
    session: Path | str | None = None,
    fields: Fields | None = None,
    root: str | None = None,
    examples: Mapping[str, Any] | None = None,
    scrub: str | Iterable[str] = (),
    force: bool = False,
    **options: Any,
) -> RecordResult:
    """Record one URL or many into the folder `session`, and prove that each replays.

    `scrub` has regular expressions for further secrets. The other arguments are those of `scrape`.
    """
    if session is None:
        raise InputError("no folder was given for the recording; add session='DIR'")
    config = config_from(
        config, options, ("contract", "fields", "root", "examples", "session", "scrub")
    )
    # A picture that is not loaded cannot be seen to fail.
    config = replace(config, browser=replace(config.browser, images=True))
    urls = page_sources(url)
    if not all(isinstance(one, str) for one in urls):
        raise InputError("a saved page has no traffic to record; give its URL")
    pipeline = Pipeline(config, contract_from(contract, fields, root, examples), force)
    folder, patterns = Path(session).expanduser(), as_texts(scrub)
    run = ScrapeRun(pipeline, urls, examples)
    recording = RecordingRun(pipeline, run.given.requests, folder, patterns)
    async with run.opening(
        {"record": folder, "scrub": patterns},
        open_fetcher=lambda settings: worker_in(pipeline.browser, settings),
        recorder=recording,
    ) as pages:
        with contextlib.suppress(CrawlError):  # the result names each page that it cost
            async for _ in pages:
                pass
        await recording.finish()
    scraped = run.result()
    for page in scraped.pages:
        for line in page.warnings:
            recording.warn(about(page, line))
        for line in page.errors:
            recording.fail(about(page, line))
    if recording.result.ok and not scraped.ok:
        recording.fail(describe_losses(scraped.summary))
    return recording.result


record_sync = blocking(record)
