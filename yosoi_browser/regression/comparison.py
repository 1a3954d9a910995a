"""How a page differs from what its session expects, and which differences are failures."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.differences.text import TextChange
from yosoi_browser.differences.values import is_as_stored
from yosoi_browser.fingerprint import LAYERS, PageFingerprint, group_templates, weighted_jaccard
from yosoi_browser.fingerprint.rebuilds import hashed_in_either, with_classes_renamed
from yosoi_browser.redaction.redactor import redact_message
from yosoi_browser.regression.reading import PageReading
from yosoi_browser.replay.files.session import Expected
from yosoi_browser.selectors.snapshot import CacheVerdict

Kind: TypeAlias = Literal["load", "template", "selector", "content", "loss"]

# A field's name cannot hold a hyphen, so these two never clash with one.
LOAD, FINGERPRINT = "page-load", "page-fingerprint"
# A replay as a rule gives the very same layers. The rest is for a new version of the browser, and
# for a class that an animation had yet to take off.
LEAST_REPLAYED_SIMILARITY = 0.9
# Grouping counts an equal URL in favour of one template, which it is not below these.
LEAST_SKELETON, LEAST_SKELETON_OF_A_THIN_PAGE = 0.25, 0.5
MAX_ROWS_SHOWN = 10
MAX_FEATURES_SHOWN = 4
SLOTS = ("primary", "fallback", "tertiary")
NO_RECORD = object()


@dataclass(frozen=True)
class Change:
    subject: str
    """A field of the contract, `LOAD` or `FINGERPRINT`."""
    kind: Kind
    failed: bool
    message: str
    expected: Any = None
    actual: Any = None


@dataclass
class PageReport:
    name: str
    url: str
    subjects: list[str]
    changes: list[Change] = field(default_factory=list)
    layers: dict[str, float] = field(default_factory=dict)
    """Each layer's weighted similarity with the recorded one."""
    misses: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    gained: list[str] = field(default_factory=list)
    """Controls, landmarks, security headers and calls, in a person's words."""
    reading: PageReading | None = None
    """None if the page could not be loaded."""
    updated: bool = False
    is_as_stored: bool = False
    """An update found nothing to write."""
    unsteady: bool = False
    """The first replay differed and the second did not: the page's scripts race each other."""

    @property
    def failed(self) -> bool:
        return any(change.failed for change in self.changes)

    def changes_of(self, subject: str) -> list[Change]:
        """A page that did not load fails all its subjects, since none was checked."""
        return [item for item in self.changes if item.subject == subject or self.reading is None]


def subjects_of(*pages: Expected) -> list[str]:
    verdicts = (name.partition(".")[0] for page in pages for name in page.verdicts)
    values = (name for page in pages for record in page.records for name in record)
    return list(dict.fromkeys([LOAD, FINGERPRINT, *verdicts, *values]))


def compare_page(name: str, expected: Expected, reading: PageReading, *, live: bool) -> PageReport:
    """In a replay nothing may change. On the `live` site, content may."""
    report = PageReport(name, expected.url, subjects_of(expected, reading.values), reading=reading)
    report.changes += _load_changes(expected, reading.values, live)
    report.changes += _fingerprint_changes(expected, reading.values, report.layers, live)
    selector_changes = list(_selector_changes(expected, reading, live))
    report.changes += selector_changes
    # A record that lost a required field is dropped whole, which is not its other fields' fault.
    blamed = {change.subject for change in selector_changes if change.failed}
    dropped = len(reading.values.records) < len(expected.records)
    for subject in report.subjects[2:]:
        if not (blamed and dropped) or subject in blamed:
            broken = subject in blamed
            report.changes += _value_changes(subject, expected, reading, not live or broken)
    return report


def add_losses(report: PageReport, expected: Expected, ignored: Ignored, *, strict: bool) -> None:
    """What the page has lost and gained, ahead of the layers. With `strict`, a loss fails it."""
    if not report.reading or expected.inventory is None:
        return
    if report.reading.values.outcome != expected.outcome:
        return  # another page lacks everything, and has failed as such
    old, new = (Inventory.from_json(it.inventory or {}) for it in (expected, report.reading.values))
    report.lost, report.gained = ignored.others(old.lost_in(new)), ignored.others(new.lost_in(old))
    report.changes[:0] = [
        *(Change(FINGERPRINT, "loss", strict, f"lost {phrase}") for phrase in report.lost),
        *(Change(FINGERPRINT, "content", False, f"gained {phrase}") for phrase in report.gained),
    ]


def add_text_changes(report: PageReport, changes: list[TextChange]) -> None:
    report.changes += map(_text_change, changes[:MAX_ROWS_SHOWN])
    if rest := changes[MAX_ROWS_SHOWN:]:
        report.changes.append(Change(LOAD, "content", True, f"{len(rest)} more places differ"))


