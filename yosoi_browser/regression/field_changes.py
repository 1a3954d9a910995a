"""What has become of a recorded page's fields: their selectors, their values and their rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from yosoi_browser.contract.constraints import broken_constraints, values_at
from yosoi_browser.differences.values import is_as_stored
from yosoi_browser.differences.wording import excerpts, from_and_to
from yosoi_browser.extraction.results import FieldResult
from yosoi_browser.regression.changes import Change, Kind, PageReport
from yosoi_browser.regression.reading import PageReading
from yosoi_browser.replay.files.session import Expected
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.snapshot import CacheVerdict

MAX_ROWS_SHOWN = 10
NO_RECORD = object()


def broken_fields(expected: Expected, reading: PageReading) -> list[str]:
    """Those that were read when the page was recorded, and now are not, or only by a fallback.
    How sure a reading is may change with this package, and says nothing about the site."""
    broken = []
    for name, verdict in expected.verdicts.items():
        result = reading.extraction.fields.get(name)
        if result is None or verdict == CacheVerdict.STALE:
            continue
        falls_back = name in (reading.values.fallbacks or ()) and not expected.fell_back(name)
        if falls_back or result.verdict is CacheVerdict.STALE:
            broken.append(name)
    if reading.extraction.fits:
        return broken
    # No field of such a page is served, though the selectors of some still work.
    return [name for name in broken if not _has_verified(reading.extraction.fields[name])] or broken


def field_changes(
    subjects: Sequence[str], expected: Expected, reading: PageReading, *, live: bool
) -> Iterator[Change]:
    selector_changes = list(_selector_changes(expected, reading, live))
    yield from selector_changes
    blamed = {change.subject for change in selector_changes if change.failed}
    # A record that lost a required field is dropped whole, which is not its other fields' fault.
    if blamed and len(reading.records) < len(expected.records):
        return
    for subject in subjects:
        yield from _value_changes(subject, expected, reading, failed=not live)


def constraint_changes(expected: Expected, reading: PageReading) -> Iterator[Change]:
    known = {
        (name, rule) for name, rule, _ in broken_constraints(expected.constraints, expected.records)
    }
    for name, rule, value in broken_constraints(expected.constraints, reading.records):
        if (name, rule) not in known:
            detail = f"it is {excerpts(value)[0] or 'empty'}"
            message = f"{name} must {rule}"
            yield Change(name.partition(".")[0], "constraint", True, message, None, value, detail)


def price_changes(expected: Expected, reading: PageReading, *, failed: bool) -> Iterator[Change]:
    """A new item that is free is content. An item that had a price must keep one."""
    for name in reading.price_fields:
        subject = name.partition(".")[0]
        by_others = {_without(subject, record): record for record in expected.records}
        pairs = [(expected.records, reading.records)]
        for record in reading.records:
            if earlier := by_others.get(_without(subject, record)):
                pairs.append(([earlier], [record]))
        for before, now in pairs:
            old, new = values_at(before, name), values_at(now, name)
            if any(map(_is_positive, old)) and new and not any(map(_is_positive, new)):
                message, detail = f"{name} fell to zero", from_and_to(old[0], new[0])
                yield Change(subject, "health", failed, message, old[0], new[0], detail)
                break


def fail_fields_lost_everywhere(reports: Sequence[PageReport]) -> None:
    """An optional value that one page lost is content. If all lost it, its selector broke."""
    of_a_field = defaultdict(list)
    for report in reports:
        for name in report.subjects[2:] if report.reading else ():
            # Two contracts may each have a field of this name.
            of_a_field[name, frozenset(report.subjects)].append(report)
    for (name, _), pages in of_a_field.items():
        losers = [page for page in pages if any(it.expected for it in page.changes_of(name))]
        if len(losers) < 2 or any(_has_a_value(page, name) for page in pages):
            continue
        message = f"{name} is gone from all of the {len(losers)} pages that had it"
        for page in losers:
            if not any(change.failed for change in page.changes_of(name)):
                page.changes.append(Change(name, "selector", True, message))


def _has_a_value(report: PageReport, name: str) -> bool:
    records = report.reading.values.records if report.reading else ()
    return any(record.get(name) not in (None, []) for record in records)


def _has_verified(result: FieldResult) -> bool:
    return any(attempt.failure is None for attempt in result.attempts)


def _without(name: str, record: dict[str, Any]) -> str:
    """What says which item a record is of. With no other field, no two records are of one."""
    return repr([value for key, value in record.items() if key != name] or id(record))


def _is_positive(price: Any) -> bool:
    """A price that the contract keeps as text counts as one."""
    try:
        return float(price) > 0
    except (TypeError, ValueError):
        return True


def _selector_changes(expected: Expected, reading: PageReading, live: bool) -> Iterator[Change]:
    actual = reading.values
    for name in broken_fields(expected, reading):
        yield _broken_selector(name, expected, reading)
    for name in expected.verdicts | actual.verdicts:
        subject = name.partition(".")[0]
        old, new = expected.verdicts.get(name), actual.verdicts.get(name)
        if new is None:
            yield Change(subject, "selector", True, f"{name} is not in the contract", old, new)
        elif old in (None, CacheVerdict.STALE) and old != new:
            kind: Kind = "content" if live else "selector"
            yield Change(subject, kind, not live, f"{name} is now {new}", old, new)
        old_slots, new_slots = (_slots(page, name) for page in (expected, actual))
        if old_slots and new_slots and old_slots != new_slots:
            message = f"the contract pins another selector for {name} than the page's file has"
            detail = from_and_to(old_slots, new_slots)
            yield Change(subject, "selector", True, message, old_slots, new_slots, detail)


def _broken_selector(name: str, expected: Expected, reading: PageReading) -> Change:
    result, subject = reading.extraction.fields[name], name.partition(".")[0]
    old = FieldSelectors.model_validate(expected.selectors.get(name, {})).primary
    found = reading.found_again.fields.get(name) if reading.found_again else None
    new = result.selector or (found.selector if found else None)
    if old and new and old.value != new:
        message = f"{name} moved from {old.value} to {new}"
        return Change(subject, "selector", True, message, old.value, new)
    message = f"{name} is no longer read at {old.value}" if old else f"{name} is no longer read"
    why = next((attempt.failure for attempt in result.attempts), None) or result.reason
    return Change(subject, "selector", True, message, expected.verdicts[name], result.verdict, why)


def _value_changes(
    name: str, expected: Expected, reading: PageReading, *, failed: bool
) -> Iterator[Change]:
    if not any(name in record for record in (*expected.records, *reading.records)):
        return
    old = [record.get(name) for record in expected.records]
    new = [record.get(name) for record in reading.records]
    if old and not new:
        was, why = old[0] if len(old) == 1 else old[:3], reading.extraction.reason or ""
        yield Change(name, "selector", True, "the page gives no record", was, None, why)
        return
    # What is taken for a secret today may not have been when the page was recorded.
    as_read = [record.get(name) for record in reading.extraction.records_as_read]
    rows = enumerate(zip_longest(old, new, as_read, fillvalue=NO_RECORD), 1)
    differing = [
        (row, before, now)
        for row, (before, now, read) in rows
        if not (is_as_stored(before, now) or is_as_stored(before, read))
    ]
    message = f"{name} changed"
    for row, before, now in differing[:MAX_ROWS_SHOWN]:
        was, is_now = (None if value is NO_RECORD else value for value in (before, now))
        where = f"record {row}: " if max(len(old), len(new)) > 1 else ""
        yield Change(
            name, "content", failed, message, was, is_now, where + from_and_to(was, is_now)
        )
    if rest := differing[MAX_ROWS_SHOWN:]:
        yield Change(name, "content", failed, message, detail=f"{len(rest)} more records differ")


def _slots(page: Expected, name: str) -> list[str]:
    return [str(it) for it in FieldSelectors.model_validate(page.selectors.get(name, {})).entries]
