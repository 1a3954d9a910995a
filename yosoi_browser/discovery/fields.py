"""Find selectors for fields: from their names, from an example, or from a memory of them."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery import weights
from yosoi_browser.discovery.ask import Ask, Scope
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.concepts import Concept, concept_for, known_concept
from yosoi_browser.discovery.examples import example_identity, nearest_texts, places_of
from yosoi_browser.discovery.explaining import grounds, quoted, suggestions
from yosoi_browser.discovery.findings import Finding, Memory, Wanted
from yosoi_browser.discovery.memory import memory_of, setting_of, usable
from yosoi_browser.discovery.pool import candidates_for
from yosoi_browser.discovery.ranking import (
    Scored,
    answers_among,
    is_firm,
    is_one_of_a_listing,
    rival_of,
    score_all,
    typed,
)
from yosoi_browser.discovery.slots import Slots, fill_slots
from yosoi_browser.discovery.survey import survey_of
from yosoi_browser.discovery.values import agree
from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.matching import select

MOST_OTHERS = 6
MOST_ROWS_TRIED = 4
# What an example may show a field to be when its name says nothing, and the score that shows it.
RECOGNISED = ("title", "author", "brand", "sku", "description", "date", "price")
RECOGNISED_LISTS = ("body", "ingredients", "instructions", "tags")
RECOGNISED_AT = 2.0
MOST_PLACES_JUDGED = 30
SHORTEST_PROSE = 80
MOST_LISTS_TRIED = 4


def discover_fields(
    document: Document,
    wanted: Sequence[Wanted],
    *,
    rows: Sequence[Element] | None = None,
    siblings: Sequence[Document] = (),
) -> dict[str, Finding]:
    """A finding for each field, by name. `rows` are the elements that the fields are read in, and
    `siblings` are other pages of the same template."""
    findings = {one.field.name: _in_best_scope(document, one, rows, siblings) for one in wanted}
    return {one.field.name: _unless_taken(one, findings) for one in wanted}


def _unless_taken(wanted: Wanted, findings: dict[str, Finding]) -> Finding:
    """One element is seldom two different things, and goes to the field that is surer of it."""
    finding = findings[wanted.field.name]
    if finding.selectors is None or wanted.example is not None:
        return finding
    for name, other in findings.items():
        same = other.selectors is not None and other.selectors.primary == finding.selectors.primary
        differ = other.memory.get("concept", name) != finding.memory.get(
            "concept", wanted.field.name
        )
        if same and differ and other.confidence > finding.confidence + 0.1:
            reason = f"its best match, {finding.selectors.primary}, is the {name}"
            return Finding(reason=reason, attempts=finding.attempts, candidates=finding.candidates)
    return finding


def ask_for(
    document: Document, wanted: Wanted, scope: Element | None, others: Sequence[Scope] = ()
) -> Ask:
    memory = usable(wanted.memory, wanted.old) if wanted.example is None else {}
    concept = concept_for(wanted.field, memory.get("concept"))
    headline = document.derived(_headline) if scope is None else None
    ask = Ask(document, wanted.field, concept, scope, tuple(others), memory, headline)
    if memory and wanted.old and wanted.old.primary:
        with suppress(InvalidSelectorError):
            matches = select(document, wanted.old.primary, scope)
            ask.still_matched = frozenset(match.element for match in matches if match.is_element)
    return ask


def _in_best_scope(
    document: Document, wanted: Wanted, rows: Sequence[Element] | None, siblings: Sequence[Document]
) -> Finding:
    if rows is None:
        pages = [
            (sibling, None) for sibling in siblings[:MOST_OTHERS] if sibling.html != document.html
        ]
        return _find(ask_for(document, wanted, None, pages), wanted)
    rows = [row for row in rows if row in survey_of(document).extents]
    refusal = None
    for row in rows if wanted.example is not None else _typical(document, rows):
        others = [(document, other) for other in rows[:: 1 + len(rows) // 20] if other is not row]
        finding = _find(ask_for(document, wanted, row, others[: 2 * MOST_OTHERS]), wanted)
        if finding.selectors:
            return finding
        refusal = refusal or finding
    return refusal or Finding(reason="the root matches no rows")


def _typical(document: Document, rows: list[Element]) -> list[Element]:
    """A row of each size, the usual size first: an optional field is only in some."""
    extents = survey_of(document).extents
    first = {extents[row].text_nodes: row for row in reversed(rows)}
    sizes = Counter(extents[row].text_nodes for row in rows)
    return [first[size] for size, _ in sizes.most_common(MOST_ROWS_TRIED)]


def _headline(document: Document) -> Element | None:
    ask = Ask(document, FieldSpec(name="title"), known_concept("title"))
    shown = [c for c in candidates_for(ask) if c.is_visible and not c.is_part]
    scored = score_all(ask, shown)
    return scored[0].candidate.element if scored and scored[0].score >= 2 else None


def _find(ask: Ask, wanted: Wanted) -> Finding:
    return _by_evidence(ask) if wanted.example is None else _by_example(ask, wanted.example)


def _by_evidence(ask: Ask) -> Finding:
    answers = answers_among(ask, candidates_for(ask))
    offered = suggestions(ask, [(answer.best, answer.score) for answer in answers])
    if not answers or answers[0].score < weights.ENOUGH:
        nearest = f"; the nearest is {quoted(answers[0].best.text)}" if answers else ""
        return Finding(
            reason=f"nothing on the page is clearly its {ask.field.leaf_name}{nearest}",
            candidates=offered,
        )
    best, rival = answers[0], rival_of(ask, answers)
    lead = best.score - (rival.score if rival else 0)
    if is_one_of_a_listing(ask, best, answers):
        reason = f"{quoted(best.best.text)} is one of several alike; for a listing, set a root"
        return Finding(reason=reason, candidates=offered)
    if rival and lead < weights.CLEAR_LEAD:
        reason = f"{quoted(best.best.text)} and {quoted(rival.best.text)} are about equally likely; give an example"
        return Finding(reason=reason, candidates=offered)
    confidence = _sigmoid(best.score - weights.ENOUGH + 0.5) * _sigmoid(1.5 * lead + 0.5)
    # A run that no selector picks out exactly gives way to a near one.
    for answer in [
        a
        for a in answers[:3]
        if a is best
        or (
            ask.takes_a_run
            and a.score > max(weights.ENOUGH, best.score - 2, rival.score if rival else 0)
        )
    ]:
        finding = _written(
            ask, answer.places, fill_slots(ask, answer.places), confidence, grounds(answer.places)
        )
        if finding.selectors:
            break
    return replace(finding, candidates=offered)


def _by_example(ask: Ask, example: object) -> Finding:
    try:
        ask.example = example_identity(ask, example)
    except ValueError as error:
        return Finding(
            reason=f"the example {quoted(str(example))} is no value of this field: {error}"
        )
    candidates = places_of(ask)
    if not candidates:
        nearest = nearest_texts(ask, example)
        texts = ", ".join(quoted(candidate.text) for candidate in nearest) or "none"
        reason = (
            f"the example {quoted(str(example))} is not on the page; the nearest texts are {texts}"
        )
        return Finding(reason=reason, candidates=suggestions(ask, [(c, 0) for c in nearest]))
    if ask.concept.name is None:
        ask = _recognised(ask, candidates)
    places = score_all(ask, candidates, known=True)
    if ask.field.is_list:
        places, slots = _best_list(ask, places)
    else:
        slots = fill_slots(ask, places)
    confidence = 0.6 + 0.13 * min(3, max(0, slots.chosen[0].quality)) if slots.chosen else 0
    return _written(ask, places, slots, confidence, "it holds the example")


def _recognised(ask: Ask, candidates: list[Candidate]) -> Ask:
    """The ask, with the concept that the example's places fit best, if they fit any."""

    def fit(concept: Concept) -> float:
        fitting = [c for c in candidates if not concept.must or concept.must.search(c.text)]
        fitting = [c for c in fitting if not c.is_part or c.labels][:MOST_PLACES_JUDGED]
        if "prose" in concept.traits:
            fitting = [c for c in fitting if sum(map(len, c.items)) > SHORTEST_PROSE * len(c.items)]
        scored = score_all(replace(ask, concept=concept, most_prose=600), fitting, known=True)
        return scored[0].score if scored else -math.inf

    names = RECOGNISED_LISTS if ask.takes_a_run else RECOGNISED
    fits = {concept: fit(concept) for concept in (concept_for(ask.field, n) for n in names)}
    best = max(fits, key=lambda concept: fits[concept])
    margin = RECOGNISED_AT * (0.7 if ask.takes_a_run else 1)
    return replace(ask, concept=best) if fits[best] >= fit(ask.concept) + margin else ask


