"""Tabs and disclosures. The step `open` shows one more panel, beside those that were showing.
The step `unfold` shows one row's details, and puts the other rows away."""

import json
from collections.abc import Awaitable, Callable

from yosoi_browser.browser.exploring.words import CONTROL_WORDS
from yosoi_browser.browser.page_script import Realm
from yosoi_browser.browser.steps.controls import script
from yosoi_browser.errors import CaptureError


def panels_call(function: str, argument: object = None) -> str:
    """An expression that calls a function of panels.js."""
    return f"{script('panels')}({script('controls')}).{function}({json.dumps(argument)})"


async def open_panel(realm: Realm, label: str, settle: Callable[[], Awaitable[None]]) -> None:
    """A page that has no such control stays as it is."""
    if await realm.evaluate(panels_call("open", label)):
        await settle()
        await realm.evaluate(panels_call("keep"))
        await realm.evaluate(panels_call("dismiss"))


async def unfold_row(realm: Realm, text: str, settle: Callable[[], Awaitable[None]]) -> None:
    """`text` is what only that row says."""
    if not await realm.evaluate(panels_call("unfold", [text, CONTROL_WORDS])):
        raise CaptureError(
            "the row is not on its list's page when that is loaded again", "step_failed"
        )
    await settle()
    await realm.evaluate(panels_call("isolate"))
