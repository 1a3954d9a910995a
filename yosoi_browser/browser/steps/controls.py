"""The controls that a page shows, in all its frames and shadow roots."""

import contextlib
from collections.abc import AsyncIterator
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import CDPSession, ElementHandle, Error, Frame, JSHandle, Page

from yosoi_browser.browser.failures import GONE
from yosoi_browser.browser.steps.targets import Control
from yosoi_browser.browser.words import is_third_party_tracker
from yosoi_browser.net.steps import CSS


@cache
def script(name: str) -> str:
    """One of this folder's scripts, as an expression."""
    return f"(\n{files(__package__).joinpath(f'{name}.js').read_text('utf-8')})"


def frames_of(page: Page) -> list[Frame]:
    return [
        frame
        for frame in page.frames
        if frame.url and not is_third_party_tracker(frame.url, page.url)
    ]


class ShownControls:
    def __init__(self) -> None:
        self._places: dict[Control, tuple[JSHandle, int]] = {}

    @property
    def all(self) -> list[Control]:
        return [*self._places]

    @classmethod
    async def on(cls, page: Page, cdp: CDPSession, target: str) -> "ShownControls":
        """What `css:...` finds; or all controls, and the texts that have `target` in them."""
        shown = cls()
        async with _accessibility_tree(cdp):
            for frame in frames_of(page):
                try:
                    await shown._add(frame, target)
                except Error as error:  # a frame may come and go, or never run a script
                    if frame is page.main_frame or GONE.search(error.message):
                        raise
        return shown

    async def element(self, control: Control) -> ElementHandle:
        elements, place = self._places[control]
        element = (await elements.get_property(str(place))).as_element()
        assert element
        return element

    async def _add(self, frame: Frame, target: str) -> None:
        tools = await frame.evaluate_handle(script("controls"))
        if target.startswith(CSS):
            found = await frame.query_selector_all(f"css={target.removeprefix(CSS)}")
            elements = await frame.evaluate_handle("(found) => found", found)
        else:
            words = " ".join(target.lower().split())
            elements = await tools.evaluate_handle("(tools, words) => tools.find(words)", words)
        described: list[Any] = await tools.evaluate("(it, all) => it.describe(all)", elements)
        controls = {n: Control(**it | {"inside": None}) for n, it in enumerate(described) if it}
        for place, control in controls.items():
            control.inside = controls.get(described[place]["inside"])
            self._places[control] = elements, place


@contextlib.asynccontextmanager
async def _accessibility_tree(cdp: CDPSession) -> AsyncIterator[None]:
    """Unless the tree is built first, each element's name would build it again."""
    await cdp.send("Accessibility.enable")
    await cdp.send("Accessibility.getRootAXNode")
    yield
    await cdp.send("Accessibility.disable")
