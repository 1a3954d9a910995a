"""A selector, and the three slots that a field keeps selectors in."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, field_validator, model_serializer, model_validator

SelectorType: TypeAlias = Literal["css", "xpath", "regex", "jsonld", "json"]
Slot: TypeAlias = Literal["primary", "fallback", "tertiary"]
SLOTS: tuple[Slot, ...] = ("primary", "fallback", "tertiary")


class SelectorLevel(IntEnum):
    """The strategies, in the order in which discovery escalates."""

    CSS = 1
    XPATH = 2
    REGEX = 3
    JSONLD = 4


class SelectorEntry(BaseModel):
    """One selector. In JSON it is a CSS string, or an object with `type` and `value`."""

    model_config = ConfigDict(frozen=True)

    type: SelectorType = "css"
    value: str

    def __init__(self, type: SelectorType = "css", value: str = "", **ignored: Any) -> None:
        super().__init__(type=type, value=value)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        prefix, colon, rest = data.partition(":")
        if colon and prefix in ("xpath", "regex", "jsonld", "json", "css"):
            return {"type": prefix, "value": rest}
        return {"type": "css", "value": data}

    @model_serializer
    def _to_json(self) -> str | dict[str, str]:
        return self.value if self.type == "css" else {"type": self.type, "value": self.value}

    @classmethod
    def parse(cls, selector: "str | SelectorEntry") -> Self:
        """Read the command line's spelling: CSS unless it starts with `xpath:` or the like."""
        return cls.model_validate(selector)

    @property
    def level(self) -> SelectorLevel:
        return SelectorLevel.JSONLD if self.type == "json" else SelectorLevel[self.type.upper()]

    def __str__(self) -> str:
        return self.value if self.type == "css" else f"{self.type}:{self.value}"


class FieldSelectors(BaseModel):
    """Up to three selectors for one field, tried in order."""

    model_config = ConfigDict(frozen=True)

    primary: SelectorEntry | None = None
    fallback: SelectorEntry | None = None
    tertiary: SelectorEntry | None = None

    @field_validator(*SLOTS, mode="before")
    @classmethod
    def _empty_slot(cls, slot: Any) -> Any:
        """Yosoi writes "NA" for no selector, and people write nothing."""
        text = slot.get("value") if isinstance(slot, dict) else slot
        return None if isinstance(text, str) and text.strip() in ("", "NA") else slot

    @staticmethod
    def of(*entries: SelectorEntry) -> "FieldSelectors":
        """The first three different entries, in slots."""
        return FieldSelectors(**dict(zip(SLOTS, dict.fromkeys(entries), strict=False)))

    def slots(self) -> Iterator[tuple[Slot, SelectorEntry]]:
        """The slots that are filled, in order."""
        for slot in SLOTS:
            if (entry := getattr(self, slot)) is not None:
                yield slot, entry

    @property
    def entries(self) -> tuple[SelectorEntry, ...]:
        return tuple(entry for _, entry in self.slots())


class Discover:
    """Stands where a contract's root selector would, and asks for it to be found."""

    def __repr__(self) -> str:
        return "discover()"


def css(value: str) -> SelectorEntry:
    """A CSS selector. It may end in `::text` or `::attr(name)`."""
    return SelectorEntry("css", value)


def xpath(value: str) -> SelectorEntry:
    """An XPath 1.0 expression."""
    return SelectorEntry("xpath", value)


def regex(value: str) -> SelectorEntry:
    """A pattern over the page's markup. Its first group is the value, if it has one."""
    return SelectorEntry("regex", value)


def jsonld(value: str) -> SelectorEntry:
    """A JSONPath into the page's JSON-LD, or into a script: `#__NEXT_DATA__ $.props.name`."""
    return SelectorEntry("jsonld", value)


def json(value: str) -> SelectorEntry:
    """A JSONPath into a JSON page or row, or into a call's answer: `/api/items/* $.name`."""
    return SelectorEntry("json", value)


def discover() -> Discover:
    """As a contract's `root`: find the repeated records of the page."""
    return Discover()
