"""What a recording holds, as plain values."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request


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

    request: Request
    exchanges: list[Exchange]
    environment: Environment
    removed: dict[str, str] = field(default_factory=dict)
    """For each placeholder, a description of the secret that it stands for."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """Spellings of those secrets and their placeholders, to redact records with. Never stored."""
    removed_values: frozenset[str] = field(default=frozenset(), repr=False)
    """Every value that was taken out, if only where it was named. Never stored."""

    @property
    def url(self) -> str:
        return self.request.url
