"""What is kept about a field so as to know it again. It never holds a value."""

import re
from collections import Counter
from collections.abc import Iterable

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, Label
from yosoi_browser.discovery.features.surroundings import own_elements, own_names
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.findings import Memory
from yosoi_browser.discovery.healing.sales import is_undercut
from yosoi_browser.discovery.values import checksum, fold, shape_of
from yosoi_browser.discovery.vocabulary.names import (
    NAMING_ATTRIBUTES,
    POST,
    is_generated,
    is_state,
    is_styling,
)
from yosoi_browser.discovery.vocabulary.words import word_list, words_in
from yosoi_browser.extraction.reading import Reading
from yosoi_browser.extraction.twin_prices import has_a_twin, is_one_price
from yosoi_browser.fingerprint.class_names import stable_classes
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import NOT_TEXT
from yosoi_browser.selectors.entry import FieldSelectors

LEVELS_AROUND = 4
MAX_WORDS = 8
COMMON_WORD = 12
MAX_NEIGHBOURS = 12
FLAGS = ("unique", "typical", "taught", "shaped", "unstated", "one_post", "alone")


def memory_of(
    context: FieldContext, candidate: Candidate, agreeing: Iterable[Candidate] = ()
) -> Memory:
    """`agreeing` are the other candidates with the same value."""
    own = own_elements(context, candidate)
    texts = list(candidate.items or (candidate.text,))
    labels = (label for label in candidate.labels if not _is_a_value(context, label))
    label = max(labels, key=lambda label: label.certainty, default=None)
    keys = {key for c in (candidate, *agreeing) if c.standing >= 0.5 for key in c.keys[:1]}
    # A word of the value may well be in a class name: `author-ann`.
    told = set(words_in(" ".join(texts))) if len(texts) == 1 and len(texts[0]) < 80 else set()
    memory = {
        "concept": context.concept.name,
        "tag": " ".join(dict.fromkeys(str(element.tag) for element in own[:3])),
        "attribute": candidate.attribute,
        "names": _joined(_distinctive(context, name_words(own) - told)),
        "around": _joined(name_words(elements_around(context, own)) - told),
        "label": label.key if label and label.certainty >= CLEAR_LABEL else None,
        "after": checksum(label.key) if label and _may_be_fixed(context, label) else None,
        "keys": sorted(keys)[:MAX_WORDS],
        "regions": sorted(context.regions_of(candidate)),
        "shape": shape_of(texts),
        "from_headline": from_headline(context, candidate),
        "typical": _is_typical(context, candidate),
        "alone": _stands_alone(context, candidate.element),
        "shaped": _is_known_by_its_shape(context, candidate, label),
        "seen": seen_as(context, candidate),
    }
    return {key: value for key, value in memory.items() if value or type(value) is int}


def usable(memory: Memory | None, old: FieldSelectors | None) -> Memory:
    """The parts of a stored memory that are of the right type, since people edit the cache. With
    none, the words of the old selectors stand in."""
    kept = {key: value for key, value in (memory or {}).items() if _is_of_its_type(key, value)}
    if not kept and old is not None and old.primary is not None and old.primary.type == "css":
        names = re.findall(r"[.#]([\w-]+)", old.primary.value.split()[-1])
        kept["names"] = _joined({word for name in names for word in _telling_words(name)})
    return kept


def posts_around(reading: Reading) -> set[Element]:
    """The posts of a thread that the matches stand in."""
    elements = (match.element for match in reading.matches if match.element is not None)
    nearest = (next(filter(_is_a_post, (it, *it.iterancestors())), None) for it in elements)
    return {post for post in nearest if post is not None}


def _is_a_post(element: Element) -> bool:
    return any(map(POST.search, element.get("class", "").split()))


def elements_around(context: FieldContext, own: list[Element]) -> list[Element]:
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


