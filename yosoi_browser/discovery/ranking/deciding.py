"""Answer or refuse, for one field in one page or row."""

import math
from dataclasses import replace
from functools import partial
from statistics import fmean

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.examples import example_identity, nearest_texts, places_of
from yosoi_browser.discovery.candidates.pool import pool_of
from yosoi_browser.discovery.features.evidence_signals import stated
from yosoi_browser.discovery.features.page_facts import facts_of
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.findings import NOTHING, Finding
from yosoi_browser.discovery.healing.memory import memory_of, posts_around, setting_of
from yosoi_browser.discovery.healing.sales import is_undercut
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.discovery.ranking.chances import ranked
from yosoi_browser.discovery.ranking.explaining import grounds, quoted, shortened, suggestions
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.rivals import are_rivals, have_the_same_evidence
from yosoi_browser.discovery.ranking.scoring import Scored, score_all, typed
from yosoi_browser.discovery.ranking.shortlist import shortlist
from yosoi_browser.discovery.synthesis.slots import Slots, fill_slots
from yosoi_browser.discovery.values import agree
from yosoi_browser.discovery.vocabulary.concepts import Concept, concept_for
from yosoi_browser.extraction.results import Suggestion
from yosoi_browser.extraction.twin_prices import has_a_twin, is_one_price

# What an example may show a field to be when its name says nothing.
RECOGNISED = ("title", "author", "brand", "sku", "description", "date", "price")
RECOGNISED_LISTS = ("body", "ingredients", "instructions", "tags")
MAX_PLACES_JUDGED = 30
MAX_RUNS_TRIED = 4
LEAST_CHANCE = 0.55
"""A wrong answer costs more than a missing one, so an even chance is not enough."""
NEARLY_AS_GOOD = math.log(12)
"""Odds of 1 to 12 against the best run."""
CLEARLY_A_CONCEPT = math.log(7)
"""Odds of 7 to 1 that an example is of a known concept rather than of none."""
BEYOND_REVIEW = 0.9
"""Below this confidence, an answer comes with the other candidates."""
USUAL_PARAGRAPH = 80
USUAL_TEXT = 600


def by_evidence(context: FieldContext) -> Finding:
    offers = shortlist(context)
    if _wants_a_lone_price(context):
        undercut = partial(is_undercut, context.document, context.field, context.concept)
        offers = [offer for offer in offers if not undercut(offer.place.candidate.element)]
    answers = ranked(offers, facts_of(context))
    chances = [(answer.best, answer.chance) for answer in answers]
    if doubt := _doubt(context, answers):
        if tied := _tied_numbers(context, answers):
            even = fmean(answer.chance for answer in tied)
            chances = [(it.best, even if it in tied else it.chance) for it in answers]
        return Finding(reason=doubt, candidates=suggestions(context, chances))
    best = answers[0]
    # A run that no selector picks out exactly gives way to another cut of it.
    near = [
        other
        for other in answers[1:MAX_RUNS_TRIED]
        if context.takes_a_run and other.chance >= LEAST_CHANCE / 2 and not are_rivals(best, other)
    ]
    for answer in (best, *near):
        if (slots := fill_slots(context, answer.places)).chosen:
            break
    finding = _written(context, answer.places, slots, answer.chance, grounds(answer.places))
    if finding.confidence < BEYOND_REVIEW:
        return replace(finding, candidates=suggestions(context, chances))
    text, entry = shortened(answer.best.text), slots.chosen[0].proposal.entry
    only = Suggestion(selector=entry, text=text, score=finding.confidence)
    return replace(finding, candidates=(only,))


def _doubt(context: FieldContext, answers: list[Answer]) -> str | None:
    """Why there is no answer, or None if there is one."""
    absent = f"{NOTHING} {context.field.leaf_name}"
    if not answers:
        return absent
    first = answers[0]
    text, signals = quoted(first.best.text), first.places[0].signals
    if signals.get("items_are_lists", 0) >= 1:
        return f"{text} is a whole section, and its items cannot be told apart; give an example"
    if _wants_a_lone_price(context) and all(
        has_a_twin(it.candidate.element) for it in first.places
    ):
        return f"{text} is one of two prices that nothing tells apart; give an example"
    rival = next((other for other in answers[1:] if are_rivals(first, other)), None)
    if first.chance >= (BEYOND_REVIEW if _tied_numbers(context, answers) else LEAST_CHANCE):
        return None
    if "one_of_many" in signals and first.features.get("rivals_of_its_kind"):
        return f"{text} is one of several alike; for a listing, set a root"
    in_doubt = rival is not None and rival.chance >= max(first.chance, LEAST_CHANCE / 2) / 2
    if rival and (in_doubt or first.chance >= LEAST_CHANCE):
        return f"{text} and {quoted(rival.best.text)} are about equally likely; give an example"
    return f"{absent}; the nearest is {text}"


def _wants_a_lone_price(context: FieldContext) -> bool:
    """Not if it was learnt beside another, as an example may teach it."""
    may_have_company = bool(context.memory) and not context.memory.get("alone")
    return context.scope is None and is_one_price(context.field) and not may_have_company


