"""Pauses every request of a browser context, and hands it to that context's tap.

Playwright's own routes miss the later hops of a redirect and shared workers, and its response
bodies are lost when the page navigates. The browser's own Fetch domain has none of these gaps,
but it sees all contexts at once, so each request is first traced to its context.
"""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Frame, Page
from playwright.async_api import Error as PlaywrightError

from yosoi_browser.browser.process.session import tidying
from yosoi_browser.errors import InputError

Handler: TypeAlias = Callable[[CDPSession, dict[str, Any]], Awaitable[None]]

BOTH_STAGES = [{"requestStage": "Request"}, {"requestStage": "Response"}]
FRAME_SEARCH_SECONDS = 10


@asynccontextmanager
async def intercepting(context: BrowserContext, handler: Handler) -> AsyncIterator[None]:
    """`handler` is given each `Fetch.requestPaused` event, and has to let the request go on."""
    browser = context.browser
    if browser is None:
        raise InputError("a persistent browser profile cannot be recorded or replayed")
    switchboard = _switchboards.setdefault(browser, _Switchboard())
    line = _Line(context, handler)
    try:
        await switchboard.connect(browser, line)
        yield
    finally:
        with anyio.move_on_after(2, shield=True), suppress(PlaywrightError):
            await switchboard.disconnect(line)


class _Line:
    def __init__(self, context: BrowserContext, handler: Handler) -> None:
        self.context = context
        self.handler = handler
        self.frames: set[str] = set()
        self._context_id: str | None = None

    async def context_id(self) -> str | None:
        if self._context_id is None and self.context.pages:
            reply = await self._ask(self.context.pages[0], "Target.getTargetInfo")
            self._context_id = reply.get("targetInfo", {}).get("browserContextId")
        return self._context_id

    async def find_frames(self, wanted: str) -> None:
        """A page knows the frames in its own process; any other frame has to be asked itself."""
        pages = self.context.pages
        children = [frame for page in pages for frame in page.frames if frame.child_frames]
        targets: list[Page | Frame] = [*pages, *children]
        for target in targets:
            if wanted not in self.frames:
                tree = (await self._ask(target, "Page.getFrameTree")).get("frameTree")
                self.frames.update(_frame_ids(tree) if tree else ())

    async def _ask(self, target: Page | Frame, method: str) -> dict[str, Any]:
        try:
            session = await self.context.new_cdp_session(target)
            return await session.send(method)
        except PlaywrightError:
            return {}  # it has closed, or is a frame with no process of its own


class _Switchboard:
    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._session: CDPSession | None = None
        self._switching = anyio.Lock()
        self._tracing: dict[str, anyio.Lock] = {}

    async def connect(self, browser: Browser, line: _Line) -> None:
        self._lines.append(line)
        async with self._switching:
            if self._session is None:
                session = await browser.new_browser_cdp_session()
                session.on("Fetch.requestPaused", lambda event: self._dispatch(session, event))
                await session.send("Fetch.enable", {"patterns": BOTH_STAGES})
                self._session = session

    async def disconnect(self, line: _Line) -> None:
        self._lines.remove(line)
        async with self._switching:
            if self._session and not self._lines:
                session, self._session = self._session, None
                await session.detach()

    async def _dispatch(self, session: CDPSession, event: dict[str, Any]) -> None:
        with tidying(math.inf):  # the page may give the request up, or the browser be gone
            frame = event["frameId"]
            # The lock keeps a new frame's requests in the order in which it made them.
            async with self._tracing.setdefault(frame, anyio.Lock(fast_acquire=True)):
                line = self._known_line(frame) or await self._trace(session, frame)
            if not self._tracing[frame].locked():
                del self._tracing[frame]
            if line:
                await line.handler(session, event)
            else:
                await session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    def _known_line(self, frame: str) -> _Line | None:
        return next((line for line in self._lines if frame in line.frames), None)

    async def _trace(self, session: CDPSession, frame: str) -> _Line | None:
        try:
            target = (await session.send("Target.getTargetInfo", {"targetId": frame}))["targetInfo"]
        except PlaywrightError:
            await self._search_frames(frame)
        else:
            for line in list(self._lines):
                if await line.context_id() == target.get("browserContextId", ""):
                    line.frames.add(frame)
        return self._known_line(frame)

    async def _search_frames(self, frame: str) -> None:
        """All at once, since a page of another context may be stuck in a script."""

        async def search(line: _Line) -> None:
            await line.find_frames(frame)
            if frame in line.frames:
                searches.cancel_scope.cancel()

        with anyio.move_on_after(FRAME_SEARCH_SECONDS):
            async with anyio.create_task_group() as searches:
                for line in self._lines:
                    searches.start_soon(search, line)


def _frame_ids(tree: dict[str, Any]) -> Iterator[str]:
    yield tree["frame"]["id"]
    for child in tree.get("childFrames", ()):
        yield from _frame_ids(child)


_switchboards: WeakKeyDictionary[Browser, _Switchboard] = WeakKeyDictionary()
