"""What the ranker knows of a value: its best place, its other places, and the other values."""

import math
from datetime import date

from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.rivals import (
    are_co_values,
    are_compatible,
    are_neighbours,
    are_nested,
    are_of_one_kind,
    are_twins,
)

FLOOR = -8.0
"""The score of a place that is not there."""
SOURCES = ("in_data", "in_head", "shown")
FROM_ANY_PLACE = frozenset(
    """stated labelled named named_nearby linked heading in_page_title timestamped look_alike
    same_label same_names same_key same_text near_headline largest_text h1 title_tag social_tag
    in_a_link after_byline in_chrome about_something_else is_matched closeness has_own_name
    label_closeness class_closeness data_closeness unit_closeness preferred_kind
    has_its_form value_means one_of_its_choices links_the_lead was_another_value""".split()  # noqa: SIM905
)
FLAWS = frozenset({"struck_out", "look_alike", "unshown", "in_a_card", "about_something_else"})
SITE_SEPARATORS = ("|", "-", "·", "•", ":", "»", "[")


def describe(answers: list[Answer], facts: Features) -> None:
    """Fill in each answer's features."""
    for answer in answers:
        answer.features = facts | _of_its_places(answer)
    for rank, answer in enumerate(answers):
        others = [other for other in answers if other is not answer]
        answer.features |= {"rank": rank, "other_values": len(others)}
        answer.features |= _among(answer, others) | _in_order(answer, others)


def _of_its_places(answer: Answer) -> Features:
    best = answer.offers[0]
    features = best.place.signals | best.measures | {"place_score": answer.score}
    for offer in answer.offers:
        for name, strength in (offer.place.signals | offer.measures).items():
            if name in FROM_ANY_PLACE:
                features[f"any_{name}"] = max(strength, features.get(f"any_{name}", 0))
            elif name in SOURCES:
                support = offer.place.score - FLOOR
                features[f"best_{name}"] = max(support, features.get(f"best_{name}", 0))
    shown = [offer for offer in answer.offers if "shown" in offer.measures]
    stated = [place.signals["stated"] for place in answer.places if place.is_firm]
    return features | {
        "sources": sum(f"best_{source}" in features for source in SOURCES),
        "witnesses": sum(sorted(_lift(features.get(f"best_{s}", 0)) for s in SOURCES)[:-1]),
        "places": math.log2(len(answer.offers)),
        "times_shown": len({offer.spot.start for offer in shown if offer.spot}),
        "firmly_stated": max(stated, default=0),
        "stated_and_shown": bool(stated and shown),
        "only_struck_out": bool(shown)
        and all(offer.place.signals.get("struck_out", 0) > 0 for offer in shown),
        "zero": answer.value == 0 and not isinstance(answer.value, bool),
    }


def _among(answer: Answer, others: list[Answer]) -> Features:
    kin = [other for other in others if are_compatible(answer, other)]
    co_values = [other for other in others if other not in kin and are_co_values(answer, other)]
    rivals = [other for other in others if other not in kin and other not in co_values]
    of_its_kind = [other for other in rivals if are_of_one_kind(answer, other)]
    believed = [o for o in others if o.features["firmly_stated"] and not _is_discredited(o)]
    firmer = [o for o in believed if o.features["firmly_stated"] > answer.features["firmly_stated"]]
    features = {
        "lead": answer.score - _top(others),
        "lead_over_rivals": answer.score - _top(rivals),
        "lead_over_its_kind": answer.score - _top(of_its_kind),
        "best_rival": _top(rivals) - FLOOR,
        "close_rivals": sum(other.score > answer.score - 2 for other in rivals),
        "rivals_of_its_kind": len(of_its_kind),
        "best_kin": _top(kin) - FLOOR,
        "best_independent_kin": _top([o for o in kin if not are_nested(answer, o)]) - FLOOR,
        "later_co_value": any(_start(other) < _start(answer) for other in co_values),
        "co_values": len(co_values),
        "contradicted": any(other in rivals for other in firmer),
        "contradicted_in_sight": any(o.features["stated_and_shown"] for o in firmer if o in rivals),
        "stated_otherwise": any(other in kin for other in firmer),
    }
    for name in (
        "stated",
        "labelled",
        "named",
        "heading",
        "same_label",
        "same_names",
        "closeness",
        "has_own_name",
        "is_matched",
        "has_its_form",
        "value_means",
        "one_of_its_choices",
        "links_the_lead",
    ):
        features[f"rival_{name}"] = max(
            (o.features.get(f"any_{name}", 0) for o in rivals), default=0
        )
    for name in (*(f"best_{source}" for source in SOURCES), "any_h1", "any_title_tag"):
        features[f"kin_{name}"] = max((other.features.get(name, 0) for other in kin), default=0)
    features["lead_in_closeness"] = (
        answer.features.get("any_closeness", 0) - features["rival_closeness"]
    )
    return features | _as_a_cut(answer, kin) | _side_by_side(answer, rivals)


