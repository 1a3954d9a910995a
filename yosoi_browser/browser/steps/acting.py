"""Taking one of the user's steps on a settled page."""

import math
import os
import re
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import urlsplit

import anyio
from playwright.async_api import CDPSession, ElementHandle, Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from yosoi_browser.browser.failures import GONE, first_line, is_about_navigation
from yosoi_browser.browser.steps import targets
from yosoi_browser.browser.steps.controls import ShownControls
from yosoi_browser.browser.steps.targets import Control
from yosoi_browser.errors import InputError
from yosoi_browser.net.steps import CSS, Step
from yosoi_browser.net.urls import join_url
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redactor

logger = get_logger(__name__)

LATE_CONTROL_SECONDS = 1.5
SECONDS_BETWEEN_LOOKS = 0.2
ACTING_MILLISECONDS = 3000
STAND_IN = "withheld@example.test"
"""Is typed for a secret in a replay. It passes a form's checks of an address and of a length."""
KEYS = {
    name.lower(): name
    for name in (
        *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Home", "End", "PageUp"),
        *("PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
        *("Control", "Shift", "Alt", "Meta"),
    )
} | {"return": "Enter", "esc": "Escape", "ctrl": "Control", "cmd": "Meta"}
# A tab closes the windows that its page opens, so the page has to go there itself.
STAY_IN_THE_TAB = """(element) => {
  for (const leader of [element.closest("a"), element.form]) {
    if (leader?.target === "_blank") leader.target = "_self";
  }
}"""
# Whether the step numbered `turn` has yet to click the element, which then counts as clicked.
CLAIM = """(element, turn) => {
  const mark = Symbol.for("yosoi.clickedIn");
  return element[mark] !== turn && element.checkVisibility() && Boolean(element[mark] = turn);
}"""
OPTIONS = "(list) => list.options && [...list.options].map((it) => [it.label, it.value])"


class StepFailedError(Exception):
    """Says why, in a clause."""


def secrets_of(steps: Iterable[Step]) -> dict[str, str]:
    """The value of each environment variable that the steps name."""
    values = {}
    for step in steps:
        if (name := step.variable) is not None:
            if not os.environ.get(name):
                raise InputError(f"the step '{step}' reads env:{name}, which is not set; set it")
            values[name] = os.environ[name]
    return values


class Actor:
    def __init__(
        self, page: Page, cdp: CDPSession, redactor: Redactor, settle: Callable[[], Awaitable[None]]
    ) -> None:
        self._page, self._cdp, self._redactor, self._settle = page, cdp, redactor, settle

    async def take(self, step: Step, *, is_replay: bool = False) -> None:
        value = step.value
        if step.variable:
            value = STAND_IN if is_replay else secrets_of([step])[step.variable]
            self._redactor.learn(value)
        try:
            await self._take(step, value)
        except PlaywrightTimeoutError as error:
            raise StepFailedError(_why_out_of_reach(error.message)) from None
        except Error as error:
            if GONE.search(error.message):
                raise
            cause = re.sub(r"^\w+\.\w+: (?:Error: )?", "", first_line(error.message))
            raise StepFailedError(cause) from None

    async def _take(self, step: Step, value: str) -> None:
        if step.action == "goto":
            await self._go_to(step.target)
        elif step.action == "press":
            keys = (KEYS.get(key.strip().lower(), key.strip()) for key in step.target.split("+"))
            await self._page.keyboard.press("+".join(keys))
        elif step.action == "wait":
            await self._look_for(step, math.inf)
        elif step.action == "click":
            await click(await self._element_for(step))
        elif step.action == "click-all":
            await self._click_all(step)
        elif step.action == "hover":
            await (await self._element_for(step)).hover(timeout=ACTING_MILLISECONDS)
        elif step.action == "select":
            await self._select(await self._element_for(step), value)
        else:
            field = await self._element_for(step)
            if await field.get_attribute("type") == "password":
                self._redactor.learn(value)
            await type_into(field, value)

    async def _click_all(self, step: Step) -> None:
        """A page may well have nothing to unfold, so that is no failure."""
        turn, clicks = anyio.current_time(), 0
        while more := await self._click_those_shown(step, turn):
            clicks += more
        if not clicks:
            shown = await ShownControls.on(self._page, self._cdp, "")
            others = targets.nearest(shown.all, step.action, step.target.removeprefix(CSS))
            logger.warning("the step '%s' found nothing on %s; %s", step, self._page.url, others)

    async def _click_those_shown(self, step: Step, turn: float) -> int:
        shown = await ShownControls.on(self._page, self._cdp, step.target)
        is_css = step.target.startswith(CSS)
        path, clicks = urlsplit(self._page.url).path, 0
        for control in shown.all if is_css else targets.all_matching(shown.all, step.target):
            element = await shown.element(control)
            if control.is_disabled or not await element.evaluate(CLAIM, turn):
                continue
            await click(element)
            await self._settle()
            clicks += 1
            if urlsplit(self._page.url).path != path:
                raise StepFailedError(f"the {control} leads to another page")
        return clicks

    async def _go_to(self, target: str) -> None:
        url = join_url(self._page.url, target)
        if not url.startswith(("http://", "https://")):
            raise StepFailedError("only an http(s) URL or a path can be gone to")
        await self._page.goto(url, wait_until="commit", timeout=0)

    async def _select(self, element: ElementHandle, value: str) -> None:
        labels_and_values = await element.evaluate(OPTIONS)
        if labels_and_values is None:  # a list that a script draws
            await click(element)
            await click(await self._element_for(Step("click", value), role="option"))
            return
        found = targets.options_named(labels_and_values, value)
        if len({tuple(labels_and_values[place]) for place in found}) != 1:
            options = [Control("button", "option", [label]) for label, _ in labels_and_values]
            others = targets.nearest(options, "click", value)
            raise StepFailedError(f"no single option reads {value!r}; {others}")
        await element.select_option(index=found[0], timeout=ACTING_MILLISECONDS)

    async def _element_for(self, step: Step, role: str | None = None) -> ElementHandle:
        shown, found = await self._look_for(step, LATE_CONTROL_SECONDS, role)
        if len(found) > 1:
            raise StepFailedError(f"{len(found)} controls fit; name one of {targets.listed(found)}")
        if found[0].is_disabled:
            raise StepFailedError(f"the {found[0]} is disabled")
        return await shown.element(found[0])

    async def _look_for(
        self, step: Step, seconds: float, role: str | None = None
    ) -> tuple[ShownControls, list[Control]]:
        # A wait ends just before the page's deadline, so that it can say what the page did show.
        give_up_at = min(anyio.current_time() + seconds, anyio.current_effective_deadline() - 1)
        is_css = step.target.startswith(CSS)
        while True:
            try:
                shown = await ShownControls.on(self._page, self._cdp, step.target)
            except Error as error:
                if GONE.search(error.message) or not is_about_navigation(error):
                    raise
                await anyio.sleep(SECONDS_BETWEEN_LOOKS)
                continue
            among = [it for it in shown.all if it.role == role] or shown.all
            if found := among if is_css else targets.matching(among, step.action, step.target):
                return shown, found
            if anyio.current_time() >= give_up_at:
                break
            await anyio.sleep(SECONDS_BETWEEN_LOOKS)
        among = (await ShownControls.on(self._page, self._cdp, "")).all if is_css else among
        others = targets.nearest(among, step.action, step.target.removeprefix(CSS))
        raise StepFailedError(f"nothing that is shown fits {step.target!r}; {others}")


async def click(element: ElementHandle) -> None:
    """With the mouse. What follows, a slow navigation too, is the settling's to wait for."""
    await element.evaluate(STAY_IN_THE_TAB)
    await element.click(timeout=ACTING_MILLISECONDS, no_wait_after=True)


async def type_into(field: ElementHandle, value: str) -> None:
    await field.fill(value, timeout=ACTING_MILLISECONDS)
    await field.dispatch_event("keyup")  # which is what older scripts listen for


def _why_out_of_reach(message: str) -> str:
    if cover := re.search(r"(<[^>]{1,80}).* intercepts pointer events", message):
        return f"{cover[1]}> covers the control; close that with a step of its own"
    state = re.search(r"element is (not \w+)", message)
    return f"the control is {state[1] if state else 'out of reach'}"
