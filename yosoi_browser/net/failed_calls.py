"""Requests that a server did not serve, and how long it wants to be left alone."""

import time
from collections.abc import Iterable
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

THROTTLES = (429, 503)
DENIALS = (401, 403)
LONGEST_PAUSE = 15 * 60


class FailedCall(NamedTuple):
    """One of a page's own calls, of which no repeat got through."""

    route: str
    status: int
    """0 if the connection broke."""
    is_same_site: bool = True
    retry_after: str | None = None


def throttled_call(calls: Iterable[FailedCall]) -> FailedCall | None:
    """The call by which the page's own site asks for the longest pause."""
    throttled = (call for call in calls if call.is_same_site and call.status in THROTTLES)
    return max(throttled, key=lambda it: retry_after_seconds(it.retry_after) or 0, default=None)


def retry_after_seconds(value: str | None) -> float | None:
    """A Retry-After header, in either of its forms, as seconds from now."""
    text = (value or "").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except ValueError:
        return None
    return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
