"""What a cache file holds about one field, and about one domain."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from yosoi_browser.selectors.entry import FieldSelectors


class CacheVerdict(StrEnum):
    """How a field's selectors fared on a page."""

    FRESH = "FRESH"
    """The value stands in a confirmed context, or the page does not have it."""
    STALE = "STALE"
    """No selector gave a value that can be served."""
    DEGRADED = "DEGRADED"
    """A value is served, but from a context that is not confirmed, or not in every row."""

    @classmethod
    def _missing_(cls, value: object) -> "CacheVerdict | None":
        return cls.__members__.get(str(value).upper())


class SelectorSnapshot(FieldSelectors):
    """A field's slots and their audit trail. Keys that a person adds are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")

    discovered_at: datetime | None = None
    last_verified_at: datetime | None = None
    last_failed_at: datetime | None = None
    failure_count: int = 0
    source: Literal["discovered", "pinned", "override"] = "discovered"

    @field_validator("source", mode="before")
    @classmethod
    def _as_typed_by_hand(cls, source: object) -> object:
        return source.strip().lower() if isinstance(source, str) else source

    @property
    def selectors(self) -> FieldSelectors:
        return FieldSelectors(primary=self.primary, fallback=self.fallback, tertiary=self.tertiary)


class SnapshotMap(BaseModel):
    """The selectors of one domain, by field name. A contract's root is under `root`."""

    url: str = ""
    domain: str = ""
    snapshots: dict[str, SelectorSnapshot] = {}
