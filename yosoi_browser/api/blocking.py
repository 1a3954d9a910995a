"""Blocking twins for scripts and notebooks."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

from yosoi_browser.browser import Browser, BrowserOptions
from yosoi_browser.contract.base import Contract
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline

T = TypeVar("T")


def scrape_sync(
    url: str,
    contract: type[Contract],
    config: Config | None = None,
    *,
    examples: Mapping[str, Any] | None = None,
    force: bool = False,
) -> list[dict[str, Any]]:
    """The records that `Pipeline.scrape` yields for one URL."""

    async def scrape() -> list[dict[str, Any]]:
        async with Pipeline(config, contract, force) as pipeline:
            return [record async for record in pipeline.scrape(url, examples)]

    return _on_its_own_loop(scrape)


def capture_sync(url: str, options: BrowserOptions | None = None, **overrides: Any) -> PageCapture:
    """`Browser(options, **overrides).capture(url)`."""

    async def capture() -> PageCapture:
        async with Browser(options, **overrides) as browser:
            return await browser.capture(url)

    return _on_its_own_loop(capture)


def _on_its_own_loop(work: Callable[[], Awaitable[T]]) -> T:
    """In another thread, so that it does not matter whether this one is running a loop."""
    with start_blocking_portal() as portal:
        return portal.call(work)
