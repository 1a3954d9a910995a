"""Signals that compare a candidate with what is remembered of the field."""

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.labels import CLEAR_LABEL
from yosoi_browser.discovery.memory import (
    elements_around,
    from_headline,
    likeness,
    name_words,
    seen_as,
)
from yosoi_browser.discovery.surroundings import own_elements
from yosoi_browser.discovery.values import checksum, shape_distance, shape_of


def same_names(ask: Ask, candidate: Candidate) -> float:
    if "names" not in ask.memory or candidate.attribute != ask.memory.get("attribute", ""):
        return 0
    return likeness(ask.memory["names"], name_words(own_elements(ask, candidate)))


def same_label(ask: Ask, candidate: Candidate) -> float:
    if "after" not in ask.memory or candidate.attribute != ask.memory.get("attribute", ""):
        return 0
    best = 0.0
    for label in candidate.labels:
        if checksum(label.key) == ask.memory["after"] and len(label.key) > 1:
            best = max(best, max(0.5, label.certainty) if "label" not in ask.memory else 1)
        elif "label" in ask.memory:
            best = max(
                best, 0.7 * label.certainty * likeness(ask.memory["label"], set(label.key.split()))
            )
    return best


def same_key(ask: Ask, candidate: Candidate) -> float:
    remembered = candidate.keys and candidate.keys[0] in ask.memory.get("keys", ())
    return min(1, candidate.standing) if remembered else 0


def same_text(ask: Ask, candidate: Candidate) -> float:
    return (
        "seen" in ask.memory
        and candidate.form != "attribute"
        and ask.memory["seen"] == seen_as(ask, candidate)
    )


def same_surroundings(ask: Ask, candidate: Candidate) -> float:
    if "around" not in ask.memory:
        return 0
    own = own_elements(ask, candidate)
    return likeness(ask.memory["around"], name_words(elements_around(ask, own)))


def same_tag(ask: Ask, candidate: Candidate) -> float:
    shared = {str(e.tag) for e in own_elements(ask, candidate)} & set(
        ask.memory.get("tag", "").split()
    )
    return 0 if not shared else 0.3 if shared <= {"div", "span"} else 1


def same_place(ask: Ask, candidate: Candidate) -> float:
    if "from_headline" not in ask.memory or (now := from_headline(ask, candidate)) is None:
        return 0
    return max(0, 1 - abs(now - int(ask.memory["from_headline"])) / 3)


def other_label(ask: Ask, candidate: Candidate) -> float:
    """It had a clear label, and this one has a clear label of another meaning."""
    if "label" not in ask.memory or same_label(ask, candidate):
        return 0
    clear = [label.key for label in candidate.labels if label.certainty >= CLEAR_LABEL]
    return bool(clear) and ask.concept.labels.isdisjoint(clear)


def other_shape(ask: Ask, candidate: Candidate) -> float:
    if "shape" not in ask.memory or ask.takes_a_number or ask.takes_a_moment:
        return 0
    shape = shape_of(list(candidate.items or (candidate.text,)))
    return min(1, shape_distance(ask.memory["shape"], shape) / 3)


def still_matched(ask: Ask, candidate: Candidate) -> float:
    """The old selector finds it, if no longer first or alone."""
    return candidate.form == "element" and not ask.still_matched.isdisjoint(
        own_elements(ask, candidate)
    )
