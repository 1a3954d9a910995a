"""What is kept about a field so as to know it again. It never holds a value."""

import re
from collections import Counter
from collections.abc import Iterable

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, Label
from yosoi_browser.discovery.features.surroundings import own_elements, words_around
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.values import checksum, fold, letters_of, shape_of
from yosoi_browser.discovery.vocabulary.names import (
    NAMING_ATTRIBUTES,
    is_generated,
    is_state,
    is_styling,
    telling_classes,
)
from yosoi_browser.discovery.vocabulary.words import word_list, words_in
from yosoi_browser.fingerprint.class_names import stable_classes
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import NOT_TEXT
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.memory import Memory

LEVELS_AROUND = 4
MAX_WORDS = 8
COMMON_WORD = 12
MAX_NEIGHBOURS = 12


def memory_of(
    question: Question, candidate: Candidate, agreeing: Iterable[Candidate] = ()
) -> Memory:
    """`agreeing` are the other candidates with the same value."""
    own = own_elements(question, candidate)
    texts = list(candidate.items or (candidate.text,))
    labels = (label for label in candidate.labels if not _is_a_value(question, label))
    label = max(labels, key=lambda label: label.certainty, default=None)
    keys = {key for c in (candidate, *agreeing) if c.standing >= 0.5 for key in c.keys[:1]}
    # A word of the value may well be in a class name: `author-ann`.
    told = set(words_in(" ".join(texts))) if len(texts) == 1 and len(texts[0]) < 80 else set()
    return Memory(
        concept=question.concept.name,
        taught=question.memory.taught,
        unstated=question.memory.unstated,
        tag=" ".join(dict.fromkeys(str(element.tag) for element in own[:3])),
        attribute=candidate.attribute,
        names=_joined(_distinctive(question, name_words(own) - told)),
        around=_joined(name_words(elements_around(question, own)) - told),
        label=label.key if label and label.certainty >= CLEAR_LABEL else "",
        after=checksum(label.key) if label and _may_be_fixed(question, label) else "",
        words=_joined(set(map(checksum, words_around(question, candidate)))),
        keys=tuple(sorted(keys)[:MAX_WORDS]),
        regions=tuple(sorted(question.regions_of(candidate))),
        shape=shape_of(texts),
        from_headline=from_headline(question, candidate),
        seen=seen_as(question, candidate),
        setting=setting_of(own[0], question.scope) if candidate.source == "page" else "",
    )


def memory_from(old: FieldSelectors | None) -> Memory:
    """For selectors that came with no memory, their own words stand in."""
    if old is None or old.primary is None or old.primary.type != "css":
        return Memory()
    names = re.findall(r"[.#]([\w-]+)", old.primary.value.split()[-1])
    return Memory(names=_joined({word for name in names for word in _telling_words(name)}))


def elements_around(question: Question, own: list[Element]) -> list[Element]:
    above = list(own[-1].iterancestors())[:LEVELS_AROUND] if own else []
    return [element for element in above if element.tag not in ("body", "html")]


def name_words(elements: list[Element]) -> set[str]:
    return {
        word
        for element in elements
        for attribute, value in element.items()
        if attribute in NAMING_ATTRIBUTES
        for name in (stable_classes(value) if attribute == "class" else value.split())
        for word in _telling_words(name)
    }


def from_headline(question: Question, candidate: Candidate) -> int | None:
    """Before or after the headline, and by about how many doublings of distance."""
    own = own_elements(question, candidate)
    if question.headline is None or not own or candidate.source != "page":
        return None
    distance = (
        question.text_index.extents[own[0]].position
        - question.text_index.extents[question.headline].position
    )
    return distance.bit_length() * (1 if distance >= 0 else -1)


def seen_as(question: Question, candidate: Candidate) -> str:
    """Lets the very same page be recognised. Short values are left out: they could be guessed."""
    if len(fold(candidate.text)) < 6 or question.takes_a_number or question.takes_a_moment:
        return ""
    return checksum(question.document.url, candidate.text)


def likeness(remembered: str, words: set[str]) -> float:
    old = set(remembered.split())
    shared = len(old & words)
    return shared and 0.75 * shared / len(old) + 0.25 * shared / len(words)


def setting_of(element: Element, scope: Element | None = None) -> str:
    """Short checksums of the elements around this one, which tell one template from another."""
    line = [element, *element.iterancestors()][: LEVELS_AROUND + 1]
    line = line[: line.index(scope) + 1] if scope in line else line
    line = [e for e in line if e.tag not in ("body", "html", "head")]
    marks = [f"{level} {_plainly(e)}" for level, e in enumerate(line)]
    for level, above in enumerate(line[1:4]):
        beside = (
            e for e in above[:MAX_NEIGHBOURS] if e is not line[level] and e.tag not in NOT_TEXT
        )
        marks += [f"beside {level} {_plainly(e)}" for e in beside] if above.tag != "body" else []
    return " ".join(
        sorted(checksum(mark)[:3] for mark in list(dict.fromkeys(marks))[:MAX_NEIGHBOURS])
    )


def slot_of(candidate: Candidate) -> str:
    """A checksum that is the same for this place in every item of its template."""
    element = candidate.members[0] if candidate.members else candidate.element
    if element is None:
        return checksum(*candidate.paths[:1])
    if labels := [label.key for label in candidate.labels if label.certainty >= CLEAR_LABEL]:
        return checksum(*labels)
    line = [element, *element.iterancestors()][:3]
    names = (".".join([str(it.tag), *telling_classes(it.get("class", ""))]) for it in line)
    return checksum(*names, *candidate.keys[:1], candidate.attribute)


def _joined(words: set[str]) -> str:
    return " ".join(sorted(sorted(words, key=lambda word: (-len(word), word))[:MAX_WORDS]))


def _telling_words(name: str) -> list[str]:
    if is_styling(name):
        return []
    pieces = [piece for piece in re.split(r"[-_]+", name) if not is_generated(piece)]
    words = [word for piece in pieces for word in words_in(piece)]
    return [
        word
        for word in words
        if len(word) > 2 and word not in word_list("styling") and word != "css"
    ]


def _plainly(element: Element) -> str:
    lasting = [name for name in stable_classes(element.get("class", "")) if not is_state(name)]
    return ".".join([str(element.tag), *lasting[:1]])


def _is_a_value(question: Question, label: Label) -> bool:
    """What stands before a value in this row alone is another of its values, as a `dt` may be."""
    is_in_a_row = (
        question.scope is not None and len(question.others) > 1 and label.place == "before"
    )
    is_known = label.key in question.concept.labels
    elsewhere = (fold(label.text) in texts for texts in question.texts_elsewhere)
    return is_in_a_row and not is_known and not any(elsewhere)


def _may_be_fixed(question: Question, label: Label) -> bool:
    """Whether the text before a value could be part of the template rather than another value."""
    headline, index = question.headline, question.text_index
    if headline is not None and label.text == index.text(headline):
        is_titled = any(letters_of(label.text) in title for title, _ in index.page_titles)
        if is_titled or headline.tag == "h1":
            return False
    return label.certainty >= 0.5 and label.place != "attribute"


def _distinctive(question: Question, words: set[str]) -> set[str]:
    """Without a prefix that half of the page's classes share, which would match any of them."""
    counts = question.document.derived(_class_word_counts)
    return {
        w for w in words if counts[w] < COMMON_WORD or question.concept.hints.search(w)
    } or words


def _class_word_counts(document: Document) -> Counter[str]:
    classes = set(map(str, document.root.xpath("//@class")))
    return Counter(word for names in classes for word in set(words_in(names)))
