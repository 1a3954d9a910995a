"""The script that runs inside pages, and the two ways of calling it."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

from playwright.async_api import CDPSession, Error, Frame

from yosoi_browser.browser import words
from yosoi_browser.page.dom import FRAME_TAG
from yosoi_browser.page.elements.appearance import MARK_PREFIX
from yosoi_browser.page.elements.text import BLOCKS, NOT_TEXT
from yosoi_browser.page.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_ELEMENTS

PARTS = """common growth timers waits images figures unfinished consent settle serialize known_roles
    gaps stars appearance filtered_rows kept_rows scroll health main"""
CONFIG = {
    "backgroundUrl": words.BACKGROUND_URL.pattern,
    "loadingText": words.LOADING_TEXT,
    "loadingWord": words.LOADING_WORD,
    "loadingClass": words.LOADING_CLASS,
    "consentTopic": words.CONSENT_TOPIC,
    "refusal": words.REFUSAL,
    "refusalButtons": ",".join(words.REFUSAL_BUTTONS.split()),
    "loadMore": words.LOAD_MORE,
    "markPrefix": MARK_PREFIX,
    "blockTags": " ".join(sorted(BLOCKS | NOT_TEXT)),
    "frameTag": FRAME_TAG,
    "maxElements": MAX_ELEMENTS,
    "maxCharacters": MAX_CHARACTERS,
    "maxDepth": MAX_DEPTH,
}
NOT_INSTALLED = "not installed"


@cache
def page_script(*, late: bool, images: bool = True) -> str:
    """The script for a new document, or, if `late`, for one that is already running."""
    folder = files("yosoi_browser.browser") / "scripts"
    body = "\n".join((folder / f"{part}.js").read_text("utf-8") for part in PARTS.split())
    arguments = f"{json.dumps(CONFIG | {'images': images})}, {json.dumps(late)}"
    return f"window.__yosoi__ || void (function (CONFIG, LATE) {{\n{body}\n}})({arguments})"


class Realm(Protocol):
    """A document, with the frames of its own origin."""

    @property
    def frame(self) -> Frame: ...

    async def evaluate(self, expression: str) -> Any: ...


class MainRealm:
    """Reached over CDP, since Playwright's `evaluate` first sets itself up in each document."""

    def __init__(self, frame: Frame, cdp: CDPSession) -> None:
        self.frame = frame
        self.cdp = cdp

    async def evaluate(self, expression: str) -> Any:
        request = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = await self.cdp.send("Runtime.evaluate", request)
        if "exceptionDetails" in reply:
            raise Error(reply["result"].get("description", "the page's script threw"))
        return reply["result"].get("value")


class FrameRealm:
    """A frame of another origin, which may be in another process."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    async def evaluate(self, expression: str) -> Any:
        return await self.frame.evaluate(expression)


async def call(realm: Realm, function: str, argument: object = None) -> Any:
    """Call one of the functions that scripts/main.js offers."""
    invocation = f"__yosoi__.{function}({json.dumps(argument)})"
    result = await realm.evaluate(f"window.__yosoi__ ? {invocation} : '{NOT_INSTALLED}'")
    if result == NOT_INSTALLED:
        return await realm.evaluate(f"({page_script(late=True)}, {invocation})")
    return result


async def foreign_frame(realm: Realm, index: int) -> FrameRealm | None:
    """One of the frames that the last call reported as out of its reach."""
    handle = await realm.frame.evaluate_handle(f"__yosoi__.foreignFrame({index})")
    element = handle.as_element()
    frame = await element.content_frame() if element else None
    await handle.dispose()
    if frame is None or not frame.url or words.is_third_party_tracker(frame.url, realm.frame.url):
        return None
    return FrameRealm(frame)
