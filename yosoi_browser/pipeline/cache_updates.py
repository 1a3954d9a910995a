"""What a lesson adds to the cache. A heal or a new template adds a set, and overwrites nothing."""

from yosoi_browser.fingerprint import page_shape_fp
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.audit import route_on
from yosoi_browser.pipeline.cached import CachedSelectors
from yosoi_browser.pipeline.discovery_run import DiscoveryRun
from yosoi_browser.pipeline.known_routes import page_digest, with_route
from yosoi_browser.selectors.selector_set import SelectorSet


def set_to_keep(
    cached: CachedSelectors, page: PageCapture, discovery_run: DiscoveryRun
) -> tuple[SelectorSet, str | None]:
    """The set to store, and the id of the one that it supersedes, if any."""
    owner, found, checks = (
        cached.owner,
        discovery_run.verification.selector_set,
        discovery_run.verification.checks,
    )
    is_new = not discovery_run.before.fits or all(known.id != found.id for known in cached.sets)
    replaces = found.id if discovery_run.heals and not is_new else None
    route = route_on(page, discovery_run.verification)
    routes = (route,) if is_new else with_route(found.routes, route)
    # Another version of the contract may share the set, and was not taught the new meaning.
    if is_new or replaces or (discovery_run.retaught and len(found.fingerprints) > 1):
        found = found.without(*found.snapshots.keys() - checks.keys())
        if is_new:
            failed = (check.field for check in checks.values() if not check.served)
            found = found.without(*(f.name for f in failed if not owner.is_locked(f, found)))
        primaries = {name: str(snapshot.primary) for name, snapshot in found.snapshots.items()}
        found = owner.claimed(found, primaries, route)
        found = found.changed(learnt_on=page_digest(page.source.url), shape=page_shape_fp(page))
    fingerprints = tuple(sorted({*found.fingerprints, owner.fingerprint}))
    return found.changed(contract=owner.name, fingerprints=fingerprints, routes=routes), replaces
