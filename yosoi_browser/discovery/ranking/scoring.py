"""Shortlist the places where a field's value may stand, and order them by their signals."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features import signals
from yosoi_browser.discovery.features.run_signals import (
    less_than_the_post,
    more_than_the_post,
    prose_in,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.values import identity
from yosoi_browser.extraction.reading import value_of
from yosoi_browser.selectors.matching import Match

MAX_IN_CONTEXT = 300
PLAUSIBLE = 0.25
"""The chance from which a place may serve as the headline, or for a spare selector."""
FIRM_STATEMENT = 0.97
"""The strength of `stated` that JSON-LD has when it is about the page's subject."""


@dataclass(slots=True, eq=False)
class Scored:
    candidate: Candidate
    score: float
    """The log-odds that it holds the field, by its own signals alone."""
    signals: Features
    """The strength of each signal that it has."""

    @property
    def is_plausible(self) -> bool:
        return model.logistic(self.score) >= PLAUSIBLE

    @property
    def is_firm(self) -> bool:
        return self.candidate.form == "data" and self.signals.get("stated", 0) >= FIRM_STATEMENT


def score_all(
    question: Question, candidates: list[Candidate], *, known: bool = False
) -> list[Scored]:
    """Best first. Candidates with no evidence are dropped, unless `known` to hold the value."""
    evidence, setting = signals.EVIDENCE, signals.CONTEXT
    if question.memory:
        evidence += signals.REMEMBERED_EVIDENCE
        setting += signals.REMEMBERED_CONTEXT
    if question.has("prose") and not known:
        in_the_open = [c for c in candidates if _may_be_the_text(question, c)]
        question.most_prose = max([1, *(prose_in(question, c) for c in in_the_open)])
    scored = [_add(Scored(candidate, 0, {}), question, evidence) for candidate in candidates]
    scored = _best_first([s for s in scored if known or s.signals])[:MAX_IN_CONTEXT]
    if not known:
        question.repeat_counts = _repeat_counts(question, scored)
    return _best_first([_unless_a_trap(_add(s, question, setting)) for s in scored])


def typed(question: Question, candidate: Candidate) -> Any:
    """The identity of the value that a selector for this candidate would give, or None."""
    if candidate.members:
        matches = [
            Match(t, e, is_element=True)
            for t, e in zip(candidate.items, candidate.members, strict=True)
        ]
    elif candidate.form == "data":
        texts = candidate.items if question.takes_a_run else candidate.items[:1]
        matches = [Match(text, is_data=True) for text in texts]
    else:
        whole = candidate.form == "element" and not candidate.is_part
        matches = [Match(candidate.text, None if candidate.is_part else candidate.element, whole)]
    if question.field.is_list and question.field.delimiter:
        matches = [Match(text) for text in candidate.text.split(question.field.delimiter)]
    try:
        values = [
            v
            for match in matches
            if (v := value_of(question.document, question.field, match)) is not None
        ]
    except ValueError:
        return None
    if not values:
        return None
    return identity(
        values
        if question.field.is_list
        else "\n\n".join(values)
        if question.takes_a_run
        else values[0]
    )


def is_machine_date(candidate: Candidate) -> bool:
    stamped = candidate.element is not None and candidate.element.get("datetime")
    return bool(stamped) or (candidate.text[:4].isdigit() and candidate.text[4:5] == "-")


def _may_be_the_text(question: Question, candidate: Candidate) -> bool:
    if not question.regions_of(candidate).isdisjoint(("comments", "related", "card")):
        return False
    return not (more_than_the_post(question, candidate) or less_than_the_post(question, candidate))


def _add(scored: Scored, question: Question, table: signals.Signals) -> Scored:
    for signal in table:
        if strength := signal(question, scored.candidate):
            scored.signals[signal.__name__] = float(strength)
    return scored


def _unless_a_trap(scored: Scored) -> Scored:
    if any(scored.signals.get(trap, 0) >= least for trap, least in signals.TRAPS.items()):
        for signal in signals.LIKENESSES:
            scored.signals.pop(signal.__name__, None)
    return scored


def _best_first(scored: list[Scored]) -> list[Scored]:
    weights = model.parameters().places
    for place in scored:
        place.score = model.weighted(weights, place.signals)
    return sorted(scored, key=lambda place: -place.score)


def _repeat_counts(question: Question, scored: list[Scored]) -> Counter[int]:
    texts: dict[int, dict[object, str]] = defaultdict(dict)
    for candidate in (s.candidate for s in scored):
        if candidate.element is not None:
            kind = question.text_index.extents[candidate.element].kind
            texts[kind].setdefault(candidate.element, candidate.text)
    return Counter({kind: len(set(found.values())) for kind, found in texts.items()})