def _tied_numbers(context: FieldContext, answers: list[Answer]) -> list[Answer]:
    """The best answer and its first rival, if only their order tells them apart."""
    if not (answers and context.takes_a_number and answers[0].best.is_visible):
        return []
    first = answers[0]
    rival = next((other for other in answers[1:] if are_rivals(first, other)), None)
    return [first, rival] if rival and have_the_same_evidence(first, rival) else []


def by_example(context: FieldContext, example: object) -> Finding:
    named = f"the example {quoted(str(example))}"
    try:
        context.example = example_identity(context, example)
    except ValueError as error:
        return Finding(reason=f"{named} is no value of this field: {error}")
    candidates = places_of(context)
    if not candidates:
        nearest = nearest_texts(context, example)
        texts = ", ".join(quoted(candidate.text) for candidate in nearest) or "none"
        return Finding(
            reason=f"{named} is not on the page; the nearest texts are {texts}",
            candidates=suggestions(context, [(candidate, 0) for candidate in nearest]),
        )
    if context.concept.name is None:
        context = replace(context, concept=_recognised(context, candidates))
    places = score_all(context, candidates, known=True)
    places, slots = (
        _best_run(context, places) if context.takes_a_run else (places, fill_slots(context, places))
    )
    # The value is certain, so the doubt is whether the selector holds on other pages.
    chance = model.logistic(model.weighted(model.parameters().example, selector_features(slots)))
    return _written(context, places, slots, chance, "it holds the example")


def selector_features(slots: Slots) -> Features:
    return {"quality": min(3, max(0, slots.chosen[0].quality))} if slots.chosen else {}


def _recognised(context: FieldContext, candidates: list[Candidate]) -> Concept:
    """The concept that the example's places fit best, if they fit any."""

    def fit(concept: Concept) -> float:
        fitting = [c for c in candidates if not concept.must or concept.must.search(c.text)]
        fitting = [c for c in fitting if not c.is_part or c.labels][:MAX_PLACES_JUDGED]
        if "prose" in concept.traits:
            fitting = [c for c in fitting if len("".join(c.items)) > USUAL_PARAGRAPH * len(c.items)]
        trial = replace(context, concept=concept, most_prose=USUAL_TEXT)
        scored = score_all(trial, fitting, known=True)
        return scored[0].score if scored else -math.inf

    names = RECOGNISED_LISTS if context.takes_a_run else RECOGNISED
    fits = {concept: fit(concept) for concept in (concept_for(context.field, n) for n in names)}
    best = max(fits, key=lambda concept: fits[concept])
    margin = CLEARLY_A_CONCEPT * (0.7 if context.takes_a_run else 1)
    return best if fits[best] >= fit(context.concept) + margin else context.concept


def _best_run(context: FieldContext, places: list[Scored]) -> tuple[list[Scored], Slots]:
    """A run that fits the example less well holds another value, and serves only if it must."""
    values = {place: typed(context, place.candidate) for place in places[: 4 * MAX_RUNS_TRIED]}
    for best in places[:MAX_RUNS_TRIED]:
        near = [place for place in values if place.score > best.score - NEARLY_AS_GOOD]
        alike = [place for place in near if agree(values[place], values[best])]
        if (slots := fill_slots(context, alike)).chosen:
            break
    return alike, slots


def _written(
    context: FieldContext, places: list[Scored], slots: Slots, confidence: float, reason: str
) -> Finding:
    attempts = tuple(slots.attempts)
    if not slots.chosen:
        text = quoted(places[0].candidate.text)
        return Finding(reason=f"found {text}, but no selector for it verifies", attempts=attempts)
    primary, *spares = slots.chosen
    matched = primary.reading.matches[0].element
    shown = matched is not None and matched.tag != "meta"
    of_the_selectors = {
        "witness": next((str(v.proposal.entry) for v in spares if v.place.is_firm), None),
        "setting": setting_of(matched, context.scope) if matched is not None and shown else None,
        "unique": primary.reading.count == 1,
        "one_post": _is_the_pages_text(context) and len(posts_around(primary.reading)) == 1,
        "unstated": _is_not_the_stated_one(context, places),
        "taught": context.example is not None or context.memory.get("taught"),
    }
    memory = memory_of(context, primary.place.candidate, (place.candidate for place in places))
    memory |= {key: value for key, value in of_the_selectors.items() if value}
    return Finding(slots.selectors, min(0.99, round(confidence, 2)), reason, memory, attempts)


def _is_the_pages_text(context: FieldContext) -> bool:
    return context.scope is None and context.takes_a_run and not context.field.is_list


def _is_not_the_stated_one(context: FieldContext, places: list[Scored]) -> bool:
    """An example may ask for the members' price, while the page's data states the usual one."""
    if context.example is None or not (context.has("money") or context.has("identifier")):
        return bool(context.memory.get("unstated"))
    states_one = any(stated(context, candidate) >= 1 for candidate in pool_of(context).data)
    return states_one and all(place.candidate.form != "data" for place in places)


def sureness(margin: float) -> float:
    """From 0 to 1, for a score that is `margin` above what it needs to be."""
    return model.logistic(margin + 0.5)
