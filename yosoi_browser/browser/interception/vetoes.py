"""A veto that treats a page's frames differently from the page."""

from dataclasses import dataclass

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.outcomes import Outcome


@dataclass(frozen=True)
class SplitVeto:
    for_page: Veto
    for_frames: Veto

    async def __call__(self, url: str) -> Outcome | None:
        return await self.for_page(url)
