"""What one capture is to do."""

from dataclasses import dataclass

from yosoi_browser.browser.seams import Hook, Ready


@dataclass(frozen=True)
class Wishes:
    url: str
    deadline: float
    ready: Ready | None = None
    wait_for: Ready | None = None
    hook: Hook | None = None
    scroll: bool = False
    screenshot: bool = False
    tier: str = "browser"
