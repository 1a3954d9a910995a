"""The audit trail of a set that has served a page. It changes at most once a run."""

from datetime import UTC, datetime, timedelta

from yosoi_browser.extraction.verification import Check, Outcome, Verification
from yosoi_browser.net.routes import ID, Route
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.known_routes import is_familiar, with_route
from yosoi_browser.pipeline.serving.run_memory import RunMemory
from yosoi_browser.selectors.selector_set import SelectorSet

# Committed files would otherwise show a change after every run.
VERIFIED_AT_LASTS = timedelta(days=1)
BEHIND = "behind"
"""The key, beside a field's selectors, of the tab or disclosure that has to be opened for it."""


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def route_on(page: PageCapture, verification: Verification) -> str:
    checks = verification.checks.values()
    own = (
        c for c in checks if not c.field.within and c.field.yosoi_type not in ("url", "body_text")
    )
    if not page.final_url.startswith("http"):
        return f"/{ID}"
    values = (value for check in own if not check.field.is_list for value in check.values)
    return page.redaction.text(Route.of(page.source.url).with_slugs_open(values).pattern)


def failures(verification: Verification) -> list[str]:
    """The fields whose primary selector gave nothing on a page that should have them."""
    snapshots = verification.selector_set.snapshots
    checks = (check for name, check in verification.checks.items() if name in snapshots)
    return [check.field.name for check in checks if _has_failed(check)]


def _has_failed(check: Check) -> bool:
    if check.served:
        return (
            check.result.slot not in (None, "primary") and Outcome.CONFIRMED not in check.outcomes
        )
    return bool(check.decisions) and not (check.is_absent and check.field.may_be_absent)


def with_openers(found: SelectorSet, page: PageCapture) -> SelectorSet:
    labelled = {
        name: snapshot.model_copy(update={BEHIND: page.redaction.text(label)})
        for name, label in page.opened
        if (snapshot := found.snapshots.get(name))
    }
    return found.changed(snapshots=found.snapshots | labelled) if labelled else found


def audited(page: PageCapture, verification: Verification, run: RunMemory) -> SelectorSet:
    """The chosen set, brought up to date with what happened on this page."""
    moment = now()
    found = with_openers(verification.selector_set, page)
    failed = failures(verification)
    for name, check in verification.checks.items():
        snapshot = found.snapshots.get(name)
        if snapshot is None or (found.id, name) in run.flagged:
            continue
        seen = snapshot.last_verified_at
        if name in failed and snapshot.last_failed_at != moment:
            update = {"last_failed_at": moment, "failure_count": snapshot.failure_count + 1}
            if check.served and snapshot.source == "discovered":
                flag = {"degraded": True, "primary": str(snapshot.primary)}
                found = found.with_field(
                    name, snapshot, found.evidence_for(name).model_copy(update=flag)
                )
        elif (
            name not in failed
            and check.served
            and (not seen or moment - seen.astimezone(UTC) > VERIFIED_AT_LASTS)
        ):
            update = {"last_verified_at": moment, "failure_count": 0}
        else:
            continue
        found = found.changed(
            snapshots=found.snapshots | {name: snapshot.model_copy(update=update)}
        )
    if not failed and not is_familiar(found, page.source.url):
        found = found.changed(routes=with_route(found.routes, route_on(page, verification)))
    return found
