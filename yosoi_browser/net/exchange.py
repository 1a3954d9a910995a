"""A request and what became of it, whoever made it: a page, a recording or the crawler."""

from dataclasses import dataclass, field
from typing import Literal

from yosoi_browser.net.background_calls import CallAnswer, is_background_call
from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.request import Request
from yosoi_browser.outcomes import Outcome

DATA_KINDS = frozenset({"xhr", "fetch", "eventsource"})


@dataclass(frozen=True)
class SocketMessage:
    sent: bool
    """By the page, as opposed to the server."""
    data: str | bytes
    after: int = 0
    """How many of the page's data requests had been answered by then."""


@dataclass
class Exchange:
    request: Request
    state: Literal["answered", "streaming", "unanswered", "failed", "body_missing"] = "answered"
    """A `streaming` body was still arriving when it was last looked at."""
    status: int = 0
    status_text: str = ""
    headers: HeaderPairs = ()
    body: bytes = b""
    messages: list[SocketMessage] = field(default_factory=list)
    started_at: float = 0.0
    truncated: bool = False
    """Whether the body was cut at a limit."""
    outcome: Outcome = "ok"
    reason: str | None = None
    """Why there is no answer, as a word and as a sentence, where the asker knows."""

    @classmethod
    def failed(cls, request: Request, outcome: Outcome, reason: str) -> "Exchange":
        return cls(request, "failed", outcome=outcome, reason=reason)

    @property
    def retry_after(self) -> str | None:
        return header_value(self.headers, "retry-after")

    @property
    def content_type(self) -> str:
        return header_value(self.headers, "content-type") or ""

    @property
    def is_background(self) -> bool:
        """Whether it is a declared prefetch, or analytics."""
        request = self.request
        answer = CallAnswer(self.status, self.content_type, len(self.body)) if self.status else None
        return is_background_call(request.method, request.url, dict(request.headers), answer)

    @property
    def is_answered_data(self) -> bool:
        return self.request.kind in DATA_KINDS and self.state in ("answered", "streaming")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def text_of_bytes(data: bytes) -> str:
    """Text to search in, from which `bytes_of_text` gives the very same bytes back."""
    return data.decode(errors="surrogateescape")


def bytes_of_text(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
