"""Hands every request of a browser context to that context's tap.

Only the browser's own session sees those of workers and of frames in other processes. But it sees
all contexts at once, so each request is first traced to its context.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Frame, Page
from playwright.async_api import Error as PlaywrightError

from yosoi_browser.browser.interception.interceptor import RequestInterceptor, Rule
from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.errors import InputError

BOTH_STAGES = [{"requestStage": "Request"}, {"requestStage": "Response"}]
FRAME_SEARCH_SECONDS = 10


@asynccontextmanager
async def intercepting(context: BrowserContext, rule: Rule) -> AsyncIterator[None]:
    """`rule` is given each request of the context, and each again when its answer has come."""
    browser = context.browser
    if browser is None:
        raise InputError("a persistent browser profile cannot be recorded or replayed")
    router = _routers.setdefault(browser, _ContextRouter())
    tapped = _TappedContext(context, rule)
    try:
        await router.connect(browser, tapped)
        yield
    finally:
        with anyio.move_on_after(2, shield=True), suppress(PlaywrightError):
            await router.disconnect(tapped)


class _TappedContext:
    def __init__(self, context: BrowserContext, rule: Rule) -> None:
        self.context = context
        self.rule = rule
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


class _ContextRouter:
    def __init__(self) -> None:
        self._contexts: list[_TappedContext] = []
        self._session: CDPSession | None = None
        self._switching = anyio.Lock()
        self._tracing: dict[str, anyio.Lock] = {}

    async def connect(self, browser: Browser, tapped: _TappedContext) -> None:
        self._contexts.append(tapped)
        async with self._switching:
            if self._session is None:
                session = await browser.new_browser_cdp_session()
                await RequestInterceptor(session, self._dispatch).pause(BOTH_STAGES)
                self._session = session

    async def disconnect(self, tapped: _TappedContext) -> None:
        self._contexts.remove(tapped)
        async with self._switching:
            if self._session and not self._contexts:
                session, self._session = self._session, None
                await session.detach()

    async def _dispatch(self, paused: PausedRequest, session: CDPSession) -> Command | None:
        frame = paused.frame_id
        # The lock keeps a new frame's requests in the order in which it made them.
        async with self._tracing.setdefault(frame, anyio.Lock(fast_acquire=True)):
            tapped = self._known_context(frame) or await self._trace(session, frame)
        if not self._tracing[frame].locked():
            del self._tracing[frame]
        return await tapped.rule(paused, session) if tapped else paused.proceed()

    def _known_context(self, frame: str) -> _TappedContext | None:
        return next((tapped for tapped in self._contexts if frame in tapped.frames), None)

    async def _trace(self, session: CDPSession, frame: str) -> _TappedContext | None:
        try:
            target = (await session.send("Target.getTargetInfo", {"targetId": frame}))["targetInfo"]
        except PlaywrightError:
            await self._search_frames(frame)
        else:
            for tapped in list(self._contexts):
                if await tapped.context_id() == target.get("browserContextId", ""):
                    tapped.frames.add(frame)
        return self._known_context(frame)

    async def _search_frames(self, frame: str) -> None:
        """All at once, since a page of another context may be stuck in a script."""

        async def search(tapped: _TappedContext) -> None:
            await tapped.find_frames(frame)
            if frame in tapped.frames:
                searches.cancel_scope.cancel()

        with anyio.move_on_after(FRAME_SEARCH_SECONDS):
            async with anyio.create_task_group() as searches:
                for tapped in self._contexts:
                    searches.start_soon(search, tapped)


def _frame_ids(tree: dict[str, Any]) -> Iterator[str]:
    yield tree["frame"]["id"]
    for child in tree.get("childFrames", ()):
        yield from _frame_ids(child)


_routers: WeakKeyDictionary[Browser, _ContextRouter] = WeakKeyDictionary()
