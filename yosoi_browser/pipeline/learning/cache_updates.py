"""What a lesson adds to the cache. A heal or a new template adds a set, and overwrites nothing."""

from collections.abc import Sequence

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.extraction.verification import Verification
from yosoi_browser.fingerprint import page_shape_fp
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.audit import route_on, with_openers
from yosoi_browser.pipeline.serving.contract_sets import ContractSets
from yosoi_browser.pipeline.serving.known_routes import page_digest, with_route
from yosoi_browser.redaction.redactor import map_texts
from yosoi_browser.selectors.contexts import Contexts
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.memory import Memory
from yosoi_browser.selectors.selector_set import Evidence, SelectorSet


def with_finding(
    owner: ContractSets,
    found: SelectorSet,
    field: FieldSpec,
    finding: Finding,
    pages: Sequence[PageCapture],
) -> SelectorSet | None:
    """None if it has no selectors that may be stored. A primary that stays keeps what it knew."""
    offered = finding.selectors.entries if finding.selectors else ()
    entries = [entry for entry in offered if _is_storable(str(entry), pages)]
    if not entries:
        return None
    primary, known = str(entries[0]), found.evidence_for(field.name)
    contexts = {} if finding.contexts.is_empty else {primary: finding.contexts}
    evidence = Evidence(confidence=finding.confidence, memory=finding.memory, contexts=contexts)
    if known.primary != primary or finding.memory.taught:
        return owner.with_selectors(found, field, FieldSelectors.of(*entries), evidence)
    confirmed = known.contexts.get(primary, Contexts()).confirmed | finding.contexts.confirmed
    contexts = known.contexts | {primary: Contexts(confirmed=confirmed)}
    changes = {"confidence": finding.confidence, "contexts": contexts, "degraded": False}
    return found.with_evidence(field.name, known.model_copy(update=changes))


def without_secrets(found: SelectorSet, pages: Sequence[PageCapture]) -> SelectorSet:
    """A memory has a page's labels and class names, and a variant may spell out its text."""
    for name, evidence in found.evidence.items():
        memory = evidence.memory.model_dump(mode="json")
        for page in pages:
            memory = map_texts(memory, page.redaction.without_known)
        contexts = {key: one for key, one in evidence.contexts.items() if _is_storable(key, pages)}
        changes = {"memory": Memory.model_validate(memory), "contexts": contexts}
        found = found.with_evidence(name, evidence.model_copy(update=changes))
    return found


def placed(
    owner: ContractSets,
    found: SelectorSet,
    pages: Sequence[tuple[PageCapture, Verification]],
    *,
    is_new: bool,
    parts: bool,
) -> SelectorSet:
    """With its owner and routes, and a new id if it is new or `parts` from the one it was."""
    first = pages[0][0]
    own_routes = [route_on(page, verification) for page, verification in pages]
    for page, _ in pages:
        found = with_openers(found, page)
    routes = () if is_new else found.routes
    for route in own_routes:
        routes = with_route(routes, route)
    if is_new or parts:
        found = found.without(*found.snapshots.keys() - owner.identities.keys())
        if is_new:
            served = {
                name for _, one in pages for name, check in one.checks.items() if check.served
            }
            failed = (field for field in owner.fields if field.name not in served)
            found = found.without(*(f.name for f in failed if not owner.is_locked(f, found)))
        primaries = {name: str(snapshot.primary) for name, snapshot in found.snapshots.items()}
        found = owner.claimed(found, primaries, own_routes[0])
        found = found.changed(learnt_on=page_digest(first.source.url), shape=page_shape_fp(first))
    fingerprints = tuple(sorted({*found.fingerprints, owner.fingerprint}))
    return found.changed(contract=owner.name, fingerprints=fingerprints, routes=routes)


def _is_storable(selector: str, pages: Sequence[PageCapture]) -> bool:
    """Whether it spells out no secret."""
    text = selector.replace("\\", "")
    return all(page.redaction.without_known(text) == text for page in pages)
