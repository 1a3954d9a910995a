"""Which differences between a request and a recorded one do not change what is asked for.

The rule is to refuse: a difference passes only with evidence that the page made the value up.
Anything that the site or the page's URL supplied is taken to name an item.
"""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum

from yosoi_browser.redaction.placeholders import PLACEHOLDER, REDACTED, blanked
from yosoi_browser.redaction.secrets import PASSWORD_NAME, SHORTEST_SECRET, name_words
from yosoi_browser.replay.matching.request_parts import RequestSlot

CACHE_BUSTER = re.compile(
    r"_+(?:t|ts|r|dc|cb|rsc|rnd|time|timestamp)?|cache[_-]?bust\w*|bust(?:er)?|no[_-]?cache"
    r"|(?:oauth_)?nonce|traceparent|tracestate|sentry-trace|baggage|b3|x-b3-.*|x-datadog-.*"
    r"|newrelic|x-amzn-trace-id",
    re.IGNORECASE,
)
# These usually hold something made up, but `request_id=7` may be a request that a person filed.
LIKELY_MADE_UP = re.compile(
    r"|t|ts|r|v|z|cb|rid|rnd|rand|random|cache|time|now|(?:\w+ )*(?:timestamp|nonce)"
    r"|(?:x )?(?:request|req|trace|span|correlation|client|client mutation|client request"
    r"|idempotency|tab|visitor|device|instance|connection|page view) (?:id|key|uuid)"
)
NAMES_AN_ITEM = re.compile(
    r"(?:\w+ )*(?:ids?|uuid|guid|key|sku|slug|code|name|hash|sha|ref|rev|commit|cursor|token|after"
    r"|before|q|query|search|term|item|product|user|page|path|file|url)"
)
CALLBACK = re.compile(r"callback|jsonp|cb", re.IGNORECASE)
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
MOMENT = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?|\d{13}(?:\.\d+)?|\d{10}(?:\.\d+)?"
)
FRACTION = re.compile(r"0\.\d{6,}")
PIECE = re.compile(rf"({UUID.pattern}|(?<!\d)(?:{MOMENT.pattern}|{FRACTION.pattern})(?!\d))")
DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}")
NEAR_SECONDS = 600


class Tolerance(Enum):
    CLOCK = "a cache buster or the time"
    RANDOM = "an id that the page made up"
    ECHOED = "a made-up id that the answer repeats"
    SECRET = "a secret that was scrubbed"


@dataclass(frozen=True)
class RequestContext:
    """What is known around one recorded request."""

    recorded_at: float
    page_clock: float
    came_from_site: Callable[[str], bool]
    """Whether the page's URL or another response holds this value."""
    is_in_answer: Callable[[str], bool]
    is_call: bool
    """Whether the body is a remote procedure call, whose `id` only pairs it with its answer."""
    has_other_values: bool


def tolerance_for(
    slot: RequestSlot, recorded: str | None, asked: str | None, known: RequestContext
) -> Tolerance | None:
    """Why this difference is harmless, or None. A value that one side lacks is None."""
    if CACHE_BUSTER.fullmatch(slot.name):
        return Tolerance.CLOCK
    if recorded is None or asked is None:
        return None
    if REDACTED in recorded:
        return Tolerance.SECRET if _is_same_but_for_secrets(slot, recorded, asked, known) else None
    if slot.part == "body" and known.is_call and re.fullmatch(r"(?:\[\d+\]\.)?id", slot.path):
        return Tolerance.ECHOED
    if CALLBACK.fullmatch(slot.name) and known.is_in_answer(f"{recorded}("):
        return Tolerance.ECHOED if re.fullmatch(r"[\w$.]+", asked) else None
    return _tolerance_for_value(slot, recorded, asked, known) or _tolerance_for_pieces(
        slot, recorded, asked, known
    )


def _is_same_but_for_secrets(
    slot: RequestSlot, recorded: str, asked: str, known: RequestContext
) -> bool:
    if slot.part == "header":
        return True  # a header that was scrubbed says who asks, not what for
    if PLACEHOLDER.search(asked):
        return False  # another placeholder stands for another value
    # A short value was never scrubbed, and one that the site shows openly names another item.
    is_item = len(asked) < SHORTEST_SECRET or known.came_from_site(asked)
    if is_item and not PASSWORD_NAME.search(recorded):
        return False
    pieces = blanked(recorded).split(REDACTED)
    return bool(re.fullmatch(".+".join(map(re.escape, pieces)), asked, re.DOTALL))


def _tolerance_for_pieces(
    slot: RequestSlot, recorded: str, asked: str, known: RequestContext
) -> Tolerance | None:
    """For a timestamp or an id inside a longer text, such as a query or an XML body."""
    ours, theirs = PIECE.split(recorded), PIECE.split(asked)
    if ours[::2] != theirs[::2] or not any(ours[::2]):
        return None
    inner = RequestSlot(slot.part, "text")
    tolerances = {
        _tolerance_for_value(inner, old, new, known)
        for old, new in zip(ours[1::2], theirs[1::2], strict=True)
        if old != new
    }
    return None if None in tolerances else Tolerance.RANDOM


def _tolerance_for_value(
    slot: RequestSlot, recorded: str, asked: str, known: RequestContext
) -> Tolerance | None:
    if known.came_from_site(recorded) or known.came_from_site(asked):
        return None
    words = name_words(slot.name)
    likely = bool(LIKELY_MADE_UP.fullmatch(words)) and (bool(words) or slot.part == "query")
    is_message_id = slot == ("body", "id") and known.has_other_values
    if not likely and known.is_in_answer(recorded) and not MOMENT.fullmatch(recorded):
        return None
    if NAMES_AN_ITEM.fullmatch(words) and not (likely or is_message_id):
        return None
    then, now = _seconds(recorded), _seconds(asked)
    if then is not None and now is not None:
        was_now = likely or abs(then - known.recorded_at) < NEAR_SECONDS
        clocks = (known.page_clock, known.recorded_at, time.time())
        is_now = any(abs(now - clock) < NEAR_SECONDS for clock in clocks)
        return Tolerance.CLOCK if was_now and is_now else None
    if not (_looks_random(recorded, likely) and _looks_random(asked, likely)):
        return None
    # Two encodings of neighbouring items, such as base64 of `Item:7` and `Item:8`, are alike.
    unlike = sum(old != new for old, new in zip(recorded, asked, strict=False))
    if unlike < max(3, min(len(recorded), len(asked)) // 4):
        return None
    return Tolerance.ECHOED if known.is_in_answer(recorded) else Tolerance.RANDOM


def _looks_random(value: str, is_likely: bool) -> bool:
    if UUID.fullmatch(value) or FRACTION.fullmatch(value):
        return True
    if is_likely:
        return bool(re.fullmatch(r"[\w.:+/=-]{6,}", value)) and (
            len(value) >= 10 or bool(re.search(r"\d", value))
        )
    changes = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]", value))
    return bool(re.fullmatch(r"[\w-]{16,}", value)) and changes >= 3 and not DIGEST.fullmatch(value)


def _seconds(value: str) -> float | None:
    if not MOMENT.fullmatch(value):
        return None
    if "T" not in value:
        return float(value) / (1000 if len(value.partition(".")[0]) == 13 else 1)
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
