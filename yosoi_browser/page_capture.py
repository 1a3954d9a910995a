"""A page's evidence and its fingerprint, as a plain value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.headers import header_pairs
from yosoi_browser.page.ax import AxSnapshot
from yosoi_browser.page.dom import Document
from yosoi_browser.page.links import links_of
from yosoi_browser.redaction.redactor import Redactor

FORMAT_VERSION = 1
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

    `outcome` is `ok`, `http_error`, `challenge`, `login_wall` or `not_html`. `stop_reason` says
    why waiting ended, `partial` that more may have been coming, and `truncated` that the page
    is past a size limit. `ax_snapshot` becomes an `AxSnapshot` and `headers` name/value pairs.
    """

    url: str
    html: str
    ax_snapshot: Any = None
    headers: Any = None
    endpoints: Any = None
    final_url: str = ""
    status: int = 200
    outcome: str = "ok"
    stop_reason: str = "given"
    partial: bool = False
    truncated: bool = False
    tier: str = "browser"
    screenshot: bytes | None = field(default=None, compare=False)
    # A crawler has to follow links as they are. These two are set only where scrubbing changed
    # them, and are neither shown nor stored.
    unscrubbed_url: str | None = field(default=None, compare=False)
    unscrubbed_links: tuple[str, ...] | None = field(default=None, compare=False)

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
        return Document(self.html, self.final_url)

    @cached_property
    def fingerprint(self) -> PageFingerprint:
        return PageFingerprint.of(
            self.document,
            ax_snapshot=self.ax_snapshot,
            headers=self.headers,
            endpoints=self.endpoints,
        )

    @property
    def links(self) -> list[str]:
        """The page's absolute links, fit to be followed: scrub them before showing them."""
        known = self.unscrubbed_links
        return links_of(self.document) if known is None else list(known)

    def to_json(self) -> dict[str, Any]:
        """The stored form, as JSON-ready values. It has no screenshot."""
        return {
            "version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in STORED_TYPES},
            "ax_snapshot": self.ax_snapshot and self.ax_snapshot.to_json(),
            "headers": None if self.headers is None else [list(pair) for pair in self.headers],
            "endpoints": None if self.endpoints is None else list(self.endpoints),
            "fingerprint": self.fingerprint.to_json(),
        }

    @classmethod
    def from_json(cls, data: object) -> "PageCapture":
        """The capture that `to_json` gave. Its fingerprint is computed afresh."""
        if not isinstance(data, Mapping) or not {"url", "html"} <= data.keys():
            raise StoredFileError("this is not a capture; save one with `capture URL -o FILE.json`")
        version = data.get("version", 1)
        if not isinstance(version, int) or version > FORMAT_VERSION:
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
            return cls(**values)
        except (InputError, TypeError) as error:
            raise StoredFileError(f"this capture is damaged ({error}); capture it again") from None

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}  # no parsed tree

    def __repr__(self) -> str:
        return (
            f"PageCapture({Redactor().url(self.url)!r}, status={self.status},"
            f" outcome={self.outcome!r}, stop_reason={self.stop_reason!r},"
            f" html=<{len(self.html)} characters>)"
        )
