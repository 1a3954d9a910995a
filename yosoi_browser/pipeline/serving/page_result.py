"""A page's `Extraction`, from the verification that decided it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import pydantic

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.named_fields import without_requiring
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.discovery.posts import opening_post
from yosoi_browser.extraction.items import Scope
from yosoi_browser.extraction.records import describe, rows_of, validate
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.extraction.row_marks import row_marks
from yosoi_browser.extraction.verification import Check, Outcome, Verification
from yosoi_browser.page.stand_ins.reasons import GATES, reason_for
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.fit import Choice, is_complete
from yosoi_browser.pipeline.serving.more_rows import MORE_ROWS, has_more_rows
from yosoi_browser.pipeline.serving.redacting import redacted_extraction
from yosoi_browser.redaction.redactor import redact_message
from yosoi_browser.selectors.snapshot import CacheVerdict

OTHER_TEMPLATE = "the page is of another template, which the contract does not fit"
ABSENT = "not on this page"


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


def was_not_found(result: FieldResult) -> bool:
    """As opposed to served, or absent from a page of a template that has it elsewhere."""
    return result.selector is None and result.reason != ABSENT


@dataclass(frozen=True)
class PageReader:
    contract: type[Contract]
    may_lack: frozenset[str]
    """The required fields that a record may be without, since no page has them."""
    marks_rows: bool
    audit: bool

    def extraction(self, page: PageCapture, choice: Choice, **more: Any) -> Extraction:
        checks = choice.verification.checks
        if choice.fits:
            extraction = self._as_read(page, choice.verification, more)
        else:
            fields = {name: _of_another_template(check) for name, check in checks.items()}
            extraction = Extraction(fields=fields, reason=OTHER_TEMPLATE, fits=False, **more)
        return redacted_extraction(page, extraction)

    def _as_read(
        self, page: PageCapture, verification: Verification, more: dict[str, Any]
    ) -> Extraction:
        checks, set_id = verification.checks, verification.selector_set.id
        is_whole = is_complete(verification, self.may_lack)
        fields = {name: _result(verification, check, is_whole) for name, check in checks.items()}
        contract = without_requiring(self.contract, self.may_lack) if is_whole else self.contract
        source = {
            "_url": page.url if page.is_redacted else redact_message(page.url),
            "_template": set_id,
        }
        absent = [name for name, result in fields.items() if result.verdict is CacheVerdict.FRESH]
        posts = {name: opening_post(page.source, check.field) for name, check in checks.items()}
        doubts = _doubts_by_row(verification, fields)
        records, rows, errors, rejected = [], [], [], []
        for row, values in rows_of(self.contract, verification, absent, posts):
            try:
                record = validate(contract, values)
            except pydantic.ValidationError as error:
                errors.append(describe(error, fields))
                rejected.append(values)
                continue
            its_doubts = [*dict.fromkeys((*doubts[None], *doubts[row]))]
            records.append(record | source | self._trust(verification, fields, row, its_doubts))
            rows.append(row)
        warnings = [*more.pop("warnings", ()), *_left_out(verification)]
        if records and not self.marks_rows and has_more_rows(verification):
            warnings.append(MORE_ROWS)  # a list's crawl presses the button
        return Extraction(
            records=records,
            rows=row_marks(page.source, verification, rows) if self.marks_rows else (),
            fields=fields,
            errors=tuple(errors),
            rejected=tuple(rejected),
            left_out=sum(len(check.left_out) for check in checks.values()),
            warnings=tuple(warnings),
            reason=None if records else errors[0] if errors else _why_empty(verification, fields),
            selector_set=set_id,
            **more,
        )

    def _trust(
        self,
        verification: Verification,
        fields: dict[str, FieldResult],
        row: Scope,
        doubts: list[str],
    ) -> dict[str, Any]:
        """A doubted record always says so. An audit adds the chance of its least sure field."""
        if not self.audit:
            return {"_doubts": doubts} if doubts else {}
        chances = []
        for name, result in fields.items():
            decision = verification.checks[name].decisions.get(row)
            if row is not None and decision and decision.reading:
                chances.append(round(decision.chance, 3))
            elif result.verdict is not CacheVerdict.STALE:
                chances.append(result.confidence)
        return {"_confidence": min(chances, default=0.0), "_doubts": doubts}


def _of_another_template(check: Check) -> FieldResult:
    result = check.result
    is_a_miss = not check.served and check.outcomes - {Outcome.PENDING}
    reason = f"{OTHER_TEMPLATE} ({result.reason})" if is_a_miss else OTHER_TEMPLATE
    kept = {"attempts": result.attempts, "candidates": result.candidates}
    return FieldResult(verdict=CacheVerdict.STALE, reason=reason).model_copy(update=kept)


def _result(verification: Verification, check: Check, is_whole: bool) -> FieldResult:
    """A field that may be absent, and is, is no failure on a page that gives a record."""
    field, snapshot = check.field, verification.selector_set.snapshots.get(check.field.name)
    if _is_an_empty_list(verification):
        is_no_failure = ROOT in (field.name, field.within) or not check.decisions
    else:
        is_no_failure = is_whole and (field.may_be_absent or not check.decisions)
    if check.served or not (check.is_absent and is_no_failure):
        return check.result
    answer = {
        "verdict": CacheVerdict.FRESH,
        "confidence": round(min((one.chance for one in check.decisions.values()), default=1), 3),
        "reason": ABSENT if snapshot else check.result.reason,
    }
    return check.result.model_copy(update=answer)


def _is_an_empty_list(verification: Verification) -> bool:
    """Whether a page of a known list has no rows, and nothing else that could be them."""
    snapshot = verification.selector_set.snapshots.get(ROOT)
    if snapshot is None or snapshot.source != "discovered" or ROOT not in verification.checks:
        return False
    return verification.checks[ROOT].is_absent


def _doubts_by_row(
    verification: Verification, fields: dict[str, FieldResult]
) -> dict[Scope, list[str]]:
    """By the row of the record that they are about. Those under None are about every record."""
    records = set(verification.rows(ROOT)) if ROOT in verification.checks else set()
    doubts: dict[Scope, list[str]] = defaultdict(list)
    for name, check in verification.checks.items():
        result = fields[name]
        if result.verdict is CacheVerdict.STALE:
            doubts[None].append(f"{name} is STALE: {result.reason}")
        elif result.quarantined:
            doubts[None].append(f"{name} is quarantined: {result.reason}")
        elif result.verdict is CacheVerdict.DEGRADED:
            doubted = ((row, one) for row, one in check.decisions.items() if one.is_doubted)
            for row, decision in doubted:
                line = () if row is None else (row, *row.iterancestors())
                record = next((above for above in line if above in records), None)
                verdict = "DEGRADED" if decision.reading else "STALE"
                doubts[record].append(f"{name} is {verdict}: {decision.reason}")
    return doubts


def _left_out(verification: Verification) -> list[str]:
    warnings = []
    for name, check in verification.checks.items():
        if kinds := Counter(check.left_out):
            which = ", ".join(f"{kind}: {count}" for kind, count in kinds.items())
            warnings.append(f"{name} also matches what is no record, which is left out ({which})")
    return warnings


def _why_empty(verification: Verification, fields: dict[str, FieldResult]) -> str:
    if _is_an_empty_list(verification):
        return "the list has no rows"
    stale = [name for name, result in fields.items() if result.verdict is CacheVerdict.STALE]
    checks = verification.checks
    searched = [name for name in stale if checks[name].outcomes - {Outcome.PENDING}]
    return next(
        (f"{name}: {fields[name].reason}" for name in searched or stale), "every field is empty"
    )
