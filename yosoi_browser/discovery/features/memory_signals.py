"""Signals that compare a candidate with what is remembered of the field."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL
from yosoi_browser.discovery.features.surroundings import own_elements
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.healing.memory import (
    elements_around,
    from_headline,
    likeness,
    name_words,
    seen_as,
)
from yosoi_browser.discovery.values import checksum, shape_distance, shape_of


def same_names(context: FieldContext, candidate: Candidate) -> float:
    if "names" not in context.memory or candidate.attribute != context.memory.get("attribute", ""):
        return 0
    return likeness(context.memory["names"], name_words(own_elements(context, candidate)))


def same_label(context: FieldContext, candidate: Candidate) -> float:
    if "after" not in context.memory or candidate.attribute != context.memory.get("attribute", ""):
        return 0
    best = 0.0
    for label in candidate.labels:
        if checksum(label.key) == context.memory["after"] and len(label.key) > 1:
            best = max(best, max(0.5, label.certainty) if "label" not in context.memory else 1)
        elif "label" in context.memory:
            best = max(
                best,
                0.7 * label.certainty * likeness(context.memory["label"], set(label.key.split())),
            )
    return best


def same_key(context: FieldContext, candidate: Candidate) -> float:
    remembered = candidate.keys and candidate.keys[0] in context.memory.get("keys", ())
    return min(1, candidate.standing) if remembered else 0


def same_text(context: FieldContext, candidate: Candidate) -> float:
    return (
        "seen" in context.memory
        and candidate.form != "attribute"
        and context.memory["seen"] == seen_as(context, candidate)
    )


def same_surroundings(context: FieldContext, candidate: Candidate) -> float:
    if "around" not in context.memory:
        return 0
    own = own_elements(context, candidate)
    return likeness(context.memory["around"], name_words(elements_around(context, own)))


def same_tag(context: FieldContext, candidate: Candidate) -> float:
    shared = {str(e.tag) for e in own_elements(context, candidate)} & set(
        context.memory.get("tag", "").split()
    )
    return 0 if not shared else 0.3 if shared <= {"div", "span"} else 1


def same_place(context: FieldContext, candidate: Candidate) -> float:
    if "from_headline" not in context.memory or (now := from_headline(context, candidate)) is None:
        return 0
    return max(0, 1 - abs(now - int(context.memory["from_headline"])) / 3)


def other_label(context: FieldContext, candidate: Candidate) -> float:
    """It had a clear label, and this one has a clear label of another meaning."""
    if "label" not in context.memory or same_label(context, candidate):
        return 0
    clear = [label.key for label in candidate.labels if label.certainty >= CLEAR_LABEL]
    return bool(clear) and context.concept.labels.isdisjoint(clear)


def other_shape(context: FieldContext, candidate: Candidate) -> float:
    if "shape" not in context.memory or context.takes_a_number or context.takes_a_moment:
        return 0
    shape = shape_of(list(candidate.items or (candidate.text,)))
    return min(1, shape_distance(context.memory["shape"], shape) / 3)


def still_matched(context: FieldContext, candidate: Candidate) -> float:
    """The old selector finds it, if no longer first or alone."""
    return candidate.form == "element" and not context.still_matched.isdisjoint(
        own_elements(context, candidate)
    )
