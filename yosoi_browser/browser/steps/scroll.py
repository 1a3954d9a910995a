"""Scrolling to the end of a list that loads as it is scrolled. See scripts/scroll.js."""

from collections.abc import Callable

from yosoi_browser.browser.page_script import Realm, call
from yosoi_browser.browser.waiting.settling import Settler, Stop

MAX_SCROLL_LOADS = 50


async def scroll_to_end(realm: Realm, new_settler: Callable[[], Settler], stop: Stop) -> Stop:
    """`stop` is how the page settled before. Gives how it settled after the last scroll."""
    loads, tallest, idle_steps, was_near_the_end = 0, 0, 0, False
    while idle_steps < 2 and stop.reason != "too_large":
        step = await call(realm, "scrollStep")
        # Far from its end, a list grows only as it corrects what it had guessed of its rows.
        if was_near_the_end and step["height"] > tallest:
            loads += 1
        tallest, was_near_the_end = max(tallest, step["height"]), step["isNearTheEnd"]
        idle_steps = 0 if step["moved"] else idle_steps + 1
        stop = await new_settler().settle()
        if loads >= MAX_SCROLL_LOADS:
            return Stop("scroll_limit", stop.elements)
    return stop
