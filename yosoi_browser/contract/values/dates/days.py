"""The days that a text names, in numbers or with the month spelt out."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from yosoi_browser.contract.values.dates.months import month_by_cldr, month_by_dateparser
from yosoi_browser.contract.values.locales import date_order

NUMERIC = re.compile(r"(?<![\d:/])(?<!\d[.-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:]|\2\d)")
YEAR_FIRST = re.compile(
    r"(?<!\d)(\d{4}|\d\d(?=[年년])) ?[./年년-] ?(\d\d?) ?[./月월-] ?(\d\d?)(?!\d) ?[日일.]?"
)
SHORT_YEAR_FIRST = re.compile(r"(?<![\d:./-])(\d\d)[./-] ?(\d\d?)[./-] ?(\d)(?![\d:]|[./-]\d)")
# Vietnamese numbers its months.
MONTH_NUMBERED = re.compile(r"(\d\d?),? (?:tháng|thg) ?(\d\d?),? (?:năm )?(\d{4})", re.IGNORECASE)
YEAR = r"([12]\d{3})(?!\d)"
GAP = r"[^\d|·•()\[\]]"
DAY_THEN_YEAR = re.compile(rf"(?<!\d)(\d\d?){GAP}{{1,30}}{YEAR}")
YEAR_THEN_DAY = re.compile(rf"(?<!\d){YEAR}{GAP}{{1,20}}(\d\d?)(?!\d)")
WORD_BEFORE = re.compile(r"[^\s\d:|·•()\[\],–—/-]+(?: the)?[ ,/-]{0,2}$")
WORD_AFTER = re.compile(r"\S* ?[^\s\d,]*")


@dataclass(frozen=True, slots=True)
class Day:
    value: date
    start: int
    end: int


def first_day(text: str, language: str, order: str | None) -> Day | None:
    """The first date in `text` that has a day, a month and a year."""
    numeric = _in_numbers(text, language, order)
    return _in_words(text[: numeric.start] if numeric else text, language) or numeric


def order_shown(numeric: re.Match[str]) -> str | None:
    """The order that a date must be in, since no other makes a day of it."""
    readings = _readings(numeric)
    return next(iter(readings)) if len(readings) == 1 else None


def _in_numbers(text: str, language: str, order: str | None) -> Day | None:
    matches = (pattern.search(text) for pattern in (YEAR_FIRST, MONTH_NUMBERED, NUMERIC))
    found = min(filter(None, matches), key=re.Match.start, default=None)
    if not found and (short := SHORT_YEAR_FIRST.search(text)):
        found = short if (order or date_order(language)) == "YMD" else None
    if not found:
        return None
    if found.re is NUMERIC:
        return Day(_in_order(found, language, order), *found.span())
    parts = found.groups()
    if not (value := _day(*(reversed(parts) if found.re is MONTH_NUMBERED else parts))):
        raise ValueError("not a day of the calendar")
    return Day(value, *found.span())


def _in_order(numeric: re.Match[str], language: str, order: str | None) -> date:
    readings = _readings(numeric)
    if len(set(readings.values())) > 1:
        habit = date_order(language, year_last=len(numeric[4]) == 4)
        if numeric[2] == "." and habit != "YMD":
            habit = "DMY"
        if settled := readings.get(order or "") or readings.get(habit or ""):
            return settled
        if habit:
            readings.pop("YMD", None)
    if len(days := set(readings.values())) > 1:
        raise ValueError("day and month could be either way round, and no lang settles it")
    if not days:
        raise ValueError("not a day of the calendar")
    return days.pop()


def _readings(numeric: re.Match[str]) -> dict[str, date]:
    first, _, second, third = numeric.groups()
    days = {"DMY": _day(third, second, first), "MDY": _day(third, first, second)}
    if len(first) == len(third) == 2:
        days["YMD"] = _day(first, second, third)
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000  # as POSIX has it
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day))
    return None


def _in_words(text: str, language: str) -> Day | None:
    """Only a day, a year and the words by them are read, so no other number becomes the month."""
    spans = [span for span in _spans(text) if any(map(str.isalpha, text[span[0] : span[1]]))]
    readers: tuple[Callable[[str, int, int], int | None], ...] = (
        lambda words, *_: month_by_cldr(words, language),
        lambda words, day, year: month_by_dateparser(words, day, year, language),
        lambda words, day, year: month_by_dateparser(words, day, year, None),
    )
    for read in readers:
        for start, end, day, year in spans:
            if month := read(text[start:end], int(day), int(year)):
                return Day(date(int(year), month, int(day)), start, end)
    return None


def _spans(text: str) -> Iterator[tuple[int, int, str, str]]:
    for found in DAY_THEN_YEAR.finditer(text):
        yield found.start(), found.end(), found[1], found[2]
        if word := WORD_BEFORE.search(text[: found.start()]):
            yield word.start(), found.end(), found[1], found[2]
    for found in YEAR_THEN_DAY.finditer(text):
        yield found.start(), found.end(), found[2], found[1]
        if word := WORD_AFTER.match(text, found.end()):
            yield found.start(), word.end(), found[2], found[1]
