"""Signals for a value made of a run of elements: a list, or the paragraphs of a text."""

import math
import re

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.groups import emphasised_opening
from yosoi_browser.discovery.candidates.labels import HAS_LETTER
from yosoi_browser.discovery.candidates.regions import ASIDES
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.values import fold, overlap
from yosoi_browser.discovery.vocabulary.names import classes_of, names_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.lengths import extra_letters
from yosoi_browser.page.elements.text import HEADINGS

SHORTEST_PARAGRAPH = 25
MAX_WORDS_BESIDE_A_POST = 8
ADDED_TO_A_POST = re.compile(r"\bsignature\b|\blast ?edit|\b(?:comment|message|post) ?header\b")
OPENS_THE_TEXT = re.compile(r"\b(?:first|drop|dropcap|initial|opening)\b")


def prose_in(question: Question, candidate: Candidate) -> float:
    """Characters of running text in the members that are paragraphs, less those that stray."""
    if candidate.known_prose is None:
        extents, total = question.text_index.extents, 0.0
        paragraphs = [m for m in candidate.members if extents[m].blocks <= 1]
        lengths = {member: _length(question, member) for member in paragraphs}
        if any(length > SHORTEST_PARAGRAPH for length in lengths.values()):
            lead = [*_lead(paragraphs), *emphasised_opening(paragraphs)]
            for member in paragraphs:
                unlinked = lengths[member] - extents[member].link_length / 2
                length = max(0, unlinked - SHORTEST_PARAGRAPH)
                length *= 1 if member.tag == "p" else 0.8
                strays = member in lead or _strays(question, member, candidate.element)
                total += -length / 4 - 20 if strays else length
        candidate.known_prose = max(0, total)
    return candidate.known_prose


def _length(question: Question, member: Element) -> int:
    index = question.text_index
    return index.extents[member].length + extra_letters(index.text(member))


def _lead(paragraphs: list[Element]) -> list[Element]:
    """Opening paragraphs that are set in another style than the text: its summary."""
    styles = [(classes_of(p), classes_of(next(p.iterancestors(), p))) for p in paragraphs[:40]]
    if len(styles) < 4:
        return []
    first_usual = styles.index(max(styles, key=styles.count))
    lead = paragraphs[:first_usual] if first_usual <= 3 else []
    return [p for p in lead if not OPENS_THE_TEXT.search(names_of(p))]


def _strays(question: Question, member: Element, holder: Element | None) -> bool:
    """Whether a paragraph is a caption, a summary or the like."""
    regions = question.regions.of(member) - (
        frozenset() if holder is None else question.regions.of(holder)
    )
    if member.tag in HEADINGS or not regions.isdisjoint(ASIDES | {"caption", "hidden"}):
        return True
    for element in (member, *member.iterancestors()):
        if element is holder:
            break
        if element.tag == "header" or question.concept.against.search(names_of(element)):
            return True
    return False


def most_prose(question: Question, candidate: Candidate) -> float:
    if not question.has("prose") or not candidate.members:
        return 0
    prose = prose_in(question, candidate)
    return min(1, prose / question.most_prose) * min(1, 0.4 + prose / 300)


def example_items(question: Question, candidate: Candidate) -> float:
    """It holds the example's items, and the fewer others the better."""
    if (
        not isinstance(question.example, tuple)
        or not question.example
        or not isinstance(question.example[0], str)
    ):
        return 0
    items = tuple(map(fold, candidate.items))
    exact = len(set(items) & set(question.example)) / len(set(question.example))
    starts_alike = overlap(items[:1], question.example[:1]) * (len(question.example) > 1)
    recall, precision = overlap(question.example, items), overlap(items, question.example)
    precision *= min(1, (len(question.example) - 1) / 2)  # an item or two is only a sample
    return 0.55 * recall + 0.1 * exact + 0.25 * precision + 0.1 * starts_alike


def many_items(question: Question, candidate: Candidate) -> float:
    if not question.field.is_list or question.has("prose") or not candidate.items:
        return 0
    return min(1, math.log(len(set(candidate.items))) / math.log(30))


