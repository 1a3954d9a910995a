"""What kind of value a name asks for: `bedrooms` a number, and `curator` a person."""

import json
import math
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files

import regex

from yosoi_browser.discovery.vocabulary.meaning import FieldName, is_latin
from yosoi_browser.discovery.vocabulary.words import listed, table
from yosoi_browser.encoder.vectors import Vector, encoder
from yosoi_browser.page.elements.lengths import reading_length

SAME_FIELD = 0.6
LETTERS_BY_A_NUMBER = 3
OF_A_MOMENT = 0.2
SHARES_A_WORD = 0.35
DAY_OR_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
PREPOSITIONS = ("of", "per", "in", "at", "on", "by", "for", "to", "from")
CAPITALISED = r"\p{Lu}[\p{L}'’.-]*"
PERSONAL_NAME = regex.compile(rf"{CAPITALISED}(?: (?:\p{{Ll}}{{2,3}} ){{0,2}}{CAPITALISED}){{1,3}}")
MOMENT = re.compile(
    r"\d[-/.]\d\d?[-/.]\d|\d:\d\d|\d ?[ap]m\b|\bago\b|"
    rf"\b{DAY_OR_MONTH}\w*\W+\d|\d\.? {DAY_OR_MONTH}",
    re.IGNORECASE,
)
NUMBER = re.compile(r"\D{0,16}\d[\d.,' ]*\D{0,20}")


def _as_a_number(text: str) -> float:
    return 1 if NUMBER.fullmatch(text) else 0.5 * (len(text) < 40 and _has_digits(text))


def _as_a_person(text: str) -> float:
    if PERSONAL_NAME.fullmatch(text.partition(",")[0]):
        return 1
    return 0.6 * (text.count(" ") < 6 and text[:1].isalpha())


def is_a_figure(text: str) -> bool:
    """Whether it is dates or amounts, with hardly a word besides."""
    numbers = len(re.findall(r"\d[\d.,:]*", text))
    words = re.sub(rf"\b{DAY_OR_MONTH}[a-z]*|[\W\d_]", "", text.casefold())
    is_marked = bool(MOMENT.search(text) or regex.search(r"\p{Sc}", text))
    return is_marked and len(words) <= LETTERS_BY_A_NUMBER * numbers


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


FORMS: dict[str, Callable[[str], float]] = {
    "number": lambda text: _as_a_number(text) * (OF_A_MOMENT if MOMENT.search(text) else 1),
    "moment": lambda text: len(text) < 60 and (bool(MOMENT.search(text)) or _as_a_number(text) / 2),
    "code": lambda text: (text.count(" ") < 2) * (1 if _has_digits(text) else 0.4),
    "person": _as_a_person,
    "word": lambda text: (text.count(" ") < 5) * (0.6 if _has_digits(text) else 1),
    "sentence": lambda text: min(1, reading_length(text[:40]) / 40),
}
"""How far a text has the form of each kind. An item's name may have any."""


@lru_cache(maxsize=1024)
def kinds_for(name: FieldName) -> dict[str, float]:
    """The chance of each kind. All are 0 for a name that the encoder is not asked about."""
    vector = vector_of(name.phrase) if name.uses_encoder and is_latin(name.phrase) else None
    if vector is None:
        return dict.fromkeys(_weights(), 0)
    odds = {kind: math.exp(vector @ weights) for kind, weights in _weights().items()}
    return {kind: round(its / sum(odds.values()), 2) for kind, its in odds.items()}


def vector_of(phrase: str) -> "Vector | None":
    """Of the whole name and of its head word, which says most about its kind."""
    if (model := encoder()) is None:
        return None
    mean: Vector = (model.vector(phrase) + model.vector(_head_of(phrase))) / 2
    return mean


@cache
def _weights() -> dict[str, list[float]]:
    """`scripts/train_ranker.py` writes them."""
    weights: dict[str, list[float]] = json.loads((files(__package__) / "kinds.json").read_bytes())
    return weights


def suitability(name: FieldName, text: str) -> tuple[float, float]:
    """The chances that the text has the form which the name asks for, and that it lacks it."""
    kinds = kinds_for(name)
    suits = sum(kinds[kind] * form(text) for kind, form in FORMS.items())
    return suits, sum(kinds[kind] for kind in FORMS) - suits


def typicality(name: FieldName, text: str) -> float:
    """How near a text is to the name, or to its usual values. One that only repeats a word of the
    name, as a heading would, says nothing."""
    as_usual = (name.as_if(value).nearness(text).closeness for value in _usual_values(name))
    own = name.nearness(text)
    is_a_heading = own.spelling > SHARES_A_WORD and not _has_digits(text)
    return 0 if is_a_heading else max([own.closeness, *as_usual])


@lru_cache(maxsize=1024)
def _usual_values(name: FieldName) -> tuple[str, ...]:
    head, values = name.as_if(_head_of(name.phrase)), table("usual_values")
    near = (field for field in values if head.nearness(field).closeness >= SAME_FIELD)
    return tuple(value.casefold() for field in near for value in listed(values[field]))


def _head_of(phrase: str) -> str:
    """`count` of `episode count`, and `goals` of `goals per game`."""
    words = phrase.split()
    inner = enumerate(words[1:-1], 1)
    end = next((at for at, word in inner if word in PREPOSITIONS), len(words))
    return words[end - 1]
