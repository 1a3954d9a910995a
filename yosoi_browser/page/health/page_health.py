"""A page's health, as a plain value. It is no part of the fingerprint."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict

from yosoi_browser.page.accessibility.controls import ControlState
from yosoi_browser.page.health.shapes import JsonShape


class FailedRequest(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: str
    """`call`, `script`, `stylesheet`, `picture`, `font`, `frame` or `media`."""
    address: str
    """Without the query, and without the host if that is the page's."""
    route: str
    """The path with its ids left open, by which another load of the page knows the request."""
    problem: str
    """Such as `answered 500`."""
    status: int = 0
    """0 if it got no answer."""
    is_needed: bool = True
    """False for a call that the page may well do without: a third party's, or a long poll."""

    def __str__(self) -> str:
        is_own_call = self.kind == "call" and self.address.startswith("/")
        return f"{self.kind} {self.route if is_own_call else self.address} {self.problem}"


class GarbledText(BaseModel):
    """Shown text in which `undefined`, `NaN` or their like stands for a value."""

    model_config = ConfigDict(frozen=True)

    text: str
    place: str
    """The tags around it."""


class PageHealth(BaseModel):
    """What shows whether a page works. It holds no value of an answer."""

    model_config = ConfigDict(frozen=True)

    is_watched: bool = False
    """Whether a browser saw the page load. If not, it has no errors, requests or answers."""
    has_pictures: bool = False
    """Whether pictures were loaded, without which none can fail."""
    errors: tuple[str, ...] = ()
    """Uncaught errors and rejections of the site's own scripts."""
    failed_requests: tuple[FailedRequest, ...] = ()
    """Each has `kind`, `address` and `problem`."""
    answers: dict[str, JsonShape] = {}
    """For each call, the type at each path of its answer, as in `{"$.units": "number"}`."""
    unusable_controls: dict[str, ControlState] = {}
    """Those that are `disabled` or `read-only`."""
    garbled_texts: tuple[GarbledText, ...] = ()
    """Each `text` in which `undefined`, `NaN` or their like stands for a value."""
    prices: int = 0
    zero_prices: int = 0
    """How many amounts of money in its text are more than zero, and how many are zero."""

    def __hash__(self) -> int:
        return hash((self.errors, self.failed_requests, self.garbled_texts, *sorted(self.answers)))

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def redacted(self, redact: Callable[[str], str]) -> "PageHealth":
        """With `redact` applied to what the browser saw. Controls are redacted as they are read."""
        requests = (
            request.model_copy(
                update={"address": redact(request.address), "route": redact(request.route)}
            )
            for request in self.failed_requests
        )
        texts = (GarbledText(text=redact(it.text), place=it.place) for it in self.garbled_texts)
        answers = {
            redact(call): {redact(path): types for path, types in shape.items()}
            for call, shape in self.answers.items()
        }
        changed = {
            "errors": tuple(map(redact, self.errors)),
            "failed_requests": tuple(requests),
            "answers": answers,
            "garbled_texts": tuple(texts),
        }
        return self.model_copy(update=changed)
