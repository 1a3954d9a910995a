"""Signals and measures of how near a place's keys are to the field's name, by their meaning.

Each signal says only what the field's own words and known labels have not said already.
"""

from collections.abc import Iterator

from yosoi_browser.discovery.candidates.candidate import Candidate, Key, KeySource
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL
from yosoi_browser.discovery.features.evidence_signals import (
    labelled,
    linked,
    named,
    named_nearby,
    stated,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import certainty_of, keys_of

LEAST_CLOSENESS = 0.15
LEAST_WEIGHT = 0.15


def closeness(question: Question, candidate: Candidate, source: KeySource | None = None) -> float:
    """Of its nearest key, or the nearest from one source."""
    if question.name is None:
        return 0
    keys = (key for key in keys_of(question, candidate) if source in (None, key.source))
    return max((_weighed(question, candidate, key) for key in keys), default=0)


def label_means(question: Question, candidate: Candidate) -> float:
    near = closeness(question, candidate, "label")
    return near and max(0, near - labelled(question, candidate))


def class_means(question: Question, candidate: Candidate) -> float:
    near = closeness(question, candidate, "class")
    return near and max(0, near - named(question, candidate))


def container_means(question: Question, candidate: Candidate) -> float:
    near = closeness(question, candidate, "container")
    return near and max(0, near - named_nearby(question, candidate))


def key_means(question: Question, candidate: Candidate) -> float:
    near = closeness(question, candidate, "data")
    return near and max(0, near - stated(question, candidate))


def key_of_another(question: Question, candidate: Candidate) -> float:
    """An API's `shipping.price` ends in a known field's key, and is not stated to be the field."""
    if not question.concept.name or not question.is_json:
        return 0
    return not stated(question, candidate) and closeness(question, candidate, "data")


def unit_means(question: Question, candidate: Candidate) -> float:
    return closeness(question, candidate, "unit")


def icon_means(question: Question, candidate: Candidate) -> float:
    return closeness(question, candidate, "icon")


def link_means(question: Question, candidate: Candidate) -> float:
    near = closeness(question, candidate, "link")
    return near and max(0, near - linked(question, candidate))


def otherwise_named(question: Question, candidate: Candidate) -> float:
    """Its class, icon or link says what it is, and nothing says that it is the field."""
    if question.name is None or question.memory or question.example is not None:
        return 0
    is_named = any(key.source in ("class", "icon", "link") for key in keys_of(question, candidate))
    said = (signal(question, candidate) for signal in (closeness, named, labelled, linked))
    return is_named and max(0, 1 - 2 * max(said))


def meaning_measures(question: Question, candidate: Candidate) -> Iterator[tuple[str, float]]:
    name = question.name
    keys = keys_of(question, candidate) if name else []
    if name is None or not keys:
        return
    for source in {key.source for key in keys}:
        yield f"{source}_closeness", closeness(question, candidate, source)
    nearest = max(keys, key=lambda key: _weighed(question, candidate, key))
    nearness, words = name.nearness(nearest.text), nearest.text.split()
    yield "closeness", _weighed(question, candidate, nearest)
    yield "key_spelling", nearness.spelling
    yield "key_cosine", nearness.cosine
    yield "key_is_a_synonym", nearness.is_a_synonym
    yield "key_covers_name", name.coverage(words)
    yield "key_says_more", name.strangeness(words)
    yield "keys_cover_name", name.coverage([word for key in keys for word in key.text.split()])
    yield "has_own_name", any(name.nearness(key.text).spelling == 1 for key in keys)
    yield "text_is_the_name", name.nearness(candidate.text[:40].casefold() or " ").spelling


def _weighed(question: Question, candidate: Candidate, key: Key) -> float:
    if question.name is None:
        return 0
    weight = certainty_of(question, candidate, key.label) if key.label else key.weight
    # A known field has words of its own, and encoding is slow, so it is spent on clear labels.
    is_worth_encoding = key.label and weight >= CLEAR_LABEL if question.concept.names else True
    name = question.name if is_worth_encoding else question.name.by_spelling
    near = name.nearness(key.text).closeness if weight >= LEAST_WEIGHT else 0
    return near * weight if near >= LEAST_CLOSENESS else 0
