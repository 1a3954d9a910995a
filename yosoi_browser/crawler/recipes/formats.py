"""The ways in which an application commonly shows a raw JSON value."""

import contextlib
import html
import math
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import TypeAlias

from yosoi_browser.page.elements.text import squash

Shown: TypeAlias = str | int | float

LONGEST_LABEL = 200
LARGEST_NUMBER = 1e18
NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,9})?")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Since 1970, in seconds or milliseconds: the years 2001 to 2096.
EPOCH_SCALES = {"seconds": 1, "milliseconds": 1000}
FIRST_EPOCH, LAST_EPOCH = 1e9, 4e9
OTHER_SEPARATORS = {"de": str.maketrans(",.", ".,"), "fr": str.maketrans(",.", " ,")}

TEXT_FORMATS: dict[str, Callable[[str], str]] = {
    "upper case": str.upper,
    "lower case": str.lower,
    "title case": str.title,
    "capitalised": lambda text: text[:1].upper() + text[1:],
    "as words": lambda text: re.sub("[_-]", " ", text).capitalize(),
}
DATE_FORMATS = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "{m}/{d}/%Y",
    "{d}/{m}/%Y",
    "{d}.{m}.%Y",
    "%b {d}, %Y",
    "%B {d}, %Y",
    "{d} %b %Y",
    "{d} %B %Y",
    "%a, {d} %b %Y",
    "%H:%M",
    "%H:%M:%S",
    "{h}:%M %p",
    "{h}:%M {p}",
    "{h}:%M:%S %p",
)


@lru_cache(maxsize=8192, typed=True)
def formats_of(raw: Shown | None) -> dict[str, Shown]:
    """By the name of each format, what it makes of `raw`. A blank value has none."""
    if isinstance(raw, bool):
        return {"": raw, "as text": str(raw).lower()}
    if isinstance(raw, int | float):
        return dict(_of_number(raw)) if abs(raw) < LARGEST_NUMBER else {"": raw}
    return dict(_of_text(raw)) if isinstance(raw, str) and raw.strip() else {}


def _of_text(raw: str) -> Iterator[tuple[str, Shown]]:
    text = squash(raw)
    yield "", text
    yield "paragraphs", "\n\n".join(filter(None, map(squash, re.split(r"\n\s*\n", raw))))
    yield "without tags", squash(html.unescape(re.sub(r"<[^<>]*>", "", raw)))
    if len(text) <= LONGEST_LABEL:
        yield from ((name, change(text)) for name, change in TEXT_FORMATS.items())
    if NUMBER.fullmatch(text):
        number = float(text) if "." in text else int(text)
        yield from ((name or "as a number", shown) for name, shown in _of_number(number))
    elif ISO_DATE.match(text):
        with contextlib.suppress(ValueError, OverflowError):
            yield from _of_moment(datetime.fromisoformat(text))


def _of_number(raw: int | float) -> Iterator[tuple[str, Shown]]:
    exact = Decimal(repr(raw))
    for scale, number in (("", exact), ("cents, ", exact / 100)):
        yield scale.rstrip(", "), float(number) if scale else raw
        for places in (0, 1, 2):
            for way, rounded in _roundings(number, places):
                name = f"{scale}{places} places{way}"
                for spelling, shown in _spellings_of(f"{rounded}"):
                    yield name + spelling, shown
        yield f"{scale}as text", f"{number.normalize():f}"
        yield from _grouped(f"{scale}all places", number.normalize())
    for unit, per_second in EPOCH_SCALES.items():
        if FIRST_EPOCH < raw / per_second < LAST_EPOCH:
            moment = datetime.fromtimestamp(raw / per_second, UTC)
            yield from ((f"{unit}, {name}", shown) for name, shown in _of_moment(moment))


def _roundings(number: Decimal, places: int) -> Iterator[tuple[str, Decimal]]:
    """Pages round in all these ways, and 1.005 is 1.01 by some and 1.00 by others.

    Each way that the rendered pages allow is kept, and a page on which they differ is rendered.
    """
    unit, binary = Decimal(10) ** -places, float(number)
    yield "", number.quantize(unit, ROUND_HALF_UP)
    yield ", as by toFixed", Decimal(binary).quantize(unit, ROUND_HALF_UP)
    yield ", as by Math.round", math.floor(binary * 10**places + 0.5) * unit
    yield ", a half to even", number.quantize(unit, ROUND_HALF_EVEN)
    yield ", rounded down", number.quantize(unit, ROUND_FLOOR)
    yield ", rounded up", number.quantize(unit, ROUND_CEILING)


@lru_cache(maxsize=64)
def _spellings_of(rounded: str) -> list[tuple[str, Shown]]:
    return [(", as a number", float(rounded)), ("", rounded), *_grouped("", Decimal(rounded))]


def _grouped(name: str, number: Decimal) -> Iterator[tuple[str, str]]:
    yield f"{name}, grouped", f"{number:,f}"
    for language, separators in OTHER_SEPARATORS.items():
        yield f"{name}, grouped as in {language}", f"{number:,f}".translate(separators)


def _of_moment(moment: datetime) -> Iterator[tuple[str, str]]:
    zones = {"as given": moment, "local": moment.astimezone(), "UTC": moment.astimezone(UTC)}
    for zone, at in zones.items():
        yield f"ISO time, {zone}", at.replace(microsecond=0).isoformat()
        yield f"ISO time without its zone, {zone}", f"{at:%Y-%m-%dT%H:%M:%S}"
        yield f"ISO time to the minute, {zone}", f"{at:%Y-%m-%dT%H:%M}:00"
        unpadded = {"d": at.day, "m": at.month, "h": at.hour % 12 or 12, "p": f"{at:%p}".lower()}
        for pattern in DATE_FORMATS:
            yield f"{pattern}, {zone}", at.strftime(pattern.format(**unpadded))
