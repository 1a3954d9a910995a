"""Tabs and disclosures. The step `open` shows one more panel, beside those that were showing."""

import json
from collections.abc import Awaitable, Callable

from yosoi_browser.browser.page_script import Realm
from yosoi_browser.browser.steps.controls import script


def panels_call(function: str, argument: str | None = None) -> str:
    """An expression that calls a function of panels.js."""
    return f"{script('panels')}({script('controls')}).{function}({json.dumps(argument)})"


async def open_panel(realm: Realm, label: str, settle: Callable[[], Awaitable[None]]) -> None:
    """A page that has no such control stays as it is."""
    if await realm.evaluate(panels_call("open", label)):
        await settle()
        await realm.evaluate(panels_call("keep"))
