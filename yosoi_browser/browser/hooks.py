"""What callers may plug into a capture."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

from yosoi_browser.browser.site_data.session_storage import SessionStorage
from yosoi_browser.outcomes import Outcome

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page

    from yosoi_browser.page_capture import PageCapture

Hook: TypeAlias = Callable[["Page"], Awaitable[object]]
"""Is given the settled page, for clicks and forms. The page settles again afterwards."""

Ready: TypeAlias = Callable[["PageCapture"], bool]
"""Whether the page has what the caller needs. If not, it is waited for briefly."""

Veto: TypeAlias = Callable[[str], Awaitable[Outcome | None]]
"""Is asked before each document is requested. A reason stops the request."""

SERVED_COOKIE_HEADER = "x-yosoi-set-cookie"
"""The browser hides the Set-Cookie of an answer that a tap serves, so a tap repeats it in this."""


class NetworkTap(Protocol):
    """Records or serves the traffic of one page, which gets a browser context of its own."""

    def context_options(self, url: str) -> dict[str, Any]:
        """Arguments of `new_context` that override the browser's own."""

    def attach(self, context: "BrowserContext", url: str) -> AbstractAsyncContextManager[None]:
        """Entered before the page opens, and left after it has been captured."""


def is_replay(tap: NetworkTap | None) -> bool:
    """Whether the tap answers every request itself, so that no password is needed."""
    return bool(getattr(tap, "is_offline", False))


@runtime_checkable
class KeepsSessionStorage(Protocol):
    """A tap that is told what its page starts with, which the context does not know."""

    session_storage: SessionStorage
