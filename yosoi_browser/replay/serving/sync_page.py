"""Serves a recording to a page of Playwright's sync API, such as pytest-playwright's `page`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page, WebSocketRoute

from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.errors import InputError
from yosoi_browser.net.exchange import SocketMessage
from yosoi_browser.replay.page_script import replay_script
from yosoi_browser.replay.serving.conversation import Conversation
from yosoi_browser.replay.serving.library import Library
from yosoi_browser.replay.serving.playback import Miss, Playback, cookies_of, reply_to
from yosoi_browser.replay.serving.replayer import log_miss


@contextmanager
def serving(path: Path, page: Page) -> Iterator[list[Miss]]:
    """Answer all requests of `page`'s context from the recording. The list grows with each miss."""
    context, browser = page.context, page.context.browser
    if browser is None or browser.browser_type.name != "chromium":
        raise InputError("a recording can only be served to Chromium; pass --browser chromium")
    library = Library.open(path)
    recordings = list(library)
    playback = Playback(library, recordings[0].url, log_miss)
    own_session, session = context.new_cdp_session(page), browser.new_browser_cdp_session()
    target = own_session.send("Target.getTargetInfo")["targetInfo"]
    # A frame inside a page is no target, and is taken to be ours: a test has one context as a rule.
    is_ours = {target["targetId"]: True}

    def belongs(frame: str) -> bool:
        if frame not in is_ours:
            targets = session.send("Target.getTargets")["targetInfos"]
            contexts = {item["targetId"]: item.get("browserContextId") for item in targets}
            ours = target["browserContextId"]
            is_ours[frame] = contexts.get(frame, ours) == ours
        return is_ours[frame]

    def decide(paused: PausedRequest) -> Command | None:
        if not belongs(paused.frame_id):
            return paused.proceed()
        request = paused.request
        url = request.url + paused.event["request"].get("urlFragment", "")
        is_main = request.kind == "document" and paused.frame_id == target["targetId"]
        if is_main and not paused.follows_a_redirect:
            own = library.own_recording(url)
            if own and own.url != playback.recording.url:
                playback.open(url)
        return reply_to(paused, playback.answer(request))

    def on_paused(event: dict[str, Any]) -> None:
        """`RequestInterceptor` awaits its session, and this one can only be called."""
        with suppress(PlaywrightError):  # the page gave the request up, or has closed
            if command := decide(PausedRequest(event)):
                session.send(*command)

    def on_socket(route: WebSocketRoute) -> None:
        def say(messages: list[SocketMessage]) -> None:
            for message in messages:
                route.send(message.data)

        if conversation := Conversation.at(playback, route.url):
            route.on_message(lambda data: say(conversation.hear(data)))
            say(conversation.released())

    if timezone := recordings[0].environment.timezone:
        with suppress(PlaywrightError):  # the test has chosen a time zone of its own
            own_session.send("Emulation.setTimezoneOverride", {"timezoneId": timezone})
    context.add_cookies(cookies_of(recordings[0]))
    context.add_init_script(replay_script(recordings))
    context.route_web_socket(lambda _: True, on_socket)
    session.on("Fetch.requestPaused", on_paused)
    session.send("Fetch.enable")
    try:
        yield playback.misses
    finally:
        with suppress(PlaywrightError):
            # The context outlives this, and its pages may still be polling.
            context.set_offline(True)
        with suppress(PlaywrightError):
            session.detach()
