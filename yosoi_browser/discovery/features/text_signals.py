"""Signals that a candidate's text is more, less or other than one value."""

import re

from yosoi_browser.discovery.candidates.candidate import ELLIPSES, Candidate
from yosoi_browser.discovery.candidates.labels import (
    CLEAR_LABEL,
    COLONS,
    HAS_LETTER,
    HAS_WORD,
    label_key,
)
from yosoi_browser.discovery.features.kind_signals import names_the_item
from yosoi_browser.discovery.features.surroundings import has_the_text_of, link_of, own_elements
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import share_elsewhere
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.vocabulary.kinds import is_a_figure
from yosoi_browser.discovery.vocabulary.words import word_list
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.passages import is_plain_prose, passage_from
from yosoi_browser.page.elements.stars import STAR_RUN
from yosoi_browser.page.elements.text import BLOCKS

GOES_ON = re.compile(r"\s*[-–—/]\s+\w")
EMPHASIS = ("b", "strong", "em", "i", "u", "mark")


def is_the_headline(question: Question, candidate: Candidate) -> float:
    if (
        question.headline is None
        or question.has("headline")
        or question.has("link")
        or question.example is not None
    ):
        return 0
    is_it = has_the_text_of(question, candidate, question.headline)
    return is_it and 1 - names_the_item(question, candidate)


def is_a_label(question: Question, candidate: Candidate) -> float:
    if candidate.source != "page" or candidate.form == "attribute" or question.example is not None:
        return 0
    text, key = candidate.text, label_key(candidate.text)
    if len(candidate.items) > 1:
        return 0
    if text.endswith(COLONS) or candidate.after.lstrip().startswith(COLONS):
        return 1
    known = key in question.concept.labels or key in question.concept.weak_labels
    is_under_a_heading = any(label.place == "column" for label in candidate.labels)
    if known and (is_under_a_heading or question.field.kind == "bool"):
        return 0  # `Enabled` may be the value of `enabled`
    if (
        known
        or text.casefold().strip(" .…»›>") in word_list("non_values")
        or (text and not HAS_WORD.search(text) and not STAR_RUN.match(text))
    ):
        return 1
    if question.scope is not None and _differs_by_row(question, candidate):
        return 0  # a row's own heading cell
    return 0.4 * any(e.tag in ("th", "dt", "label") for e in own_elements(question, candidate))


def _differs_by_row(question: Question, candidate: Candidate) -> bool:
    """With no other row to show it, a link is taken to."""
    if question.others:
        return not share_elsewhere(question, candidate.text)
    return bool(link_of(question, candidate))


def holds_its_label(question: Question, candidate: Candidate) -> float:
    """`SKU: 123`, where `123` alone is a candidate too. Typed values shed such words anyway."""
    if (
        question.takes_a_number
        or question.takes_a_moment
        or question.example is not None
        or candidate.members
    ):
        return 0
    if not candidate.is_visible or question.has("headline"):
        return 0
    if question.has("sentences"):
        return _opens_under_its_label(question, candidate)
    text = candidate.text
    first = text.partition(" ")[0].casefold()
    return bool(re.search(r"^\W*[:|•·]|[^\W\d] ?[:：](?!//)|[|•·]|[,;]$", text)) or (
        " " in text and first in question.concept.labels
    )


def _opens_under_its_label(question: Question, candidate: Candidate) -> bool:
    """A passage may begin with any word, so the label must be an element of its own."""
    if candidate.element is None or not len(candidate.element):
        return False
    index, first = question.text_index, candidate.element[0]
    label = index.text(first) if first in index.extents else ""
    opens = candidate.text.startswith(label) and candidate.text != label
    return opens and label_key(label) in question.concept.labels


def composite(question: Question, candidate: Candidate) -> float:
    """It is made of several things, of which the value is likely one."""
    if candidate.form != "element" or candidate.element is None:
        return 0
    extent = question.text_index.extents[candidate.element]
    if (question.has("sentences") and question.scope is None) or extent.text_nodes == 1:
        return 0
    if question.has("several") and len(candidate.element.findall("a")) > 1:
        return 0.5
    if question.has("lines"):
        return 0.1 * max(0, extent.blocks + extent.breaks - 3)
    return min(1, 0.3 * (extent.blocks + extent.breaks) + 0.05 * extent.text_nodes)


