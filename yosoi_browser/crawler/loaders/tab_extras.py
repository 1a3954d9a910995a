"""What a crawl asks of the browser besides captures."""

import base64
from typing import TYPE_CHECKING, Any

from yosoi_browser.browser import Browser
from yosoi_browser.browser.interception.paused import PausedRequest
from yosoi_browser.browser.process.session import best_effort
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.headers import header_pairs, header_value
from yosoi_browser.net.request import Request

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Page

    from yosoi_browser.browser.tab import Tab

ANSWERS = {"patterns": [{"resourceType": "Document", "requestStage": "Response"}]}
CHUNK_BYTES = 1 << 20


async def read_file(tab: "Tab", request: Request, max_bytes: int) -> Exchange:
    """A file's own bytes, taken before the browser would show it or refuse it as a download."""
    exchange = Exchange.failed(request, "connection", "the file could not be read; try again")
    cdp: CDPSession | None = None

    async def take(event: dict[str, Any]) -> None:
        nonlocal exchange
        assert cdp
        paused, status = PausedRequest(event), event.get("responseStatusCode", 0)
        headers = header_pairs(event.get("responseHeaders"))
        with best_effort(tab.session.options.timeout):
            if not status or (300 <= status < 400 and header_value(headers, "location")):
                await cdp.send(*paused.proceed())
                return
            with best_effort(tab.session.options.timeout):
                body = await _read_body(cdp, paused, max_bytes)
                is_cut = len(body) > max_bytes
                exchange = Exchange(
                    paused.request, status=status, headers=headers, body=body, truncated=is_cut
                )
            await cdp.send(*paused.fulfil(200, "OK", [("Content-Type", "text/html")], b"<p>Read"))

    async def watch(page: "Page") -> None:
        nonlocal cdp
        cdp = await page.context.new_cdp_session(page)
        cdp.on("Fetch.requestPaused", take)
        await cdp.send("Fetch.enable", ANSWERS)

    tab.before_load = watch
    try:
        await tab.load(request)
    finally:
        tab.before_load = None
        if cdp:
            with best_effort():
                await cdp.detach()
    return exchange


async def _read_body(cdp: "CDPSession", paused: PausedRequest, max_bytes: int) -> bytes:
    opened = await cdp.send("Fetch.takeResponseBodyAsStream", {"requestId": paused.id})
    handle, body = {"handle": opened["stream"]}, bytearray()
    while len(body) <= max_bytes:
        chunk = await cdp.send("IO.read", handle | {"size": CHUNK_BYTES})
        data = chunk["data"]
        body += base64.b64decode(data) if chunk.get("base64Encoded") else data.encode()
        if chunk["eof"]:
            break
    await cdp.send("IO.close", handle)
    return bytes(body[: max_bytes + 1])


async def add_cookies(browser: Browser, cookies: list[Any]) -> None:
    async with browser.tab() as tab:
        for cookie in cookies:  # singly, or one that the browser refuses would cost the others
            with best_effort():
                await tab.session.context.add_cookies([cookie])
