"""The candidates that could be a field's value, before any is scored."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.candidates.candidate import (
    Candidate,
    attributes_in,
    parts_of,
    passages_among,
    texts_in,
)
from yosoi_browser.discovery.candidates.groups import groups_in, with_lists_in_one_text
from yosoi_browser.discovery.candidates.json_values import json_values
from yosoi_browser.discovery.candidates.labels import Label
from yosoi_browser.discovery.candidates.statements import data_statements, key_of, markup_keys
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.features.meaning_signals import closeness
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.vocabulary.names import NAMING_ATTRIBUTES, names_of
from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import is_hidden
from yosoi_browser.page.elements.stars import stars_of_icons
from yosoi_browser.selectors.json_data.sources import is_json

VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "link": "href", "time": "datetime"}
DATA_ATTRIBUTE_STANDING = 0.5
LONGEST_LINE = 250
DATE_IN_A_LINE = re.compile(
    r"\b(?:\d\d?\w{0,2}\.? [^\W\d]{3,}\.?,? |[^\W\d]{3,}\.? \d\d?\w{0,2},? )(?:19|20)\d\d\b"
)
GROUP = Label("Category", "attribute", 0.8)
SHOWN_INPUTS = ("text", "number", "email", "tel", "url", "date")


@dataclass(slots=True)
class Pool:
    texts: list[Candidate]
    attributes: list[Candidate]
    data: list[Candidate]
    groups: list[Candidate] | None = None
    lists_of_words: list[Candidate] | None = None
    texts_of_groups: list[Candidate] | None = None


def pool_of(question: Question) -> Pool:
    """Shared by all the fields of one scope."""
    pools = question.document.derived(_no_pools_yet)
    key = question.scope, len(question.beside_the_row), question.headings
    if key not in pools:
        pools[key] = _gather(question.document, question.scope)
        for heading in dict.fromkeys(one.element for one in question.headings):
            _add_heading(pools[key], _gather(question.document, heading))
    return pools[key]


def runs_for(question: Question) -> list[Candidate]:
    if question.field.yosoi_type == "url":
        return list(
            groups_in(
                question.text_index, question.scope, ("img",) if question.has("picture") else ("a",)
            )
        )
    pool = pool_of(question)
    if pool.groups is None:
        pool.groups = list(groups_in(question.text_index, question.scope))
    if question.field.is_list and (question.field.kind != "str" or question.has("prose")):
        return pool.groups
    if question.field.is_list:
        if pool.lists_of_words is None:
            pool.lists_of_words = with_lists_in_one_text(
                question.text_index, question.scope, pool.groups
            )
        return pool.lists_of_words
    if pool.texts_of_groups is None:
        shown = (_as_shown(group, question.scope) for group in pool.groups)
        pool.texts_of_groups = list({group.members: group for group in shown}.values())
    return pool.texts_of_groups


def _as_shown(group: Candidate, scope: Element | None) -> Candidate:
    """A text is read without its hidden parts, such as the source that a post keeps for editing."""
    both = zip(group.members, group.items, strict=True)
    shown = [(member, item) for member, item in both if not is_hidden(member, within=scope)]
    if len(shown) in (0, len(group.members)):
        return group
    members, items = zip(*shown, strict=True)
    return replace(group, text=items[0], items=items, members=members)


def candidates_for(question: Question) -> list[Candidate]:
    """All that have the form of the field's values."""
    pool = pool_of(question)
    if question.is_json:
        return [c for c in pool.data if question.field.is_list or "[*]" not in c.paths[0]]
    data = [c for c in pool.data if _has_a_key(question, c) and not question.memory.unstated]
    if question.takes_a_run:
        return [
            *runs_for(question),
            *(c for c in data if len(c.items) > 1 or not question.field.is_list),
        ]
    attributes = [
        c for c in pool.attributes if _has_a_key(question, c) or _is_worth_reading(question, c)
    ]
    if question.field.yosoi_type == "url" or question.has("link") or question.has("picture"):
        return [*_links(question, pool), *attributes, *data]
    attributes = [c for c in attributes if c.attribute != "href"]
    return [
        c
        for c in (
            *pool.texts,
            *_shaped_parts(question, pool),
            *_drawn(question),
            *_switches(question),
            *attributes,
            *data,
        )
        if question.concept.allows(c.text)
    ]


def _has_a_key(question: Question, candidate: Candidate) -> bool:
    concept, remembered = question.concept, question.memory.keys
    if candidate.keys and closeness(question, candidate, "data"):
        return True
    return any(
        key.lstrip("~") in concept.keys or key in concept.weak_keys or key in remembered
        for key in candidate.keys
    )


