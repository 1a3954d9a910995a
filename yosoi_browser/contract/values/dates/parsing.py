"""Dates in any language, with the page's locale settling which number is the month."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache

from yosoi_browser.contract.values.dates.calendars import in_gregorian, refuse_other_calendars
from yosoi_browser.contract.values.dates.days import NUMERIC, first_day, order_shown
from yosoi_browser.contract.values.dates.ranges import joins_a_range, opening_day
from yosoi_browser.contract.values.dates.times import split_time
from yosoi_browser.contract.values.dates.zones import zone_of
from yosoi_browser.contract.values.digits import plain_digits

ISO = re.compile(
    r"(?:19|20)\d\d(?:-\d\d-\d\d|\d{4}|-W\d\d-\d)"
    r"(?P<time>[T ]\d\d:?\d\d(?::?\d\d(?:[.,]\d+)?)?(?:Z|(?<![ ]\d\d:\d\d)[+-]\d\d:?\d\d|\+\d\d)?)?"
)
# `5 or 6 March`, `2 days after March 5`
UNSETTLING = re.compile(r"(?<![\d:./-])\d\d?(?:st|nd|rd|th)?(?:,| or) $|\d \w+ (?:after|before) $")
LONGEST_DATE_TEXT = 100


@lru_cache(maxsize=2048)
def parse_date(text: str, language: str = "", order: str | None = None) -> date:
    """A `datetime` if the text gives a time of day, else a `date`. A range gives its start.

    `order` is that of the field's other dates, such as `DMY`.

    A date with no year, or relative to now, is refused: it would be wrong on any page that is
    read later than it was written, such as a saved or a recorded one.
    """
    if len(text) > LONGEST_DATE_TEXT:
        raise ValueError("too long to be a date")
    text = plain_digits(text)
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if iso := ISO.fullmatch(text):
        moment = datetime.fromisoformat(text) if iso["time"] else date.fromisoformat(text)
    else:
        moment = _written(in_gregorian(text, language), language, order)
    refuse_other_calendars(moment, text, language)
    return moment


def _written(text: str, language: str, order: str | None) -> date:
    clock, text = split_time(text, language)
    if len(shown := set(map(order_shown, NUMERIC.finditer(text))) - {None}) == 1:
        order = shown.pop()
    day = opening_day(text, language, order) or first_day(text, language, order)
    if day is None:
        raise ValueError("not a date with a day, a month and a year")
    if (lead := UNSETTLING.search(text[: day.start])) and (
        text[day.start].isdigit() or not lead[0].endswith(", ")
    ):
        raise ValueError(f"'{lead[0].strip()}' before it may change the day")
    rest = text[day.end :]
    if (other := first_day(rest, language, order)) and other.value != day.value:
        between = re.sub(r"^[ ,]*(?:at|г\.)? +| +", " ", rest[: other.start])
        if other.value < day.value or not joins_a_range(between):
            raise ValueError("holds several dates")
        if clock and clock.start > day.end + other.start:
            clock = None
    if clock is None:
        return day.value
    moment = datetime.combine(day.value, clock.value)
    return moment.replace(tzinfo=zone_of(clock.zone, moment, language)) if clock.zone else moment
