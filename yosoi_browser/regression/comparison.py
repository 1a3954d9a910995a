"""How a page differs from what its session expects, and which differences are failures."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.inventory import Inventory, without_transport_headers
from yosoi_browser.differences.text import TextChange
from yosoi_browser.differences.values import is_as_stored
from yosoi_browser.differences.wording import excerpts, from_and_to
from yosoi_browser.fingerprint import LAYERS, PageFingerprint, group_templates, weighted_jaccard
from yosoi_browser.fingerprint.rebuilds import hashed_in_either, with_classes_renamed
from yosoi_browser.redaction.redactor import redact_message
from yosoi_browser.regression.changes import (
    FINGERPRINT,
    LOAD,
    Change,
    PageReport,
    inventory_changes,
)
from yosoi_browser.regression.field_changes import (
    MAX_ROWS_SHOWN,
    constraint_changes,
    field_changes,
    price_changes,
)
from yosoi_browser.regression.reading import PageReading
from yosoi_browser.replay.files.session import Expected

# A replay as a rule gives the very same layers. The rest is for a new version of the browser, and
# for a class that an animation had yet to take off.
LEAST_REPLAYED_SIMILARITY = 0.9
# Grouping counts an equal URL in favour of one template, which it is not below these.
LEAST_SKELETON, LEAST_SKELETON_OF_A_THIN_PAGE = 0.25, 0.5
# What matters of these on a live page is said by its inventory.
LAYERS_OF_TRAFFIC = ("network", "endpoint")
MAX_FEATURES_SHOWN = 4


@dataclass(frozen=True)
class Gate:
    """With `strict`, a loss and worse health fail a page."""

    strict: bool = False
    ignored: Ignored = field(default_factory=Ignored)


def subjects_of(*pages: Expected) -> list[str]:
    verdicts = (name.partition(".")[0] for page in pages for name in page.verdicts)
    values = (name for page in pages for record in page.records for name in record)
    return list(dict.fromkeys([LOAD, FINGERPRINT, *verdicts, *values]))


def compare_page(
    name: str, expected: Expected, reading: PageReading, gate: Gate, *, live: bool
) -> PageReport:
    """In a replay nothing may change. On the `live` site, content may."""
    actual = reading.values
    report = PageReport(name, expected.url, subjects_of(expected, actual), reading=reading)
    report.changes += _load_changes(expected, actual, live)
    _add_inventory_changes(report, expected, actual, gate, live)
    # Another page differs in everything, and has failed as such.
    if live and actual.outcome not in ("ok", expected.outcome):
        return report
    report.changes += _fingerprint_changes(expected, actual, report.layers, live)
    report.changes += field_changes(report.subjects[2:], expected, reading, live=live)
    if live:
        broken = [
            *constraint_changes(expected, reading),
            *price_changes(expected, reading, failed=gate.strict),
        ]
        report.changes += [it for it in broken if not gate.ignored.covers_phrase(it.message)]
    return report


def add_text_changes(report: PageReport, changes: list[TextChange]) -> None:
    report.changes += map(_text_change, changes[:MAX_ROWS_SHOWN])
    if rest := changes[MAX_ROWS_SHOWN:]:
        report.changes.append(Change(LOAD, "content", True, f"{len(rest)} more places differ"))


def _add_inventory_changes(
    report: PageReport, expected: Expected, actual: Expected, gate: Gate, live: bool
) -> None:
    if expected.inventory is None:
        return
    old, new = Inventory.from_json(expected.inventory), Inventory.from_json(actual.inventory or {})
    if new.health and not live:  # a request that got no answer is a miss of the recording
        answered = tuple(request for request in new.health.failed_requests if request.status)
        new = new._replace(health=new.health.model_copy(update={"failed_requests": answered}))
    if actual.status == expected.status:  # a failed call may be why it is another page
        report.faults = gate.ignored.others(old.faults_in(new))
    if actual.outcome == expected.outcome:
        report.lost = gate.ignored.others(old.lost_in(new))
        report.gained = gate.ignored.others(new.lost_in(old))
    report.changes += inventory_changes(
        report.faults, report.lost, report.gained, strict=gate.strict
    )


def _load_changes(expected: Expected, actual: Expected, live: bool) -> Iterator[Change]:
    for name in ("status", "outcome"):
        old, new = getattr(expected, name), getattr(actual, name)
        if old != new:
            failed = not live or actual.outcome != expected.outcome
            yield Change(LOAD, "load", failed, f"the {name} is {new}, not {old}", old, new)
    if not is_as_stored(expected.final_url, actual.final_url):
        urls = expected.final_url, actual.final_url
        yield Change(
            LOAD, "load", not live, "the page ends at another URL", *urls, from_and_to(*urls)
        )


def _fingerprint_changes(
    expected: Expected, actual: Expected, scores: dict[str, float], live: bool
) -> Iterator[Change]:
    """One change for all the layers. It quotes the layer that differs most."""
    old, new = (PageFingerprint.from_json(page.fingerprint) for page in (expected, actual))
    if live:
        hashed = hashed_in_either(old, new)
        old, new = (
            with_classes_renamed(without_transport_headers(it), hashed) for it in (old, new)
        )
    differing = {}
    for layer, attribute, *_ in LAYERS:
        before, now = getattr(old, attribute), getattr(new, attribute)
        scores[layer] = round(weighted_jaccard(before, now, layer=layer), 3)
        if before != now and not (live and layer in LAYERS_OF_TRAFFIC):
            differing[layer] = sorted(before - now), sorted(now - before)
    if not differing:
        return
    layer = min(differing, key=scores.__getitem__)
    gone, added = (features[:MAX_FEATURES_SHOWN] for features in differing[layer])
    if live:
        failed = _is_other_template(expected.url, old, new)
    else:
        failed = scores[layer] < LEAST_REPLAYED_SIMILARITY
    if failed:
        detail = f"its {layer} layer is {scores[layer]:.0%} alike: {from_and_to(gone, added)}"
        message = "the page is of another template"
        yield Change(FINGERPRINT, "template", True, message, gone, added, detail)
    else:
        yield Change(FINGERPRINT, "content", False, "the markup changed", gone, added)


def _is_other_template(url: str, old: PageFingerprint, new: PageFingerprint) -> bool:
    """By grouping, since `same_shape` takes one page with more content for another template."""
    skeleton = weighted_jaccard(old.skeleton, new.skeleton, layer="skeleton")
    if old.degenerate or new.degenerate:
        return skeleton < LEAST_SKELETON_OF_A_THIN_PAGE
    return skeleton < LEAST_SKELETON or len(group_templates([(url, old), (url, new)])) > 1


def _text_change(change: TextChange) -> Change:
    live, replayed = (
        redact_message(f"{change.before}{text}{change.after}".strip())
        for text in (change.live, change.replayed)
    )
    detail = "- {}\n+ {}".format(*excerpts(live, replayed))
    return Change(LOAD, "content", True, "the replay shows another text", live, replayed, detail)
