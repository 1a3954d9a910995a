"""Slots: the places that a template's items share, and what the page calls each of them.

They are found with no field in mind.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl

from lxml import etree

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.candidate import Candidate, Key, KeySource
from yosoi_browser.discovery.candidates.labels import (
    CLEAR_LABEL,
    LABEL_ATTRIBUTES,
    Label,
    label_key,
)
from yosoi_browser.discovery.candidates.neighbours import brief_text
from yosoi_browser.discovery.features.surroundings import (
    link_of,
    nearby_names,
    own_elements,
    own_names,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.values import fold, letters_of
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.discovery.vocabulary.meaning import phrase_of
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.discovery.vocabulary.words import word_list, words_in
from yosoi_browser.page.dom import Document, Element

LABELS = etree.XPath("//th | //dt | //label | //*[@role='columnheader']")
MAX_WORDS = 5
LONGEST_WITH_A_UNIT = 32
LEAST_CERTAINTY = 0.5
OF_A_LONG_COLUMN = 0.4
OF_AN_ATTRIBUTE = 0.8
NAMES_WITH_A_PREFIX = 4
ICONS = ("i", "svg", "img", "span")
ICON_ATTRIBUTES = ("aria-label", "alt", "title", "data-icon", "class", "href", "xlink:href")
VALUE_ATTRIBUTES = ("href", "datetime", "value", "src")
PATH_KEY = re.compile(r'\.([A-Za-z_]\w*)|\["([^"]+)"\]')
UNTELLING = frozenset({"icon", "fa", "svg", "value", "field", "item", "js", "content", "is"})


def keys_of(question: Question, candidate: Candidate) -> list[Key]:
    """Its labels, class names, data keys, units, icons and links, each as a plain phrase."""
    if candidate.known_keys is None:
        found = [*_stated(candidate)]
        is_a_value = candidate.form != "attribute" or candidate.attribute in VALUE_ATTRIBUTES
        if candidate.source == "page" and is_a_value:
            found += _shown(question, candidate)
        candidate.known_keys = [key for key in found if 0 < len(key.text.split()) <= MAX_WORDS]
    return candidate.known_keys


def certainty_of(question: Question, candidate: Candidate, label: Label) -> float:
    """Text that stays the same before text that varies is a label, however it is marked up. A
    column's heading labels a value of the page only if the table has one row."""
    if label.place == "column" and question.scope is None and not question.takes_a_run:
        return label.certainty * (OF_A_LONG_COLUMN if _has_other_rows(label.holder) else 1)
    if not question.others or label.place != "before" or label.certainty >= CLEAR_LABEL:
        return label.certainty
    if share_elsewhere(question, label.text) <= 0.5:
        return label.certainty / 2
    varies = share_elsewhere(question, candidate.text) <= 0.5
    return max(label.certainty, CLEAR_LABEL) if varies else label.certainty


def share_elsewhere(question: Question, text: str) -> float:
    """The share of the sample's other items that have this very text."""
    folded, others = fold(text), question.texts_elsewhere
    return sum(folded in texts for texts in others) / max(1, len(others))


def _has_other_rows(cell: Element | None) -> bool:
    row = None if cell is None else cell.getparent()
    rows = None if row is None else row.getparent()
    return rows is not None and len(rows) > 2


def _stated(candidate: Candidate) -> Iterator[Key]:
    element, standing = candidate.element, min(1, candidate.standing)
    if element is None:
        steps = [one or other for one, other in PATH_KEY.findall("".join(candidate.paths[:1]))]
        yield Key(_telling(" ".join(steps[-1:])), "data", standing)
        if len(steps) > 1:
            yield Key(_telling(" ".join(steps[-2:])), "data", standing)
    elif candidate.attribute.startswith("data-"):
        yield Key(_telling(candidate.attribute.removeprefix("data-")), "data", standing)
    elif candidate.keys:
        name = element.get("itemprop") or element.get("property") or element.get("name")
        yield Key(_telling((name or candidate.keys[0]).rpartition(":")[2]), "data", standing)


