"""What a check says of one page, and each cause once with the pages that have it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from yosoi_browser.regression.reading import PageReading

Kind: TypeAlias = Literal["load", "health", "constraint", "selector", "loss", "template", "content"]
KINDS = get_args(Kind)
"""A kind may be the cause of those after it."""

# A field's name cannot hold a hyphen, so these two never clash with one.
LOAD, FINGERPRINT = "page-load", "page-fingerprint"


@dataclass(frozen=True)
class Change:
    subject: str
    """A field of the contract, `LOAD` or `FINGERPRINT`."""
    kind: Kind
    failed: bool
    message: str
    """The same on every page that has this change."""
    expected: Any = None
    actual: Any = None
    detail: str = ""
    """What is particular to this page, such as its two values."""


@dataclass
class PageReport:
    name: str
    url: str
    subjects: list[str]
    changes: list[Change] = field(default_factory=list)
    layers: dict[str, float] = field(default_factory=dict)
    """Each layer's weighted similarity with the recorded one."""
    misses: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    gained: list[str] = field(default_factory=list)
    """Controls, landmarks, security headers and calls, in a person's words."""
    faults: list[str] = field(default_factory=list)
    """How its health has got worse."""
    reading: PageReading | None = None
    """None if the page could not be loaded."""
    updated: bool = False
    is_as_stored: bool = False
    """An update found nothing to write."""
    unsteady: bool = False
    """The first load failed and the second did not."""

    @property
    def failed(self) -> bool:
        return any(change.failed for change in self.changes)

    def changes_of(self, subject: str) -> list[Change]:
        """A page that did not load fails all its subjects, since none was checked."""
        return [item for item in self.changes if item.subject == subject or self.reading is None]


@dataclass
class Cause:
    message: str
    kind: Kind
    failed: bool
    pages: dict[str, list[str]] = field(default_factory=dict)
    """By URL, the details of each page that has it."""


def causes_of(pages: Iterable[tuple[str, Iterable[Change]]]) -> list[Cause]:
    """From URLs with their changes. Failures come first, and causes before their effects."""
    causes: dict[tuple[str, bool], Cause] = {}
    for url, changes in pages:
        for change in changes:
            new = Cause(change.message, change.kind, change.failed)
            details = causes.setdefault((new.message, new.failed), new).pages.setdefault(url, [])
            if change.detail:
                details.append(change.detail)
    return sorted(causes.values(), key=lambda cause: (not cause.failed, KINDS.index(cause.kind)))


def inventory_changes(
    faults: Iterable[str], lost: Iterable[str], gained: Iterable[str], *, strict: bool
) -> list[Change]:
    return [
        *(Change(LOAD, "health", strict, phrase) for phrase in faults),
        *(Change(FINGERPRINT, "loss", strict, f"lost {phrase}") for phrase in lost),
        *(Change(FINGERPRINT, "content", False, f"gained {phrase}") for phrase in gained),
    ]
