"""Signals that a candidate's text is more, less or other than one value."""

import re

from yosoi_browser.discovery.candidates.candidate import ELLIPSES, Candidate
from yosoi_browser.discovery.candidates.labels import COLONS, HAS_LETTER, HAS_WORD, label_key
from yosoi_browser.discovery.features.surroundings import own_elements
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.vocabulary.words import word_list
from yosoi_browser.page.elements.text import BLOCKS


def is_the_headline(context: FieldContext, candidate: Candidate) -> float:
    if (
        context.headline is None
        or context.has("headline")
        or context.has("link")
        or context.example is not None
    ):
        return 0
    return fold(candidate.text) == fold(context.text_index.text(context.headline))


def is_a_label(context: FieldContext, candidate: Candidate) -> float:
    if candidate.source != "page" or candidate.form == "attribute" or context.example is not None:
        return 0
    text, key = candidate.text, label_key(candidate.text)
    if len(candidate.items) > 1:
        return 0
    if text.endswith(COLONS) or candidate.after.lstrip().startswith(COLONS):
        return 1
    known = key in context.concept.labels or key in context.concept.weak_labels
    if (
        known
        or text.casefold().strip(" .…»›>") in word_list("non_values")
        or not HAS_WORD.search(text)
    ):
        return 1
    return 0.4 * any(e.tag in ("th", "dt", "label") for e in own_elements(context, candidate))


def holds_its_label(context: FieldContext, candidate: Candidate) -> float:
    """`SKU: 123`, where `123` alone is a candidate too. Typed values shed such words anyway."""
    if (
        context.takes_a_number
        or context.takes_a_moment
        or context.example is not None
        or candidate.members
    ):
        return 0
    if not candidate.is_visible or context.has("headline") or context.has("sentences"):
        return 0
    text = candidate.text
    first = text.partition(" ")[0].casefold()
    return bool(re.search(r"^\W*[:|•·]|[^\W\d] ?[:：](?!//)|[|•·]|[,;]$", text)) or (
        " " in text and first in context.concept.labels
    )


def composite(context: FieldContext, candidate: Candidate) -> float:
    """It is made of several things, of which the value is likely one."""
    if candidate.form != "element" or candidate.element is None:
        return 0
    extent = context.text_index.extents[candidate.element]
    if (context.has("sentences") and context.scope is None) or extent.text_nodes == 1:
        return 0
    if context.has("several") and len(candidate.element.findall("a")) > 1:
        return 0.5
    if context.has("lines"):
        return 0.1 * max(0, extent.blocks + extent.breaks - 3)
    return min(1, 0.3 * (extent.blocks + extent.breaks) + 0.05 * extent.text_nodes)


def fragment(context: FieldContext, candidate: Candidate) -> float:
    """It is cut out of a longer line, with no label to say where it starts."""
    if candidate.is_part:
        if context.has("headline") and candidate.is_visible and HAS_WORD.search(candidate.after):
            return 1.5  # a dash is as often inside a title as after it
        clean = any(label.place == "inside" for label in candidate.labels)
        clean = clean or not HAS_WORD.search(candidate.before)
        return 0.1 if clean and not HAS_WORD.search(candidate.after) else 0.4 if clean else 1
    if candidate.form != "text" or candidate.element is None:
        return 0
    previous = candidate.previous
    following = next(iter(candidate.element), None) if previous is None else previous.getnext()
    joined = following is not None and following.tag not in BLOCKS
    return 0.2 + 0.3 * joined + 0.3 * context.has("lines")


def wordy(context: FieldContext, candidate: Candidate) -> float:
    """A sentence that mentions a price or a name is not one."""
    text = candidate.text
    if candidate.members:
        return 0
    if context.has("money"):
        other_numbers = len(re.findall(r"\d[\d.,' ]*", text)) - 1
        return min(1, max(0, len(HAS_LETTER.findall(text)) - 6) / 12 + 0.15 * max(0, other_numbers))
    if context.example is None and (context.has("person") or context.has("in_headline")):
        return min(1, max(0, text.count(" ") - 3 - 2 * text.count(",")) / 4)
    return 0


def names_the_site(context: FieldContext, candidate: Candidate) -> float:
    if context.example is not None:
        return 0
    if context.has("elsewhere"):
        return any("." in name and name in candidate.text for name in context.text_index.site_names)
    if not context.has("headline"):
        return 0
    return fold(candidate.text) in context.text_index.site_names


def no_currency(context: FieldContext, candidate: Candidate) -> float:
    """A bare whole number, with no sign of money beside it."""
    if not context.has("money") or not candidate.is_visible or not candidate.text.isdigit():
        return 0
    parent = own_elements(context, candidate)[-1].getparent()
    around = "" if parent is None else context.text_index.text(parent)[:80]
    return not (context.concept.looks and context.concept.looks.search(around))


def cut_short(context: FieldContext, candidate: Candidate) -> float:
    return candidate.text.endswith(ELLIPSES) and not candidate.members
