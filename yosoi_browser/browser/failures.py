"""Playwright's and Chromium's errors, as ours."""

import asyncio
import re
from collections.abc import Awaitable
from typing import TypeVar

from playwright.async_api import Error

from yosoi_browser.errors import BrowserCrashedError, CaptureError
from yosoi_browser.outcomes import Outcome

T = TypeVar("T")

# Part of Chromium's code, our reason, and the cause with its cure.
NETWORK_FAILURES: tuple[tuple[str, Outcome, str], ...] = (
    ("PROXY|TUNNEL|SOCKS", "connection", "the proxy failed; check its address and password"),
    ("CONNECTION_REFUSED", "connection_refused", "the connection was refused; is the server up?"),
    ("NAME_NOT_RESOLVED|NAME_RESOLUTION", "dns", "the host was not found; check its spelling"),
    ("CERT", "tls", "its certificate is not trusted; install the one that issued it"),
    ("SSL", "tls", "the TLS handshake failed; does the server speak only http://?"),
    ("TOO_MANY_REDIRECTS", "too_many_redirects", "its redirects do not end; it may need a login"),
    ("LENGTH_MISMATCH|INCOMPLETE_CHUNKED", "broken_off", "the answer was cut short; try again"),
    ("TIMED_OUT", "timeout", "the server did not answer; try again later"),
    ("UNSAFE_PORT", "failed", "browsers refuse to connect to this port; use another"),
    # A load is aborted when the browser's network process dies under it.
    ("ABORTED", "connection", "the load was broken off; try again"),
    ("CONNECTION|EMPTY_RESPONSE|ADDRESS|NETWORK|INTERNET", "connection", "no answer; try again"),
)
GONE = re.compile(r"has been closed|crashed|Connection closed|Target closed|pipe closed", re.I)


def failure_of(url: str, message: str) -> CaptureError:
    """The error for a page that did not load. `url` and `message` are already scrubbed."""
    code = re.search(r"net::(ERR_\w+)", message)
    if code is None:
        if GONE.search(message):
            return crash_of(url)
        return CaptureError(f"{url} failed: {first_line(message)}; try again with --debug")
    for codes, reason, cause in NETWORK_FAILURES:
        if re.search(codes, code[1]):
            return CaptureError(f"{url} did not load ({code[1]}): {cause}", reason)
    return CaptureError(f"{url} did not load ({code[1]}); see whether it opens in a browser")


def broken_off(url: str) -> CaptureError:
    return CaptureError(f"{url} was cut short before its end; try again", "broken_off")


def crash_of(url: str) -> BrowserCrashedError:
    return BrowserCrashedError(
        f"the browser crashed on {url}; try again, with a lower concurrency if memory is short",
        "crashed",
    )


def is_from_playwright(error: BaseException) -> bool:
    """When its driver dies, Playwright raises a bare Exception."""
    return isinstance(error, Error) or (type(error) is Exception and bool(GONE.search(str(error))))


async def quiet_if_given_up(call: Awaitable[T]) -> T:
    """For a call that Playwright goes on with after we are cancelled, as it does for headers.
    If it then failed with nobody waiting, asyncio would print its traceback."""
    task = asyncio.ensure_future(call)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return await asyncio.shield(task)


def is_about_navigation(error: Error) -> bool:
    """A call into a document fails when the next one replaces it."""
    words = ("context", "navigat", "detached", "No node", "not find node", "was collected", "frame")
    return any(word in error.message for word in words)


def first_line(message: str) -> str:
    return message.strip().partition("\n")[0]
