"""`capture`: the evidence of one page."""

from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.pages import Page, page_sources
from yosoi_browser.api.inputs.saved_pages import read_page
from yosoi_browser.browser import Browser, BrowserOptions
from yosoi_browser.errors import InputError
from yosoi_browser.page_capture import PageCapture


async def capture(
    url: Page,
    options: BrowserOptions | None = None,
    *,
    screenshot: bool = False,
    replay: Path | str | None = None,
    **overrides: Any,
) -> PageCapture:
    """Render a URL, or read a saved page. Further keywords are fields of `BrowserOptions`."""
    source, *more = page_sources(url)
    if more:
        raise InputError("capture takes one page; for several, use `async with Browser()`")
    if not isinstance(source, str):
        if screenshot:
            raise InputError("a saved page cannot be pictured; give a URL")
        return read_page(source) if isinstance(source, Path) else source
    if replay:
        from yosoi_browser.replay import open_replay

        overrides["tap"] = open_replay(replay)
    async with Browser(options, **overrides) as browser:
        return await browser.capture(source, screenshot=screenshot)


capture_sync = blocking(capture)
