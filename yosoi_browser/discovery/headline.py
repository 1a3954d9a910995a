"""The element that names a page's subject or a row, from which other places are measured."""

from collections import defaultdict
from collections.abc import Sequence

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.pool import candidates_for
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.features.evidence_signals import heading, in_page_title
from yosoi_browser.discovery.features.page_facts import facts_of
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.chances import ranked
from yosoi_browser.discovery.ranking.scoring import PLAUSIBLE, score_all
from yosoi_browser.discovery.ranking.shortlist import shortlist
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document, Element

TITLE = FieldSpec(name="title", yosoi_type="title")
ROWS_ASKED = 3
CLEAR_LEAD = 1.5


def headline_of(document: Document) -> Element | None:
    return document.derived(_headline)


def lead_of(item: Item, others: Sequence[Item]) -> Element | None:
    """Rows name themselves in one place, so a few of the others have a say."""
    chances: dict[int, float] = defaultdict(float)
    for document, row in (item, *others[:ROWS_ASKED]):
        for element, chance in _leads(document, row).items():
            chances[text_index_of(document).extents[element].kind] += chance
    extents, own = text_index_of(item.document).extents, _leads(*item)
    totals = {element: chances[extents[element].kind] + its for element, its in own.items()}
    best, next_best, *_ = (*sorted(totals.values(), reverse=True), 0, 0)
    is_clear = best >= max(PLAUSIBLE, CLEAR_LEAD * next_best)
    return max(totals, key=totals.__getitem__) if is_clear else None


def _leads(document: Document, row: Element | None) -> dict[Element, float]:
    known = document.derived(_no_leads_yet)
    if row not in known:
        question = Question(document, TITLE, concept_for(TITLE), row)
        known[row] = {
            answer.best.element: answer.share
            for answer in ranked(shortlist(question), facts_of(question))
            if answer.best.element is not None
            and answer.best.form == "element"
            and not answer.best.is_part
        }
    return known[row]


def _no_leads_yet(_: Document) -> dict[Element | None, dict[Element, float]]:
    return {}


def _headline(document: Document) -> Element | None:
    question = Question(document, TITLE, concept_for(TITLE))
    shown = [c for c in candidates_for(question) if c.is_visible and not c.is_part]
    likely = [c for c in shown if heading(question, c) or in_page_title(question, c) or c.keys]
    scored = score_all(question, likely or shown)
    return scored[0].candidate.element if scored and scored[0].is_plausible else None
