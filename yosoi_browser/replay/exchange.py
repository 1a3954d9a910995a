"""What a recording holds, as plain values."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from yosoi_browser.net.headers import HeaderPairs, header_value

DATA_KINDS = frozenset({"xhr", "fetch", "eventsource"})


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: HeaderPairs = ()
    body: bytes = b""
    kind: str = "other"
    """The browser's resource type in lower case: `document`, `script`, `xhr`, `websocket`..."""

    @property
    def content_type(self) -> str:
        return header_value(self.headers, "content-type") or ""


@dataclass(frozen=True)
class SocketMessage:
    sent: bool
    """By the page, as opposed to the server."""
    data: str | bytes
    after: int = 0
    """How many of the page's data requests had been answered by then."""


@dataclass
class Exchange:
    """One request, and what became of it."""

    request: Request
    state: Literal["answered", "streaming", "unanswered", "failed", "body_missing"] = "answered"
    """When the recording ended. A `streaming` body was still arriving."""
    status: int = 0
    status_text: str = ""
    headers: HeaderPairs = ()
    body: bytes = b""
    messages: list[SocketMessage] = field(default_factory=list)
    started_at: float = 0.0

    @property
    def content_type(self) -> str:
        return header_value(self.headers, "content-type") or ""

    @property
    def is_answered_data(self) -> bool:
        return self.request.kind in DATA_KINDS and self.state in ("answered", "streaming")


class Environment(BaseModel):
    """What a page's scripts can see besides the network."""

    clock: float = 0.0
    """Seconds since the epoch when the page was opened."""
    random_seed: int = 0
    timezone: str | None = None
    locale: str | None = None
    viewport: tuple[int, int] | None = None
    readings: dict[str, str] = {}
    """For each place in the scripts that read the clock or made a UUID, what it got in turn."""
    storage_state: dict[str, Any] | None = None


@dataclass
class PageRecording:
    """All that one page asked for. Data requests are in the order of their answers."""

    url: str
    exchanges: list[Exchange]
    environment: Environment
    removed: dict[str, str] = field(default_factory=dict)
    """For each placeholder, a description of the secret that it stands for."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """Spellings of those secrets and their placeholders, to scrub records with. Never stored."""


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def text_of_bytes(data: bytes) -> str:
    """Text to search in, from which `bytes_of_text` gives the very same bytes back."""
    return data.decode(errors="surrogateescape")


def bytes_of_text(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
