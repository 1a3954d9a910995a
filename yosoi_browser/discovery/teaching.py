"""Find a field's selectors from an example of its value."""

import math
from dataclasses import replace

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.examples import example_identity, nearest_texts, places_of
from yosoi_browser.discovery.candidates.pool import pool_of
from yosoi_browser.discovery.features.evidence_signals import stated
from yosoi_browser.discovery.features.row_signals import is_the_lead
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.explaining import quoted, suggestions
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.scoring import Scored, score_all, typed
from yosoi_browser.discovery.synthesis.choosing import Selection, choose_selectors
from yosoi_browser.discovery.values import agree
from yosoi_browser.discovery.vocabulary.concepts import Concept, concept_for
from yosoi_browser.discovery.writing import MAX_RUNS_TRIED, written

# What an example may show a field to be when its name says nothing.
RECOGNISED = ("title", "author", "brand", "sku", "description", "date", "price")
RECOGNISED_LISTS = ("body", "ingredients", "instructions", "tags")
MAX_PLACES_JUDGED = 30
NEARLY_AS_GOOD = math.log(12)
"""Odds of 1 to 12 against the best run."""
CLEARLY_A_CONCEPT = math.log(7)
"""Odds of 7 to 1 that an example is of a known concept rather than of none."""
USUAL_PARAGRAPH = 80
USUAL_TEXT = 600


def by_example(question: Question, example: object) -> Finding:
    question, places = places_of_example(question, example)
    if not places:
        return _refusal(question, example)
    places, selection = (
        _best_run(question, places)
        if question.takes_a_run
        else (places, choose_selectors(question, places))
    )
    # The value is certain, so the doubt is whether the selector holds on other pages.
    chance = model.logistic(
        model.weighted(model.parameters().example, selector_features(selection))
    )
    finding = written(question, places, selection, chance, "it holds the example")
    is_unstated = _is_not_the_stated_one(question, places)
    return replace(finding, memory=finding.memory.changed(taught=True, unstated=is_unstated))


def places_of_example(question: Question, example: object) -> tuple[Question, list[Scored]]:
    """The likeliest first, with the question as the example has made it."""
    try:
        question.example = example_identity(question, example)
    except ValueError:
        return question, []
    if not (candidates := places_of(question)):
        return question, []
    if question.concept.name is None:
        question = replace(question, concept=_recognised(question, candidates))
    return question, score_all(question, candidates, known=True)


def _refusal(question: Question, example: object) -> Finding:
    named = f"the example {quoted(str(example))}"
    try:
        example_identity(question, example)
    except ValueError as error:
        return Finding(reason=f"{named} is no value of this field: {error}")
    nearest = nearest_texts(question, example)
    texts = ", ".join(quoted(candidate.text) for candidate in nearest) or "none"
    return Finding(
        reason=f"{named} is not on the page; the nearest texts are {texts}",
        candidates=suggestions(question, [(candidate, 0) for candidate in nearest]),
    )


def selector_features(selection: Selection) -> Features:
    return {"quality": min(3, max(0, selection.chosen[0].quality))} if selection.chosen else {}


def _recognised(question: Question, candidates: list[Candidate]) -> Concept:
    """The concept that the example's places fit best, if they fit any."""

    def fit(concept: Concept) -> float:
        fitting = [c for c in candidates if not concept.must or concept.must.search(c.text)]
        fitting = [c for c in fitting if not c.is_part or c.labels][:MAX_PLACES_JUDGED]
        if "headline" in concept.traits and question.scope is not None:
            fitting = [c for c in fitting if is_the_lead(question, c)]
        if "prose" in concept.traits:
            fitting = [c for c in fitting if len("".join(c.items)) > USUAL_PARAGRAPH * len(c.items)]
        trial = replace(question, concept=concept, most_prose=USUAL_TEXT)
        scored = score_all(trial, fitting, known=True)
        return scored[0].score if scored else -math.inf

    names = RECOGNISED_LISTS if question.takes_a_run else RECOGNISED
    fits = {concept: fit(concept) for concept in (concept_for(question.field, n) for n in names)}
    best = max(fits, key=lambda concept: fits[concept])
    margin = CLEARLY_A_CONCEPT * (0.7 if question.takes_a_run else 1)
    return best if fits[best] >= fit(question.concept) + margin else question.concept


def _best_run(question: Question, places: list[Scored]) -> tuple[list[Scored], Selection]:
    """A run that fits the example less well holds another value, and serves only if it must."""
    values = {place: typed(question, place.candidate) for place in places[: 4 * MAX_RUNS_TRIED]}
    for best in places[:MAX_RUNS_TRIED]:
        near = [place for place in values if place.score > best.score - NEARLY_AS_GOOD]
        alike = [place for place in near if agree(values[place], values[best])]
        if (selection := choose_selectors(question, alike)).chosen:
            break
    return alike, selection


def _is_not_the_stated_one(question: Question, places: list[Scored]) -> bool:
    """An example may ask for the members' price, while the page's data states the usual one."""
    if not (question.has("money") or question.has("identifier")):
        return False
    states_one = any(stated(question, candidate) >= 1 for candidate in pool_of(question).data)
    return states_one and all(place.candidate.form != "data" for place in places)
