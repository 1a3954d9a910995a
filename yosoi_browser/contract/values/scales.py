"""Scale words, such as `million`, `Mio.` and `万`, from CLDR's compact number formats."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

import regex

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.locales import (
    base_of,
    languages_written_like,
    locale_of,
    script_of,
)

# Not the `T` of `5 T-shirts`, nor the `m` of `5 m2`.
WORD = regex.compile(r"[ -]?(\p{L}[\p{L}\p{M}]*+)(?:[.॰]|(?!(?<= .)-\p{L}|\^|(?<=m)[23]))")
UNSPACED_SCRIPTS = ("CJK", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")


def scale_after(
    text: str, language: str, *, money: bool, fractional: bool
) -> tuple[int, int] | None:
    """The factor and length of the scale word that `text` starts with.

    ValueError if the word may be one, and may as well be something else.
    """
    start = int(text.startswith(" ") or bool(re.match(r"-[^\W\d]{4}", text)))
    if not text[start : start + 1].isalpha():
        return None
    if script_of(text[start:]) in UNSPACED_SCRIPTS:
        return _unspaced(text, start, language)
    own = _scale_words(language, "after")
    for phrase, factor in own.items():
        if not phrase.isalpha() and re.match(rf"{re.escape(phrase)}(?!\w)", text[start:]):
            return factor, start + len(phrase)
    if not (found := WORD.match(text)):
        return None
    word, following = found[1], text[found.end() :]
    if not start and (slang := words.SLANG_SCALES.get(base_of(language), {}).get(word)):
        if not (fractional or money):
            raise _doubt(word)
        return slang, found.end()
    if len(word) <= 2 and word.isascii():
        meant = _abbreviation(word, following, own, bool(start), money, fractional)
    else:
        meant = _look_up(word, own) or _look_up(word, _english())
        if not meant and (money or fractional or not own or not word.isascii()):
            meant = _foreign(word, dotted=found[0].endswith("."), declared=bool(own))
        if not meant and any(_is_akin(word.casefold(), known) for known in (*own, *_english())):
            raise _doubt(word)
    return (meant, found.end()) if meant else None


def scale_before(text: str, language: str) -> tuple[int, int] | None:
    """As `scale_after`, for the word that `text` ends with: Swahili writes `elfu 5`."""
    if text.rstrip()[-1:].isalpha() or not text.isascii():
        for word, factor in _scale_words(language, "before").items():
            if found := re.search(rf"(?<!\w){re.escape(word)}\.? ?$", text, re.IGNORECASE):
                return factor, len(found[0])
    return None


def _unspaced(text: str, start: int, language: str) -> tuple[int, int] | None:
    tables = [
        _scale_words(one, "after") for one in (language, *languages_written_like(text[start:]))
    ]
    for table in (*tables, words.INFORMAL_SCALES):
        for word, factor in table.items():
            if text.startswith(word, start):
                # These start too many other words, such as `조각` and `京都`.
                if factor >= 10**12 and re.match(r"[^\W\d円元원]", text[start + len(word) :]):
                    raise _doubt(word)
                return factor, start + len(word)
    return None


def _abbreviation(
    word: str, following: str, own: dict[str, int], spaced: bool, money: bool, fractional: bool
) -> int | None:
    """One or two letters are as often a unit: `5 m` is a length, and `£5m` a fortune."""
    factor = _look_up(word, own) or _look_up(word, _english())
    if not factor:
        if word in _scale_words("en-IN", "after") and len(word) == 2:
            raise _doubt(word)
        return None
    usual = word in ("k", "K", "M", "bn") or (word == "B" and not spaced)
    if money:
        sure = usual or word in own or len(word) == 2 or not spaced
    else:
        counted = re.match(r" [^\W\d]{3,}", following)
        plural = counted and counted[0].endswith("s") and not counted[0].endswith("ss")
        sure = usual or bool(counted if word in own else plural and (fractional or not spaced))
        sure = sure or (word in own and len(word) == 2)
        if not sure and word not in own and (spaced or word.casefold() not in ("m", "b", "mn")):
            return None
    if not sure or (word == "mm" and spaced):
        raise _doubt(word)
    return None if word == "mm" and not money else factor


def _foreign(word: str, *, dotted: bool, declared: bool) -> int | None:
    tables = (_scale_words(language, "after") for language in languages_written_like(word))
    factors = {factor for table in tables if (factor := _look_up(word, table))}
    latin = script_of(word) == "LATIN"
    if len(factors) > 1 or (factors and latin and not dotted and (declared or len(word) < 4)):
        raise _doubt(word)
    return factors.pop() if factors else None


def _look_up(word: str, table: dict[str, int]) -> int | None:
    forms = (word.casefold(), word.casefold().removesuffix("s") if len(word) > 3 else "")
    factors = {factor for known, factor in table.items() if known.casefold() in forms}
    return table.get(word) or (factors.pop() if len(factors) == 1 else None)


def _is_akin(word: str, known: str) -> bool:
    """Whether `word` is `known` cut short, or with another ending."""
    known = known.casefold()
    return len(known) > 5 and (
        (len(word) > 2 and known.startswith(word))
        or (word.startswith(known) and len(word) - len(known) <= 3)
    )


def _doubt(word: str) -> ValueError:
    return ValueError(f"'{word}' may or may not multiply the number")


@lru_cache(maxsize=1)
def _english() -> dict[str, int]:
    """Pages of every language borrow these."""
    indian = {word: n for word, n in _scale_words("en-IN", "after").items() if len(word) > 2}
    return indian | _scale_words("en", "after") | words.INFORMAL_SCALES


@lru_cache(maxsize=256)
def _scale_words(language: str, side: Literal["before", "after"]) -> dict[str, int]:
    """Longest first, without a final dot."""
    locale = locale_of(language)
    found: dict[str, int] = {}
    for by_plural in locale.compact_decimal_formats.values() if locale else ():
        for patterns in by_plural.values():
            for magnitude, pattern in patterns.items():
                written = unicodedata.normalize("NFKC", pattern.pattern.partition(";")[0])
                before, zeros, after = [*re.split("(0+)", written, maxsplit=1), "", ""][:3]
                word = re.sub("['\u200e\u200f]", "", before if side == "before" else after)
                if zeros and (word := word.strip(" .॰")):
                    found.setdefault(word, int(magnitude) // 10 ** (len(zeros) - 1))
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))
