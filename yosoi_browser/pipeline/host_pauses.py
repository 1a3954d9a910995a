"""Retry-After and broken connections, for pages that are loaded outside a crawl."""

from collections import Counter
from collections.abc import Awaitable, Callable

import anyio

from yosoi_browser.errors import CaptureError
from yosoi_browser.net.failed_calls import (
    LONGEST_PAUSE,
    THROTTLES,
    retry_after_seconds,
    throttled_call,
)
from yosoi_browser.net.headers import header_value
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import redact_url

logger = get_logger(__name__)
RETRIES = 2
MAX_PAUSES_IN_A_ROW = 4


class HostPauses:
    def __init__(self, tabs: Callable[[], int]) -> None:
        self._tabs = tabs
        self._turns = anyio.CapacityLimiter(1)
        self._ready_at: dict[str, float] = {}
        self._pauses: Counter[str] = Counter()

    async def load(self, url: str, attempt: Callable[[], Awaitable[PageCapture]]) -> PageCapture:
        """Run `attempt` when the host may be asked, and again if that may help."""
        for _ in range(RETRIES):
            try:
                page = await self._in_turn(url, attempt)
            except CaptureError as error:
                if error.reason != "broken_off":
                    raise
            else:
                if _pause_asked_by(page) is None or self._is_away(domain_of(url)):
                    return page
        return await self._in_turn(url, attempt)

    async def _in_turn(
        self, url: str, attempt: Callable[[], Awaitable[PageCapture]]
    ) -> PageCapture:
        host = domain_of(url)
        # Pages wait here and not for a tab, so that a pause holds for those that are in line.
        self._turns.total_tokens = max(1, self._tabs())
        async with self._turns:
            while (seconds := self._seconds_left(host)) > 0:
                if self._is_away(host):
                    raise CaptureError(
                        f"{redact_url(url)} was not asked for, since its site wants a pause of"
                        f" {seconds:.0f} s; try again later",
                        "http_error",
                    )
                await anyio.sleep(seconds)
            page = await attempt()
            self._note(host, _pause_asked_by(page))
            return page

    def _note(self, host: str, seconds: float | None) -> None:
        if seconds is None:
            del self._pauses[host]
            return
        if self._seconds_left(host) <= 0:
            self._pauses[host] += 1
            if seconds > 10:
                logger.warning("%s asks for a pause of %.0f s", host, seconds)
        self._ready_at[host] = anyio.current_time() + max(seconds, self._seconds_left(host))

    def _seconds_left(self, host: str) -> float:
        return self._ready_at[host] - anyio.current_time() if host in self._ready_at else 0

    def _is_away(self, host: str) -> bool:
        return self._seconds_left(host) > LONGEST_PAUSE or self._pauses[host] > MAX_PAUSES_IN_A_ROW


def _pause_asked_by(page: PageCapture) -> float | None:
    if page.status in THROTTLES:
        return retry_after_seconds(header_value(page.headers, "retry-after"))
    call = throttled_call(page.failed_calls)
    return retry_after_seconds(call.retry_after) if call else None
