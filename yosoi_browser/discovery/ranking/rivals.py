"""Whether two values tell different stories."""

from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.discovery.values import agree, letters_of, overlap

CO_VALUES_WITHIN = 20
"""Text nodes."""
SAME_STRENGTH = 0.05


def are_rivals(one: Answer, other: Answer) -> bool:
    return not are_compatible(one, other) and not are_co_values(one, other)


def have_the_same_evidence(one: Answer, other: Answer) -> bool:
    """Whether nothing but their order on the page tells them apart."""
    here, there = one.places[0].signals, other.places[0].signals
    return (
        len(one.offers) == len(other.offers)
        and here.keys() == there.keys()
        and all(abs(here[name] - there[name]) <= SAME_STRENGTH for name in here)
    )


def are_nested(one: Answer, other: Answer) -> bool:
    here, there = one.offers[0].spot, other.offers[0].spot
    return bool(here and there and (here.holds(there) or there.holds(here)))


def are_of_one_kind(one: Answer, other: Answer) -> bool:
    """Whether they stand in two elements that are made alike, such as two cards."""
    here, there = one.offers[0].spot, other.offers[0].spot
    return bool(here and there and here.kind == there.kind) and not are_nested(one, other)


def are_compatible(first: Answer, other: Answer) -> bool:
    """Two cuts of one text, or of one list."""
    one, two = first.value, other.value
    if isinstance(one, tuple) and isinstance(two, tuple):
        shared = len(set(one) & set(two)) / min(len(set(one)), len(set(two)))
        return shared > 0.5 or are_nested(first, other) or overlap(one[:3], two[:6]) > 0.5
    if agree(one, two):
        return True
    if isinstance(one, str) and isinstance(two, str):
        if min(len(one), len(two)) > 3 and (one in two or two in one):
            return True
        if are_nested(first, other) and (one in two or two in one or first.best.form == "group"):
            return True
        return letters_of(one[:300]) == letters_of(two[:300])
    # `$229` is a piece of `$229<sup>99</sup>`.
    forms = {first.best.form, other.best.form}
    return forms == {"element", "text"} and first.offers[0].spot == other.offers[0].spot


def are_co_values(one: Answer, other: Answer) -> bool:
    """Two authors of one article are both right. Those of two cards have a title between them."""
    here, there = one.offers[0].spot, other.offers[0].spot
    if here is None or there is None or not one.features.get("is_several"):
        return False
    distance = abs(here.start - there.start)
    if one.features.get("is_self_evident"):
        return distance <= CO_VALUES_WITHIN
    return here.kind == there.kind and here.section == there.section and distance <= 2 * here.alike