def _written(
    ask: Ask, places: list[Scored], slots: Slots, confidence: float, reason: str
) -> Finding:
    attempts = tuple(slots.attempts)
    if not slots.chosen:
        text = quoted(places[0].candidate.text)
        return Finding(reason=f"found {text}, but no selector for it verifies", attempts=attempts)
    primary = slots.chosen[0]
    memory: Memory = memory_of(ask, primary.place.candidate, (place.candidate for place in places))
    stated = [spare for spare in slots.chosen[1:] if is_firm(spare.place)]
    if stated:
        memory["witness"] = str(stated[0].proposal.entry)
    if ask.example is not None or ask.memory.get("taught"):
        memory["taught"] = True
    if (matched := primary.reading.matches[0].element) is not None and matched.tag != "meta":
        memory["setting"] = setting_of(matched, ask.scope)
    if primary.reading.count == 1:
        memory["unique"] = True
    return Finding(slots.selectors, round(confidence, 2), reason, memory, attempts)


def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def _best_list(ask: Ask, places: list[Scored]) -> tuple[list[Scored], Slots]:
    """A place that fits the example less well holds another list, and serves only if it must."""
    for best in places[:MOST_LISTS_TRIED]:
        value = typed(ask, best.candidate)
        alike = [
            p
            for p in places[: 4 * MOST_LISTS_TRIED]
            if p.score > best.score - 2.5 and agree(typed(ask, p.candidate), value)
        ]
        if (slots := fill_slots(ask, alike)).chosen:
            break
    return alike, slots
