"""What the tools do, in one browser. Each gives text for an agent to read."""

import contextlib
import dataclasses
import json
import tempfile
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import anyio.to_thread

from yosoi_browser.api.compare import compare
from yosoi_browser.api.inputs.arguments import contract_from
from yosoi_browser.api.inspect import inspect_page
from yosoi_browser.api.scrape import ScrapedPage, ScrapeRun, about
from yosoi_browser.browser import Browser
from yosoi_browser.crawler.loaders.worker import worker_in
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.results import CrawlSummary
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.crawler.storage.private_store import PrivateStore, name_for
from yosoi_browser.errors import CaptureError, CrawlError, InputError
from yosoi_browser.mcp.addresses import CURE, AddressRule
from yosoi_browser.mcp.reading import page_for_an_agent, plain_text_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline

Progress: TypeAlias = Callable[[float, float | None, str | None], Awaitable[None]]
LONGEST_PAUSE = 20
"""An agent does not wait long for an answer."""
ROWS_SHOWN = 3
LONGEST_SAMPLE = 200


class AgentJobs:
    def __init__(self, browser: Browser, config: Config, rule: AddressRule) -> None:
        self._config, self._rule = config, rule
        self._pipeline = partial(Pipeline, config, redactor=browser.redactor)
        self._crawling: dict[str, Any] = {
            "open_fetcher": partial(worker_in, browser, address_rule=rule.refusal),
            "longest_pause": LONGEST_PAUSE,
        }

    async def read(self, url: str, whole_page: bool = False) -> str:
        page, anchor = await self._page(url, takes_text=True), url.strip().partition("#")[2]
        text = await anyio.to_thread.run_sync(page_for_an_agent, page, anchor, whole_page)
        is_whole = not (page.partial or page.truncated)
        return text if is_whole else f"{text}\n\n(The page may not be whole: {page.stop_reason}.)"

    async def inspect(self, url: str) -> str:
        page = await self._page(url)
        found = (await inspect_page(page, page)).to_json()
        for each in found["lists"]:
            each["rows"] = each["rows"][:ROWS_SHOWN]
            del each["command"]
        samples = {name: _shortened(found[name]) for name in ("fields", "lists")}
        return json.dumps(found | samples, ensure_ascii=False)

    async def scrape(
        self,
        urls: Sequence[str],
        fields: Sequence[str],
        root: str | None,
        examples: dict[str, str] | None,
        progress: Progress,
    ) -> str:
        pipeline = self._pipeline(contract=contract_from(None, fields, root, None))
        run = ScrapeRun(pipeline, [await self._rule.checked(url) for url in urls], examples)
        async with run.opening(**self._crawling) as pages:
            async for _ in pages:
                await progress(pages.summary.pages, len(urls), None)
        result, notes = run.result(), list[dict[str, Any]]()
        for page in result.pages:
            errors = page.errors if page.outcome == "ok" else [self._why_failed(page)]
            notes += [{"_url": page.url, "_error": line} for line in errors]
            notes += [{"_url": page.url, "_warning": line} for line in page.warnings]
        if result.summary.losses["no_record"]:
            raise InputError(f"no record; `inspect` shows what a page has\n{_lines(notes)}")
        return _lines([*notes, *result])

    async def crawl(
        self,
        url: str,
        fields: Sequence[str] | None,
        root: str | None,
        options: CrawlOptions,
        progress: Progress,
    ) -> str:
        pipeline = self._pipeline(contract=contract_from(None, fields or None, root, None))
        start, failures = [await self._rule.checked(url)], []
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as exits:
            exits.callback(PrivateStore(name_for(folder)).discard)
            formats = () if fields else (MARKDOWN,)
            options = dataclasses.replace(options, out=folder, formats=formats)
            async with run_crawl(start, pipeline, options, None, **self._crawling) as pages:
                done = 0
                async for page in pages:
                    done += 1
                    if page.failed:
                        failures.append({"url": page.url, "error": page.reason})
                    await progress(done, options.max_pages, page.url)
            if not pages.summary.tiers:
                raise CrawlError(f"no page could be read\n{_lines(failures)}")
            files = Path(folder).glob("records.jsonl" if fields else f"{MARKDOWN}/*.md")
            texts = [path.read_text("utf-8") for path in sorted(files)]
        return "\n".join([_lines([{"_summary": _totals(pages.summary, failures)}]), *texts])

    async def compare(self, first: str, second: str) -> str:
        urls = [await self._rule.checked(url) for url in (first, second)]
        result = await compare([await self._page(url) for url in urls], config=self._config)
        return json.dumps(result.to_json(), ensure_ascii=False)

    async def _page(self, url: str, *, takes_text: bool = False) -> PageCapture:
        """Raises `CaptureError` for anything but the page that was asked for."""
        run = ScrapeRun(self._pipeline(), [await self._rule.checked(url)], keeps_captures=True)
        async with run.opening(**self._crawling) as pages:
            async for _ in pages:
                pass
        [page], [found] = run.result().pages, run.given.results()
        capture = found.page.capture if found else None
        if capture and (not page.failed or (takes_text and plain_text_of(capture) is not None)):
            return capture
        raise CaptureError(self._why_failed(page), page.outcome)

    def _why_failed(self, page: ScrapedPage) -> str:
        if page.outcome == "private_address":
            return f"the page leads to a private address; {CURE}"
        if "proxy" in page.errors[0] and not self._config.browser.proxy:  # which is our own
            return "the host is unknown, or does not answer"
        return about(page, page.errors[0])


def _totals(summary: CrawlSummary, failures: list[dict[str, Any]]) -> dict[str, Any]:
    names = ("pages", "records", "queued", "stopped_by", "skips", "dropped", "doubts", "losses")
    return {name: getattr(summary, name) for name in names} | {
        "fields": {name: str(of_field) for name, of_field in summary.fields.items()},
        "empty_routes": [*map(dataclasses.asdict, summary.empty_routes)],
        "failures": failures,
    }


def _lines(items: Iterable[dict[str, Any]]) -> str:
    return "\n".join(json.dumps(item, ensure_ascii=False) for item in items)


def _shortened(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _shortened(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(_shortened, value)]
    is_long = isinstance(value, str) and len(value) > LONGEST_SAMPLE and name != "selector"
    return value[:LONGEST_SAMPLE] + "…" if is_long else value
