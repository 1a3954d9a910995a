"""The elements and names that belong to a candidate, as several signals need them."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, CONTROL_TAGS
from yosoi_browser.discovery.candidates.neighbours import (
    WORD,
    words_beside,
    words_of_notes,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.values import checksum, fold
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.page.dom import Document, Element

NEARBY_LEVELS = 3


def own_elements(question: Question, candidate: Candidate) -> list[Element]:
    """The candidate's element and those that only wrap it."""
    if candidate.known_elements is None:
        element = candidate.members[0] if candidate.members else candidate.element
        candidate.known_elements = (
            [] if element is None else question.text_index.wrappers(element, question.scope)
        )
    return candidate.known_elements


def own_names(question: Question, candidate: Candidate) -> str:
    if candidate.known_names is None:
        candidate.known_names = " | ".join(
            filter(None, map(names_of, own_elements(question, candidate)))
        )
    return candidate.known_names


def nearby_names(question: Question, candidate: Candidate) -> str:
    """The names of the small containers around the candidate."""
    if candidate.known_nearby_names is None:
        names, own = [], own_elements(question, candidate)
        limit = 200 + 3 * sum(map(len, candidate.items or (candidate.text,)))
        above = own[-1].iterancestors() if own and own[-1] is not question.scope else ()
        for element, _ in zip(above, range(NEARBY_LEVELS + bool(candidate.members)), strict=False):
            if element is question.scope or question.text_index.extents[element].length > limit:
                break
            names.append(names_of(element))
        candidate.known_nearby_names = " | ".join(filter(None, names))
    return candidate.known_nearby_names


def has_the_text_of(question: Question, candidate: Candidate, element: Element) -> bool:
    return fold(candidate.text) == fold(question.text_index.text(element))


def link_of(question: Question, candidate: Candidate) -> str:
    return next((e.get("href", "") for e in own_elements(question, candidate) if e.tag == "a"), "")


def leads_here(document: Document, link: Element) -> bool:
    """Whether it is a link to the page itself."""
    address = document.absolute(link.get("href", ""), link)
    return canonical_url(address) == canonical_url(document.url)


def words_around(question: Question, candidate: Candidate) -> dict[str, float]:
    """What is said in and beside a number or a date, such as `Was` or `a month`, and how surely."""
    element = candidate.element
    if element is None or not candidate.is_visible or candidate.members:
        return {}
    if not (question.takes_a_number or question.takes_a_moment):
        return {}
    if candidate.known_words is None:
        candidate.known_words = words_of_notes(element, question.scope)
        candidate.known_words |= words_beside(element, question.scope)
    if not question.takes_a_moment:
        return candidate.known_words
    of_the_date = WORD.findall(candidate.text.casefold())
    return {word: share for word, share in candidate.known_words.items() if word not in of_the_date}


def strange_words(question: Question, candidate: Candidate) -> dict[str, float]:
    """Those that are neither the field's own nor remembered with it."""
    known, concept = (question.memory.words or "").split(), question.concept
    return {
        word: share
        for word, share in words_around(question, candidate).items()
        if len(word) > 1 and word not in concept.usual_words and checksum(word) not in known
    }


def is_a_form_value(candidate: Candidate) -> bool:
    """Whether it is the state of a labelled control. A switch is drawn on a hidden checkbox."""
    element = candidate.element
    is_a_control = element is not None and element.tag in CONTROL_TAGS
    return is_a_control and any(label.certainty >= CLEAR_LABEL for label in candidate.labels)
