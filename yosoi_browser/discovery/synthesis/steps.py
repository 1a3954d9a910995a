"""What singles out one element by itself, and how well that should hold on other pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.values import letters_of
from yosoi_browser.discovery.vocabulary import names
from yosoi_browser.discovery.vocabulary.words import words_in
from yosoi_browser.fingerprint.features import hashed_classes
from yosoi_browser.page.dom import Element

BY_ROLE_ATTRIBUTE = 2.8
BY_ID = 2.6
BY_CLASS = 2.3
BY_CLASS_STEM = 2.1
BY_BEING_CURRENT = 2.0
BY_LINK = 1.9
ANCHOR_QUALITY = 1.8
"""From this quality on, an element can be the start of a path to another."""
BY_ARIA = 1.5
BY_TOOLTIP = 1.1
BY_STYLING = 1.0
BY_PLAIN_TAG = 0.3
BY_TAG = {
    **dict.fromkeys(("h1", "title"), 2.4),
    **dict.fromkeys(("main", "article"), ANCHOR_QUALITY),
    **dict.fromkeys(("time", "address", "del", "s", "ins"), 1.6),
    **dict.fromkeys(("h2", "header"), 1.3),
    **dict.fromkeys(("h3", "h4", "img"), 0.7),
}
NAMED_FOR_THE_FIELD = 1.0
MAX_STEPS = 3
PLAIN_VALUE = re.compile(r"[\w :./`-]{1,60}")
SERVER_CONTROL_ID = re.compile(r"\w*ctl\d\d\w*(_[A-Za-z]{5,})")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
TELLING_RELATIONS = ("author", "tag", "canonical")
CURRENT = ("active", "selected", "current")


@dataclass(frozen=True, slots=True)
class Locator:
    css: str | None
    xpath: str
    """Without its leading `//`."""
    quality: float
    evidence: frozenset[str]
    """What it relies on. Two that share none do not break together."""


def steps_for(question: Question, element: Element, told: str = "") -> list[Locator]:
    """The best first, and the bare tag last. `told` is the value: a name that repeats it belongs
    to this page alone."""
    tag, steps = tag_of(element), []
    by_classes = _by_classes(element, question.document.derived(hashed_classes))
    for name, step in (*_by_attributes(question, element), *_by_id(element), *by_classes):
        if tag == "meta":
            steps.append(step)
        elif question.concept.hints.search(" ".join(words_in(name))):
            bonus = NAMED_FOR_THE_FIELD / (1 if step.quality > BY_ARIA else 2)
            steps.append(replace(step, quality=step.quality + bonus))
        elif not _repeats(name, told):
            steps.append(step)
    if question.scope is None:
        steps += _by_being_current(element)
    if question.takes_a_moment and YEAR.search(element.get("title", "")):
        # A counter or a badge that only some posts have may come before it, with the same tag.
        steps.append(_step(element, "[title]", "@title", BY_TOOLTIP, "attribute"))
    steps.sort(key=lambda step: -step.quality)
    quality = BY_TAG.get(tag, BY_PLAIN_TAG)
    bare = Locator(tag, tag, quality, frozenset({tag} if quality > BY_ARIA else ()))
    return [*steps[:MAX_STEPS], bare]


def tag_of(element: Element) -> str:
    """`*` for a tag such as `o:p`, which neither CSS nor XPath can name."""
    return str(element.tag) if names.IDENTIFIER.fullmatch(str(element.tag)) else "*"


def _step(element: Element, css: str, test: str, quality: float, evidence: str) -> Locator:
    tag = tag_of(element)
    css = css if css.startswith("#") else tag + css
    return Locator(css, f"{tag}[{test}]", quality, frozenset({evidence}))


def _containing(element: Element, attribute: str, piece: str, quality: float) -> Locator:
    css, test = f'[{attribute}*="{piece}"]', f'contains(@{attribute}, "{piece}")'
    return _step(element, css, test, quality, attribute)


def _by_attributes(question: Question, element: Element) -> Iterator[tuple[str, Locator]]:
    own = (
        ("name",)
        if element.tag in ("meta", "input", "textarea", "select")
        else ("role", "aria-colindex")
    )
    evidence = "head" if element.tag == "meta" else "attribute"
    for attribute in (*own, *names.ROLE_ATTRIBUTES):
        value = element.get(attribute, "")
        if not PLAIN_VALUE.fullmatch(value) or names.is_generated(value):
            continue
        if attribute != "rel" or value in TELLING_RELATIONS:
            quality = BY_ARIA if attribute in ("role", "aria-colindex") else BY_ROLE_ATTRIBUTE
            test = f'{attribute}="{value}"'
            yield value, _step(element, f"[{test}]", f"@{test}", quality, evidence)
    for piece in question.concept.links:
        if element.tag == "a" and piece in element.get("href", ""):
            yield piece, _containing(element, "href", piece, BY_LINK)


def _by_id(element: Element) -> Iterator[tuple[str, Locator]]:
    name = element.get("id", "")
    if ending := SERVER_CONTROL_ID.fullmatch(name):
        yield ending[1], _containing(element, "id", ending[1], BY_ID)
    elif names.is_lasting(name) and not re.search(r"[-_]\d+$", name):
        yield name, _step(element, f"#{name}", f'@id="{name}"', BY_ID, "id")


def _by_classes(element: Element, hashed: dict[str, str]) -> Iterator[tuple[str, Locator]]:
    for name in names.classes_of(element)[:12]:
        if names.ABOUT_THIS_PAGE.fullmatch(name) or not names.IDENTIFIER.fullmatch(name):
            continue
        if name in names.lasting_classes(element) and name not in hashed:
            quality = BY_STYLING if names.is_styling(name) else BY_CLASS
            yield name, _step(element, f".{name}", f'contains(@class, "{name}")', quality, "class")
        elif (stem := names.lasting_stem(name, hashed.get(name))) and name.endswith(stem):
            css = f':is([class$="{stem}"], [class*="{stem} "])'  # `_price` is not `_priceRow`
            test = f'contains(concat(@class, " "), "{stem} ")'
            yield stem, _step(element, css, test, BY_CLASS_STEM, "class")
        elif stem:
            yield stem, _containing(element, "class", stem, BY_CLASS_STEM)


def _by_being_current(element: Element) -> Iterator[Locator]:
    """In a list of pages, the one that is open is this page, whichever page that is."""
    if element.get("aria-current", "false") != "false":
        yield _step(element, "[aria-current]", "@aria-current", BY_BEING_CURRENT, "attribute")
    for name in set(CURRENT).intersection(element.get("class", "").split()):
        yield _step(element, f".{name}", f'contains(@class, "{name}")', BY_BEING_CURRENT, "class")


def _repeats(name: str, told: str) -> bool:
    words, value = words_in(name), letters_of(told[:100])
    if len(value) > 2 and value in "".join(words):
        return True
    return bool(value) and set(words_in(told[:100])).issuperset(words)
