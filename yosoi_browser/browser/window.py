"""How much of a tab's window is drawn, and a small picture of it."""

import base64

from playwright.async_api import CDPSession, FloatRect, Page

from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.process.session import best_effort

THUMBNAIL_WIDTH = 480
SAMPLE_WIDTH = 720
TALLEST_SAMPLE = 1800
CORNER = {"x": 0, "y": 0, "width": 8, "height": 8, "scale": 1}


class Window:
    def __init__(self, page: Page, cdp: CDPSession) -> None:
        self._page = page
        self._cdp = cdp
        self._corner_only = False

    async def draw(self, *, corner_only: bool) -> None:
        """Either way the page is laid out for the whole viewport, and cannot tell."""
        if corner_only != self._corner_only:
            self._corner_only = corner_only
            await self._emulate()

    async def thumbnail(self, *, is_tall: bool = False) -> bytes | None:
        """A small JPEG of the whole window, or a larger one that goes on below it.

        Nothing waits or fails for a picture.
        """
        width, height = BrowserOptions.viewport
        size = self._page.viewport_size or {"width": width, "height": height}
        scale = (SAMPLE_WIDTH if is_tall else THUMBNAIL_WIDTH) / size["width"]
        clip = {"x": 0, "y": 0, "width": size["width"], "height": size["height"], "scale": scale}
        how = {"format": "jpeg", "quality": 60, "clip": clip}
        with best_effort(3):
            # Reaching beyond the window lays the page out twice more, at five times the cost.
            metrics = await self._cdp.send("Page.getLayoutMetrics")
            view = metrics["cssLayoutViewport"]
            if is_tall:
                clip["height"] = min(metrics["cssContentSize"]["height"], TALLEST_SAMPLE)
            is_beyond = view["pageX"] or view["pageY"] or clip["height"] > size["height"]
            how["captureBeyondViewport"] = bool(is_beyond)
            # A picture leaves the tab with the screen that its session has set, or else with none.
            await self._emulate()
            return base64.b64decode((await self._cdp.send("Page.captureScreenshot", how))["data"])
        return None

    async def picture(self, width: int, height: int) -> bytes | None:
        with best_effort(15):
            clip: FloatRect = {"x": 0, "y": 0, "width": width, "height": height}
            return await self._page.screenshot(full_page=True, clip=clip, type="jpeg", quality=70)
        return None

    async def _emulate(self) -> None:
        if size := self._page.viewport_size:
            screen = {"screenWidth": size["width"], "screenHeight": size["height"]}
            metrics = {**size, **screen, "deviceScaleFactor": 1, "mobile": False}
            drawn = {"viewport": CORNER} if self._corner_only else {}
            await self._cdp.send("Emulation.setDeviceMetricsOverride", metrics | drawn)
