"""What CLDR knows of a language tag. Babel is imported only when a value needs it."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale

# Whom to ask about a word that is not of the page's language. Loading every locale takes seconds.
LANGUAGES_BY_SCRIPT = {
    "LATIN": "de fr es pt it nl pl tr id vi",
    "CYRILLIC": "ru uk bg",
    "CJK": "ja zh zh-Hant",
    "HANGUL": "ko",
    "ARABIC": "ar ar-SY fa ur",
    "DEVANAGARI": "hi mr",
    "BENGALI": "bn",
    "GREEK": "el",
    "HEBREW": "he",
    "THAI": "th",
}


def base_of(language: str) -> str:
    return language.partition("-")[0].lower()


def script_of(word: str) -> str:
    return unicodedata.name(word[:1] or " ", "").partition(" ")[0]


def languages_written_like(word: str) -> list[str]:
    return LANGUAGES_BY_SCRIPT.get(script_of(word), "").split()


@lru_cache(maxsize=256)
def locale_of(language: str) -> "Locale | None":
    """The nearest locale, or None for a tag that names no known language."""
    if base_of(language) in ("", "und"):
        return None
    from babel import Locale, UnknownLocaleError

    parts = language.split("-")
    while parts:
        try:
            return Locale.parse("_".join(parts))
        except (ValueError, UnknownLocaleError):
            if len(parts) == 2 and base_of(language) == "en":
                return Locale("en", "001")  # bare `en` is American
            parts.pop()
    return None


def cldr_table(name: Any) -> Any:
    from babel.core import get_global

    return get_global(name)


def territory_of(language: str) -> str:
    """The region that the tag names, or else the likeliest one."""
    if named := re.search(r"-([A-Za-z]{2})(?:-|$)", language):
        return named[1].upper()
    if not (locale := locale_of(language)):
        return ""
    likely = cldr_table("likely_subtags")
    return str(likely.get(str(locale)) or likely.get(locale.language, "")).rpartition("_")[2]


@lru_cache(maxsize=256)
def decimal_point(language: str) -> str | None:
    locale = locale_of(language)
    return str(locale.number_symbols["latn"]["decimal"]) if locale else None


@lru_cache(maxsize=256)
def date_order(language: str, *, year_last: bool = False) -> str | None:
    """`DMY`, `MDY` or `YMD`. None if the language has no habit for a date of this form."""
    if not (locale := locale_of(language)):
        return None
    order = _field_order(locale.date_formats["short"].pattern)
    if year_last and order.startswith("Y"):
        return "DMY" if _field_order(locale.date_formats["long"].pattern) == "DMY" else None
    return order


def _field_order(pattern: str) -> str:
    return "".join(dict.fromkeys(re.findall("[yMd]", re.sub("'.*?'", "", pattern)))).upper()
