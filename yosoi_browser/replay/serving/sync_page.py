"""Serves a recording to a page of Playwright's sync API, such as pytest-playwright's `page`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page, WebSocketRoute

from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.browser.interception.sync_contexts import SyncInterceptor
from yosoi_browser.net.exchange import SocketMessage
from yosoi_browser.replay.page_script import replay_script
from yosoi_browser.replay.serving.conversation import Conversation
from yosoi_browser.replay.serving.library import Library
from yosoi_browser.replay.serving.playback import Miss, Playback, cookies_of, reply_to
from yosoi_browser.replay.serving.replayer import log_miss


@contextmanager
def serving(path: Path, page: Page) -> Iterator[list[Miss]]:
    """Answer all requests of `page`'s context from the recording. The list grows with each miss."""
    context, interceptor = page.context, SyncInterceptor(page)
    library = Library.open(path)
    recordings = list(library)
    playback = Playback(library, recordings[0].url, log_miss)

    def decide(paused: PausedRequest) -> Command | None:
        request = paused.request
        url = request.url + paused.event["request"].get("urlFragment", "")
        is_main = request.kind == "document" and paused.frame_id == interceptor.main_frame_id
        if is_main and not paused.follows_a_redirect:
            own = library.own_recording(url)
            if own and own.url != playback.recording.url:
                playback.open(url)
        return reply_to(paused, playback.answer(request))

    def on_socket(route: WebSocketRoute) -> None:
        def say(messages: list[SocketMessage]) -> None:
            for message in messages:
                route.send(message.data)

        if conversation := Conversation.at(playback, route.url):
            route.on_message(lambda data: say(conversation.hear(data)))
            say(conversation.released())

    if timezone := recordings[0].environment.timezone:
        with suppress(PlaywrightError):  # the test has chosen a time zone of its own
            interceptor.page_session.send("Emulation.setTimezoneOverride", {"timezoneId": timezone})
    context.add_cookies(cookies_of(recordings[0]))
    context.add_init_script(replay_script(recordings))
    context.route_web_socket(lambda _: True, on_socket)
    with interceptor.pausing(decide, [{"urlPattern": "*"}]):
        try:
            yield playback.misses
        finally:
            with suppress(PlaywrightError):
                # The context outlives this, and its pages may still be polling.
                context.set_offline(True)
