"""The element that names a page's subject, from which other places are measured."""

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.pool import candidates_for
from yosoi_browser.discovery.features.evidence_signals import heading, in_page_title
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.scoring import score_all
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.page.dom import Document, Element

TITLE = FieldSpec(name="title", yosoi_type="title")


def headline_of(document: Document) -> Element | None:
    return document.derived(_headline)


def _headline(document: Document) -> Element | None:
    question = Question(document, TITLE, concept_for(TITLE))
    shown = [c for c in candidates_for(question) if c.is_visible and not c.is_part]
    likely = [c for c in shown if heading(question, c) or in_page_title(question, c) or c.keys]
    scored = score_all(question, likely or shown)
    return scored[0].candidate.element if scored and scored[0].is_plausible else None
