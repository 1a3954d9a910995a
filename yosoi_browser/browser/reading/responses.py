"""Reading the bodies of a page's calls from the browser."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

import anyio
from playwright.async_api import Error, Request, Response

from yosoi_browser.net.responses import (
    MAX_BYTES_OF_A_PAGE,
    MAX_RESPONSE_BYTES,
    MAX_RESPONSES,
    JsonResponse,
    is_json_type,
    may_be_json_type,
    starts_as_json,
)

READING_SECONDS = 8


class CallAnswers(NamedTuple):
    responses: tuple[JsonResponse, ...] = ()
    left_out: int = 0
    """How many answers in JSON were past a limit, or could not be read."""


async def json_responses(calls: Iterable[Request]) -> CallAnswers:
    """The latest answer to each call. One past a limit is left out, since a part is no JSON."""
    latest = {(call.url, call.post_data_buffer): call.existing_response for call in calls}
    answers = [it for it in latest.values() if it and may_be_json_type(_type_of(it))]
    unread = {answer for answer in answers if is_json_type(_type_of(answer))}
    found: list[JsonResponse] = []
    room = MAX_BYTES_OF_A_PAGE
    with anyio.move_on_after(READING_SECONDS):
        for answer in answers:
            if len(found) == MAX_RESPONSES or not fits_in(answer, MAX_RESPONSE_BYTES):
                continue
            with contextlib.suppress(Error):  # the browser has let go of it
                body = await answer.body()
                response = _described(answer, body)
                if len(body) <= min(room, MAX_RESPONSE_BYTES) and _is_json(answer, response):
                    room -= len(body)
                    found.append(response)
                    unread.discard(answer)
    return CallAnswers(tuple(found), sum(answer.status == 200 for answer in unread))


def fits_in(answer: Response, max_bytes: int) -> bool:
    """As far as it says."""
    length = answer.headers.get("content-length", "")
    return not (length.isdecimal() and int(length) > max_bytes)


def _type_of(answer: Response) -> str | None:
    return answer.headers.get("content-type")


def _is_json(answer: Response, response: JsonResponse) -> bool:
    is_declared = is_json_type(_type_of(answer))
    return is_declared or (starts_as_json(response.text) and response.data is not None)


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
