"""Retry-After: which pause a page asks for, and waiting for it outside a crawl.

A crawl reads it in the same way, and leaves the waiting to its pacer.
"""

from collections import Counter
from collections.abc import Awaitable, Callable

import anyio

from yosoi_browser.errors import CaptureError
from yosoi_browser.net.failed_calls import (
    LONGEST_PAUSE,
    FailedCall,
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
LONGEST_SILENT_PAUSE = 10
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
            warn_of_pause(host, seconds)
        self._ready_at[host] = anyio.current_time() + max(seconds, self._seconds_left(host))

    def _seconds_left(self, host: str) -> float:
        return self._ready_at[host] - anyio.current_time() if host in self._ready_at else 0

    def _is_away(self, host: str) -> bool:
        return self._seconds_left(host) > LONGEST_PAUSE or self._pauses[host] > MAX_PAUSES_IN_A_ROW


def throttle_of(*pages: PageCapture) -> FailedCall | None:
    """The 429 or 503 that asks for the longest pause, to a page or to one of its own calls."""
    own = (
        FailedCall("", page.status, retry_after=header_value(page.headers, "retry-after"))
        for page in pages
    )
    return throttled_call([*own, *(call for page in pages for call in page.failed_calls)])


def warn_of_pause(host: str, seconds: float) -> None:
    if seconds > LONGEST_SILENT_PAUSE:
        logger.warning("%s asks for a pause of %.0f s", host, seconds)


def _pause_asked_by(page: PageCapture) -> float | None:
    throttle = throttle_of(page)
    return retry_after_seconds(throttle.retry_after) if throttle else None
