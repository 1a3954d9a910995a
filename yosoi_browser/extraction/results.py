"""What extraction says about a page: its records, and how each field was had or why not."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr
from pydantic_core import to_jsonable_python

from yosoi_browser.selectors.entry import SelectorEntry, SelectorLevel, Slot
from yosoi_browser.selectors.snapshot import CacheVerdict

Origin: TypeAlias = Literal["cache", "pinned", "override", "discovered", "healed", "atom", "model"]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Attempt(_Value):
    """One selector that was tried on the page."""

    selector: SelectorEntry
    failure: str | None = None
    """Why it was not used; None if it verified."""

    def __str__(self) -> str:
        return f"{self.selector.level.name} {self.selector.value}: {self.failure or 'verified'}"


class Suggestion(_Value):
    """A candidate that discovery weighed."""

    selector: SelectorEntry
    text: str
    score: float


class FieldResult(_Value):
    """How one field was read on one page, or why it has no value."""

    verdict: CacheVerdict
    level: SelectorLevel | None = None
    slot: Slot | None = None
    selector: str | None = None
    """The selector that gave the value. `level` says which kind it is."""
    confidence: float = 0.0
    """For a discovered field, the chance that its value is right."""
    reason: str = ""
    unread: int = 0
    """The number of rows that may have a value, in which none could be read for sure."""
    origin: Origin | None = None
    """Where the selector came from, such as `cache`, `pinned` or `healed`."""
    quarantined: bool = False
    """Served on the strength of a similar page only, under `trust="yellow"`."""
    attempts: tuple[Attempt, ...] = ()
    """Each `selector` that was tried, with its `failure` if it was not used."""
    candidates: tuple[Suggestion, ...] = ()
    """The best values that discovery weighed, each with `text`, `selector` and `score`."""

    @property
    def entry(self) -> SelectorEntry | None:
        """`selector` with its kind, as a pin takes it."""
        if not (self.selector and self.level):
            return None
        is_a_call = self.level is SelectorLevel.JSONLD and self.selector[0] not in "$#"
        kind = "json" if is_a_call else self.level.name.lower()
        return SelectorEntry.parse(f"{kind}:{self.selector}")


class Heal(_Value):
    """A field that was found again after its selectors had stopped working."""

    field: str
    old: str
    new: str
    reason: str

    def __str__(self) -> str:
        return f"healed {self.field}: {self.old} -> {self.new} ({self.reason})"


class RowMark(_Value):
    """What the page says of a record's row besides its values. Nothing here is redacted."""

    link: str | None = None
    """To the row's own page."""
    text: str | None = None
    """The row's text, unless a linked title says which row it is."""
    position: str = ""
    """The start of `text`, if that only counts the rows."""
    links: dict[str, str] = {}
    """By field, the link that it is or that it stands in."""
    place: tuple[str, ...] = ()
    """Of the list in the page."""
    unfolds_by: str | None = None
    """If a control of the row shows more of it, a text that only this row has."""


class Extraction(_Value):
    """What was read from one page.

    `records` holds only what passed the contract. Whatever did not is in `errors`.
    """

    records: list[dict[str, Any]] = []
    fields: dict[str, FieldResult] = {}
    heals: tuple[Heal, ...] = ()
    errors: tuple[str, ...] = ()
    """One line for each record that was dropped."""
    rejected: tuple[dict[str, Any], ...] = ()
    """The values of those records."""
    left_out: int = 0
    """How many of the root's matches are no records, such as headings and totals."""
    warnings: tuple[str, ...] = ()
    missing_examples: tuple[str, ...] = ()
    """The fields whose example is not on the page. Each one's `reason` says what is."""
    reason: str | None = None
    """Why there is no record, when there is none."""
    fits: bool = True
    """False for a page of a template that the contract does not describe."""
    selector_set: str | None = None
    """The id of the selector set that served."""
    redacted: tuple[str, ...] = ()
    """The fields in which a value, or a part of one, was taken for a secret."""
    rows: tuple[RowMark, ...] = Field(default=(), exclude=True, repr=False)
    """For each record, but only in a crawl that follows a list."""
    _as_read: list[dict[str, Any]] | None = PrivateAttr(default=None)

    @property
    def records_as_read(self) -> list[dict[str, Any]]:
        """With their secrets: for telling records apart, and never for showing them."""
        return self.records if self._as_read is None else self._as_read

    def with_records(
        self, records: list[dict[str, Any]], as_read: list[dict[str, Any]], **more: Any
    ) -> "Extraction":
        changed = self.model_copy(update={"records": records, **more})
        changed._as_read = None if records == as_read else as_read
        return changed

    def dropped_records(self) -> list[dict[str, Any]]:
        """Each as JSON, with its `_error`."""
        both = zip(to_jsonable_python(self.rejected, fallback=str), self.errors, strict=False)
        return [values | {"_error": error} for values, error in both]

    def unread_fields(self) -> list[str]:
        """Those that have no value, on the page or in a row, and are not known to be absent."""
        return [
            name
            for name, result in self.fields.items()
            if result.verdict is CacheVerdict.STALE or result.unread
        ]

    def doubts(self) -> list[str]:
        """A line for each value that is served but should not be taken on trust."""
        return [
            f"{name} is {'quarantined' if result.quarantined else 'DEGRADED'}: {result.reason}"
            for name, result in self.fields.items()
            if result.quarantined or result.verdict is CacheVerdict.DEGRADED
        ]


def values_of(record: dict[str, Any]) -> dict[str, Any]:
    """Without what is said about the record, such as `_url`."""
    return {name: value for name, value in record.items() if not name.startswith("_")}
