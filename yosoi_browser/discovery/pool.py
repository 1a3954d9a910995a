"""The candidates that could be a field's value, before any is scored."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate, attributes_in, parts_of, texts_in
from yosoi_browser.discovery.groups import groups_in
from yosoi_browser.discovery.names import NAMING_ATTRIBUTES, names_of
from yosoi_browser.discovery.statements import data_statements, key_of, markup_keys
from yosoi_browser.discovery.survey import survey_of
from yosoi_browser.page.dom import Document, Element

VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "link": "href", "time": "datetime"}
LINK_ATTRIBUTES = {"a": ("href",), "img": ("src", "data-src")}
DATA_ATTRIBUTE_STANDING = 0.5
LONGEST_LINE = 250
SHOWN_INPUTS = ("text", "number", "email", "tel", "url", "date")


@dataclass(slots=True)
class Pool:
    texts: list[Candidate]
    attributes: list[Candidate]
    data: list[Candidate]
    groups: list[Candidate] | None = None


def pool_of(ask: Ask) -> Pool:
    """Shared by all the fields of one scope."""
    pools = ask.document.derived(_no_pools_yet)
    if ask.scope not in pools:
        pools[ask.scope] = _gather(ask.document, ask.scope)
    return pools[ask.scope]


def runs_for(ask: Ask) -> list[Candidate]:
    if ask.field.yosoi_type == "url":
        return list(groups_in(ask.survey, ask.scope, ("img",) if ask.has("picture") else ("a",)))
    pool = pool_of(ask)
    if pool.groups is None:
        pool.groups = list(groups_in(ask.survey, ask.scope))
    return pool.groups


def candidates_for(ask: Ask) -> list[Candidate]:
    pool = pool_of(ask)
    data = [c for c in pool.data if _has_a_key(ask, c) and not ask.memory.get("unstated")]
    if ask.takes_a_run:
        return [*runs_for(ask), *(c for c in data if len(c.items) > 1 or not ask.field.is_list)]
    attributes = [c for c in pool.attributes if _has_a_key(ask, c) or _is_worth_reading(ask, c)]
    if ask.field.yosoi_type == "url" or ask.has("link") or ask.has("picture"):
        return [*_links(ask, pool), *attributes, *data]
    attributes = [c for c in attributes if c.attribute != "href"]
    return [
        c
        for c in (*pool.texts, *_shaped_parts(ask, pool), *_drawn(ask), *attributes, *data)
        if _fits(ask, c)
    ]


def _has_a_key(ask: Ask, candidate: Candidate) -> bool:
    concept, remembered = ask.concept, ask.memory.get("keys", ())
    return any(
        key.lstrip("~") in concept.keys or key in concept.weak_keys or key in remembered
        for key in candidate.keys
    )


def _is_worth_reading(ask: Ask, attribute: Candidate) -> bool:
    element, name = attribute.element, attribute.attribute
    assert element is not None
    if name == ask.memory.get("attribute"):
        return True
    if name == "value":
        return element.tag == "input" and element.get("type", "text") in SHOWN_INPUTS
    if name == "title" and ask.has("headline"):  # the whole of a text that is cut short
        shown = ask.survey.text(element).rstrip(". …") if element.tag == "a" else ""
        return bool(shown) and attribute.text.startswith(shown)
    if name == "datetime":
        return ask.has("moment")
    return ask.has("identifier") and bool(attribute.keys) and attribute.text in ask.survey.addresses


def _drawn(ask: Ask) -> Iterator[Candidate]:
    """Stars that are drawn and not written: the rating is in a class or an accessible name."""
    for element in ask.survey.inside(ask.scope) if ask.field.yosoi_type == "rating" else ():
        told = f"{names_of(element)} {element.get('aria-label', '')}"
        if not ask.survey.extents[element].length and ask.concept.hints.search(told):
            yield Candidate(
                "element", element.get("aria-label") or element.get("class", ""), element
            )


def _no_pools_yet(_: Document) -> dict[Element | None, Pool]:
    return {}


def _gather(document: Document, scope: Element | None) -> Pool:
    survey = survey_of(document)
    texts = list(texts_in(survey, scope))
    for candidate in texts:
        if candidate.form == "element" and candidate.element is not None:
            for wrapper in survey.wrappers(candidate.element, scope):
                if wrapper.get("itemprop") and not candidate.keys:
                    candidate.keys, candidate.standing = markup_keys(wrapper)
    lines = [
        c
        for c in texts
        if c.form == "text" or (c.element is not None and survey.extents[c.element].text_nodes == 1)
    ]
    texts += [part for line in lines for part in parts_of(line)]
    attributes = list(attributes_in(survey, scope))
    for candidate in attributes:
        element, name = candidate.element, candidate.attribute
        assert element is not None
        if name == VALUE_ATTRIBUTES.get(str(element.tag), "content"):
            candidate.keys, candidate.standing = markup_keys(element)
        elif name.startswith("data-") and name not in NAMING_ATTRIBUTES:
            candidate.keys, candidate.standing = (key_of(name[5:]),), DATA_ATTRIBUTE_STANDING
    return Pool(texts, attributes, document.derived(data_statements) if scope is None else [])


def _fits(ask: Ask, candidate: Candidate) -> bool:
    text, must = candidate.text, ask.concept.must
    if len(text) > ask.concept.longest:
        return False
    return must is None or bool(must.search(text))


def _links(ask: Ask, pool: Pool) -> Iterator[Candidate]:
    tag = "img" if ask.has("picture") else "a"
    for candidate in pool.attributes:
        element = candidate.element
        if (
            element is not None
            and element.tag == tag
            and candidate.attribute in LINK_ATTRIBUTES[tag]
        ):
            yield candidate


def _shaped_parts(ask: Ask, pool: Pool) -> Iterator[Candidate]:
    """Values that show themselves inside a line: by their shape, or by a label with no colon."""
    labelled = re.compile(r"(\D{2,30}?)[ .#]+(?=\S*\d)")
    for line in pool.texts:
        if len(line.text) > LONGEST_LINE or line.element is None:
            continue
        if line.form == "element" and ask.survey.extents[line.element].text_nodes > 1:
            continue
        if ask.has("self_evident") and ask.concept.looks and not line.is_part:
            for found in ask.concept.looks.finditer(line.text):
                if found[0] != line.text:
                    label = re.split(r"[\d|,;]", line.text[: found.start()])[-1].strip()
                    yield line.part(*found.span(), label if 0 < len(label) < 30 else None)
        elif (ask.has("identifier") or ask.has("code")) and (opening := labelled.match(line.text)):
            yield replace(line.part(opening.end(), len(line.text), opening[0]), keys=())
