"""A page's `Extraction`, from the verification that decided it."""

from collections.abc import Mapping
from typing import Any

import pydantic

from yosoi_browser.contract.base import Contract
from yosoi_browser.discovery.findings import NO_RECORDS, NOTHING
from yosoi_browser.discovery.threads import opening_post
from yosoi_browser.extraction.records import describe, rows_of, validate
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.extraction.row_marks import row_marks
from yosoi_browser.extraction.verification import Check
from yosoi_browser.page.stand_ins.reasons import GATES, reason_for
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.more_rows import MORE_ROWS, has_more_rows
from yosoi_browser.pipeline.serving.redacting import redacted_extraction
from yosoi_browser.pipeline.serving.resolve import Choice, is_absent, is_unknown
from yosoi_browser.redaction.redactor import redact_url
from yosoi_browser.selectors.snapshot import CacheVerdict

OTHER_TEMPLATE = "the page is of another template, which the contract does not fit"
ABSENT = "not on this page"
MAX_CHANCE_IF_ABSENT = 0.3
CHANCE_OF_SEEING = 0.95
"""That a value which is on a page is among discovery's candidates."""


def reason_of(page: PageCapture) -> str | None:
    """Only a gate's reason quotes the page, for which its redacted HTML has to be parsed."""
    return reason_for(page.outcome, page.document if page.outcome in GATES else None)


def unusable(page: PageCapture, contract: type[Contract] | None) -> Extraction | None:
    """The extraction of a page that nothing may be read or learnt from, if this is one."""
    if contract is None:
        return Extraction(reason="no contract was given", fits=False)
    if page.ok:
        return None
    reason = f"the page is not the one asked for: {page.outcome} (status {page.status})"
    if why := reason_of(page):
        reason += f": {why}"
    result = FieldResult(verdict=CacheVerdict.STALE, reason=reason)
    fields = {field.name: result for field in contract.field_specs()}
    return Extraction(fields=fields, reason=reason, fits=False)


def extraction_of(
    page: PageCapture,
    contract: type[Contract],
    choice: Choice,
    notes: Mapping[str, dict[str, Any]],
    marks_rows: bool,
    **more: Any,
) -> Extraction:
    return redacted_extraction(page, _as_read(page, contract, choice, notes, marks_rows, more))


def _as_read(
    page: PageCapture,
    contract: type[Contract],
    choice: Choice,
    notes: Mapping[str, dict[str, Any]],
    marks_rows: bool,
    more: dict[str, Any],
) -> Extraction:
    verification = choice.verification
    fields = {
        name: _result(choice, check, notes.get(name, {}))
        for name, check in verification.checks.items()
    }
    if not choice.fits:
        return Extraction(fields=fields, reason=OTHER_TEMPLATE, fits=False, **more)
    url = page.url if page.is_redacted else redact_url(page.url)
    source = {"_url": url, "_template": verification.selector_set.id}
    records, rows, errors, rejected = [], [], [], []
    absent = [name for name, result in fields.items() if result.verdict is CacheVerdict.FRESH]
    checks = verification.checks.items()
    opening_posts = {name: opening_post(page.source, check.field) for name, check in checks}
    for row, values in rows_of(contract, verification, absent, opening_posts):
        try:
            records.append(validate(contract, values) | source)
            rows.append(row)
        except pydantic.ValidationError as error:
            errors.append(describe(error, fields))
            rejected.append(values)
    if records and not marks_rows and has_more_rows(verification):  # a list's crawl presses it
        more = more | {"warnings": (*more.get("warnings", ()), MORE_ROWS)}
    reason = None
    if not records:
        stale = (f"{n}: {r.reason}" for n, r in fields.items() if r.verdict is CacheVerdict.STALE)
        reason = errors[0] if errors else next(stale, "every field is empty")
    return Extraction(
        records=records,
        rows=row_marks(page.source, verification, rows) if marks_rows else (),
        fields=fields,
        errors=tuple(errors),
        rejected=tuple(rejected),
        reason=reason,
        selector_set=verification.selector_set.id,
        **more,
    )


def miss_of_other_pages(check: Check, miss: dict[str, Any]) -> dict[str, Any]:
    """Its reason may quote another page's text, and so has to say that it does."""
    if "reason" not in miss:  # the other page had the field, and nothing better was found
        return miss
    own = f"{check.result.reason}; not healed" if check.result.attempts else "not found"
    return miss | {"reason": f"{own} on pages like this one: {miss['reason']}"}


def _result(choice: Choice, check: Check, note: dict[str, Any]) -> FieldResult:
    result = check.result
    if "attempts" in note:
        note = note | {"attempts": tuple(dict.fromkeys((*note["attempts"], *result.attempts)))}
    if not choice.fits:
        why = f" ({note['reason']})" if "reason" in note and not check.served else ""
        return FieldResult(
            verdict=CacheVerdict.STALE,
            reason=OTHER_TEMPLATE + why,
            attempts=note.get("attempts", result.attempts),
            candidates=note.get("candidates", ()),
        )
    # A value that discovery saw and could not be sure of is not absent.
    nearest = max((candidate.score for candidate in note.get("candidates", ())), default=0.0)
    is_clear = nearest <= MAX_CHANCE_IF_ABSENT
    answer = {
        "verdict": CacheVerdict.FRESH,
        "confidence": round(CHANCE_OF_SEEING * (1 - nearest), 3),
    }
    is_missing = is_absent(choice, check) and not check.is_unreadable
    if is_missing and (is_clear or not check.field.required):
        known = choice.verification.selector_set.evidence_for(check.field.name).confidence
        note = note | answer | {"reason": ABSENT, "confidence": known}
    elif is_clear and is_unknown(choice, check) and _saw_nothing(check, note.get("reason", "")):
        note = note | answer
    return result.model_copy(update=note)


def _saw_nothing(check: Check, reason: str) -> bool:
    """Discovery is not asked for the members of a list that is not there."""
    return NOTHING in reason or NO_RECORDS in reason or (bool(check.field.within) and not reason)


def was_not_found(result: FieldResult) -> bool:
    """As opposed to served, or absent from a page of a template that has it elsewhere."""
    return result.selector is None and result.reason != ABSENT


def with_audit(extraction: Extraction) -> Extraction:
    """Each record also says how far it can be trusted."""
    results = extraction.fields.values()
    answered = [it.confidence for it in results if it.verdict is not CacheVerdict.STALE]
    unanswered = [
        f"{name} is STALE: {result.reason}"
        for name, result in extraction.fields.items()
        if result.verdict is CacheVerdict.STALE
    ]
    audit = {"_confidence": min(answered, default=0.0), "_doubts": extraction.doubts() + unanswered}
    records = [record | audit for record in extraction.records]
    return extraction.with_records(records, [it | audit for it in extraction.records_as_read])
