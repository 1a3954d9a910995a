"""Pictures for the report. It shows one a template, and each costs as much as a small page."""

from typing import TYPE_CHECKING

import anyio.to_thread

from yosoi_browser.page.unsafe_links import offers_sign_out
from yosoi_browser.page_capture import PageCapture

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

# Of the skeletons. At this share, every template of the seven measured sites gets a picture.
SHARED_BY_LOOK_ALIKES = 0.9


class Thumbnailer:
    def __init__(self) -> None:
        self._taken: list[frozenset[str]] = []

    async def picture(
        self, tab: "Tab", capture: PageCapture, *, is_tall: bool = False
    ) -> bytes | None:
        """Of the page that `tab` is showing, unless one just like it has been taken."""
        if capture.redaction.has_shown_a_secret or capture.source.derived(offers_sign_out):
            return None
        ours = await anyio.to_thread.run_sync(lambda: capture.fingerprint.skeleton)
        if any(len(ours & it) >= SHARED_BY_LOOK_ALIKES * len(ours | it) for it in self._taken):
            return None
        self._taken.append(ours)
        picture = await tab.thumbnail(is_tall=is_tall)
        if picture is None:
            self._taken.remove(ours)
        return picture
