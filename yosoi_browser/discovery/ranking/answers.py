"""From scored candidates to values: those that agree bear each other out."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.ranking import weights
from yosoi_browser.discovery.ranking.scoring import Scored, is_machine_date, score_all, typed
from yosoi_browser.discovery.values import agree, fold

MAX_TYPED = 50
MAX_DATES_IN_WORDS = 4


@dataclass(slots=True, eq=False)
class Answer:
    """One value, and every place that holds it, the best first."""

    value: Any
    """Its identity."""
    places: list[Scored]
    score: float = 0.0

    @property
    def best(self) -> Candidate:
        return self.places[0].candidate


def answers_among(context: FieldContext, candidates: list[Candidate]) -> list[Answer]:
    """The values that the candidates offer, the likeliest first."""
    scored = score_all(context, candidates)
    by_value: dict[Any, Answer] = {}
    dates_in_words = 0
    for place in scored[:MAX_TYPED]:
        if context.takes_a_moment and not is_machine_date(place.candidate):
            dates_in_words += 1  # each is slow to parse
            if dates_in_words > MAX_DATES_IN_WORDS or (
                by_value and place.score < scored[0].score - 2.5
            ):
                continue
        if (value := typed(context, place.candidate)) is not None:
            by_value.setdefault(value, Answer(value, [])).places.append(place)
    answers = list(by_value.values())
    for answer in answers:
        answer.score = answer.places[0].score + _support(answer, answers)
    _defer_to_statements(context, answers, candidates)
    _defer_to_labels(context, answers)
    answers.sort(key=lambda answer: -answer.score)
    if answers:
        _add_plain_places(context, answers[0], candidates)
    return answers


def is_firm(place: Scored) -> bool:
    return (
        place.candidate.form == "data" and place.signals.get("stated", 0) >= weights.FIRM_STATEMENT
    )


def are_nested(one: Candidate, other: Candidate) -> bool:
    if one.element is None or other.element is None:
        return False
    return one.element is other.element or (
        one.element in other.element.iterancestors() or other.element in one.element.iterancestors()
    )


def _support(answer: Answer, answers: list[Answer]) -> float:
    """What the best agreeing place of each other source adds. Near agreement counts for less."""
    best: dict[str, float] = defaultdict(float)
    for other in answers:
        independent = any(place.candidate.source != answer.best.source for place in other.places)
        if other is answer or (independent and agree(answer.value, other.value)):
            for place in other.places:
                source = place.candidate.source
                best[source] = max(
                    best[source], min(place.score, 6) * (1 if other is answer else 0.6)
                )
    best.pop(answer.best.source, None)
    elsewhere = [
        p
        for p in answer.places[1:]
        if p.candidate.source == answer.best.source and not are_nested(p.candidate, answer.best)
    ]
    repeated = max(0, min(elsewhere[0].score, 4)) / 2 if elsewhere else 0
    return weights.WITNESS * (sum(best.values()) + repeated)


def _add_plain_places(context: FieldContext, answer: Answer, candidates: list[Candidate]) -> None:
    """An element that shows what structured data states needs no other evidence to be a place."""
    have = {place.candidate for place in answer.places}
    same = [
        c
        for c in candidates
        if c.is_visible and c not in have and not c.members and fold(c.text) == answer.value
    ]
    answer.places += score_all(context, same[:20], known=True)


def _defer_to_statements(
    context: FieldContext, answers: list[Answer], candidates: list[Candidate]
) -> None:
    """What the page's JSON-LD firmly states settles which of several values is meant, and how it
    is worded. Other wordings lend it their score."""
    for answer in filter(_is_discredited, answers):
        answer.score = min(answer.score, weights.ENOUGH - 1)
    firmness = {
        answer: max(is_firm(place) * place.score for place in answer.places)
        * (not _is_discredited(answer))
        for answer in answers
    }
    stated = max(answers, key=lambda answer: firmness[answer], default=None)
    if (
        stated is None
        or firmness[stated] < weights.ENOUGH
        or context.has("prose")
        or context.has("sentences")
    ):
        return
    _add_plain_places(context, stated, candidates)
    shown = any(place.candidate.is_visible for place in stated.places)
    # A shop's data may be about another variant, or use codes of its own.
    decisive = shown or not (
        context.has("money") or context.has("identifier") or context.has("in_headline")
    )
    for other in answers:
        if firmness[other] >= firmness[stated] or _is_stated_with_the_site(context, stated, other):
            continue
        if (
            context.has("headline")
            or isinstance(other.value, tuple)
            or agree(stated.value, other.value)
        ):
            stated.score = max(stated.score, min(other.score, stated.score + 4))
        other.score += weights.CONTRADICTED * decisive


def _defer_to_labels(context: FieldContext, answers: list[Answer]) -> None:
    """A product's code or brand that is only in the data yields to one that the page labels."""
    if not (context.has("identifier") or context.has("in_headline")) or context.memory:
        return
    labelled = [
        answer
        for answer in answers
        if answer.places[0].signals.get("labelled", 0) >= weights.CLEARLY_LABELLED
        and answer.places[0].score >= weights.CLEARLY_LABELLED
    ]
    for answer in answers if labelled else ():
        unseen = not any(place.candidate.is_visible for place in answer.places)
        if unseen and not any(agree(answer.value, other.value) for other in labelled):
            answer.score += weights.CONTRADICTED


def _is_discredited(answer: Answer) -> bool:
    """A stated price that the page shows only struck out, or a zero that it does not show."""
    shown = [place for place in answer.places if place.candidate.is_visible]
    if not shown:
        return answer.value == 0 and not isinstance(answer.value, bool)
    return all(place.signals.get("struck_out", 0) < 0 for place in shown)


def _is_stated_with_the_site(context: FieldContext, stated: Answer, other: Answer) -> bool:
    """`Blue kettle | The Shop` is stated, and the heading says `Blue kettle`."""
    if not context.has("headline") or not other.best.is_visible or not isinstance(other.value, str):
        return False
    rest = str(stated.value).removeprefix(other.value)
    return rest[:1] in ("|", "-", "·") and len(rest) < 30
