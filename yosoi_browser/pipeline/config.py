"""How a pipeline runs."""

from dataclasses import dataclass, field
from pathlib import Path

from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.errors import InputError
from yosoi_browser.selectors.atoms import Trust


@dataclass(frozen=True, kw_only=True)
class Config:
    """Where a run keeps its state, and how it finds selectors. Every field is optional."""

    state_dir: Path | str | None = None
    """The folder for selectors, logs and statistics. By default the project's `.yosoi`."""
    browser: BrowserOptions = field(default_factory=BrowserOptions)
    """How pages are loaded."""
    replay: Path | str | None = None
    """A recording to serve pages from, with the network closed."""
    model: str | None = field(default=None, repr=False)
    """`provider:name`, or an OpenAI-compatible base URL. With none, nothing is sent anywhere."""
    trust: Trust = "strict"
    """With `yellow`, atoms from pages that are only similar are used too, and marked."""
    audit: bool = False
    """Add `_confidence` and `_doubts` to each record."""
    debug: bool = False
    """Keep each page's HTML in `debug_html/`."""

    def __post_init__(self) -> None:
        if self.trust not in ("strict", "yellow"):
            raise InputError(f"trust is {self.trust!r}; it must be 'strict' or 'yellow'")
