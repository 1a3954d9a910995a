"""What a crawl asks of the browser besides captures."""

from typing import TYPE_CHECKING, Any

from yosoi_browser.browser import Browser
from yosoi_browser.browser.process.session import tidying
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

SHOWN_FILE = """document.contentType.includes("xml")
    ? new XMLSerializer().serializeToString(document) : document.body.textContent"""


async def read_file(tab: "Tab", request: Request) -> Exchange:
    """A text file, as the browser shows it."""
    capture = await tab.load(request)
    if capture.status != 200:
        return Exchange(request, status=capture.status, headers=capture.headers or ())
    with tidying():
        await tab.page.wait_for_load_state()
        text = await tab.page.evaluate(SHOWN_FILE)
        return Exchange(request, status=capture.status, body=text.encode())
    return Exchange.failed(request, "connection", f"{capture.url} could not be read; try again")


async def add_cookies(browser: Browser, cookies: list[Any]) -> None:
    async with browser.tab() as tab:
        with tidying():
            await tab.session.context.add_cookies(cookies)