def from_headline(context: FieldContext, candidate: Candidate) -> int | None:
    """Before or after the headline, and by about how many doublings of distance."""
    own = own_elements(context, candidate)
    if context.headline is None or not own or candidate.source != "page":
        return None
    distance = (
        context.text_index.extents[own[0]].position
        - context.text_index.extents[context.headline].position
    )
    return distance.bit_length() * (1 if distance >= 0 else -1)


def seen_as(context: FieldContext, candidate: Candidate) -> str | None:
    """Lets the very same page be recognised. Short values are left out: they could be guessed."""
    if len(fold(candidate.text)) < 6 or context.takes_a_number or context.takes_a_moment:
        return None
    return checksum(context.document.url, candidate.text)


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


def resembles(old: Memory, new: Memory) -> bool:
    """Whether two memories are of values that are labelled, named or stated alike. A <meta> tag
    does not count, since every page of a site has it."""
    old, new = usable(old, None), usable(new, None)
    in_json_ld = all("witness" in memory or "tag" not in memory for memory in (old, new))
    if in_json_ld and not set(old.get("keys", ())).isdisjoint(new.get("keys", ())):
        return True
    if "setting" not in old or "setting" not in new:
        return False
    labelled = "label" in old and old["label"] == new.get("label")
    named = likeness(old.get("names", ""), set(new.get("names", "").split())) >= 0.5
    return labelled or named or bool(old["setting"] == new["setting"])


def _stands_alone(context: FieldContext, element: Element | None) -> bool:
    """Whether it is a price with no other beside it that could be meant instead."""
    return (
        is_one_price(context.field)
        and not has_a_twin(element, context.scope)
        and not is_undercut(context.document, context.field, context.concept, element)
    )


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


def _is_a_value(context: FieldContext, label: Label) -> bool:
    """What stands before a value in this row alone is another of its values, as a `dt` may be."""
    is_in_a_row = context.scope is not None and len(context.others) > 1 and label.place == "before"
    is_known = label.key in context.concept.labels
    elsewhere = (fold(label.text) in texts for texts in context.texts_elsewhere)
    return is_in_a_row and not is_known and not any(elsewhere)


def _may_be_fixed(context: FieldContext, label: Label) -> bool:
    """Whether the text before a value could be part of the template rather than another value."""
    headline = "" if context.headline is None else context.text_index.text(context.headline)
    return label.certainty >= 0.5 and label.text != headline and label.place != "attribute"


def _distinctive(context: FieldContext, words: set[str]) -> set[str]:
    """Without a prefix that half of the page's classes share, which would match any of them."""
    counts = context.document.derived(_class_word_counts)
    return {w for w in words if counts[w] < COMMON_WORD or context.concept.hints.search(w)} or words


def _class_word_counts(document: Document) -> Counter[str]:
    classes = set(map(str, document.root.xpath("//@class")))
    return Counter(word for names in classes for word in set(words_in(names)))


def _is_of_its_type(key: str, value: object) -> bool:
    if key in ("keys", "regions"):
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if key == "shape":
        return isinstance(value, dict) and all(isinstance(n, int) for n in value.values())
    return isinstance(value, bool if key in FLAGS else int if key == "from_headline" else str)


def _is_typical(context: FieldContext, candidate: Candidate) -> bool:
    """Whether the text has the form of its kind. A number or a date is checked by its type."""
    must, typed = context.concept.must, context.field.kind != "str" or context.takes_a_moment
    return not typed and must is not None and bool(must.search(candidate.text))


def _is_known_by_its_shape(
    context: FieldContext, candidate: Candidate, label: Label | None
) -> bool:
    """Whether nothing but its shape says what it is, so that later values must have it too."""
    concept = context.concept
    if (label and label.certainty >= CLEAR_LABEL) or concept.hints.search(
        own_names(context, candidate)
    ):
        return False
    telling = context.has("worded") or context.has("self_evident")
    return telling and concept.looks is not None and bool(concept.looks.search(candidate.text))
