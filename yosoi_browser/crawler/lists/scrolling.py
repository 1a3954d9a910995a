"""The rows that a list's page only loads as it is scrolled, or as "load more" is pressed."""

from typing import TYPE_CHECKING, NamedTuple

import anyio.to_thread

from yosoi_browser.crawler.lists.next_links import links_onward
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.steps import Step
from yosoi_browser.page.digests import content_of
from yosoi_browser.page_capture import PageCapture

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

CLICKS_FOR_A_ROUND = 10
CUT_OFF = ("scroll_limit", "deadline")


class Scrolled(NamedTuple):
    page: PageCapture | None = None
    """None if scrolling changed nothing."""
    fault: str | None = None


async def scrolled(tab: "Tab", page: PageCapture, clicks: int, *, if_linked: bool) -> Scrolled:
    """A round of scrolling ends at the page's deadline, so it is repeated until one adds nothing.

    A page that also links to a next one gets a single round, to fill it, and only `if_linked`.
    """
    is_linked = await anyio.to_thread.run_sync(links_onward, page)
    latest, fault, steps = page, None, 0
    size = await anyio.to_thread.run_sync(_size, page)
    for _ in range(int(if_linked) if is_linked else 2 + clicks // CLICKS_FOR_A_ROUND):
        try:
            after = await tab.act(Step("scroll"))
        except CaptureError as error:
            if error.reason == "crashed":
                raise
            fault = str(error)
            break
        fault = fault_of(after, page)
        if not after.ok:
            break
        latest, before, size = after, size, await anyio.to_thread.run_sync(_size, after)
        steps_before, steps = steps, await tab.scroll_steps()
        is_under_way = after.stop_reason == "deadline" and steps > steps_before
        if size <= before and not is_under_way:
            break
    else:
        if not is_linked:
            return Scrolled(latest.marked(partial=True, stop_reason="scroll_limit"))
    has_moved = latest.source.url != page.source.url
    if is_linked and (fault or has_moved or latest.stop_reason in CUT_OFF):
        return Scrolled()  # scrolling turns its pages, and the links are the surer way
    has_changed = await anyio.to_thread.run_sync(_differ, page, latest)
    return Scrolled(latest if has_changed else None, fault)


def fault_of(after: PageCapture, before: PageCapture) -> str | None:
    """Why a click or a scroll may have brought no further rows, other than that there are none."""
    for call in after.failed_calls:
        if call.is_same_site and call.status != 404 and call not in before.failed_calls:
            return f"{call.route} answered {call.status or 'nothing'}"
    return None if after.ok else f"the page turned into another ({after.outcome})"


def _size(page: PageCapture) -> int:
    return sum(1 for _ in page.source.root.iter())


def _differ(one: PageCapture, other: PageCapture) -> bool:
    return len({(_size(it), it.source.derived(content_of)) for it in (one, other)}) > 1
