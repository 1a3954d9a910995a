"""Find selectors for fields: from their names, from an example, or from a memory of them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.ask import Ask, Scope
from yosoi_browser.discovery.concepts import concept_for
from yosoi_browser.discovery.deciding import by_evidence, by_example
from yosoi_browser.discovery.evidence_signals import heading, in_page_title
from yosoi_browser.discovery.findings import Finding, Wanted
from yosoi_browser.discovery.memory import usable
from yosoi_browser.discovery.pool import candidates_for
from yosoi_browser.discovery.ranking import score_all
from yosoi_browser.discovery.survey import survey_of
from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.matching import select

MOST_OTHER_PAGES = 6
MOST_OTHER_ROWS = 12
MOST_ROWS_TRIED = 4
MOST_ROWS_SEARCHED = 300
TITLE = FieldSpec(name="title", yosoi_type="title")
ENOUGH_FOR_A_HEADLINE = 2.0


def discover_fields(
    document: Document,
    wanted: Sequence[Wanted],
    *,
    rows: Sequence[Element] | None = None,
    siblings: Sequence[Document] = (),
) -> dict[str, Finding]:
    """A finding for each field, by name. `rows` are the elements that the fields are read in, and
    `siblings` are other pages of the same template."""
    pages = [(other, None) for other in siblings[:MOST_OTHER_PAGES] if other.html != document.html]
    findings = {
        one.field.name: _find(document, one, None, pages)
        if rows is None
        else _in_rows(document, one, rows)
        for one in wanted
    }
    return {one.field.name: _unless_taken(one, findings) for one in wanted}


def ask_for(
    document: Document, wanted: Wanted, scope: Element | None, others: Sequence[Scope] = ()
) -> Ask:
    memory = usable(wanted.memory, wanted.old) if wanted.example is None else {}
    concept = concept_for(wanted.field, memory.get("concept"))
    headline = document.derived(_headline) if scope is None else None
    ask = Ask(document, wanted.field, concept, scope, tuple(others), memory, headline)
    if memory and wanted.old and wanted.old.primary:
        with suppress(InvalidSelectorError):
            matches = select(document, wanted.old.primary, scope)
            ask.still_matched = frozenset(match.element for match in matches if match.is_element)
    return ask


def _find(
    document: Document, wanted: Wanted, scope: Element | None, others: Sequence[Scope]
) -> Finding:
    ask = ask_for(document, wanted, scope, others)
    return by_evidence(ask) if wanted.example is None else by_example(ask, wanted.example)


def _in_rows(document: Document, wanted: Wanted, rows: Sequence[Element]) -> Finding:
    """Found in one row, and checked against others."""
    rows = [row for row in rows if row in survey_of(document).extents]
    spread = rows[:: 1 + len(rows) // (2 * MOST_OTHER_ROWS)][:MOST_OTHER_ROWS]
    refusal = None
    for row in _typical(document, rows) if wanted.example is None else rows[:MOST_ROWS_SEARCHED]:
        finding = _find(document, wanted, row, [(document, o) for o in spread if o is not row])
        if finding.selectors:
            return finding
        refusal = refusal or finding
    return refusal or Finding(reason="the root matches no rows")


def _typical(document: Document, rows: list[Element]) -> list[Element]:
    """A row of each size, the usual size first: an optional field is only in some."""
    extents = survey_of(document).extents
    first = {extents[row].text_nodes: row for row in reversed(rows)}
    sizes = Counter(extents[row].text_nodes for row in rows)
    return [first[size] for size, _ in sizes.most_common(MOST_ROWS_TRIED)]


def _headline(document: Document) -> Element | None:
    ask = Ask(document, TITLE, concept_for(TITLE))
    shown = [c for c in candidates_for(ask) if c.is_visible and not c.is_part]
    scored = score_all(
        ask, [c for c in shown if heading(ask, c) or in_page_title(ask, c) or c.keys] or shown
    )
    enough = scored and scored[0].score >= ENOUGH_FOR_A_HEADLINE
    return scored[0].candidate.element if enough else None


def _unless_taken(wanted: Wanted, findings: dict[str, Finding]) -> Finding:
    """One element is seldom two different things, and goes to the field that is surer of it."""
    finding = findings[wanted.field.name]
    if finding.selectors is None or wanted.example is not None:
        return finding
    meaning = finding.memory.get("concept", wanted.field.name)
    for name, other in findings.items():
        same = other.selectors is not None and other.selectors.primary == finding.selectors.primary
        surer = other.confidence > finding.confidence + 0.1
        if same and surer and other.memory.get("concept", name) != meaning:
            reason = f"its best match, {finding.selectors.primary}, is the {name}"
            return Finding(reason=reason, attempts=finding.attempts, candidates=finding.candidates)
    return finding
