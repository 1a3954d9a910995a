"""How near a page's word for a value is to a field's name."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from yosoi_browser.discovery.vocabulary.words import listed, table, word_list, words_in
from yosoi_browser.encoder.vectors import encoder

# Unrelated texts score up to the first figure, and a rewording scores the second.
COSINES = (0.3, 0.85)
SHARED_TRIGRAMS = (0.35, 1.0)
OF_AN_ABBREVIATION = 0.7
OF_A_SYNONYM = 0.85
OF_THE_DESCRIPTION = 0.9
NO_VOWELS = re.compile(r"[a-z][b-df-hj-np-tv-z]{2,3}")
END_OF_LATIN = "\u0250"
"""The encoder knows English, and finds all texts of another script alike."""


class Nearness(NamedTuple):
    spelling: float
    cosine: float
    is_a_synonym: bool

    @property
    def closeness(self) -> float:
        """From 0 to 1."""
        by_meaning = max(_scaled(self.cosine, *COSINES), OF_A_SYNONYM * self.is_a_synonym)
        return max(by_meaning, _scaled(self.spelling, *SHARED_TRIGRAMS))


@dataclass(frozen=True)
class FieldName:
    phrase: str
    description: str
    synonyms: frozenset[str]
    uses_encoder: bool

    @property
    def words(self) -> list[str]:
        words = self.phrase.split()
        return [word for word in words if word not in word_list("filler")] or words

    @cached_property
    def by_spelling(self) -> "FieldName":
        return replace(self, uses_encoder=False)

    def as_if(self, phrase: str) -> "FieldName":
        """Another name, compared in the same way."""
        return FieldName(phrase, "", synonyms_of(phrase), self.uses_encoder)

    def nearness(self, key: str) -> Nearness:
        return _nearness(self, key)

    def coverage(self, words: list[str]) -> float:
        """How well the name's least matched word is matched: `member price` is not `price`."""
        return min(max(self._likeness(own, word) for word in words) for own in self.words)

    def strangeness(self, words: list[str]) -> float:
        """The same of a key's words: `serving size` is not `servings`."""
        return 1 - min(max(self._likeness(own, word) for own in self.words) for word in words)

    def _likeness(self, own: str, word: str) -> float:
        return self.as_if(own).nearness(word).closeness


def phrase_of(text: str) -> str:
    """`prepTime`, `prep_time` and `Prep time:` are one phrase."""
    return " ".join(word for word in words_in(text) if not word.isdigit())


def is_latin(text: str) -> bool:
    return max(text) < END_OF_LATIN


def synonyms_of(phrase: str) -> frozenset[str]:
    return _synonyms().get(_singular(phrase), frozenset())


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for line in (*table("synonyms")["groups"], *table("synonyms")["translations"]):
        group = frozenset(map(_singular, listed(line)))
        found |= {phrase: found.get(phrase, frozenset()) | group for phrase in group}
    return found


@lru_cache(maxsize=65536)
def _nearness(name: FieldName, key: str) -> Nearness:
    key = " ".join(_written_out(word, name.phrase) for word in key.split(" "))
    spelling, cosine = _spelling(name.phrase, key), 0.0
    if name.uses_encoder and is_latin(name.phrase + key) and (model := encoder()):
        cosine = model.similarities(name.phrase, [key])[0]
        if name.description:
            described = model.similarities(name.description, [key])[0]
            cosine = max(cosine, OF_THE_DESCRIPTION * described)
    elif name.description:
        spelling = max(spelling, OF_THE_DESCRIPTION * _spelling(name.description, key))
    return Nearness(spelling, cosine, key in name.synonyms or _singular(key) in name.synonyms)


def _written_out(word: str, phrase: str) -> str:
    """`message` for `msg` and `date of birth` for `dob`, if that is in the phrase."""
    if len(word) > 2 and word == "".join(own[0] for own in phrase.split()):
        return phrase
    if not NO_VOWELS.fullmatch(word):
        return word
    longer = (own for own in phrase.split() if re.match(".*".join(word), own))
    return next(longer, word)


def _spelling(one: str, other: str) -> float:
    if _singular(one).replace(" ", "") == _singular(other).replace(" ", ""):
        return 1
    short, long = sorted((_singular(one), _singular(other)), key=len)
    ours, theirs = _trigrams(one), _trigrams(other)
    is_short_for_it = len(short) > 2 and long.startswith(short) and " " not in long
    shared = 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
    return max(shared, OF_AN_ABBREVIATION * is_short_for_it)


@lru_cache(maxsize=16384)
def _trigrams(phrase: str) -> frozenset[str]:
    words = (f" {_singular(word)} " for word in phrase.split())
    return frozenset(word[at : at + 3] for word in words for at in range(len(word) - 2))


def _singular(phrase: str) -> str:
    return phrase.removesuffix("s")


def _scaled(number: float, low: float, high: float) -> float:
    return min(1, max(0, (number - low) / (high - low)))
