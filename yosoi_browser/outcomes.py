"""The fixed words in which results are reported. They are stored, so none may be renamed."""

from typing import Literal, TypeAlias

PageOutcome: TypeAlias = Literal[
    "ok",
    "http_error",
    "challenge",
    "login_wall",
    "not_html",
    "not_found",
    "maintenance",
    "consent_wall",
    "age_gate",
    "gate",
    "session_expired",
    "sent_home",
    "call_failed",
    "stand_in",
]
"""What kind of answer a server gave."""
LoadFailure: TypeAlias = Literal[
    "failed",
    "connection",
    "connection_refused",
    "broken_off",
    "dns",
    "tls",
    "too_many_redirects",
    "timeout",
    "crashed",
    "hook_failed",
    "step_failed",
    "not_recorded",
    "invalid_url",
]
"""Why there was no answer."""
CrawlOutcome: TypeAlias = Literal[
    "robots",
    "robots_unreachable",
    "off_site",
    "excluded",
    "unsafe_link",
    "private_address",
    "duplicate",
    "redirected",
    "did_not_move",
    "no_details",
    "needs_browser",
]
"""Why a crawl did not ask for a page, or did not keep it."""
Outcome: TypeAlias = Literal[PageOutcome, LoadFailure, CrawlOutcome]

Tier: TypeAlias = Literal["browser", "in_app", "http", "api"]
"""How a page was had."""

StopReason: TypeAlias = Literal[
    "settled",
    "deadline",
    "too_large",
    "scroll_limit",
    "still_changing",
    "blank",
    "placeholder",
    "frame_pending",
    "request_pending",
    "request_failed",
    "fields_missing",
    "no_page",
    "downloaded",
    "given",
]
"""Why waiting for a page ended. The last three are of pages that nobody waited for."""

CrawlStop: TypeAlias = Literal["max_pages", "login_wall", "retry_after", "interrupt"]
"""Why a crawl ended while URLs were left."""

ListEnding: TypeAlias = Literal[
    "last_page", "no_new_rows", "known_page", "max_next", "failed", "refused", "unfinished"
]
"""Why a list was followed no further."""