def fragment(question: Question, candidate: Candidate) -> float:
    """It is cut out of a longer line, with no label to say where it starts."""
    if question.has("headline") and GOES_ON.match(candidate.text):
        return 1.5  # it goes on from the text before it
    if candidate.element is not None and candidate.element.tag == "sup":
        return 1.5
    if candidate.is_part:
        if question.has("headline") and candidate.is_visible and HAS_WORD.search(candidate.after):
            return 1.5  # a dash is as often inside a title as after it
        clean = any(label.place == "inside" for label in candidate.labels)
        clean = clean or not HAS_WORD.search(candidate.before)
        return 0.1 if clean and not HAS_WORD.search(candidate.after) else 0.4 if clean else 1
    if candidate.form != "text" or candidate.element is None:
        return 0
    previous = candidate.previous
    following = next(iter(candidate.element), None) if previous is None else previous.getnext()
    joined = following is not None and following.tag not in BLOCKS
    return 0.2 + 0.3 * joined + 0.3 * question.has("lines")


def wordy(question: Question, candidate: Candidate) -> float:
    """A sentence that mentions a price or a name is not one."""
    text = candidate.text
    if candidate.members:
        return 0
    if question.has("money"):
        other_numbers = len(re.findall(r"\d[\d.,' ]*", text)) - 1
        return min(1, max(0, len(HAS_LETTER.findall(text)) - 6) / 12 + 0.15 * max(0, other_numbers))
    if question.example is None and (question.has("person") or question.has("in_headline")):
        return min(1, max(0, text.count(" ") - 3 - 2 * text.count(",")) / 4)
    return 0


def names_the_site(question: Question, candidate: Candidate) -> float:
    if question.example is not None:
        return 0
    if question.has("elsewhere"):
        return any(
            "." in name and name in candidate.text for name in question.text_index.site_names
        )
    if not question.has("headline"):
        return 0
    return fold(candidate.text) in question.text_index.site_names


def no_currency(question: Question, candidate: Candidate) -> float:
    """A bare whole number, with no sign of money beside it."""
    if not question.has("money") or not candidate.is_visible or not candidate.text.isdigit():
        return 0
    parent = own_elements(question, candidate)[-1].getparent()
    around = "" if parent is None else question.text_index.text(parent)[:80]
    return not (question.concept.looks and question.concept.looks.search(around))


def cut_short(question: Question, candidate: Candidate) -> float:
    return candidate.text.endswith(ELLIPSES) and not candidate.members


def misshapen(question: Question, candidate: Candidate) -> float:
    """A selector's match lacks the form that every such value has, or a row's name is a figure."""
    if question.has("headline") and question.scope is not None and is_a_figure(candidate.text):
        return 1
    return not candidate.members and not question.concept.allows(candidate.text)


def part_of_a_value(question: Question, candidate: Candidate) -> float:
    """A label or a column's heading is for all that stands by it, and this is less than that."""
    if question.example is not None or candidate.members or not candidate.is_visible:
        return 0
    if question.field.kind != "str" or question.takes_a_moment or question.concept.looks:
        return 0
    extents = question.text_index.extents
    for label in candidate.labels:
        if label.certainty >= CLEAR_LABEL and GOES_ON.match(candidate.after):
            return 1
        if label.certainty >= CLEAR_LABEL and label.holder in extents:
            whole = question.text_index.text(label.holder)
            return max(0, 1 - len(candidate.text) / max(1, len(whole)))
    return 0


def with_controls(question: Question, candidate: Candidate) -> float:
    """It takes in the words of a toolbar or a button."""
    if candidate.form != "element" or candidate.element is None or candidate.is_part:
        return 0
    extents = question.text_index.extents
    controls = candidate.element.iterdescendants("button", "select")
    return any(control in extents and extents[control].length for control in controls)


def cut_at_emphasis(question: Question, candidate: Candidate) -> float:
    """It ends where a few words of its line are stressed, as a search's words are."""
    element = candidate.element
    if element is None or not candidate.is_visible or candidate.members:
        return 0
    if not (question.has("headline") or question.has("sentences")):
        return 0

    def is_stressed(part: Element) -> bool:
        return part.tag in EMPHASIS and bool(HAS_WORD.search(part.text or ""))

    if candidate.form == "text":
        return any(map(is_stressed, element))
    parent = element.getparent()
    beside = () if parent is None else (parent.text, *(child.tail for child in parent))
    return is_stressed(element) and any(HAS_WORD.search(text or "") for text in beside)


def part_of_a_passage(question: Question, candidate: Candidate) -> float:
    """It is one paragraph of several."""
    element = candidate.element
    if element is None or candidate.form != "element" or not is_plain_prose(element):
        return 0
    before = element.getprevious()
    is_later = before is not None and is_plain_prose(before) and element in passage_from(before)
    return is_later or len(passage_from(element)) > 1
