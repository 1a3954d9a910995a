"""A page's evidence and its fingerprint, as a plain value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.failed_calls import FailedCall
from yosoi_browser.net.headers import header_pairs, header_value
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.steps import Step
from yosoi_browser.net.validators import Validator
from yosoi_browser.outcomes import PageOutcome, StopReason, Tier
from yosoi_browser.page.accessibility.controls import unusable_controls
from yosoi_browser.page.accessibility.tree import AxSnapshot
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.appearance import (
    Marks,
    checked_marks,
    marks_in,
    with_texts_changed,
)
from yosoi_browser.page.health.page_health import PageHealth
from yosoi_browser.page.health.shown_text import count_prices, garbled_texts
from yosoi_browser.page.links import links_of
from yosoi_browser.redaction.redactor import Redaction, Redactor, redact_message

FORMAT_VERSION = 1
PARSED = ("document", "source", "fingerprint", "appearance", "responses", "health")
STORED_TYPES: dict[str, type] = {
    "url": str,
    "final_url": str,
    "status": int,
    "outcome": str,
    "stop_reason": str,
    "partial": bool,
    "truncated": bool,
    "tier": str,
    "html": str,
}


@dataclass(frozen=True, repr=False)
class PageCapture:
    """What was seen at one URL. Only `url` and `html` are needed; evidence not had is `None`.

    `outcome` is `ok`, or why this is not the page that was asked for. `stop_reason` says
    why waiting ended, `partial` that more may have been coming, and `truncated` that the page
    is past a size limit. `ax_snapshot` becomes an `AxSnapshot` and `headers` name/value pairs.

    A browser's capture has no secrets in these attributes. Records and links are read from
    `source`, which is the page as it came.
    """

    url: str
    html: str
    ax_snapshot: Any = None
    headers: Any = None
    endpoints: Any = None
    final_url: str = ""
    status: int = 200
    outcome: PageOutcome = "ok"
    stop_reason: StopReason = "given"
    partial: bool = False
    truncated: bool = False
    tier: Tier = "browser"
    screenshot: bytes | None = field(default=None, compare=False)
    # Of a live load, and not stored.
    failed_calls: tuple[FailedCall, ...] = field(default=(), compare=False)
    validators: tuple[Validator, ...] = field(default=(), compare=False, kw_only=True)
    opened: tuple[tuple[str, str], ...] = field(default=(), compare=False, kw_only=True)
    """Fields, each with the label of the tab or disclosure that was opened to show it."""

    def __post_init__(self) -> None:
        if not isinstance(self.html, str) or not isinstance(self.url, str):
            raise InputError("a capture's url and html must be text; decode bytes first")
        if isinstance(self.endpoints, str | bytes):
            raise InputError("endpoints is one string; give a list of URLs")
        normal = {
            "final_url": self.final_url or self.url,
            "outcome": "http_error" if self.status >= 400 and self.ok else self.outcome,
            "ax_snapshot": None if self.ax_snapshot is None else AxSnapshot.of(self.ax_snapshot),
            "headers": None if self.headers is None else header_pairs(self.headers),
            "endpoints": None if self.endpoints is None else tuple(self.endpoints),
        }
        self.__dict__.update(normal)

    @property
    def ok(self) -> bool:
        """Whether this is the page that was asked for, and so something to learn from."""
        return self.outcome == "ok"

    @cached_property
    def document(self) -> Document:
        return self._parsed(self.html, self.final_url, self.appearance, self.responses)

    @cached_property
    def source(self) -> Document:
        """The page with its secrets. What is read from it passes `redaction` before it is shown."""
        original = vars(self).get("_original")
        if not original:
            return self.document
        html, url, marks = original
        return self._parsed(html, url, marks, self._responses_as_they_came)

    @cached_property
    def responses(self) -> tuple[JsonResponse, ...]:
        """The JSON answers to the page's own calls: at most 50, of 2 MB each and 5 MB together."""
        if not self.is_redacted:
            return self._responses_as_they_came
        return tuple(
            JsonResponse(
                self.redaction.url(it.url),
                self.redaction.aside(it.text, "response"),
                it.method,
                self.redaction.aside(it.body, "request"),
                it.status,
            )
            for it in self._responses_as_they_came
        )

    @property
    def _responses_as_they_came(self) -> tuple[JsonResponse, ...]:
        responses: tuple[JsonResponse, ...] = vars(self).get("_responses", ())
        return responses

    @cached_property
    def appearance(self) -> Marks | None:
        """What the browser knew of the elements of `html`. None if no browser was asked."""
        if not self.is_redacted:
            return vars(self).get("_stored_appearance")
        marks = marks_in(self.source.root)
        return marks and with_texts_changed(marks, self.redaction.text)

    def _parsed(
        self, html: str, url: str, marks: Marks | None, responses: tuple[JsonResponse, ...]
    ) -> Document:
        return Document(html, url, header_value(self.headers, "content-type"), marks, responses)

    def without_appearance(self) -> "PageCapture":
        """The same page, to be read as saved HTML is."""
        original = self.source.html, self.source.url, None
        capture = object.__new__(PageCapture)
        vars(capture).update(self.__getstate__(), _stored_appearance=None)
        return capture.marked(_original=original) if self.is_redacted else capture

    @cached_property
    def redaction(self) -> Redaction:
        """Knows this page's secrets."""
        redaction = Redaction(Redactor())
        redaction.html(self.html)
        return redaction

    @property
    def is_redacted(self) -> bool:
        """False for a page that the caller supplied, and whose secrets the caller already has."""
        return "_original" in vars(self)

    @cached_property
    def fingerprint(self) -> PageFingerprint:
        return PageFingerprint.of(
            self.source,
            ax_snapshot=self.ax_snapshot,
            headers=self.headers,
            endpoints=self.endpoints,
        )

    @cached_property
    def health(self) -> PageHealth:
        """Its script errors, failed requests, answers, unusable controls and garbled text."""
        redact = self.redaction.message if self.is_redacted else str
        seen: PageHealth | None = vars(self).get("_watched_health")
        if seen is None:
            seen = PageHealth(garbled_texts=garbled_texts(self.source)).redacted(redact)
        prices, zero_prices = count_prices(self.source)
        shown = {
            "unusable_controls": unusable_controls(self.source, redact),
            "prices": prices,
            "zero_prices": zero_prices,
        }
        return seen.model_copy(update=shown)

    @property
    def links(self) -> list[str]:
        """The page's absolute links, fit to be followed: redact them before showing them."""
        return links_of(self.source)

    @property
    def markdown(self) -> str:
        """The main content, without navigation, footer or hidden text."""
        from yosoi_browser.markdown.documents import page_markdown

        return self.document.derived(page_markdown)

    @property
    def whole_page_markdown(self) -> str:
        """All that the page shows, its navigation and footer too."""
        from yosoi_browser.markdown.documents import whole_page_markdown

        return self.document.derived(whole_page_markdown)

    def redacted(self, redactor: Redactor | None = None) -> "PageCapture":
        """This capture without its secrets, and with itself as the `source`.

        A page that is no part of a run has no `redactor`, and loses those that it shows itself.
        """
        redaction = Redaction(redactor or Redactor())
        html, final_url = redaction.html(self.document.html), redaction.url(self.final_url)
        capture = replace(
            self,
            url=redaction.url(self.url),
            final_url=final_url,
            html=html,
            ax_snapshot=self.ax_snapshot and self.ax_snapshot.renamed(redaction.text),
            headers=self.headers and redaction.headers(self.headers),
            endpoints=self.endpoints and sorted(set(map(redaction.endpoint, self.endpoints))),
        )
        original = self.html, self.final_url, self.appearance
        vars(capture).update(_original=original, redaction=redaction, source=self.document)
        return capture.marked(_responses=self._responses_as_they_came)

    @property
    def opening_steps(self) -> tuple[Step, ...]:
        return tuple(Step("open", label) for label in dict.fromkeys(it for _, it in self.opened))

    def marked(self, **marks: Any) -> "PageCapture":
        """The same page with another `outcome`, `stop_reason`, `partial` or `screenshot`."""
        capture = object.__new__(PageCapture)
        vars(capture).update(vars(self), **marks)
        vars(capture).pop("health", None)
        return capture

    def taken_as_redacted(self) -> "PageCapture":
        """A stored page that a run has redacted. What that run let stand is no secret."""
        original = self.html, self.final_url, self.appearance
        redaction = Redaction(Redactor(keep=[""]))
        return self.marked(_original=original, redaction=redaction)

    def to_json(self) -> dict[str, Any]:
        """The stored form, as JSON-ready values. It has no screenshot."""
        return self.content_json() | {
            "ax_snapshot": self.ax_snapshot and self.ax_snapshot.to_json(),
            "fingerprint": self.fingerprint.to_json(),
        }

    def content_json(self) -> dict[str, Any]:
        """The stored form without what only a fingerprint needs."""
        return {
            "version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in STORED_TYPES},
            "headers": None if self.headers is None else [list(pair) for pair in self.headers],
            "endpoints": None if self.endpoints is None else list(self.endpoints),
            **({"appearance": [*map(list, self.appearance)]} if self.appearance else {}),
            **({"responses": [it.to_json() for it in self.responses]} if self.responses else {}),
            **({"health": self.health.to_json()} if "_watched_health" in vars(self) else {}),
        }

    @classmethod
    def from_json(cls, data: object) -> "PageCapture":
        """The capture that `to_json` gave. Its fingerprint is computed afresh."""
        if not isinstance(data, Mapping) or not {"url", "html"} <= data.keys():
            raise StoredFileError(
                "this is not a capture; save one with `capture URL -o FILE.json`, also of a URL"
                " that answers JSON"
            )
        version = data.get("version", 1)
        if not isinstance(version, int):
            raise StoredFileError("this capture's version is damaged; capture the page again")
        if version > FORMAT_VERSION:
            raise StoredFileError(
                f"this capture has format version {version!r}, which is newer than"
                f" {FORMAT_VERSION}; upgrade yosoi-browser"
            )
        values = {name: data[name] for name in STORED_TYPES if data.get(name) is not None}
        for name, value in values.items():
            if not isinstance(value, STORED_TYPES[name]):
                raise StoredFileError(f"this capture's {name} is damaged; capture the page again")
        values |= {name: data.get(name) for name in ("ax_snapshot", "headers", "endpoints")}
        try:
            marks = checked_marks(data.get("appearance") or ())
            responses = tuple(map(JsonResponse.from_json, data.get("responses") or ()))
            capture = cls(**values).marked(_stored_appearance=marks or None, _responses=responses)
            if data.get("health") is None:
                return capture
            return capture.marked(_watched_health=PageHealth.model_validate(data["health"]))
        except ValidationError:
            raise StoredFileError("this capture's health is damaged; capture it again") from None
        except (InputError, TypeError, ValueError) as error:
            raise StoredFileError(f"this capture is damaged ({error}); capture it again") from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in PARSED}

    def __repr__(self) -> str:
        return (
            f"PageCapture({redact_message(self.url)!r}, status={self.status},"
            f" outcome={self.outcome!r}, stop_reason={self.stop_reason!r},"
            f" html=<{len(self.html)} characters>)"
        )
