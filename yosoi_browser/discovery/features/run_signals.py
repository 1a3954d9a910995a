"""Signals for a value made of a run of elements: a list, or the paragraphs of a text."""

import math
import re

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.groups import emphasised_opening
from yosoi_browser.discovery.candidates.labels import HAS_LETTER
from yosoi_browser.discovery.candidates.regions import ASIDES
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.values import fold, overlap
from yosoi_browser.discovery.vocabulary.names import classes_of, names_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import HEADINGS

SHORTEST_PARAGRAPH = 25
OPENS_THE_TEXT = re.compile(r"\b(?:first|drop|dropcap|initial|opening)\b")


def prose_in(context: FieldContext, candidate: Candidate) -> float:
    """Characters of running text in the members that are paragraphs, less those that stray."""
    if candidate.known_prose is None:
        extents, total = context.text_index.extents, 0.0
        paragraphs = [m for m in candidate.members if extents[m].blocks <= 1]
        if any(extents[member].length > SHORTEST_PARAGRAPH for member in paragraphs):
            lead = [*_lead(paragraphs), *emphasised_opening(paragraphs)]
            for member in paragraphs:
                extent = extents[member]
                length = max(0, extent.length - extent.link_length / 2 - SHORTEST_PARAGRAPH)
                length *= 1 if member.tag == "p" else 0.8
                strays = member in lead or _strays(context, member, candidate.element)
                total += -length / 4 - 20 if strays else length
        candidate.known_prose = max(0, total)
    return candidate.known_prose


def _lead(paragraphs: list[Element]) -> list[Element]:
    """Opening paragraphs that are set in another style than the text: its summary."""
    styles = [(classes_of(p), classes_of(next(p.iterancestors(), p))) for p in paragraphs[:40]]
    if len(styles) < 4:
        return []
    first_usual = styles.index(max(styles, key=styles.count))
    lead = paragraphs[:first_usual] if first_usual <= 3 else []
    return [p for p in lead if not OPENS_THE_TEXT.search(names_of(p))]


def _strays(context: FieldContext, member: Element, holder: Element | None) -> bool:
    """Whether a paragraph is a caption, a summary or the like."""
    regions = context.regions.of(member) - (
        frozenset() if holder is None else context.regions.of(holder)
    )
    if member.tag in HEADINGS or not regions.isdisjoint(ASIDES | {"caption", "hidden"}):
        return True
    for element in (member, *member.iterancestors()):
        if element is holder:
            break
        if element.tag == "header" or context.concept.against.search(names_of(element)):
            return True
    return False


def most_prose(context: FieldContext, candidate: Candidate) -> float:
    if not context.has("prose") or not candidate.members:
        return 0
    prose = prose_in(context, candidate)
    return min(1, prose / context.most_prose) * min(1, 0.4 + prose / 300)


def example_items(context: FieldContext, candidate: Candidate) -> float:
    """It holds the example's items, and the fewer others the better."""
    if (
        not isinstance(context.example, tuple)
        or not context.example
        or not isinstance(context.example[0], str)
    ):
        return 0
    items = tuple(map(fold, candidate.items))
    exact = len(set(items) & set(context.example)) / len(set(context.example))
    starts_alike = overlap(items[:1], context.example[:1]) * (len(context.example) > 1)
    recall, precision = overlap(context.example, items), overlap(items, context.example)
    precision *= min(1, (len(context.example) - 1) / 2)  # an item or two is only a sample
    return 0.55 * recall + 0.1 * exact + 0.25 * precision + 0.1 * starts_alike


def many_items(context: FieldContext, candidate: Candidate) -> float:
    if not context.field.is_list or context.has("prose") or not candidate.items:
        return 0
    return min(1, math.log(len(set(candidate.items))) / math.log(30))


def lone_item(context: FieldContext, candidate: Candidate) -> float:
    """One element that is not written as an item is more likely the list than a member of it."""
    if not context.field.is_list or len(candidate.members) != 1:
        return 0
    return 0.3 if candidate.members[0].tag in ("li", "a", "p", "img") else 1


def whole_items(context: FieldContext, candidate: Candidate) -> float:
    """The members hold all that their list says, and not only its amounts or its links."""
    if not context.field.is_list or candidate.element is None or context.has("prose"):
        return 0
    extents = context.text_index.extents
    total = sum(extents[member].length for member in candidate.members)
    return min(1, total / max(1, extents[candidate.element].length))


def list_items(context: FieldContext, candidate: Candidate) -> float:
    if not context.field.is_list or not candidate.members or context.has("prose"):
        return 0
    wrappers = context.text_index.wrappers(candidate.members[0])
    return any(element.tag in ("li", "tr") for element in wrappers)


def items_are_lists(context: FieldContext, candidate: Candidate) -> float:
    """Members that hold lists or headings of their own are sections, not items."""
    if not context.field.is_list or not candidate.members:
        return 0
    nested = sum(
        member.tag in HEADINGS
        or (
            len(member) > 0
            and next(member.iterdescendants("li", "tr", *HEADINGS), None) is not None
        )
        or context.text_index.extents[member].blocks > 4
        for member in candidate.members
    )
    return min(1, 2 * nested / len(candidate.members))


def repeats_itself(context: FieldContext, candidate: Candidate) -> float:
    """The same list twice, as for two screen sizes, or a word such as `Add` in every row."""
    return (
        1 - len(set(candidate.items)) / len(candidate.items)
        if candidate.text and candidate.items
        else 0
    )


def plainly_paragraphs(context: FieldContext, candidate: Candidate) -> float:
    return bool(candidate.members) and context.has("prose") and candidate.members[0].tag == "p"


def opens_with_a_summary(context: FieldContext, candidate: Candidate) -> float:
    """However long the text is, it begins after the lines in bold or italics."""
    return (
        context.has("prose")
        and context.example is None
        and bool(emphasised_opening(candidate.members))
    )


def shaped_items(context: FieldContext, candidate: Candidate) -> float:
    looks, items = context.concept.looks, candidate.items
    if looks is None or not context.takes_a_run:
        return 0
    return sum(bool(looks.search(item)) for item in items) / (len(items) + 1)


def scraps(context: FieldContext, candidate: Candidate) -> float:
    """Items such as `2` or `kg` are pieces of the real ones."""
    if (
        not context.field.is_list
        or context.field.kind != "str"
        or context.example is not None
        or not candidate.text
    ):
        return 0
    return sum(len(HAS_LETTER.findall(item[:40])) < 3 for item in candidate.items) / max(
        1, len(candidate.items)
    )


def shaped_as_before(context: FieldContext, candidate: Candidate) -> float:
    """The page had such a list, and here is a long one whose items have the shape."""
    return len(candidate.members) > 4 and shaped_items(context, candidate) > 0.7


def lumped(context: FieldContext, candidate: Candidate) -> float:
    """Read through their container, paragraphs lose the breaks between them."""
    members = candidate.members
    return (
        not context.field.is_list
        and len(members) == 1
        and context.text_index.extents[members[0]].blocks > 1
    )
