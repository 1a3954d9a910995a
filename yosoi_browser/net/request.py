"""What is asked for: a page and what to do on it, or one call that a page makes."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.steps import Step
from yosoi_browser.net.urls import canonical_url, parse_url

FORM_TYPE = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Request:
    """The unit of work of the frontier, of a recording and of a cluster's job."""

    url: str
    method: str = "GET"
    body: bytes = b""
    steps: tuple[Step, ...] = ()
    headers: HeaderPairs = ()
    kind: str = "document"
    """The browser's resource type in lower case: `document`, `script`, `xhr`, `websocket`..."""

    @classmethod
    def of(cls, wanted: "str | Request", steps: Sequence[Step] = ()) -> "Request":
        """From a URL as a person typed it, with `steps`; or from a request, which has its own."""
        if isinstance(wanted, Request):
            return replace(wanted, url=parse_url(wanted.url))
        return cls(parse_url(wanted), steps=tuple(steps))

    @property
    def content_type(self) -> str:
        return header_value(self.headers, "content-type") or ""

    @property
    def is_plain(self) -> bool:
        """Whether the URL says it all, as a link's does."""
        return self.method == "GET" and not self.body and not self.steps

    @property
    def key(self) -> str:
        """Equal for two requests that ask for the same thing."""
        return canonical_url(self.url, keep_fragment=True) + self.variant

    @property
    def variant(self) -> str:
        """What sets this request apart from others for its URL. A plain one has nothing."""
        if self.is_plain:
            return ""
        steps = [[*step.to_json().values()] for step in self.steps]
        digest = hashlib.sha256(json.dumps([self.method, steps]).encode() + self.body)
        return f" {digest.hexdigest()[:16]}"

    def to_json(self) -> dict[str, Any] | None:
        """All but the URL, which is stored beside it. A plain request needs nothing more."""
        if self.is_plain:
            return None
        return {
            "method": self.method,
            "content_type": self.content_type,
            "body": base64.b64encode(self.body).decode(),
            "steps": [step.to_json() for step in self.steps],
        }

    @classmethod
    def from_json(cls, url: str, data: Mapping[str, Any] | None) -> "Request":
        """Raises ValueError for what `to_json` cannot have given."""
        if not data:
            return cls(url)
        try:
            return cls(
                url,
                data["method"],
                base64.b64decode(data["body"]),
                tuple(Step(**step) for step in data["steps"]),
                (("content-type", data["content_type"]),) if data["content_type"] else (),
            )
        except (KeyError, TypeError) as error:
            raise ValueError(f"a stored request is damaged: {error}") from None
