"""Scrolling to the end of a list that loads as it is scrolled. See scripts/scroll.js."""

from collections.abc import Callable

from yosoi_browser.browser.page_script import Realm, call
from yosoi_browser.browser.waiting.settling import Settler, Stop

MAX_SCROLL_LOADS = 50


async def scroll_to_end(realm: Realm, new_settler: Callable[[], Settler], stop: Stop) -> Stop:
    """`stop` is how the page settled before. Gives how it settled after the last scroll."""
    loads, tallest, idle_steps = -1, 0, 0
    while idle_steps < 2 and stop.reason != "too_large":
        step = await call(realm, "scrollStep")
        loads += step["height"] > tallest
        tallest = max(tallest, step["height"])
        idle_steps = 0 if step["moved"] else idle_steps + 1
        stop = await new_settler().settle()
        if loads >= MAX_SCROLL_LOADS:
            return Stop("scroll_limit", stop.elements)
    return stop
