"""Whether two values tell different stories."""

import re

from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.discovery.values import agree, letters_of, overlap

CO_VALUES_WITHIN = 20
"""Text nodes."""
SIDE_BY_SIDE = 3
OF_THE_POSITION = ("near_headline", "far_down")
LONGEST_FIGURE = 24
LONGEST_UNIT = 16
SHARED_LETTERS = 3
"""By which `30 min` and `30 minutes` are one, and `Hall 3` and `Gate 3` are not."""
DURATION = re.compile(r"p(?:0d)?t(?:(\d+)h)?(?:(\d+)m)?(?:0s)?")


def are_rivals(one: Answer, other: Answer) -> bool:
    return not are_compatible(one, other) and not are_co_values(one, other)


def are_neighbours(one: Answer, other: Answer) -> bool:
    """Whether they stand side by side, as a sale's two prices do."""
    spots = [(ours.spot, theirs.spot) for ours in one.offers for theirs in other.offers]
    return any(a and b and abs(a.start - b.start) <= SIDE_BY_SIDE for a, b in spots)


def are_twins(one: Answer, other: Answer) -> bool:
    """Whether they are two numbers side by side that nothing but their order tells apart."""
    here, there = one.offers[0].spot, other.offers[0].spot
    if here is None or there is None or here.look is None or there.look is None:
        return False
    if len(one.offers) != len(other.offers) or abs(here.start - there.start) > SIDE_BY_SIDE:
        return False
    is_alike = here.look == there.look or _evidence(one) == _evidence(other)
    return is_alike and not are_nested(one, other)


def _evidence(answer: Answer) -> dict[str, float]:
    signals = answer.offers[0].place.signals
    return {name: value for name, value in signals.items() if name not in OF_THE_POSITION}


def have_one_figure(one: Answer, other: Answer) -> bool:
    """`30`, `30 minutes` and `PT30M` are one value."""
    if not (isinstance(one.value, str) and isinstance(other.value, str)):
        return False
    figure = _figure(one.value)
    if figure is None or figure != _figure(other.value):
        return False
    ours, theirs = sorted((_words_of(one.value), _words_of(other.value)), key=len)
    return len(theirs) <= LONGEST_UNIT and ours[:SHARED_LETTERS] in theirs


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
    if agree(one, two) or have_one_figure(first, other):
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


def _figure(text: str) -> str | None:
    """The one number in a short text."""
    if duration := DURATION.fullmatch(text):
        return str(60 * int(duration[1] or 0) + int(duration[2] or 0))
    numbers = re.findall(r"\d+(?:[.,]\d+)*", text) if len(text) <= LONGEST_FIGURE else []
    return numbers[0] if len(numbers) == 1 else None


def _words_of(figure: str) -> str:
    return "" if DURATION.fullmatch(figure) else re.sub(r"[\W\d_]", "", figure)


def are_co_values(one: Answer, other: Answer) -> bool:
    """Two authors of one article are both right. Those of two cards have a title between them."""
    here, there = one.offers[0].spot, other.offers[0].spot
    if here is None or there is None or not one.features.get("is_several"):
        return False
    distance = abs(here.start - there.start)
    if one.features.get("is_self_evident"):
        return distance <= CO_VALUES_WITHIN
    return here.kind == there.kind and here.section == there.section and distance <= 2 * here.alike
