"""A page's `Extraction`, from the verification that decided it."""

from collections.abc import Mapping
from typing import Any

import pydantic

from yosoi_browser.contract.base import Contract
from yosoi_browser.extraction.records import describe, rows_of, validate
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.extraction.verification import Check
from yosoi_browser.page.stand_ins.reasons import GATES, reason_for
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.redacting import redacted_extraction
from yosoi_browser.pipeline.resolve import Choice, is_absent
from yosoi_browser.redaction.redactor import redact_url
from yosoi_browser.selectors.snapshot import CacheVerdict

OTHER_TEMPLATE = "the page is of another template, which the contract does not fit"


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
    **more: Any,
) -> Extraction:
    """`notes` says, by field, what discovery has to add to the verification's result."""
    return redacted_extraction(page, _as_read(page, contract, choice, notes, more))


def _as_read(
    page: PageCapture,
    contract: type[Contract],
    choice: Choice,
    notes: Mapping[str, dict[str, Any]],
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
    records, errors, rejected = [], [], []
    for values in rows_of(contract, verification):
        try:
            records.append(validate(contract, values) | source)
        except pydantic.ValidationError as error:
            errors.append(describe(error, fields))
            rejected.append(values)
    reason = None
    if not records:
        stale = (f"{n}: {r.reason}" for n, r in fields.items() if r.verdict is CacheVerdict.STALE)
        reason = errors[0] if errors else next(stale, "every field is empty")
    return Extraction(
        records=records,
        fields=fields,
        errors=tuple(errors),
        rejected=tuple(rejected),
        reason=reason,
        selector_set=verification.selector_set.id,
        **more,
    )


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
    if is_absent(choice, check):
        note = note | {"verdict": CacheVerdict.FRESH, "reason": "optional, and not on this page"}
    return result.model_copy(update=note)
