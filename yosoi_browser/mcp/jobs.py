"""What the tools do, in one browser. Each gives text for an agent to read."""

import contextlib
import dataclasses
import json
import tempfile
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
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
from yosoi_browser.mcp.looking import (
    explained,
    field_of,
    nowhere_warning,
    outline_of,
    slots_of,
    trial_of,
)
from yosoi_browser.mcp.memory import HeldPages, Pins
from yosoi_browser.mcp.reading import page_for_an_agent, plain_text_of
from yosoi_browser.net.request import Request
from yosoi_browser.net.steps import ENV, steps_of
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
        self._redactor = browser.redactor
        self._held, self._pins = HeldPages(), Pins()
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

    async def slots(self, urls: Sequence[str], type_name: str, root: str | None) -> str:
        pages = [await self._page(url) for url in urls]
        return _lines(await anyio.to_thread.run_sync(slots_of, pages, type_name, root))

    async def outline(self, url: str, selector: str | None) -> str:
        return await anyio.to_thread.run_sync(outline_of, await self._page(url), selector)

    async def try_selector(
        self, urls: Sequence[str], selector: str, type_name: str, root: str | None
    ) -> str:
        field = field_of(f"value:{type_name}={selector}")
        pages = [await self._page(url) for url in urls]
        return _lines(await anyio.to_thread.run_sync(trial_of, pages, field, root))

    async def pin(self, urls: Sequence[str], text: str, root: str | None) -> str:
        field = field_of(text)
        if field.selector is None or "=" not in text or field.within:
            raise InputError("a pin is one field with its selector; write it like price=.cost")
        pages = [await self._page(url) for url in urls]
        lines = await anyio.to_thread.run_sync(trial_of, pages, field, root)
        if "_warning" in lines[0]:
            raise InputError(f"nothing is pinned\n{_lines(lines)}")
        self._pins.add([page.url for page in pages], root, text)
        return _lines([{"_pinned": text}, *lines])

    async def act(self, url: str, texts: Sequence[str]) -> str:
        steps = steps_of(texts)
        for step in steps:
            if step.value.startswith(ENV):
                raise InputError("a step cannot read the environment here; give the value itself")
            if step.action == "goto":
                await self._rule.checked(step.target)
        page = await self._loaded(Request.of(await self._rule.checked(url), steps))
        outline = await anyio.to_thread.run_sync(outline_of, page, None)
        return f"{_lines([{'page': self._held.hold(page), 'url': page.final_url}])}\n{outline}"

    async def scrape(
        self,
        urls: Sequence[str],
        fields: Sequence[str],
        root: str | None,
        examples: dict[str, str] | None,
        explain: bool,
        progress: Progress,
    ) -> str:
        sources = [self._held.get(url) or await self._rule.checked(url) for url in urls]
        addresses = [source if isinstance(source, str) else source.url for source in sources]
        fields = self._pins.on_pages(addresses, root, fields)
        with self._pipeline_for(fields, root, examples) as pipeline:
            run = ScrapeRun(pipeline, sources, examples)
            async with run.opening(**self._crawling) as pages:
                async for _ in pages:
                    await progress(pages.summary.pages, len(urls), None)
        result = run.result()
        notes = _idle_pins(pipeline, result.summary)
        for page in result.pages:
            errors = page.errors if page.outcome == "ok" else [self._why_failed(page)]
            notes += [{"_url": page.url, "_error": line} for line in errors]
            notes += [{"_url": page.url, "_warning": line} for line in page.warnings]
            if explain and page.outcome == "ok":
                results = page.extraction.fields.items()
                notes.append(
                    {"_url": page.url, "_fields": {n: explained(one) for n, one in results}}
                )
        if result.summary.losses["no_record"]:
            raise InputError(f"no record; `inspect` shows what a page has\n{_lines(notes)}")
        return _lines([*notes, *result])

    async def crawl(
        self,
        url: str,
        fields: Sequence[str] | None,
        root: str | None,
        examples: dict[str, str] | None,
        options: CrawlOptions,
        progress: Progress,
    ) -> str:
        start, failures = [await self._rule.checked(url)], []
        fields = self._pins.on_site(start[0], root, fields or ())
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as exits:
            pipeline = exits.enter_context(self._pipeline_for(fields, root, examples))
            exits.callback(PrivateStore(name_for(folder)).discard)
            formats = () if fields else (MARKDOWN,)
            options = dataclasses.replace(options, out=folder, formats=formats, keep_pages=False)
            async with run_crawl(start, pipeline, options, examples, **self._crawling) as pages:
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
        notes = [
            {"_summary": _totals(pages.summary, failures)},
            *_idle_pins(pipeline, pages.summary),
        ]
        return "\n".join([_lines(notes), *texts])

    async def compare(self, first: str, second: str) -> str:
        for url in (first, second):  # neither is loaded if one is refused
            if not self._held.get(url):
                await self._rule.checked(url)
        result = await compare(
            [await self._page(first), await self._page(second)], config=self._config
        )
        return json.dumps(result.to_json(), ensure_ascii=False)

    async def _page(self, url: str, *, takes_text: bool = False) -> PageCapture:
        if held := self._held.get(url):
            return held
        return await self._loaded(Request.of(await self._rule.checked(url)), takes_text=takes_text)

    async def _loaded(self, request: Request, *, takes_text: bool = False) -> PageCapture:
        """Raises `CaptureError` for anything but the page that was asked for."""
        with self._pipeline_for((), None, None) as pipeline:
            run = ScrapeRun(pipeline, [request], keeps_captures=True)
            async with run.opening(**self._crawling) as pages:
                async for _ in pages:
                    pass
        [page], [found] = run.result().pages, run.given.results()
        capture = found.page.capture if found else None
        if capture and (not page.failed or (takes_text and plain_text_of(capture) is not None)):
            return capture
        raise CaptureError(self._why_failed(page), page.outcome)

    @contextlib.contextmanager
    def _pipeline_for(
        self, fields: Sequence[str], root: str | None, examples: dict[str, str] | None
    ) -> Iterator[Pipeline]:
        """What a call learns is its own, unless the user keeps a cache. Examples always are."""
        contract, config = contract_from(None, fields or None, root, None), self._config
        with tempfile.TemporaryDirectory() as own:
            if examples or not config.state_dir:
                config = dataclasses.replace(config, state_dir=own)
            yield Pipeline(config, contract, redactor=self._redactor)

    def _why_failed(self, page: ScrapedPage) -> str:
        if page.outcome == "private_address":
            return f"the page leads to a private address; {CURE}"
        if "proxy" in page.errors[0] and not self._config.browser.proxy:  # which is our own
            return "the host is unknown, or does not answer"
        return about(page, page.errors[0])


def _idle_pins(pipeline: Pipeline, summary: CrawlSummary) -> list[dict[str, Any]]:
    """A typo looks just like a field that the pages lack."""
    fields = pipeline.contract.field_specs() if pipeline.contract else ()
    return [
        nowhere_warning(field)
        for field in fields
        if field.selector
        and field.name in summary.fields
        and summary.fields[field.name].never_found
    ]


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
