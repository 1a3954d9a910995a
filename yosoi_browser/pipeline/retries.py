"""The one policy for asking again: which failures may pass, how often, and after what pause."""

from typing import NamedTuple

from yosoi_browser.net.failed_calls import (
    THROTTLES,
    FailedCall,
    retry_after_seconds,
    throttled_call,
)
from yosoi_browser.net.headers import header_value
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page.outcome import PASSING_STATUSES
from yosoi_browser.page_capture import PageCapture

DEFAULT_RETRIES = 2
PASSING_OUTCOMES = (
    "broken_off",
    "call_failed",
    "connection",
    "connection_refused",
    "dns",
    "timeout",
)
FIRST_BACK_OFF = 0.5
LONGEST_BACK_OFF = 60


class Try(NamedTuple):
    """How one request ended."""

    outcome: Outcome
    status: int | None = None
    retry_after: str | None = None
    is_call_throttled: bool = False
    """Whether the site answered one of the page's own calls with 429 or 503."""

    @classmethod
    def of(cls, page: PageCapture) -> "Try":
        throttle = throttle_of(page)
        retry_after = throttle.retry_after if throttle else None
        return cls(page.outcome, page.status, retry_after, throttle is not None)

    @property
    def is_throttled(self) -> bool:
        return self.status in THROTTLES or self.is_call_throttled

    @property
    def name(self) -> str:
        """Under which a retry is counted."""
        return f"http_{self.status}" if (self.status or 0) >= 400 else self.outcome

    def retries(self, usual: int) -> int:
        """How many retries a request that ends like this may have in all."""
        if self.outcome == "timeout":
            return (usual + 1) // 2  # each try costs a whole deadline
        if self.status in THROTTLES and self.retry_after:
            return usual * 2  # the server has said that waiting will help
        if self.status in PASSING_STATUSES or self.outcome in PASSING_OUTCOMES:
            return usual
        return min(1, usual) if self.is_call_throttled and self.retry_after else 0

    def pause(self, retries_made: int) -> float:
        """The seconds to leave the site alone."""
        asked = retry_after_seconds(self.retry_after) if self.is_throttled else None
        return asked or back_off(retries_made)


def back_off(retries_made: int) -> float:
    return float(min(FIRST_BACK_OFF * 2**retries_made, LONGEST_BACK_OFF))


def throttle_of(*pages: PageCapture) -> FailedCall | None:
    """The 429 or 503 that asks for the longest pause, to a page or to one of its own calls."""
    own = (
        FailedCall("", page.status, retry_after=header_value(page.headers, "retry-after"))
        for page in pages
    )
    return throttled_call([*own, *(call for page in pages for call in page.failed_calls)])
