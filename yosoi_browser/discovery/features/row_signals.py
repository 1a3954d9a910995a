"""Signals of how a candidate stands to its row's lead: the element that names the row."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features.appearance_signals import style_of
from yosoi_browser.discovery.features.surroundings import has_the_text_of
from yosoi_browser.discovery.question import Question
from yosoi_browser.page.elements.appearance import text_style
from yosoi_browser.page.elements.text import HEADINGS


def could_lead(question: Question, candidate: Candidate) -> float:
    """A row has few texts, and one of them names it, be it no heading and no link."""
    is_a_text = candidate.form == "element" and candidate.is_visible and not candidate.is_part
    return question.scope is not None and question.has("headline") and is_a_text


def stands_out(question: Question, candidate: Candidate) -> float:
    """No text of its row is set larger or bolder, and some are less so."""
    if question.scope is None or not question.has("headline") or candidate.element is None:
        return 0
    parts = question.text_index.inside(question.scope)
    if style := style_of(question, candidate):
        looks = {(other.size, other.weight) for other in filter(None, map(text_style, parts))}
        return len(looks) > 1 and (style.size, style.weight) == max(looks)
    levels = {str(part.tag) for part in parts if part.tag in HEADINGS}
    line = (candidate.element, *candidate.element.iterancestors())
    return len(levels) > 1 and any(element.tag == min(levels) for element in line)


def is_the_lead(question: Question, candidate: Candidate) -> float:
    if (
        question.lead is None
        or question.has("link")
        or question.has("headline")
        or not candidate.is_visible
    ):
        return 0
    return has_the_text_of(question, candidate, question.lead)


def links_the_lead(question: Question, candidate: Candidate) -> float:
    """A row links to its author and its category too, but its own address is that of its name."""
    if question.lead is None or not question.has("link") or question.concept.qualifier:
        return 0
    return candidate.text in question.lead.xpath("(ancestor-or-self::a | descendant::a)/@href")


def same_link_elsewhere(question: Question, candidate: Candidate) -> float:
    """Other rows lead there too."""
    rows = [row for _, row in question.others if row is not None]
    if not rows or candidate.attribute != "href":
        return 0
    return sum(candidate.text in row.xpath("descendant-or-self::a/@href") for row in rows) / len(
        rows
    )
