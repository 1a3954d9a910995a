"""Hands every request of a context of Playwright's sync API to a rule."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import CDPSession, Page
from playwright.sync_api import Error as PlaywrightError

from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.errors import InputError


class SyncInterceptor:
    """`RequestInterceptor` awaits its session, and this one's can only be called."""

    def __init__(self, page: Page) -> None:
        browser = page.context.browser
        if browser is None or browser.browser_type.name != "chromium":
            raise InputError("only Chromium can be recorded and replayed; pass --browser chromium")
        self.page_session = page.context.new_cdp_session(page)
        self.session: CDPSession = browser.new_browser_cdp_session()
        target = self.page_session.send("Target.getTargetInfo")["targetInfo"]
        self.main_frame_id: str = target["targetId"]
        self._context_id = target["browserContextId"]
        self._is_ours = {self.main_frame_id: True}

    @contextmanager
    def pausing(
        self, rule: Callable[[PausedRequest], Command | None], patterns: list[dict[str, str]]
    ) -> Iterator[None]:
        def on_paused(event: dict[str, Any]) -> None:
            paused = PausedRequest(event)
            with suppress(PlaywrightError):  # the page gave the request up, or has closed
                if command := rule(paused) if self._has(paused.frame_id) else paused.proceed():
                    self.session.send(*command)

        self.session.on("Fetch.requestPaused", on_paused)
        self.session.send("Fetch.enable", {"patterns": patterns})
        try:
            yield
        finally:
            with suppress(PlaywrightError):
                self.session.detach()

    def _has(self, frame: str) -> bool:
        """A frame inside a page is no target, and counts as ours: a test mostly has one context."""
        if frame not in self._is_ours:
            targets = self.session.send("Target.getTargets")["targetInfos"]
            contexts = {item["targetId"]: item.get("browserContextId") for item in targets}
            self._is_ours[frame] = contexts.get(frame, self._context_id) == self._context_id
        return self._is_ours[frame]
