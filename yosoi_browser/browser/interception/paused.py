"""A request that the browser has paused, and the commands that let it go on. No I/O."""

import base64
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from yosoi_browser.net.headers import name_value_objects, with_users_headers
from yosoi_browser.net.request import Request


class Command(NamedTuple):
    """The arguments of a CDP session's `send`."""

    method: str
    parameters: dict[str, Any]


class PausedRequest:
    def __init__(self, event: dict[str, Any]) -> None:
        """`event` is CDP's `Fetch.requestPaused`."""
        self.event = event
        self.id: str = event["requestId"]
        self.frame_id: str = event["frameId"]
        self.follows_a_redirect = "redirectedRequestId" in event
        self.is_answered = "responseStatusCode" in event or "responseErrorReason" in event

    @cached_property
    def request(self) -> Request:
        sent = self.event["request"]
        pieces = (item.get("bytes", "") for item in sent.get("postDataEntries", ()))
        return Request(
            sent["url"],
            sent["method"],
            b"".join(map(base64.b64decode, pieces)),
            headers=tuple((name.lower(), value) for name, value in sent["headers"].items()),
            kind=self.event["resourceType"].lower(),
        )

    def proceed(
        self, headers: Mapping[str, str] | None = None, sent_as: Request | None = None
    ) -> Command:
        """Go on, with further `headers`, and with the method and body of `sent_as`."""
        changes: dict[str, Any] = {}
        if headers:
            own = self.event["request"]["headers"]
            changes["headers"] = name_value_objects(with_users_headers(own, headers))
        if sent_as:
            changes |= {"method": sent_as.method, "postData": _encoded(sent_as.body)}
        return self._command("continueRequest", changes)

    def fail(self, reason: Literal["Aborted", "ConnectionRefused"]) -> Command:
        return self._command("failRequest", {"errorReason": reason})

    def fulfil(
        self, status: int, phrase: str, headers: Iterable[tuple[str, str]], body: bytes
    ) -> Command:
        answer = {
            "responseCode": status,
            "responsePhrase": phrase,
            "responseHeaders": name_value_objects(headers),
            "body": _encoded(body),
        }
        return self._command("fulfillRequest", answer)

    def _command(self, name: str, parameters: dict[str, Any]) -> Command:
        return Command(f"Fetch.{name}", {"requestId": self.id, **parameters})


def _encoded(body: bytes) -> str:
    return base64.b64encode(body).decode()
