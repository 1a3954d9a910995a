"""What a crawl asks of the browser besides captures."""

from typing import TYPE_CHECKING, Any

from yosoi_browser.browser import Browser
from yosoi_browser.browser.process.session import tidying
from yosoi_browser.crawler.jobs import Download
from yosoi_browser.net.headers import header_value

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

SHOWN_FILE = """document.contentType.includes("xml")
    ? new XMLSerializer().serializeToString(document) : document.body.textContent"""


async def read_file(tab: "Tab", url: str) -> Download:
    """A text file, as the browser shows it."""
    capture = await tab.load(url)
    if capture.status != 200:
        return Download(capture.status, retry_after=header_value(capture.headers, "retry-after"))
    with tidying():
        await tab.page.wait_for_load_state()
        return Download(capture.status, (await tab.page.evaluate(SHOWN_FILE)).encode())
    return Download(outcome="connection", reason=f"{capture.url} could not be read; try again")


async def add_cookies(browser: Browser, cookies: list[Any]) -> None:
    async with browser.tab() as tab:
        with tidying():
            await tab.session.context.add_cookies(cookies)
