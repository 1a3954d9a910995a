"""From candidates to values: score each, then let those that agree bear each other out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from yosoi_browser.discovery import weights
from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.run_signals import prose_in
from yosoi_browser.discovery.values import agree, fold, identity, overlap
from yosoi_browser.discovery.weights import Weights
from yosoi_browser.extraction.reading import value_of
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.matching import Match

MOST_TYPED = 50
MOST_DATES_IN_WORDS = 4
MOST_IN_CONTEXT = 400
FELLOWS_WITHIN = 20
LEAD_OVER_ITS_KIND = 2.0


@dataclass(slots=True, eq=False)
class Scored:
    candidate: Candidate
    score: float
    signals: dict[str, float]
    """What each signal added."""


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


def score_all(ask: Ask, candidates: list[Candidate], *, known: bool = False) -> list[Scored]:
    """Best first. Candidates with no evidence are dropped, unless `known` to hold the value."""
    evidence, context = weights.EVIDENCE, weights.CONTEXT
    if ask.memory:
        evidence, context = (
            evidence | weights.REMEMBERED_EVIDENCE,
            context | weights.REMEMBERED_CONTEXT,
        )
    if ask.has("prose") and not known:
        in_the_open = [
            c for c in candidates if ask.regions_of(c).isdisjoint(("comments", "related"))
        ]
        ask.most_prose = max([1, *(prose_in(ask, c) for c in in_the_open)])
    scored = [_add(Scored(candidate, 0, {}), ask, evidence) for candidate in candidates]
    scored = _best_first([s for s in scored if known or s.score > 0])[:MOST_IN_CONTEXT]
    if not known:
        ask.twins = _twins(ask, scored)
    return _best_first([_unless_a_trap(_add(s, ask, context)) for s in scored])


def answers_among(ask: Ask, candidates: list[Candidate]) -> list[Answer]:
    """The values that the candidates offer, the likeliest first."""
    scored = score_all(ask, candidates)
    by_value: dict[Any, Answer] = {}
    dates_in_words = 0
    for place in scored[:MOST_TYPED]:
        if ask.takes_a_moment and not is_machine_date(place.candidate):
            dates_in_words += 1  # each is slow to parse
            if dates_in_words > MOST_DATES_IN_WORDS or (
                by_value and place.score < scored[0].score - 2.5
            ):
                continue
        if (value := typed(ask, place.candidate)) is not None:
            by_value.setdefault(value, Answer(value, [])).places.append(place)
    answers = list(by_value.values())
    for answer in answers:
        answer.score = answer.places[0].score + _support(answer, answers)
    _defer_to_statements(ask, answers, candidates)
    answers.sort(key=lambda answer: -answer.score)
    if answers:
        _add_plain_places(ask, answers[0], candidates)
    return answers


def rival_of(ask: Ask, answers: list[Answer]) -> Answer | None:
    """The best value that tells another story than the first."""
    first = answers[0]
    rivals = (a for a in answers[1:] if not _compatible(first, a) and not _fellows(ask, first, a))
    return next(rivals, None)


def _fellows(ask: Ask, first: Answer, other: Answer) -> bool:
    """Two authors of one article are both right, and the first is the answer."""
    one, two = first.best.element, other.best.element
    if one is None or two is None or not ask.has("several"):
        return False
    extents = ask.survey.extents
    distance = extents[two].position - extents[one].position
    if ask.has("self_evident"):
        return 0 <= distance <= FELLOWS_WITHIN
    # Those of two cards in a listing have a title or the like between them.
    return (
        extents[one].kind == extents[two].kind
        and 0 <= distance <= 2 * ask.twins[extents[one].kind]
        and _share_a_line(ask, one, two)
    )


def _share_a_line(ask: Ask, one: Element, two: Element) -> bool:
    above = set(one.iterancestors())
    holder = next(element for element in two.iterancestors() if element in above)
    return next(holder.iterdescendants("h2", "h3", "h4", "article", "tr"), None) is None


def typed(ask: Ask, candidate: Candidate) -> Any:
    """The identity of the value that a selector for this candidate would give, or None."""
    if candidate.members:
        matches = [
            Match(t, e, is_element=True)
            for t, e in zip(candidate.items, candidate.members, strict=True)
        ]
    elif candidate.form == "data":
        texts = candidate.items if ask.takes_a_run else candidate.items[:1]
        matches = [Match(text, is_data=True) for text in texts]
    else:
        whole = candidate.form == "element" and not candidate.is_part
        matches = [Match(candidate.text, None if candidate.is_part else candidate.element, whole)]
    if ask.field.is_list and ask.field.delimiter:
        matches = [Match(text) for text in candidate.text.split(ask.field.delimiter)]
    try:
        values = [
            v for match in matches if (v := value_of(ask.document, ask.field, match)) is not None
        ]
    except ValueError:
        return None
    if not values:
        return None
    return identity(
        values if ask.field.is_list else "\n\n".join(values) if ask.takes_a_run else values[0]
    )


def is_machine_date(candidate: Candidate) -> bool:
    stamped = candidate.element is not None and candidate.element.get("datetime")
    return bool(stamped) or (candidate.text[:4].isdigit() and candidate.text[4:5] == "-")


def _add(scored: Scored, ask: Ask, table: Weights) -> Scored:
    for signal, weight in table.items():
        if strength := signal(ask, scored.candidate):
            scored.signals[signal.__name__] = weight * strength
            scored.score += weight * strength
    return scored


def _best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda s: -s.score)


def _twins(ask: Ask, scored: list[Scored]) -> Counter[int]:
    texts = defaultdict(dict[object, str])
    for candidate in (s.candidate for s in scored):
        if candidate.element is not None:
            kind = ask.survey.extents[candidate.element].kind
            texts[kind].setdefault(candidate.element, candidate.text)
    return Counter({kind: len(set(found.values())) for kind, found in texts.items()})


def _support(answer: Answer, answers: list[Answer]) -> float:
    """What the best agreeing place of each other source adds. Near agreement counts for less."""
    best: dict[str, float] = defaultdict(float)
    for other in answers:
        if other is answer or agree(answer.value, other.value):
            for place in other.places:
                source = place.candidate.source
                best[source] = max(
                    best[source], min(place.score, 6) * (1 if other is answer else 0.6)
                )
    best.pop(answer.best.source, None)
    elsewhere = [
        p
        for p in answer.places[1:]
        if p.candidate.source == answer.best.source and not _nested(p.candidate, answer.best)
    ]
    repeated = max(0, min(elsewhere[0].score, 4)) / 2 if elsewhere else 0
    return weights.WITNESS * (sum(best.values()) + repeated)


def _add_plain_places(ask: Ask, answer: Answer, candidates: list[Candidate]) -> None:
    """An element that shows what structured data states needs no other evidence to be a place."""
    have = {place.candidate for place in answer.places}
    same = [
        c
        for c in candidates
        if c.is_visible and c not in have and not c.members and fold(c.text) == answer.value
    ]
    answer.places += score_all(ask, same[:20], known=True)


def _nested(one: Candidate, other: Candidate) -> bool:
    if one.element is None or other.element is None:
        return False
    return one.element is other.element or (
        one.element in other.element.iterancestors() or other.element in one.element.iterancestors()
    )


def _compatible(first: Answer, other: Answer) -> bool:
    """Two cuts of one text, or two values of one list, are not rivals."""
    one, two = first.value, other.value
    if agree(one, two):
        return True
    if isinstance(one, tuple) and isinstance(two, tuple):
        return _nested(first.best, other.best) or max(overlap(one, two), overlap(two, one)) > 0.5
    if isinstance(one, str) and isinstance(two, str):
        if list(filter(str.isalnum, one)) == list(filter(str.isalnum, two)):
            return True
        if min(len(one), len(two)) > 3 and (one in two or two in one):
            return True
        return _nested(first.best, other.best) and bool(
            first.best.members or one in two or two in one
        )
    return False


def _defer_to_statements(ask: Ask, answers: list[Answer], candidates: list[Candidate]) -> None:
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
        or ask.has("prose")
        or ask.has("sentences")
    ):
        return
    _add_plain_places(ask, stated, candidates)
    shown = any(place.candidate.is_visible for place in stated.places)
    # A shop's data may be about another variant, or use codes of its own.
    decisive = shown or not (ask.has("money") or ask.has("identifier") or ask.has("in_headline"))
    for other in answers:
        if firmness[other] >= firmness[stated] or _is_stated_with_the_site(ask, stated, other):
            continue
        if (
            ask.has("headline")
            or isinstance(other.value, tuple)
            or agree(stated.value, other.value)
        ):
            stated.score = max(stated.score, min(other.score, stated.score + 4))
        other.score += weights.CONTRADICTED * decisive


def _is_discredited(answer: Answer) -> bool:
    """A stated price that the page shows only struck out, or a zero that it does not show."""
    shown = [place for place in answer.places if place.candidate.is_visible]
    if not shown:
        return answer.value == 0 and not isinstance(answer.value, bool)
    return all(place.signals.get("struck_out", 0) < 0 for place in shown)


def is_firm(place: Scored) -> bool:
    return (
        place.candidate.form == "data" and place.signals.get("stated", 0) >= weights.FIRM_STATEMENT
    )


def _is_stated_with_the_site(ask: Ask, stated: Answer, other: Answer) -> bool:
    """`Blue kettle | The Shop` is stated, and the heading says `Blue kettle`."""
    if not ask.has("headline") or not other.best.is_visible or not isinstance(other.value, str):
        return False
    rest = str(stated.value).removeprefix(other.value)
    return rest[:1] in ("|", "-", "·") and len(rest) < 30


def is_one_of_a_listing(ask: Ask, first: Answer, answers: list[Answer]) -> bool:
    """The price of one card among others: to come first is no reason to be chosen."""
    one = first.best.element
    if (
        one is None
        or "one_of_many" not in first.places[0].signals
        or any(map(is_firm, first.places))
    ):
        return False
    extents = ask.survey.extents
    return any(
        extents[two].kind == extents[one].kind and other.score > first.score - LEAD_OVER_ITS_KIND
        for other in answers[1:]
        if (two := other.best.element) is not None
        and not _nested(first.best, other.best)
        and not _fellows(ask, first, other)
    )


def _unless_a_trap(scored: Scored) -> Scored:
    if any(scored.signals.get(trap.__name__, 0) < -2 for trap in weights.TRAPS):
        for signal in weights.REMEMBERED_EVIDENCE | weights.REMEMBERED_CONTEXT:
            scored.score -= max(0, scored.signals.get(signal.__name__, 0))
    return scored
