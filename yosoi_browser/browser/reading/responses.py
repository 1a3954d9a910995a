"""Reading the bodies of a page's calls from the browser."""

import contextlib
from collections.abc import Iterable

import anyio
from playwright.async_api import Error, Request, Response

from yosoi_browser.net.responses import (
    MAX_BYTES_OF_A_PAGE,
    MAX_RESPONSE_BYTES,
    MAX_RESPONSES,
    JsonResponse,
    is_json_type,
)

READING_SECONDS = 8


async def json_responses(calls: Iterable[Request]) -> tuple[JsonResponse, ...]:
    """The latest answer to each call. One past a limit is left out, since a part is no JSON."""
    latest = {(call.url, call.post_data_buffer): call.existing_response for call in calls}
    answers = [it for it in latest.values() if it and _is_wanted(it)]
    found, room = [], MAX_BYTES_OF_A_PAGE
    with anyio.move_on_after(READING_SECONDS):
        for answer in answers[:MAX_RESPONSES]:
            with contextlib.suppress(Error):  # the browser has let go of it
                body = await answer.body()
                if len(body) <= min(room, MAX_RESPONSE_BYTES):
                    room -= len(body)
                    found.append(_described(answer, body))
    return tuple(found)


def fits_in(answer: Response, max_bytes: int) -> bool:
    """As far as it says."""
    length = answer.headers.get("content-length", "")
    return not (length.isdecimal() and int(length) > max_bytes)


def _is_wanted(answer: Response) -> bool:
    return is_json_type(answer.headers.get("content-type")) and fits_in(answer, MAX_RESPONSE_BYTES)


def _described(answer: Response, body: bytes) -> JsonResponse:
    call = answer.request
    return JsonResponse(
        call.url,
        body.decode(errors="replace"),
        call.method,
        (call.post_data_buffer or b"").decode(errors="replace"),
        answer.status,
        tuple(call.headers.items()),
    )
