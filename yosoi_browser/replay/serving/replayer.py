"""The tap that serves a recording to the browser, with the network closed."""

import socket
import weakref
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import BrowserContext, CDPSession, WebSocketRoute

from yosoi_browser.browser.interception.contexts import intercepting
from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.exchange import Exchange, SocketMessage
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.replay.page_script import replay_script
from yosoi_browser.replay.serving.conversation import Conversation
from yosoi_browser.replay.serving.library import Library
from yosoi_browser.replay.serving.playback import Miss, Playback, cookies_of, reply_to

logger = get_logger(__name__)

# How long an answer is held for those that were recorded before it, which may never be asked for.
WAIT_FOR_TURN_SECONDS = 0.5
# Lets the page act on one answer before the next, and keeps a repeated poll from spinning.
PAUSE_SECONDS = 0.02
REPEAT_PAUSE_SECONDS = 0.05


def open_replay(path: Path | str) -> "Replay":
    """A tap for `Browser` that serves a session folder, a `.har` file or Playwright's `.zip`."""
    return Replay(Library.open(Path(path)))


def log_miss(miss: Miss) -> None:
    logger.warning("%s", miss)


class Replay:
    is_offline = True

    def __init__(self, library: Library, on_miss: Callable[[Miss], None] = log_miss) -> None:
        self._library = library
        self._on_miss = on_miss
        # Requests are answered before they leave the browser. What cannot be, such as a worker's
        # WebSocket, is sent to this proxy, which holds its port and accepts no connection.
        self._dead_end = socket.socket()
        weakref.finalize(self, self._dead_end.close)
        self._dead_end.bind(("127.0.0.1", 0))

    def has_page(self, url: str) -> bool:
        return self._library.has_page(url)

    def context_options(self, url: str) -> dict[str, Any]:
        environment = self._library.recording_for(url).environment
        size = environment.viewport
        options = {
            "proxy": {"server": f"http://127.0.0.1:{self._dead_end.getsockname()[1]}"},
            "timezone_id": environment.timezone,
            "locale": environment.locale,
            "viewport": size and {"width": size[0], "height": size[1]},
            # The recording brings its own, to which the pages replayed before must not add.
            "storage_state": environment.storage_state and {"cookies": [], "origins": []},
        }
        return {name: value for name, value in options.items() if value}

    @asynccontextmanager
    async def attach(self, context: BrowserContext, url: str) -> AsyncIterator[None]:
        def on_miss(miss: Miss) -> None:
            if miss.kind != "document":  # that may become the capture's error instead
                self._on_miss(miss)

        playback = Playback(self._library, url, on_miss)
        visit = _Visit(playback)
        await context.add_cookies(cookies_of(playback.recording))
        await context.add_init_script(replay_script([playback.recording]))
        await context.route_web_socket(lambda _: True, visit.on_socket)
        try:
            async with intercepting(context, visit.on_paused):
                yield
        except CaptureError as error:
            playback.raise_for_damage()
            for miss in playback.misses:
                if miss.kind == "document" and type(error) is CaptureError:
                    raise CaptureError(str(miss), "not_recorded") from error
            raise
        playback.raise_for_damage()
        for miss in playback.misses:
            if miss.kind == "document":
                self._on_miss(miss)


class _Visit:
    """Gives data in the order in which it came, so that requests that race end as they did."""

    def __init__(self, playback: Playback) -> None:
        self._playback = playback
        data = [item for item in playback.recording.exchanges if item.is_answered_data]
        self._turns = {id(item): turn for turn, item in enumerate(data)}
        self._given = [anyio.Event() for _ in data]

    async def on_paused(self, paused: PausedRequest, _: CDPSession) -> Command | None:
        match = self._playback.answer(paused.request)
        reply = reply_to(paused, match)
        if reply and match and match.exchange.is_answered_data:
            await self._wait_for_turn(match.exchange, is_repeat=match.is_repeat)
            if id(match.exchange) in self._turns:
                self._given[self._turns[id(match.exchange)]].set()
        return reply

    async def _wait_for_turn(self, exchange: Exchange, *, is_repeat: bool) -> None:
        if is_repeat:
            await anyio.sleep(REPEAT_PAUSE_SECONDS)
        await self._wait_for_first(self._turns.get(id(exchange), 0))

    async def _wait_for_first(self, count: int) -> None:
        outstanding = [given for given in self._given[:count] if not given.is_set()]
        for given in outstanding:
            with anyio.move_on_after(WAIT_FOR_TURN_SECONDS):
                await given.wait()
            if not given.is_set():
                for overdue in outstanding:
                    overdue.set()
        if outstanding:
            await anyio.sleep(PAUSE_SECONDS)

    async def on_socket(self, route: WebSocketRoute) -> None:
        conversation = Conversation.at(self._playback, route.url)
        if conversation is None:
            await route.close(code=1006)
            return
        speaking = anyio.Lock()

        async def say(messages: list[SocketMessage]) -> None:
            async with speaking:
                for message in messages:
                    await self._wait_for_first(message.after)
                    route.send(message.data)

        route.on_message(lambda data: say(conversation.hear(data)))
        await say(conversation.released())
