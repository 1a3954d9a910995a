"""What the tools do, in one browser. Each gives text for an agent to read."""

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
from yosoi_browser.api.scrape import ScrapedPage, scrape_each
from yosoi_browser.browser import Browser
from yosoi_browser.crawler.loaders.worker import worker_in
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.results import CrawlSummary
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.errors import CaptureError, CrawlError, InputError
from yosoi_browser.markdown.files import markdown_file
from yosoi_browser.mcp.addresses import CURE, AddressRule
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.pipeline.serving.page_result import reason_of

Progress: TypeAlias = Callable[[float, float | None, str | None], Awaitable[None]]
ROWS_SHOWN = 3
LONGEST_SAMPLE = 200


class AgentJobs:
    def __init__(self, browser: Browser, config: Config, rule: AddressRule) -> None:
        self._browser, self._config, self._rule = browser, config, rule

    async def read(self, url: str) -> str:
        page = await self._page(url)
        text = await anyio.to_thread.run_sync(markdown_file, [page.document])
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
        pipeline = Pipeline(self._config, contract_from(None, fields, root, None))
        checked = [await self._rule.checked(url) for url in urls]
        pages, notes = [], []
        for number, url in enumerate(checked):
            try:
                pages.append(await self._page(url, pipeline))
            except CaptureError as error:
                if len(urls) == 1 or (examples and not number):
                    raise
                notes.append({"_url": self._browser.redactor.url(url), "_error": str(error)})
            await progress(number + 1, len(urls), None)
        records: list[dict[str, Any]] = []

        def take(page: ScrapedPage, _: object) -> None:
            records.extend(page.records)
            lost = [page.extraction.reason or ""] * page.failed
            errors = page.extraction.errors or lost
            notes.extend({"_url": page.url, "_error": it} for it in dict.fromkeys(errors))
            notes.extend({"_url": page.url, "_warning": it} for it in page.warnings)

        if pages:
            await scrape_each(pipeline, pages, examples, take, must_load=False)
        if not records:
            raise InputError(f"no record; `inspect` shows what a page has\n{_lines(notes)}")
        return _lines([*notes, *records])

    async def crawl(
        self,
        url: str,
        fields: Sequence[str] | None,
        root: str | None,
        options: CrawlOptions,
        progress: Progress,
    ) -> str:
        pipeline = Pipeline(self._config, contract_from(None, fields or None, root, None))
        start, failures = [await self._rule.checked(url)], []
        with tempfile.TemporaryDirectory() as folder:
            formats = () if fields else (MARKDOWN,)
            options = dataclasses.replace(options, out=folder, formats=formats)
            workers = partial(worker_in, self._browser)
            async with run_crawl(start, pipeline, options, None, workers) as pages:
                done = 0
                async for page in pages:
                    done += 1
                    failures += [{"url": page.url, "error": page.reason}] * page.failed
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

    async def _page(self, text: str, pipeline: Pipeline | None = None) -> PageCapture:
        """Raises `CaptureError` for anything but the page that was asked for."""
        url, ready = await self._rule.checked(text), pipeline.ready if pipeline else None
        try:
            page = await self._browser.capture(url, ready=ready, veto=self._rule.refusal)
        except CaptureError as error:
            if error.reason == "private_address":
                raise CaptureError(
                    f"the page leads to a private address; {CURE}", error.reason
                ) from None
            if "proxy" in str(error) and not self._config.browser.proxy:  # which is our own
                raise CaptureError(
                    "the host is unknown, or does not answer", error.reason
                ) from None
            raise
        if not page.ok:
            reason = reason_of(page) or f"the server answered {page.status}"
            raise CaptureError(
                f"{page.url} gave another page ({page.outcome}): {reason}", page.outcome
            )
        return page


def _totals(summary: CrawlSummary, failures: list[dict[str, Any]]) -> dict[str, Any]:
    names = ("pages", "records", "queued", "stopped_by", "skips", "dropped", "doubts", "unread")
    return {name: getattr(summary, name) for name in names} | {"failures": failures}


def _lines(items: Iterable[dict[str, Any]]) -> str:
    return "\n".join(json.dumps(item, ensure_ascii=False) for item in items)


def _shortened(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _shortened(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(_shortened, value)]
    is_long = isinstance(value, str) and len(value) > LONGEST_SAMPLE and name != "selector"
    return value[:LONGEST_SAMPLE] + "…" if is_long else value
