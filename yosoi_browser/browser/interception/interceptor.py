"""The one place where requests are paused. A rule says what becomes of each.

Playwright's `route` would turn the HTTP cache off, carry headers across redirects and miss shared
workers. CDP's Fetch domain pauses only the requests named to it, and asks again at each hop.
"""

import math
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from playwright.async_api import CDPSession

from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.browser.process.session import best_effort

Rule: TypeAlias = Callable[[PausedRequest, CDPSession], Awaitable[Command | None]]
"""Gives the command that settles a request, or None to leave it waiting for good."""


class RequestInterceptor:
    """On a tab's session it sees that tab's requests, and on the browser's it sees all."""

    def __init__(self, cdp: CDPSession, rule: Rule) -> None:
        self.cdp = cdp
        self._rule = rule
        self._patterns: list[dict[str, str]] = []
        cdp.on("Fetch.requestPaused", self._settle)

    async def pause(self, patterns: list[dict[str, str]]) -> None:
        """From now on, pause the requests that fit one of CDP's `patterns`."""
        if patterns != self._patterns:
            self._patterns = patterns
            if patterns:
                await self.cdp.send("Fetch.enable", {"patterns": patterns})
            else:
                await self.cdp.send("Fetch.disable")

    async def _settle(self, event: dict[str, Any]) -> None:
        with best_effort(math.inf):  # the page may give the request up, or the browser be gone
            if command := await self._rule(PausedRequest(event), self.cdp):
                await self.cdp.send(*command)
