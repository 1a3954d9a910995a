"""Signals of whether a text is the kind of value that the field's name and type ask for."""

import re
from itertools import islice
from statistics import fmean

from yosoi_browser.contract.coercion import choice_for
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features.surroundings import has_the_text_of, own_names
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.vocabulary.kinds import kinds_for, suitability, typicality
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.page.elements.text import HEADINGS

LONGEST_WORD = 30
ITEMS_WEIGHED = 3
LONGEST_LIST = 6
HEADLINE_REACH = range(-10, 40)
"""Text nodes from the headline, within which a page shows facts that have no label."""
LEAST_NEARNESS = 0.25
LEAST_CHANCE = 0.6
LEVELS_OF_A_CARD = 5
NAME = re.compile(r"\b(?:title|name)\b")


def suits_the_name(question: Question, candidate: Candidate) -> float:
    return _suitability(question, candidate)[0]


def unsuited(question: Question, candidate: Candidate) -> float:
    return _suitability(question, candidate)[1]


def has_its_form(question: Question, candidate: Candidate) -> float:
    """A row says so little that its one person, moment or sentence may be the one that is meant."""
    if question.name is None or question.scope is None or not _stands_alone(question, candidate):
        return 0
    kinds = kinds_for(question.name)
    is_telling = max(kinds["person"], kinds["moment"], kinds["sentence"]) > 0.5
    return is_telling and max(0, 2 * suits_the_name(question, candidate) - 1)


def value_means(question: Question, candidate: Candidate) -> float:
    """`Blue` is a colour and `Closed` a status, whatever stands around them."""
    name, texts = question.name, candidate.items[:ITEMS_WEIGHED] or (candidate.text,)
    if name is None or max(map(len, texts)) > LONGEST_WORD:
        return 0
    if not _is_in_reach(question, candidate):
        return 0
    if question.field.kind == "bool":
        nearness = name.nearness(candidate.text.casefold()).closeness
    elif kinds_for(name)["word"] >= 0.5:
        nearness = fmean(typicality(name, text.casefold()) for text in texts)
    else:
        return 0
    return nearness if nearness >= LEAST_NEARNESS else 0


def one_of_its_choices(question: Question, candidate: Candidate) -> float:
    return choice_for(question.field, candidate.text) is not None


def names_the_item(question: Question, candidate: Candidate) -> float:
    """A field called `ticket` or `book` wants what its page or row is headed with."""
    heading = question.headline if question.scope is None else question.lead
    if question.name is None or heading is None or not candidate.is_visible:
        return 0
    is_it = has_the_text_of(question, candidate, heading)
    return is_it and max(0, (kinds_for(question.name)["item"] - LEAST_CHANCE) / (1 - LEAST_CHANCE))


def names_its_items(question: Question, candidate: Candidate) -> float:
    """A list called `books` or `guests` wants the name on each of their cards."""
    if question.name is None or not candidate.members or candidate.element is None:
        return 0
    first, extents = candidate.members[0], question.text_index.extents
    is_a_name = first.tag in HEADINGS or NAME.search(own_names(question, candidate))
    if not is_a_name or extents[first].text_nodes > 1:
        return 0
    kinds = kinds_for(question.name)
    around = (names_of(above) for above in islice(first.iterancestors(), LEVELS_OF_A_CARD))
    return (kinds["item"] + kinds["person"]) * any(map(question.concept.hints.search, around))


def _suitability(question: Question, candidate: Candidate) -> tuple[float, float]:
    if question.name is None or question.field.kind == "bool":
        return 0, 0
    return suitability(question.name, candidate.text)


def _stands_alone(question: Question, candidate: Candidate) -> bool:
    element = candidate.element
    if element is None or not candidate.is_visible or candidate.members:
        return False
    extent, is_the_row = question.text_index.extents[element], element is question.scope
    return candidate.form == "text" or not (extent.blocks or (is_the_row and extent.text_nodes > 1))


def _is_in_reach(question: Question, candidate: Candidate) -> bool:
    is_a_short_list = question.field.is_list and 0 < len(candidate.members) <= LONGEST_LIST
    if candidate.element is None or not (is_a_short_list or _stands_alone(question, candidate)):
        return False
    if question.headline is None:
        return question.scope is not None
    extents = question.text_index.extents
    distance = extents[candidate.element].position - extents[question.headline].position
    return distance in HEADLINE_REACH
