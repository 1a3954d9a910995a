"""Signals that a candidate's text is more, less or other than one value."""

import re

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import ELLIPSES, Candidate
from yosoi_browser.discovery.labels import COLONS, HAS_LETTER, HAS_WORD, label_key
from yosoi_browser.discovery.surroundings import own_elements
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.words import word_list
from yosoi_browser.page.text import BLOCKS


def is_the_headline(ask: Ask, candidate: Candidate) -> float:
    if ask.headline is None or ask.has("headline") or ask.has("link") or ask.example is not None:
        return 0
    return fold(candidate.text) == fold(ask.survey.text(ask.headline))


def is_a_label(ask: Ask, candidate: Candidate) -> float:
    if candidate.source != "page" or candidate.form == "attribute" or ask.example is not None:
        return 0
    text, key = candidate.text, label_key(candidate.text)
    if len(candidate.items) > 1:
        return 0
    if text.endswith(COLONS) or candidate.after.lstrip().startswith(COLONS):
        return 1
    known = key in ask.concept.labels or key in ask.concept.weak_labels
    if (
        known
        or text.casefold().strip(" .…»›>") in word_list("non_values")
        or not HAS_WORD.search(text)
    ):
        return 1
    return 0.4 * any(e.tag in ("th", "dt", "label") for e in own_elements(ask, candidate))


def holds_its_label(ask: Ask, candidate: Candidate) -> float:
    """`SKU: 123`, where `123` alone is a candidate too. Typed values shed such words anyway."""
    if ask.takes_a_number or ask.takes_a_moment or ask.example is not None or candidate.members:
        return 0
    if not candidate.is_visible or ask.has("headline") or ask.has("sentences"):
        return 0
    text = candidate.text
    first = text.partition(" ")[0].casefold()
    return bool(re.search(r"^\W*[:|•·]|[^\W\d] ?[:：](?!//)|[|•·]|[,;]$", text)) or (
        " " in text and first in ask.concept.labels
    )


def composite(ask: Ask, candidate: Candidate) -> float:
    """It is made of several things, of which the value is likely one."""
    if candidate.form != "element" or candidate.element is None:
        return 0
    extent = ask.survey.extents[candidate.element]
    if (ask.has("sentences") and ask.scope is None) or extent.text_nodes == 1:
        return 0
    if ask.has("several") and len(candidate.element.findall("a")) > 1:
        return 0.5
    if ask.has("lines"):
        return 0.1 * max(0, extent.blocks + extent.breaks - 3)
    return min(1, 0.3 * (extent.blocks + extent.breaks) + 0.05 * extent.text_nodes)


def fragment(ask: Ask, candidate: Candidate) -> float:
    """It is cut out of a longer line, with no label to say where it starts."""
    if candidate.is_part:
        if ask.has("headline") and candidate.is_visible and HAS_WORD.search(candidate.after):
            return 1.5  # a dash is as often inside a title as after it
        clean = any(label.place == "inside" for label in candidate.labels)
        clean = clean or not HAS_WORD.search(candidate.before)
        return 0.1 if clean and not HAS_WORD.search(candidate.after) else 0.4 if clean else 1
    if candidate.form != "text" or candidate.element is None:
        return 0
    previous = candidate.previous
    following = next(iter(candidate.element), None) if previous is None else previous.getnext()
    joined = following is not None and following.tag not in BLOCKS
    return 0.2 + 0.3 * joined + 0.3 * ask.has("lines")


def wordy(ask: Ask, candidate: Candidate) -> float:
    """A sentence that mentions a price or a name is not one."""
    text = candidate.text
    if candidate.members:
        return 0
    if ask.has("money"):
        other_numbers = len(re.findall(r"\d[\d.,' ]*", text)) - 1
        return min(1, max(0, len(HAS_LETTER.findall(text)) - 6) / 12 + 0.15 * max(0, other_numbers))
    if ask.example is None and (ask.has("person") or ask.has("in_headline")):
        return min(1, max(0, text.count(" ") - 3 - 2 * text.count(",")) / 4)
    return 0


def names_the_site(ask: Ask, candidate: Candidate) -> float:
    if ask.example is not None:
        return 0
    if ask.has("elsewhere"):
        return any("." in name and name in candidate.text for name in ask.survey.site_names)
    if not ask.has("headline"):
        return 0
    return fold(candidate.text) in ask.survey.site_names


def no_currency(ask: Ask, candidate: Candidate) -> float:
    """A bare whole number, with no sign of money beside it."""
    if not ask.has("money") or not candidate.is_visible or not candidate.text.isdigit():
        return 0
    parent = own_elements(ask, candidate)[-1].getparent()
    around = "" if parent is None else ask.survey.text(parent)[:80]
    return not (ask.concept.looks and ask.concept.looks.search(around))


def cut_short(ask: Ask, candidate: Candidate) -> float:
    return candidate.text.endswith(ELLIPSES) and not candidate.members