def _load_changes(expected: Expected, actual: Expected, live: bool) -> Iterator[Change]:
    for name in ("status", "outcome", "final_url"):
        old, new = getattr(expected, name), getattr(actual, name)
        if not is_as_stored(old, new):
            failed = not live or name == "outcome"
            yield Change(LOAD, "load", failed, f"{name} changed", old, new)


def _fingerprint_changes(
    expected: Expected, actual: Expected, scores: dict[str, float], live: bool
) -> Iterator[Change]:
    old, new = (PageFingerprint.from_json(page.fingerprint) for page in (expected, actual))
    hashed = hashed_in_either(old, new) if live else {}
    old, new = (with_classes_renamed(each, hashed) for each in (old, new))
    is_other_template = live and _is_other_template(expected.url, old, new)
    for layer, attribute, *_ in LAYERS:
        before, now = getattr(old, attribute), getattr(new, attribute)
        score = scores[layer] = round(weighted_jaccard(before, now, layer=layer), 3)
        if before == now:
            continue
        failed = is_other_template if live else score < LEAST_REPLAYED_SIMILARITY
        gone, added = (sorted(only)[:MAX_FEATURES_SHOWN] for only in (before - now, now - before))
        counts = f"{len(before - now)} features gone, {len(now - before)} new"
        message = f"{layer} layer is {score:.0%} alike: {counts}"
        yield Change(FINGERPRINT, "template" if failed else "content", failed, message, gone, added)


def _is_other_template(url: str, old: PageFingerprint, new: PageFingerprint) -> bool:
    """By grouping, since `same_shape` takes one page with more content for another template."""
    skeleton = weighted_jaccard(old.skeleton, new.skeleton, layer="skeleton")
    if old.degenerate or new.degenerate:
        return skeleton < LEAST_SKELETON_OF_A_THIN_PAGE
    return skeleton < LEAST_SKELETON or len(group_templates([(url, old), (url, new)])) > 1


def _selector_changes(expected: Expected, reading: PageReading, live: bool) -> Iterator[Change]:
    actual = reading.values
    for name in expected.verdicts | actual.verdicts:
        subject, result = name.partition(".")[0], reading.extraction.fields.get(name)
        old, new = expected.verdicts.get(name), actual.verdicts.get(name)
        if old != new:
            broken = new == CacheVerdict.STALE or (result and result.slot not in (None, "primary"))
            failed = not live or result is None or (bool(broken) and old != CacheVerdict.STALE)
            tried = [str(attempt) for attempt in result.attempts] if result else []
            why = "; ".join(tried) or (result.reason if result else "not in the contract")
            if result and not reading.extraction.fits and tried:
                why = f"{result.reason}; {why}"
            kind: Kind = "selector" if failed else "content"
            yield Change(subject, kind, failed, f"verdict of {name} changed: {why}", old, new)
        old_slots, new_slots = (_slots(page.selectors.get(name)) for page in (expected, actual))
        if old_slots and new_slots and old_slots != new_slots:
            message = f"the contract pins another selector for {name} than the page's file has"
            yield Change(subject, "selector", True, message, old_slots, new_slots)


def _value_changes(
    name: str, expected: Expected, reading: PageReading, failed: bool
) -> Iterator[Change]:
    old, new = ([r.get(name) for r in page.records] for page in (expected, reading.values))
    if not any(name in record for record in (*expected.records, *reading.values.records)):
        return
    if old and not new:
        message = f"no record: {reading.extraction.reason}"
        yield Change(name, "selector", True, message, old[0] if len(old) == 1 else old[:3])
        return
    # What is taken for a secret today may not have been when the page was recorded.
    as_read = [record.get(name) for record in reading.extraction.records_as_read]
    rows = enumerate(zip_longest(old, new, as_read, fillvalue=NO_RECORD), 1)
    differing = [
        (row, before, now)
        for row, (before, now, read) in rows
        if not (is_as_stored(before, now) or is_as_stored(before, read))
    ]
    for row, before, now in differing[:MAX_ROWS_SHOWN]:
        where = f"record {row}" if max(len(old), len(new)) > 1 else "value"
        what = "is new" if before is NO_RECORD else "is gone" if now is NO_RECORD else "changed"
        values = (None if value is NO_RECORD else value for value in (before, now))
        yield Change(name, "content", failed, f"{where} {what}", *values)
    if rest := differing[MAX_ROWS_SHOWN:]:
        yield Change(name, "content", failed, f"{len(rest)} more records differ")


def _slots(snapshot: Any) -> list[Any]:
    return [snapshot[slot] for slot in SLOTS if snapshot.get(slot)] if snapshot else []


def _text_change(change: TextChange) -> Change:
    live, replayed = (
        redact_message(f"{change.before}{text}{change.after}".strip())
        for text in (change.live, change.replayed)
    )
    return Change(LOAD, "content", True, "the replay shows another text", live, replayed)
