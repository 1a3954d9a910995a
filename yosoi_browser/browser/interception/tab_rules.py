"""Requests on their way out: the user's headers are added, and vetoed documents are stopped.

Playwright's `route` would turn the HTTP cache off and carry headers across redirects. CDP's Fetch
domain pauses only the requests named to it, and asks again at each hop.
"""

from collections.abc import Mapping
from typing import Any

from playwright.async_api import CDPSession

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.process.session import tidying
from yosoi_browser.net.urls import origin_of


class TabRules:
    def __init__(self, cdp: CDPSession, main_frame_id: str) -> None:
        self._cdp = cdp
        self._main_frame_id = main_frame_id
        self._patterns: list[dict[str, str]] = []
        self._headers: Mapping[str, Mapping[str, str]] = {}
        self._veto: Veto | None = None
        self.refusal: str | None = None
        """Why the main frame was last stopped."""
        cdp.on("Fetch.requestPaused", self._decide)

    async def set(self, headers: Mapping[str, Mapping[str, str]], veto: Veto | None) -> None:
        """`headers` is by origin."""
        self._headers, self._veto, self.refusal = headers, veto, None
        patterns = [{"urlPattern": f"{origin}/*"} for origin in headers]
        patterns += [{"resourceType": "Document"}] if veto else []
        if patterns != self._patterns:
            self._patterns = patterns
            if patterns:
                await self._cdp.send("Fetch.enable", {"patterns": patterns})
            else:
                await self._cdp.send("Fetch.disable")

    async def _decide(self, paused: dict[str, Any]) -> None:
        request = paused["request"]
        reply: dict[str, Any] = {"requestId": paused["requestId"]}
        method = "Fetch.continueRequest"
        is_document = paused["resourceType"] == "Document"
        if is_document and self._veto and (reason := await self._veto(request["url"])):
            method, reply["errorReason"] = "Fetch.failRequest", "Aborted"
            if paused["frameId"] == self._main_frame_id:
                self.refusal = reason
        elif added := self._headers.get(origin_of(request["url"])):
            pairs = (*request["headers"].items(), *added.items())
            merged = {name.lower(): {"name": name, "value": value} for name, value in pairs}
            reply["headers"] = list(merged.values())
        with tidying():  # the page may have moved on meanwhile, or the driver have died
            await self._cdp.send(method, reply)
