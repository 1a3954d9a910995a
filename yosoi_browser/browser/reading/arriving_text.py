"""A text that a tab shows as it arrives. The tab is asked about it, since it may never end."""

import anyio
from playwright.async_api import Response

from yosoi_browser.browser.page_script import MainRealm
from yosoi_browser.net.responses import starts_as_json

FIRST_TEXT = """document.body?.textContent.trim().slice(0, 200)
    || (document.readyState === "loading" ? null : "")"""
LENGTH_SO_FAR = """document.readyState === "loading"
    ? document.body?.textContent.length ?? 0 : null"""
SECONDS_BETWEEN_LOOKS = 0.02


async def opens_as_json(realm: MainRealm) -> bool:
    while (start := await realm.evaluate(FIRST_TEXT)) is None:
        await anyio.sleep(SECONDS_BETWEEN_LOOKS)
    return starts_as_json(start)


async def body_within(realm: MainRealm, response: Response, max_bytes: int) -> bytes | None:
    """None as soon as the text is longer, before it can fill the memory."""
    while (length := await realm.evaluate(LENGTH_SO_FAR)) is not None:
        if length > max_bytes:
            return None
        await anyio.sleep(SECONDS_BETWEEN_LOOKS)
    body = await response.body()
    return body if len(body) <= max_bytes else None
