"""Giving a page an answer that has been fetched already."""

import contextlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from yosoi_browser.browser.process.session import best_effort
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import origin_of

if TYPE_CHECKING:
    from playwright.async_api import Page
    from playwright.async_api import Route as PausedCall


@contextlib.asynccontextmanager
async def answering(page: "Page", like: JsonResponse, text: str) -> AsyncIterator[None]:
    """Inside the block, a call of the same route as `like` gets the JSON `text`."""

    def is_alike(url: str) -> bool:
        is_of_the_site = url.startswith(f"{origin_of(like.url)}/")
        return is_of_the_site and Route.of(url).pattern == Route.of(like.url).pattern

    async def answer(call: "PausedCall") -> None:
        if call.request.method == like.method and call.request.resource_type in ("xhr", "fetch"):
            await call.fulfill(body=text, content_type="application/json")
        else:
            await call.fallback()

    await page.route(is_alike, answer)
    try:
        yield
    finally:
        with best_effort():
            await page.unroute(is_alike, answer)
