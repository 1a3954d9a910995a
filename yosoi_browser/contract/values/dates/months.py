"""The month that a few words name."""

import re
from functools import lru_cache
from typing import Any

import regex

from yosoi_browser.contract.values.digits import plain_digits
from yosoi_browser.contract.values.locales import base_of, languages_written_like, locale_of

WORDS = regex.compile(r"[\p{L}\p{M}]+")
ORDINAL_SUFFIX = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|o)\b")


def month_by_cldr(text: str, language: str) -> int | None:
    """The month, if `text` has no words but its name and those of the language's date formats."""
    written = _words(ORDINAL_SUFFIX.sub("", text))
    foreign = [] if written[0].isascii() else languages_written_like(written[0])
    for one in (language, "en", *foreign):
        names, fillers = _month_names(one)
        for skipped in (frozenset(), fillers):
            if month := names.get("".join(word for word in written if word not in skipped)):
                return month
    return None


def month_by_dateparser(text: str, day: int, year: int, language: str | None) -> int | None:
    """Slower, but it knows informal spellings. With `language` None it tries them all."""
    # No month is numbered 28, so the day cannot be taken for one.
    text = re.sub(rf"(?<!\d)0?{day}(?!\d)", "28", text).strip(" ,;")
    found = _parser(language).get_date_data(text).date_obj
    return found.month if found and (found.day, found.year) == (28, year) else None


def _words(text: str) -> list[str]:
    return WORDS.findall(plain_digits(text).casefold()) or [""]


@lru_cache(maxsize=64)
def _month_names(language: str) -> tuple[dict[str, int], frozenset[str]]:
    if not (locale := locale_of(language)):
        return {}, frozenset()
    months: dict[str, set[int]] = {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for month, name in locale.months[context][width].items():
                months.setdefault("".join(_words(name)), set()).add(month)
    patterns = (locale.date_formats[length].pattern for length in ("medium", "long", "full"))
    literals = (re.sub(r"'(.*?)'|[A-Za-z]", r" \1 ", pattern) for pattern in patterns)
    fillers = frozenset(word for literal in literals for word in _words(literal))
    names = {name: min(meant) for name, meant in months.items() if name and len(meant) == 1}
    prefixed = {filler + name: month for name, month in names.items() for filler in fillers}
    return prefixed | names, fillers


@lru_cache(maxsize=64)
def _parser(language: str | None) -> Any:
    from dateparser.data.languages_info import language_order  # slow to import
    from dateparser.date import DateDataParser

    languages = None
    if language is not None:
        base = {"no": "nb", "iw": "he"}.get(base_of(language), base_of(language))
        languages = [base, "en"] if base in language_order and base != "en" else ["en"]
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(languages=languages, try_previous_locales=False, settings=settings)