def _shown(question: Question, candidate: Candidate) -> Iterator[Key]:
    for label in candidate.labels:
        if label.certainty >= LEAST_CERTAINTY or question.others:
            for phrase in dict.fromkeys(map(phrase_of, (label.key, label.text))):  # `Price (net)`
                yield Key(phrase, "label", 1, label)
    own, prefixes = own_elements(question, candidate), question.document.derived(_prefixes)
    for wrapper in own[1:]:
        for name in LABEL_ATTRIBUTES.intersection(wrapper.keys()) - {"aria-labelledby"}:
            yield Key(phrase_of(wrapper.get(name, "")), "label", OF_AN_ATTRIBUTE)
    yield from _named(own_names(question, candidate), "class", prefixes)
    yield from _named(_names_of_its_box(question, candidate), "container", prefixes)
    yield Key(_telling(_linked_as(question, candidate)), "link", 1)
    if candidate.members or len(candidate.text) > 2 * LONGEST_WITH_A_UNIT:
        return
    if len(candidate.text) <= LONGEST_WITH_A_UNIT and any(map(str.isdigit, candidate.text)):
        yield Key(phrase_of(candidate.text) or _caption(candidate, own[-1]), "unit", 1)
    for icon in _icons(candidate, own):
        for part in icon.iter("*"):
            names = (part.get(name, "").rpartition("#")[2] for name in ICON_ATTRIBUTES)
            yield Key(next(filter(None, map(_telling, names)), ""), "icon", 1)


def _names_of_its_box(question: Question, candidate: Candidate) -> str:
    """A container that holds the headline too is named for the item, and for none of its facts."""
    above = () if question.headline is None else question.headline.iterancestors()
    of_the_item = {name for element in above for name in names_of(element).split(" | ")}
    names = nearby_names(question, candidate).split(" | ")
    return " | ".join(name for name in names if name not in of_the_item)


def _named(names: str, source: KeySource, prefixes: frozenset[str]) -> Iterator[Key]:
    for name in names.split(" | "):
        yield Key(_telling(name), source, 1)
        first, _, rest = name.partition(" ")
        if first in prefixes:
            yield Key(_telling(rest), source, 1)


def _prefixes(document: Document) -> frozenset[str]:
    """The words that open many of the page's class names, as `shop` does `shop-price`."""
    names = {name for classes in document.root.xpath("//@class") for name in classes.split()}
    counts = Counter(words[0] for words in map(words_in, names) if len(words) > 1)
    return frozenset(word for word, count in counts.items() if count >= NAMES_WITH_A_PREFIX)


def _linked_as(question: Question, candidate: Candidate) -> str:
    """`status` for a link to `?status=closed`, and `speakers` for one to `/speakers/7`."""
    address, text, element = link_of(question, candidate), candidate.text, candidate.element
    if not address and element is not None and candidate.form == "element":
        links = element.findall("a")  # several values, each a link
        if len(links) == len(element) > 1:
            address, text = links[0].get("href", ""), links[0].text or ""
    path, _, query = address.partition("?")
    for name, value in parse_qsl(query.partition("#")[0]):
        if letters_of(value) == letters_of(text):
            return name
    steps = [step for step in path.split("//")[-1].split("/")[1:] if step]
    return steps[-2] if len(steps) > 1 else ""


def _caption(candidate: Candidate, element: Element) -> str:
    """The words just after a bare number."""
    if candidate.form != "element" or candidate.is_part:
        return ""
    following = element.getnext()
    text = (element.tail or "").strip() or ("" if following is None else brief_text(following))
    return "" if text.endswith(":") or any(map(str.isdigit, text)) else phrase_of(text)


def _icons(candidate: Candidate, own: list[Element]) -> Iterator[Element]:
    before = candidate.previous if candidate.form == "text" else own[-1].getprevious()
    for other in (before, *(next(iter(element), None) for element in own[:2])):
        if other is not None and other.tag in ICONS and not "".join(other.itertext()).strip():
            yield other


def _telling(name: str) -> str:
    words = phrase_of(name).split()
    telling = [word for word in words if len(word) > 1 and word not in UNTELLING]
    return "" if word_list("styling").issuperset(telling) else " ".join(telling)


def has_labels_for(document: Document, fields: Sequence[FieldSpec]) -> bool:
    """Whether the page has a heading or a label for most of the fields, and for at least two."""
    labels = {label_key(brief_text(element)) for element in LABELS(document.root)}
    values = [field for field in fields if not field.is_root]
    labelled = sum(not labels.isdisjoint(concept_for(field).labels) for field in values)
    return labelled > max(1, len(values) / 2)
