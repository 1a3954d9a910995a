"""What one capture is to do."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from yosoi_browser.browser.hooks import Hook, Ready
from yosoi_browser.net.request import Request
from yosoi_browser.outcomes import Tier

Roles: TypeAlias = Literal["tree", "distinct"] | None


@dataclass(frozen=True)
class CaptureRequest:
    request: Request
    deadline: float
    ready: Ready | None = None
    wait_for: Ready | None = None
    hook: Hook | None = None
    scroll: bool = False
    screenshot: bool = False
    lean: bool = False
    needs_responses: bool = False
    """Whether values are read from the page's calls, so that one that is left out is a loss."""
    reads_responses: bool = True
    tier: Tier = "browser"
    is_replay: bool = False

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def roles(self) -> Roles:
        if self.tier != "browser":
            return None  # they would be a fifth of the cost of a move
        return "distinct" if self.lean else "tree"