def _is_worth_reading(question: Question, attribute: Candidate) -> bool:
    element, name = attribute.element, attribute.attribute
    assert element is not None
    if name == question.memory.attribute:
        return True
    if name == "value":
        return element.tag == "input" and element.get("type", "text") in SHOWN_INPUTS
    if name == "title" and question.has("headline"):  # the whole of a text that is cut short
        shown = question.text_index.text(element).rstrip(". …") if element.tag == "a" else ""
        return bool(shown) and attribute.text.startswith(shown)
    if name == "datetime":
        return question.has("moment")
    return (
        question.has("identifier")
        and bool(attribute.keys)
        and attribute.text in question.text_index.addresses
    )


def _drawn(question: Question) -> Iterator[Candidate]:
    """Stars that are drawn: the rating is in their icons, a class or an accessible name."""
    for element in (
        question.text_index.inside(question.scope) if question.field.yosoi_type == "rating" else ()
    ):
        told = f"{names_of(element)} {element.get('aria-label', '')}"
        if not question.text_index.extents[element].length and question.concept.hints.search(told):
            text = element.get("aria-label") or stars_of_icons(element) or element.get("class", "")
            yield Candidate("element", text, element)


def _switches(question: Question) -> Iterator[Candidate]:
    """A checkbox has no text, and its state is its value."""
    if question.field.kind == "bool":
        for element in question.text_index.inside(question.scope):
            if element.tag == "input" and element.get("type") == "checkbox":
                yield Candidate("element", "", element)


def _no_pools_yet(_: Document) -> dict[object, Pool]:
    return {}


def _gather(document: Document, scope: Element | None) -> Pool:
    if is_json(document, scope):
        return Pool([], [], json_values(Item(document, scope)), [], [], [])
    text_index = text_index_of(document)
    texts = list(texts_in(text_index, scope))
    for candidate in texts:
        if candidate.form == "element" and candidate.element is not None:
            for wrapper in text_index.wrappers(candidate.element, scope):
                if wrapper.get("itemprop") and not candidate.keys:
                    candidate.keys, candidate.standing = markup_keys(wrapper)
    lines = [
        c
        for c in texts
        if c.form == "text"
        or (c.element is not None and text_index.extents[c.element].text_nodes == 1)
    ]
    texts += [*passages_among(texts)]
    texts += [part for line in lines for part in parts_of(line)]
    attributes = list(attributes_in(text_index, scope))
    for candidate in attributes:
        element, name = candidate.element, candidate.attribute
        assert element is not None
        if name == VALUE_ATTRIBUTES.get(str(element.tag), "content"):
            candidate.keys, candidate.standing = markup_keys(element)
        elif name.startswith("data-") and name not in NAMING_ATTRIBUTES:
            candidate.keys, candidate.standing = (key_of(name[5:]),), DATA_ATTRIBUTE_STANDING
    return Pool(texts, attributes, document.derived(data_statements) if scope is None else [])


def _add_heading(pool: Pool, of_heading: Pool) -> None:
    """What comes before a heading is another group, and no label."""
    for candidate in of_heading.texts:
        is_a_name = not (candidate.is_part or any(map(str.isdigit, candidate.text)))
        candidate.known_labels = [GROUP] if is_a_name else candidate.known_labels or []
    pool.texts += of_heading.texts
    pool.attributes += of_heading.attributes


def _links(question: Question, pool: Pool) -> Iterator[Candidate]:
    for candidate in pool.attributes:
        element = candidate.element
        is_link = element is not None and element.tag == "a" and candidate.attribute == "href"
        if candidate.is_image if question.has("picture") else is_link:
            yield candidate


def _shaped_parts(question: Question, pool: Pool) -> Iterator[Candidate]:
    """Values that show themselves inside a line: by their shape, or by a label with no colon."""
    labelled = re.compile(r"(\D{2,30}?)[ .#]+(?=\S*\d)")
    for line in pool.texts:
        if len(line.text) > LONGEST_LINE or line.element is None:
            continue
        if line.form == "element" and question.text_index.extents[line.element].text_nodes > 1:
            continue
        if question.has("self_evident") and question.concept.looks and not line.is_part:
            for found in question.concept.looks.finditer(line.text):
                if found[0] != line.text:
                    label = re.split(r"[\d|,;]", line.text[: found.start()])[-1].strip()
                    yield line.part(*found.span(), label if 0 < len(label) < 30 else None)
        elif question.has("moment") and len(line.text) > question.concept.longest:
            for found in () if line.is_part else DATE_IN_A_LINE.finditer(line.text):
                label = " ".join(line.text[: found.start()].split()[-2:])
                yield line.part(*found.span(), label or None)
        elif (question.has("identifier") or question.has("code")) and (
            opening := labelled.match(line.text)
        ):
            yield replace(line.part(opening.end(), len(line.text), opening[0]), keys=())
