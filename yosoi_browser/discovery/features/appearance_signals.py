"""Signals of how a candidate is shown. A page that no browser has shown has none of them."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features.evidence_signals import could_head_it, heading
from yosoi_browser.discovery.features.surroundings import is_a_form_value
from yosoi_browser.discovery.question import Question
from yosoi_browser.page.elements.appearance import TextStyle, text_style

BOLD = 600
FIRST_SCREENS = 1500
"""Pixels from the top, within which a page names its subject."""


def largest_text(question: Question, candidate: Candidate) -> float:
    """It is set as the page's headline, though no tag says so."""
    style = style_of(question, candidate)
    if style is None or question.scope is not None or not question.has("headline"):
        return 0
    usual, largest = question.text_index.font_sizes
    stands_out = style.size == largest >= 1.4 * usual and style.top < FIRST_SCREENS
    is_words = sum(map(str.isalpha, candidate.text)) > 2 and not candidate.is_part
    if not (stands_out and is_words and could_head_it(question, candidate)):
        return 0
    return 0 if question.text_index.has_one_h1 else max(0, 1 - heading(question, candidate))


def prominent(question: Question, candidate: Candidate) -> float:
    """The price to pay is set larger or bolder than the amounts around it."""
    style = style_of(question, candidate)
    if style is None or not question.has("money"):
        return 0
    larger = style.size / max(1, question.text_index.font_sizes[0]) - 1
    return max(-0.5, min(1, 1.5 * larger + 0.3 * (style.weight >= BOLD)))


def far_down(question: Question, candidate: Candidate) -> float:
    """A page's headline and price are near its top."""
    style = style_of(question, candidate)
    if style is None or question.scope is not None:
        return 0
    return (question.has("money") or question.has("headline")) and style.top > FIRST_SCREENS


def unshown(question: Question, candidate: Candidate) -> float:
    """No reader sees it, and it was not taught there."""
    is_new = "unshown" not in question.memory.regions
    is_unshown = candidate.is_visible and "unshown" in question.regions_of(candidate)
    return is_unshown and is_new and not is_a_form_value(candidate)


def style_of(question: Question, candidate: Candidate) -> TextStyle | None:
    """Of the largest text in it."""
    element = candidate.element
    if element is None or candidate.members or not candidate.is_visible:
        return None
    if not question.document.has_appearance:
        return None
    return max(filter(None, map(text_style, element.iter("*"))), default=None)
