"""Records a page of Playwright's sync API, such as pytest-playwright's `page`."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar, cast

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from yosoi_browser.browser.interception.contexts import BOTH_STAGES
from yosoi_browser.browser.interception.sync_contexts import SyncInterceptor
from yosoi_browser.net.request import Request
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.replay.page_script import REPORT_BINDING, recording_script
from yosoi_browser.replay.recorder import PageLog
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.replay.redacting import redact_recording

Result = TypeVar("Result")


@contextmanager
def recording(page: Page, redactor: Redactor) -> Iterator[Callable[[], PageRecording | None]]:
    """Note all requests of `page`'s context. Afterwards, the function gives them, redacted.

    It gives None if no page was loaded.
    """
    context, log, interceptor = page.context, PageLog(Request("")), SyncInterceptor(page)
    log.page.environment.storage_state = dict(context.storage_state())
    context.expose_function(REPORT_BINDING, log.note_readings)
    context.add_init_script(recording_script(log.page))
    context.on("response", lambda response: _at_once(log.note_cookies(_awaitable(response))))
    page.on("websocket", lambda socket: log.watch_socket(cast(Any, socket)))
    session = _awaitable(interceptor.session)

    def finished() -> PageRecording | None:
        log.finish()
        documents = (it.request.url for it in log.page.exchanges if it.request.kind == "document")
        url = next(documents, None)
        return redact_recording(replace(log.page, request=Request(url)), redactor) if url else None

    with interceptor.pausing(lambda paused: _at_once(log.on_paused(paused, session)), BOTH_STAGES):
        yield finished
        with suppress(PlaywrightError):
            context.cookies()  # any call lets the events that are still on their way come in


class _AwaitableCalls:
    """An object of the sync API as the async one has it, so that one `PageLog` serves both."""

    def __init__(self, plain: Any) -> None:
        self._plain = plain

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._plain, name)

        async def call(*arguments: Any) -> Any:
            return member(*arguments)

        return call if callable(member) else member


def _awaitable(plain: Any) -> Any:
    return _AwaitableCalls(plain)


def _at_once(work: Coroutine[Any, Any, Result]) -> Result:
    """It awaits only sync calls, which block and so never hand control to an event loop."""
    try:
        work.send(None)
    except StopIteration as done:
        result: Result = done.value
        return result
    raise RuntimeError("a recorder of the sync API had to wait for the event loop")
