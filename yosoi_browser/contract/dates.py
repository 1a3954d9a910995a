"""Dates in any language, with the page's locale settling which number is the month."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?")
NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(?:\d{4}|\d\d)(?![\d:])")
YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[./年년-] ?(\d\d?) ?[./月월-] ?(\d\d?)(?!\d) ?[日일.]?")
YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
TIME = re.compile(r"\d[:h時时]\d\d|\d ?[ap]\.?m\b|\d\.\d\d Uhr", re.IGNORECASE)
LONGEST_DATE_TEXT = 100


@lru_cache(maxsize=2048)
def parse_date(text: str, language: str = "") -> date:
    """A `datetime` if the text gives a time of day, else a `date`.

    A date with no year, or relative to now, is refused: it would be wrong on any page that is
    read later than it was written, such as a saved or a recorded one.
    """
    if ISO.fullmatch(text):
        return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    numeric = NUMERIC.search(text)
    if len(text) > LONGEST_DATE_TEXT or not (numeric or YEAR.search(text)):
        raise ValueError("not a date with a day, a month and a year")
    order = None
    if year_first := YEAR_FIRST.search(text):
        text = "{}-{:0>2}-{:0>2} ".format(*year_first.groups()) + text[year_first.end() :].strip(
            "T"
        )
        order = "YMD"
    elif numeric:
        order = _order(numeric, language)
    # Trying every language is slow, so it waits until the page's own has failed.
    for languages in (_languages(language), None) if order is None else (_languages(language),):
        for window in _windows(text):
            if found := _parser(languages, order).get_date_data(window).date_obj:
                moment: datetime = found
                return moment if TIME.search(window) else moment.date()
    raise ValueError("not a date")


def _order(numeric: re.Match[str], language: str) -> str:
    first, second = int(numeric[1]), int(numeric[3])
    if first > 12 or second > 12 or first == second:
        return "MDY" if second > 12 else "DMY"
    if numeric[2] == ".":
        return "DMY"
    base, _, region = language.upper().partition("-")
    if not base:
        raise ValueError("day and month could be either way round, and the page has no lang")
    month_first = region in ("US", "PH") or base == "FIL" or (base == "EN" and not region)
    return "MDY" if month_first else "DMY"


def _languages(language: str) -> tuple[str, ...]:
    from dateparser.data.languages_info import language_order

    base = language.partition("-")[0].lower()
    base = {"no": "nb", "iw": "he"}.get(base, base)
    return (base, "en") if base in language_order and base != "en" else ("en",)


def _windows(text: str) -> Iterator[str]:
    """The text, less more and more of the words around the date: `Updated … by Ann`."""
    tokens = re.sub(r"[|·•()\[\]]| [-–—] |(?<=[^\W\d]):", " ", text).split()
    numbered = [i for i, token in enumerate(tokens) if any(c.isdigit() for c in token)]
    year = next((i for i in numbered if YEAR.search(tokens[i]) or NUMERIC.search(tokens[i])), None)
    ends = [numbered[-1] + 3, numbered[-1] + 2, numbered[-1] + 1] + [(year or 0) + 1] * bool(year)
    starts = [max(0, numbered[0] - 1), numbered[0]]
    yield from dict.fromkeys(" ".join(tokens[s:e]).strip(" ,;") for e in ends for s in starts)


@lru_cache(maxsize=64)
def _parser(languages: tuple[str, ...] | None, order: str | None) -> Any:
    from dateparser.date import DateDataParser  # slow to import

    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    if order:
        settings |= {"DATE_ORDER": order, "PREFER_LOCALE_DATE_ORDER": False}
    return DateDataParser(
        languages=languages and list(languages), try_previous_locales=False, settings=settings
    )
