"""The candidates that could be a field's value, before any is scored."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.candidates.candidate import (
    Candidate,
    attributes_in,
    parts_of,
    texts_in,
)
from yosoi_browser.discovery.candidates.cards import may_be_in_a_card
from yosoi_browser.discovery.candidates.groups import groups_in
from yosoi_browser.discovery.candidates.statements import data_statements, key_of, markup_keys
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.vocabulary.names import NAMING_ATTRIBUTES, names_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import is_hidden

VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "link": "href", "time": "datetime"}
DATA_ATTRIBUTE_STANDING = 0.5
LONGEST_LINE = 250
DATE_IN_A_LINE = re.compile(
    r"\b(?:\d\d?\w{0,2}\.? [^\W\d]{3,}\.?,? |[^\W\d]{3,}\.? \d\d?\w{0,2},? )(?:19|20)\d\d\b"
)
SHOWN_INPUTS = ("text", "number", "email", "tel", "url", "date")
MAX_WORDS_BESIDE_A_POST = 8
ADDED_TO_A_POST = re.compile(r"\bsignature\b|\blast ?edit|\b(?:comment|message|post) ?header\b")


@dataclass(slots=True)
class Pool:
    texts: list[Candidate]
    attributes: list[Candidate]
    data: list[Candidate]
    groups: list[Candidate] | None = None
    texts_of_groups: list[Candidate] | None = None


def pool_of(context: FieldContext) -> Pool:
    """Shared by all the fields of one scope."""
    pools = context.document.derived(_no_pools_yet)
    key = context.scope, len(context.beside_the_row)
    if key not in pools:
        pools[key] = _gather(context.document, context.scope)
    return pools[key]


def runs_for(context: FieldContext) -> list[Candidate]:
    if context.field.yosoi_type == "url":
        return list(
            groups_in(
                context.text_index, context.scope, ("img",) if context.has("picture") else ("a",)
            )
        )
    pool = pool_of(context)
    if pool.groups is None:
        pool.groups = list(groups_in(context.text_index, context.scope))
    if context.field.is_list:
        return pool.groups
    if pool.texts_of_groups is None:
        shown = (_as_shown(group, context.scope) for group in pool.groups)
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


def candidates_for(context: FieldContext) -> list[Candidate]:
    found = _of_its_form(context)
    if context.scope is not None and context.has("prose") and not context.memory.get("taught"):
        added = _around_what_is_added(context, context.scope)
        found = [it for it in found if added.isdisjoint(it.members) and not _is_amid_text(it)]
    if context.scope is not None or may_be_in_a_card(context.field, context.memory):
        return found
    if context.has("sentences") and context.headline is not None:
        around = set(context.headline.iterancestors())  # the page, and no text about it
        found = [it for it in found if it.form != "element" or it.element not in around]
    return [candidate for candidate in found if "card" not in context.regions_of(candidate)]


def _around_what_is_added(context: FieldContext, post: Element) -> set[Element]:
    """What a forum adds above or under a post is no part of its text."""
    added = (it for it in context.text_index.inside(post) if ADDED_TO_A_POST.search(names_of(it)))
    return {element for it in added if it is not post for element in (it, *it.iterancestors())}


def _is_amid_text(candidate: Candidate) -> bool:
    """A quotation or a paragraph with bare sentences around it is only a piece of the post."""
    parent = candidate.members[0].getparent() if candidate.members else None
    bare = () if parent is None else (parent.text, *(child.tail for child in parent))
    return sum(len((text or "").split()) for text in bare) > MAX_WORDS_BESIDE_A_POST


def _of_its_form(context: FieldContext) -> list[Candidate]:
    pool = pool_of(context)
    data = [c for c in pool.data if _has_a_key(context, c) and not context.memory.get("unstated")]
    if context.takes_a_run:
        return [
            *runs_for(context),
            *(c for c in data if len(c.items) > 1 or not context.field.is_list),
        ]
    attributes = [
        c for c in pool.attributes if _has_a_key(context, c) or _is_worth_reading(context, c)
    ]
    if context.field.yosoi_type == "url" or context.has("link") or context.has("picture"):
        return [*_links(context, pool), *attributes, *data]
    attributes = [c for c in attributes if c.attribute != "href"]
    return [
        c
        for c in (*pool.texts, *_shaped_parts(context, pool), *_drawn(context), *attributes, *data)
        if _fits(context, c)
    ]


def _has_a_key(context: FieldContext, candidate: Candidate) -> bool:
    concept, remembered = context.concept, context.memory.get("keys", ())
    return any(
        key.lstrip("~") in concept.keys or key in concept.weak_keys or key in remembered
        for key in candidate.keys
    )


def _is_worth_reading(context: FieldContext, attribute: Candidate) -> bool:
    element, name = attribute.element, attribute.attribute
    assert element is not None
    if name == context.memory.get("attribute"):
        return True
    if name == "value":
        return element.tag == "input" and element.get("type", "text") in SHOWN_INPUTS
    if name == "title" and context.has("headline"):  # the whole of a text that is cut short
        shown = context.text_index.text(element).rstrip(". …") if element.tag == "a" else ""
        return bool(shown) and attribute.text.startswith(shown)
    if name == "datetime":
        return context.has("moment")
    return (
        context.has("identifier")
        and bool(attribute.keys)
        and attribute.text in context.text_index.addresses
    )


def _drawn(context: FieldContext) -> Iterator[Candidate]:
    """Stars that are drawn and not written: the rating is in a class or an accessible name."""
    for element in (
        context.text_index.inside(context.scope) if context.field.yosoi_type == "rating" else ()
    ):
        told = f"{names_of(element)} {element.get('aria-label', '')}"
        if not context.text_index.extents[element].length and context.concept.hints.search(told):
            yield Candidate(
                "element", element.get("aria-label") or element.get("class", ""), element
            )


def _no_pools_yet(_: Document) -> dict[object, Pool]:
    return {}


def _gather(document: Document, scope: Element | None) -> Pool:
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


def _fits(context: FieldContext, candidate: Candidate) -> bool:
    text, must = candidate.text, context.concept.must
    if len(text) > context.concept.longest:
        return False
    if candidate.is_part and context.concept.looks is None and _is_labelled(context, candidate):
        return False  # a column's heading is for the whole cell
    return must is None or bool(must.search(text))


def _is_labelled(context: FieldContext, part: Candidate) -> bool:
    labels = () if part.before or context.memory else part.labels
    return any(it.place == "column" and it.key in context.concept.labels for it in labels)


def _links(context: FieldContext, pool: Pool) -> Iterator[Candidate]:
    for candidate in pool.attributes:
        element = candidate.element
        is_link = element is not None and element.tag == "a" and candidate.attribute == "href"
        if candidate.is_image if context.has("picture") else is_link:
            yield candidate


def _shaped_parts(context: FieldContext, pool: Pool) -> Iterator[Candidate]:
    """Values that show themselves inside a line: by their shape, or by a label with no colon."""
    labelled = re.compile(r"(\D{2,30}?)[ .#]+(?=\S*\d)")
    for line in pool.texts:
        if len(line.text) > LONGEST_LINE or line.element is None:
            continue
        if line.form == "element" and context.text_index.extents[line.element].text_nodes > 1:
            continue
        if context.has("self_evident") and context.concept.looks and not line.is_part:
            for found in context.concept.looks.finditer(line.text):
                if found[0] != line.text:
                    label = re.split(r"[\d|,;]", line.text[: found.start()])[-1].strip()
                    yield line.part(*found.span(), label if 0 < len(label) < 30 else None)
        elif context.has("moment") and len(line.text) > context.concept.longest:
            for found in () if line.is_part else DATE_IN_A_LINE.finditer(line.text):
                label = " ".join(line.text[: found.start()].split()[-2:])
                yield line.part(*found.span(), label or None)
        elif (context.has("identifier") or context.has("code")) and (
            opening := labelled.match(line.text)
        ):
            yield replace(line.part(opening.end(), len(line.text), opening[0]), keys=())
