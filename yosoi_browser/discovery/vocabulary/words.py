"""Word lists, and how names such as `productPrice--old` are cut into words to match them."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import regex

WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|\d+|[\p{Lo}\p{Lm}\p{M}]+")
SHORTEST_INSIDE_A_WORD = 5
UNSPACED_SCRIPTS = "\u3000"


@cache
def table(name: str) -> dict[str, Any]:
    """One of the TOML files beside this module."""
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in text.split(",") if item.strip())


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(listed(table("words")[name]))


@lru_cache(maxsize=16384)
def words_in(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in WORD.findall(name))


def any_of(phrases: Iterable[str], *, run_together: bool = False) -> re.Pattern[str]:
    """A pattern for any of the phrases as whole words. With `run_together`, a long one also counts
    inside a longer word, since class names are often written as `productprice`."""
    whole, inside = list[str](), list[str]()
    for phrase in sorted(phrases):
        pattern = " ?".join(map(re.escape, phrase.split()))
        joined = run_together and len(phrase) >= SHORTEST_INSIDE_A_WORD
        if joined:  # `marke` is not in `markets`
            pattern += r"(?=s?\b|[a-z]{3})"
        (inside if joined or phrase >= UNSPACED_SCRIPTS else whole).append(pattern)
    return re.compile("|".join([rf"\b(?:{'|'.join(whole) or '(?!)'})\b", *inside]))


@cache
def word_pattern(name: str) -> re.Pattern[str]:
    return any_of(word_list(name))
