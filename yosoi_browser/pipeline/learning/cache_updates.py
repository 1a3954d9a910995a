"""What discovery adds to the cache. A heal or a new template adds a set, and overwrites nothing."""

from collections.abc import Sequence

from yosoi_browser.extraction.verification import Verification
from yosoi_browser.fingerprint import page_shape_fp
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.discovery_run import DiscoveryRun
from yosoi_browser.pipeline.learning.sample_run import SampleRun
from yosoi_browser.pipeline.serving.audit import route_on, with_openers
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.known_routes import page_digest, with_route
from yosoi_browser.pipeline.serving.resolve import Choice, is_complete
from yosoi_browser.selectors.selector_set import SelectorSet


def set_to_keep(
    cached: CachedSelectors, page: PageCapture, discovery_run: DiscoveryRun
) -> tuple[SelectorSet, str | None]:
    """The set to store, and the id of the one that it supersedes, if any."""
    before, found = discovery_run.before, discovery_run.verification.selector_set
    is_new = _is_new(cached, before)
    replaces = found.id if discovery_run.heals and not is_new else None
    # Another version of the contract may share the set, and was not taught the new meaning.
    parts = bool(replaces or (discovery_run.retaught and len(found.fingerprints) > 1))
    if is_new or replaces:
        found = found.changed(pages=1)
    pages = [(page, discovery_run.verification)]
    return _placed(cached, found, pages, is_new=is_new, parts=parts), replaces


def set_of_sample(cached: CachedSelectors, sample: SampleRun) -> tuple[SelectorSet, str | None]:
    """Selectors that were merely wrong are not kept beside the right ones, as a design's are."""
    is_new, found = _is_new(cached, sample.before), sample.found
    replaces = found.id if sample.heals and not (is_new or sample.was_in_use) else None
    both = zip(sample.pages, sample.verifications, strict=True)
    pages = [(page, it) for page, it in both if is_complete(it)]
    found = found.changed(pages=max(len(pages), 1 if is_new or replaces else found.pages))
    return _placed(cached, found, pages, is_new=is_new, parts=bool(replaces)), replaces


def _is_new(cached: CachedSelectors, before: Choice) -> bool:
    chosen = before.verification.selector_set.id
    return not before.fits or all(known.id != chosen for known in cached.sets)


def _placed(
    cached: CachedSelectors,
    found: SelectorSet,
    pages: Sequence[tuple[PageCapture, Verification]],
    *,
    is_new: bool,
    parts: bool,
) -> SelectorSet:
    """With its owner and routes, and a new id if it is new or `parts` from the one it was."""
    owner, first = cached.owner, pages[0][0]
    own_routes = [route_on(page, verification) for page, verification in pages]
    for page, _ in pages:
        found = with_openers(found, page)
    routes = () if is_new else found.routes
    for route in own_routes:
        routes = with_route(routes, route)
    if is_new or parts:
        found = found.without(*found.snapshots.keys() - owner.identities.keys())
        if is_new:
            served = {n for _, it in pages for n, check in it.checks.items() if check.served}
            failed = (field for field in owner.fields if field.name not in served)
            found = found.without(*(f.name for f in failed if not owner.is_locked(f, found)))
        primaries = {name: str(snapshot.primary) for name, snapshot in found.snapshots.items()}
        found = owner.claimed(found, primaries, own_routes[0])
        found = found.changed(learnt_on=page_digest(first.source.url), shape=page_shape_fp(first))
    fingerprints = tuple(sorted({*found.fingerprints, owner.fingerprint}))
    return found.changed(contract=owner.name, fingerprints=fingerprints, routes=routes)
