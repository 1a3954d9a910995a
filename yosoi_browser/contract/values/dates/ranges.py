"""A range of days, whose first often lacks its month or year, gives that first day."""

import re
from datetime import date

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.dates.days import Day, first_day

JOINER = (
    rf"(?:,? (?:at )? *)?[-–—~〜&] *| (?:{'|'.join(words.UP_TO | words.AND)})(?: zum| le| el)? "
)
ORDINAL = r"(?:st|nd|rd|th|er|[.o°])?"
WORD = r"[^\s\d,–—|·•-]+"
# Up to the number that comes next after the joiner, which a weekday and a month may precede.
OPENING = re.compile(
    rf"(?<![\d./:-])(?P<day>\d\d?){ORDINAL}"
    rf"(?P<month>[./]?(?<=[./]) ?\d\d?\.?|(?: de)?[ -]{WORD}| (?:tháng|thg) \d\d?)??"
    rf"(?P<more>(?:, \d\d?{ORDINAL})*)(?P<joiner>{JOINER}|(?<![.\d]\d\d)/(?=\d\d? [^\W\d]))"
    rf"(?P<words>(?:{WORD},? ){{0,2}})(?=\d\d?(?!\d))",
    re.IGNORECASE,
)


def joins_a_range(between: str) -> bool:
    return bool(re.fullmatch(rf"(?:{JOINER}|/)(?:{WORD},? ?)?", between, re.IGNORECASE))


def opening_day(text: str, language: str, order: str | None) -> Day | None:
    """The first day of a range such as `March 5-7, 2024`, with the span of the whole range."""
    year = re.search(r"\d{4}", text)
    found = OPENING.search(text, 0, year.start() if year else len(text))
    # The hyphens of `05-03-2024` join no range.
    if not found or re.match(r"\d\d?-\d\d?-\d", text[found.start() :]):
        return None
    blanked = text[: found.start()] + text[found.end("joiner") :]
    last = first_day(blanked, language, order)
    if not last or last.start > found.start() + len(found["words"]):
        return None
    end = last.end + found.end("joiner") - found.start()
    head, month = text[: found.start("more")], found["month"] or ""
    if not month and last.start >= found.start() and blanked[last.start].isdigit():
        if (
            found["joiner"].strip() in ("-", "–", "—")
            and found["joiner"][0] == " "
            and re.search(r"\w $", text[: found.start()])
        ):
            raise ValueError("the number before it may or may not start a range of days")
        return Day(_before(last.value.replace(day=int(found["day"])), last), found.start(), end)
    mark = " " if not month or re.search(r"[^\W\d]", month) else "/" if "/" in month else "."
    if not (first := first_day(f"{head.rstrip('.')}{mark}{last.value.year}", language, order)):
        return None
    year_of_first = last.value.year - (first.value.month > last.value.month)
    return Day(_before(first.value.replace(year=year_of_first), last), first.start, end)


def _before(first: date, last: Day) -> date:
    if first > last.value:
        raise ValueError("a range of days that ends before it starts")
    return first
