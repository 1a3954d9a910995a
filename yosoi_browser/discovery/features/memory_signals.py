"""Signals that compare a candidate with what is remembered of the field."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL
from yosoi_browser.discovery.features.surroundings import own_elements, strange_words
from yosoi_browser.discovery.memories import (
    elements_around,
    from_headline,
    likeness,
    name_words,
    seen_as,
    setting_of,
    slot_of,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.values import checksum, shape_distance, shape_of


def same_names(question: Question, candidate: Candidate) -> float:
    if not question.memory.names or candidate.attribute != question.memory.attribute:
        return 0
    return likeness(question.memory.names, name_words(own_elements(question, candidate)))


def same_label(question: Question, candidate: Candidate) -> float:
    if not question.memory.after or candidate.attribute != question.memory.attribute:
        return 0
    best = 0.0
    for label in candidate.labels:
        if checksum(label.key) == question.memory.after and len(label.key) > 1:
            best = max(best, max(0.5, label.certainty) if not question.memory.label else 1)
        elif bool(question.memory.label):
            best = max(
                best,
                0.7 * label.certainty * likeness(question.memory.label, set(label.key.split())),
            )
    return best


def same_key(question: Question, candidate: Candidate) -> float:
    remembered = candidate.keys and candidate.keys[0] in question.memory.keys
    return min(1, candidate.standing) if remembered else 0


def same_text(question: Question, candidate: Candidate) -> float:
    return (
        bool(question.memory.seen)
        and candidate.form != "attribute"
        and question.memory.seen == seen_as(question, candidate)
    )


def same_surroundings(question: Question, candidate: Candidate) -> float:
    if not question.memory.around:
        return 0
    own = own_elements(question, candidate)
    return likeness(question.memory.around, name_words(elements_around(question, own)))


def same_tag(question: Question, candidate: Candidate) -> float:
    shared = {str(e.tag) for e in own_elements(question, candidate)} & set(
        question.memory.tag.split()
    )
    return 0 if not shared else 0.3 if shared <= {"div", "span"} else 1


def same_place(question: Question, candidate: Candidate) -> float:
    if question.memory.from_headline is None or (now := from_headline(question, candidate)) is None:
        return 0
    return max(0, 1 - abs(now - question.memory.from_headline) / 3)


def other_label(question: Question, candidate: Candidate) -> float:
    """It had a clear label, and this one has a clear label of another meaning."""
    if not question.memory.label or same_label(question, candidate):
        return 0
    clear = [label.key for label in candidate.labels if label.certainty >= CLEAR_LABEL]
    return bool(clear) and question.concept.labels.isdisjoint(clear)


def other_shape(question: Question, candidate: Candidate) -> float:
    if not question.memory.shape or question.takes_a_number or question.takes_a_moment:
        return 0
    shape = shape_of(list(candidate.items or (candidate.text,)))
    return min(1, shape_distance(question.memory.shape, shape) / 3)


def still_matched(question: Question, candidate: Candidate) -> float:
    """The old selector finds it, if no longer first or alone."""
    return candidate.form == "element" and not question.still_matched.isdisjoint(
        own_elements(question, candidate)
    )


def is_the_match(question: Question, candidate: Candidate) -> float:
    """A known selector reads it, and it is being judged."""
    return candidate in question.matched


def same_setting(question: Question, candidate: Candidate) -> float:
    """How much of the markup around a match is as it was."""
    before = set(question.memory.setting.split())
    if not before or candidate not in question.matched:
        return 0
    own = own_elements(question, candidate)[:3]
    settings = (set(setting_of(element, question.scope).split()) for element in own)
    return max((len(before & now) / len(before | now) for now in settings), default=0)


def new_words(question: Question, candidate: Candidate) -> float:
    """Something is now said beside the number that was not said before."""
    memory = question.memory
    if not memory.shape or (memory.words is None and same_setting(question, candidate) == 1):
        return 0
    return max(strange_words(question, candidate).values(), default=0)


def new_label(question: Question, candidate: Candidate) -> float:
    """It had no clear label, and this one has one that is not the field's."""
    memory = question.memory
    clear = [label.key for label in candidate.labels if label.certainty >= CLEAR_LABEL]
    if memory.label or not memory.shape or memory.after in map(checksum, clear):
        return 0
    return bool(clear) and question.concept.labels.isdisjoint(clear)


def moved(question: Question, candidate: Candidate) -> float:
    """It is in a part of the page that the field was not in."""
    regions = question.regions_of(candidate).difference(question.memory.regions, ("main",))
    return bool(regions and question.memory.shape)


def was_another_value(question: Question, candidate: Candidate) -> float:
    """An item had both this place and the field's own. Amounts do change places, in a sale."""
    rivals = question.memory.rivals
    return bool(rivals) and not question.has("money") and slot_of(candidate) in rivals.split()