def _side_by_side(answer: Answer, rivals: list[Answer]) -> Features:
    """How it stands to the values next to it, one of which may be the one that is meant."""
    beside = [other for other in rivals if are_neighbours(answer, other)]
    fair = [other for other in beside if not FLAWS.intersection(other.places[0].signals)]
    size = _size(answer)
    lower = [other for other in fair if size is not None and (_size(other) or size) < size]
    return {
        "neighbours": len(beside),
        "fair_neighbours": len(fair),
        "lower_neighbours": len(lower),
        "lower_is_preferred": any("any_preferred_kind" in other.features for other in lower),
        "twins": sum(are_twins(answer, other) for other in beside),
    }


def _as_a_cut(answer: Answer, kin: list[Answer]) -> Features:
    """How it stands to the longer and shorter wordings of it."""
    value = answer.value
    if not isinstance(value, str | tuple):
        return {}
    sized = [other for other in kin if type(other.value) is type(value)]
    longer = [other for other in sized if len(other.value) > len(value)]
    shorter = [other for other in sized if len(other.value) < len(value)]
    features = {"best_longer": _top(longer) - FLOOR, "best_shorter": _top(shorter) - FLOOR}
    if longer:
        features["share_of_longer"] = len(value) / len(longer[0].value)
    if shorter:
        features["beyond_shorter"] = len(value) - len(shorter[0].value)
    if isinstance(value, str):  # `Blue kettle | The Shop`, where the heading says `Blue kettle`
        features["with_a_suffix"] = any(
            value.removeprefix(other.value).startswith(SITE_SEPARATORS)
            for other in shorter
            if "best_shown" in other.features
        )
    return features


def _in_order(answer: Answer, others: list[Answer]) -> Features:
    """Its place among the values that come close to it: on the page, and by size or age."""
    close = [other for other in others if other.score > answer.score - 3]
    features: Features = {"shown_before_it": sum(_start(o) < _start(answer) for o in close)}
    if (size := _size(answer)) is not None:
        sizes = [its for other in close if (its := _size(other)) is not None]
        features["smaller_values"] = sum(its < size for its in sizes)
        features["larger_values"] = sum(its > size for its in sizes)
    return features


def _size(answer: Answer) -> float | None:
    value = answer.value
    if isinstance(value, date):
        return value.toordinal()
    return value if isinstance(value, int | float) else None


def _start(answer: Answer) -> float:
    shown = (o.spot.start for o in answer.offers if o.spot and "shown" in o.measures)
    return next(shown, math.inf)


def _top(answers: list[Answer]) -> float:
    return max([FLOOR, *(answer.score for answer in answers)])


def _lift(support: float) -> float:
    return min(6, max(0, support + FLOOR + 3))


def _is_discredited(answer: Answer) -> bool:
    """A stated price that the page shows only struck out, or a zero that it does not show."""
    features = answer.features
    return bool(features["only_struck_out"] or (features["zero"] and "best_shown" not in features))
