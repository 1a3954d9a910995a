"""When two values are the same, and what a value looks like without saying what it is."""

import hashlib
import html
import math
import re
import unicodedata
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

PLAIN_PUNCTUATION = str.maketrans("‘’“”–—⁄", "''\"\"--/")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:T|$)")
NEAR_CHARACTERS = 12
MOST_OF_A_TEXT = 0.75


@lru_cache(maxsize=32768)
def fold(text: str) -> str:
    """`text` without what a reader would not count as a difference."""
    if not text.isascii() or "&" in text:
        text = unicodedata.normalize("NFKC", html.unescape(text)).translate(PLAIN_PUNCTUATION)
    return "".join(text.casefold().split())


def identity(value: Any) -> Any:
    """Equal for two typed values exactly when they are the same value."""
    if isinstance(value, list):
        return tuple(map(identity, value))
    if isinstance(value, str) and ISO_DAY.match(value):
        try:
            value = datetime.fromisoformat(value) if "T" in value else date.fromisoformat(value)
        except ValueError:
            return value
    if isinstance(value, datetime):
        return value.replace(microsecond=0)
    if isinstance(value, Decimal):
        return float(value)
    return fold(value) if isinstance(value, str) else value


def agree(one: Any, other: Any) -> bool:
    """Whether two identities tell the same story, if not to the same precision."""
    if one == other:
        return True
    if isinstance(one, date) and isinstance(other, date):
        return one.isoformat()[:10] == other.isoformat()[:10]
    if isinstance(one, str) and isinstance(other, str):
        short, long = sorted((one, other), key=len)
        return len(short) > 2 and len(long) - len(short) <= NEAR_CHARACTERS and short in long
    if isinstance(one, tuple) and isinstance(other, tuple):
        return overlap(one, other) >= 0.7 and overlap(other, one) >= 0.7
    return False


def is_much_the_same(one: Any, other: Any) -> bool:
    """Whether two identities are equal, or one is a text that the other adds little to."""
    if not (isinstance(one, str) and isinstance(other, str)):
        return bool(one == other)
    short, long = sorted((one, other), key=len)
    return short in long and len(short) >= MOST_OF_A_TEXT * len(long)


def overlap(items: tuple[Any, ...], among: tuple[Any, ...]) -> float:
    """The share of `items` that are found `among` the others."""
    exact = set(among)
    near = among if len(items) * len(among) <= 2500 else ()
    found = sum(item in exact or any(agree(item, x) for x in near) for item in items)
    return found / max(1, len(items))


def shape_of(texts: list[str]) -> dict[str, int]:
    """Coarse enough to hold for the field's other values, and to give none of them away."""
    joined = "".join(texts) or " "
    return {
        "size": round(math.log2(1 + len(joined) / max(1, len(texts)))),
        "digits": math.ceil(4 * sum(map(str.isdigit, joined)) / len(joined)),
        "letters": math.ceil(4 * sum(map(str.isalpha, joined)) / len(joined)),
    }


def shape_distance(one: dict[str, int], other: dict[str, int]) -> int:
    """0 for alike; 3 and more for texts of different kinds."""
    return sum(max(0, abs(one.get(key, other[key]) - other[key]) - 1) for key in other)


def checksum(*texts: str) -> str:
    """Enough to know a text again, and far too little to work out what it was."""
    return hashlib.sha256(fold("\n".join(texts)).encode(errors="replace")).hexdigest()[:4]


def letters_of(text: str) -> str:
    """`text` folded, and without its punctuation."""
    return re.sub(r"[\W_]", "", fold(text))