def lone_item(question: Question, candidate: Candidate) -> float:
    """One element that is not written as an item is more likely the list than a member of it."""
    if not question.field.is_list or len(candidate.members) != 1:
        return 0
    if candidate.is_listed_in_one_text:
        return 0.3
    member = candidate.members[0]
    return 0.3 if member.tag in ("li", "a", "p", "img") and len(member.findall("a")) < 2 else 1


def in_one_text(question: Question, candidate: Candidate) -> float:
    """Only commas say that it is a list."""
    return candidate.is_listed_in_one_text


def whole_items(question: Question, candidate: Candidate) -> float:
    """The members hold all that their list says, and not only its amounts or its links."""
    if not question.field.is_list or candidate.element is None or question.has("prose"):
        return 0
    extents = question.text_index.extents
    total = sum(extents[member].length for member in candidate.members)
    return min(1, total / max(1, extents[candidate.element].length))


def list_items(question: Question, candidate: Candidate) -> float:
    if not question.field.is_list or not candidate.members or question.has("prose"):
        return 0
    wrappers = question.text_index.wrappers(candidate.members[0])
    return any(element.tag in ("li", "tr") for element in wrappers)


def items_are_lists(question: Question, candidate: Candidate) -> float:
    """Members that hold lists or headings of their own are sections, not items."""
    if not question.field.is_list or not candidate.members:
        return 0
    nested = sum(
        member.tag in HEADINGS
        or (
            len(member) > 0
            and next(member.iterdescendants("li", "tr", *HEADINGS), None) is not None
        )
        or question.text_index.extents[member].blocks > 4
        for member in candidate.members
    )
    return min(1, 2 * nested / len(candidate.members))


def repeats_itself(question: Question, candidate: Candidate) -> float:
    """The same list twice, as for two screen sizes, or a word such as `Add` in every row."""
    return (
        1 - len(set(candidate.items)) / len(candidate.items)
        if candidate.text and candidate.items
        else 0
    )


def plainly_paragraphs(question: Question, candidate: Candidate) -> float:
    return bool(candidate.members) and question.has("prose") and candidate.members[0].tag == "p"


def opens_with_a_summary(question: Question, candidate: Candidate) -> float:
    """However long the text is, it begins after the lines in bold or italics."""
    return (
        question.has("prose")
        and question.example is None
        and bool(emphasised_opening(candidate.members))
    )


def shaped_items(question: Question, candidate: Candidate) -> float:
    looks, items = question.concept.looks, candidate.items
    if looks is None or not question.takes_a_run:
        return 0
    return sum(bool(looks.search(item)) for item in items) / (len(items) + 1)


def scraps(question: Question, candidate: Candidate) -> float:
    """Items such as `2` or `kg` are pieces of the real ones."""
    if (
        not question.field.is_list
        or question.field.kind != "str"
        or question.example is not None
        or not candidate.text
    ):
        return 0
    openings = [item[:40] for item in candidate.items]
    letters = [len(HAS_LETTER.findall(text)) + extra_letters(text) for text in openings]
    return sum(count < 3 for count in letters) / max(1, len(letters))


def shaped_as_before(question: Question, candidate: Candidate) -> float:
    """The page had such a list, and here is a long one whose items have the shape."""
    return len(candidate.members) > 4 and shaped_items(question, candidate) > 0.7


def lumped(question: Question, candidate: Candidate) -> float:
    """Read through their container, paragraphs lose the breaks between them."""
    members = candidate.members
    return (
        not question.field.is_list
        and len(members) == 1
        and question.text_index.extents[members[0]].blocks > 1
    )


def more_than_the_post(question: Question, candidate: Candidate) -> float:
    """It takes in what a forum adds above or under a post's text."""
    if not _is_a_posts_text(question):
        return 0
    parts = (part for member in candidate.members for part in member.iter("*"))
    return any(ADDED_TO_A_POST.search(names_of(part)) for part in parts)


def less_than_the_post(question: Question, candidate: Candidate) -> float:
    """A quotation or a paragraph with bare sentences around it is only a piece of the post."""
    parent = candidate.members[0].getparent() if candidate.members else None
    if parent is None or not _is_a_posts_text(question):
        return 0
    bare = (parent.text, *(child.tail for child in parent))
    return sum(len((text or "").split()) for text in bare) > MAX_WORDS_BESIDE_A_POST


def _is_a_posts_text(question: Question) -> bool:
    return question.scope is not None and question.has("prose") and not question.memory.taught
