"""Find selectors for fields: from their names, from an example, or from a memory of them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.pool import candidates_for
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.features.evidence_signals import heading, in_page_title
from yosoi_browser.discovery.field_context import FieldContext, Scope
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.healing.memory import usable
from yosoi_browser.discovery.ranking.deciding import by_evidence, by_example
from yosoi_browser.discovery.ranking.scoring import score_all
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.matching import select

MAX_OTHER_PAGES = 6
MAX_OTHER_ROWS = 12
MAX_ROWS_TRIED = 4
MAX_ROWS_SEARCHED = 300
TITLE = FieldSpec(name="title", yosoi_type="title")


def discover_fields(
    document: Document,
    wanted: Sequence[FieldQuery],
    *,
    rows: Sequence[Element] | None = None,
    siblings: Sequence[Document] = (),
) -> dict[str, Finding]:
    """A finding for each field, by name. `rows` are the elements that the fields are read in, and
    `siblings` are other pages of the same template."""
    pages = [(other, None) for other in siblings[:MAX_OTHER_PAGES] if other.html != document.html]
    findings = {
        one.field.name: _find(document, one, None, pages)
        if rows is None
        else _in_rows(document, one, rows)
        for one in wanted
    }
    return {one.field.name: _unless_taken(one, findings) for one in wanted}


def ask_for(
    document: Document, wanted: FieldQuery, scope: Element | None, others: Sequence[Scope] = ()
) -> FieldContext:
    memory = usable(wanted.memory, wanted.old) if wanted.example is None else {}
    in_a_comment = scope is not None and "comments" in regions_of(document, scope)
    concept = concept_for(wanted.field, memory.get("concept"), in_a_comment=in_a_comment)
    headline = headline_of(document) if scope is None else None
    context = FieldContext(document, wanted.field, concept, scope, tuple(others), memory, headline)
    if memory and wanted.old and wanted.old.primary:
        with suppress(InvalidSelectorError):
            matches = select(document, wanted.old.primary, scope)
            context.still_matched = frozenset(
                match.element for match in matches if match.is_element
            )
    return context


def _find(
    document: Document, wanted: FieldQuery, scope: Element | None, others: Sequence[Scope]
) -> Finding:
    context = ask_for(document, wanted, scope, others)
    return by_evidence(context) if wanted.example is None else by_example(context, wanted.example)


def _in_rows(document: Document, wanted: FieldQuery, rows: Sequence[Element]) -> Finding:
    """Found in one row, and checked against others."""
    rows = [row for row in rows if row in text_index_of(document).extents]
    text_index_of(document).rows = frozenset(rows)
    refusal = None
    for row in _typical(document, rows) if wanted.example is None else rows[:MAX_ROWS_SEARCHED]:
        finding = find_in_row(document, wanted, row, rows)
        if finding.selectors:
            return finding
        refusal = refusal or finding
    return refusal or Finding(reason="the root matches no rows")


def find_in_row(
    document: Document, wanted: FieldQuery, row: Element, rows: Sequence[Element]
) -> Finding:
    spread = rows[:: 1 + len(rows) // (2 * MAX_OTHER_ROWS)][:MAX_OTHER_ROWS]
    return _find(document, wanted, row, [(document, it) for it in spread if it is not row])


def _typical(document: Document, rows: list[Element]) -> list[Element]:
    """A row of each make-up, the usual one first: an optional field is only in some."""
    index = text_index_of(document)
    kinds = {
        row: frozenset(index.extents[part].kind for part in index.inside(row))
        for row in rows[:MAX_ROWS_SEARCHED]
    }
    first = {kind: row for row, kind in reversed(kinds.items())}
    return [first[kind] for kind, _ in Counter(kinds.values()).most_common(MAX_ROWS_TRIED)]


def headline_of(document: Document) -> Element | None:
    return document.derived(_headline)


def _headline(document: Document) -> Element | None:
    context = FieldContext(document, TITLE, concept_for(TITLE))
    shown = [c for c in candidates_for(context) if c.is_visible and not c.is_part]
    scored = score_all(
        context,
        [c for c in shown if heading(context, c) or in_page_title(context, c) or c.keys] or shown,
    )
    return scored[0].candidate.element if scored and scored[0].is_plausible else None


def _unless_taken(wanted: FieldQuery, findings: dict[str, Finding]) -> Finding:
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
