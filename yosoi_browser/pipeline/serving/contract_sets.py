"""Which of a domain's selector sets a contract may use, and how its changes join them.

A set belongs to a contract's fingerprint. So that adding a field does not throw away what was
taught, a contract also adopts a set of its own name, or of no name, for the fields they share.
"""

from collections.abc import Collection
from dataclasses import dataclass

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import FieldSpec, digest
from yosoi_browser.pipeline.serving.audit import now
from yosoi_browser.pipeline.serving.known_routes import is_familiar, with_route
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.selector_set import Evidence, SelectorSet
from yosoi_browser.selectors.snapshot import SelectorSnapshot

MAX_SUPERSEDED_SETS = 8


@dataclass(frozen=True)
class ContractSets:
    """A contract, as the cache knows it."""

    name: str
    fingerprint: str
    fields: tuple[FieldSpec, ...]
    identities: dict[str, str]

    @classmethod
    def of(cls, contract: type[Contract]) -> "ContractSets":
        identities: dict[str, str] = {}
        for field in contract.field_specs():
            # Making a field optional or frozen does not change what its selector means.
            same = field.identity() | {"python_type": (field.kind, field.is_list), "frozen": None}
            identities[field.name] = digest([same, identities.get(field.within or "")])[:8]
        fingerprint = contract.to_spec().fingerprint
        return cls(contract.__name__, fingerprint, contract.field_specs(), identities)

    def owns(self, selector_set: SelectorSet) -> bool:
        return self.fingerprint in selector_set.fingerprints

    def is_locked(self, field: FieldSpec, selector_set: SelectorSet) -> bool:
        """Whether discovery must leave this field as it is."""
        snapshot = selector_set.snapshots.get(field.name)
        if snapshot is None:
            return False
        return snapshot.source != "discovered" or (field.frozen and bool(snapshot.entries))

    def blank(self) -> SelectorSet:
        """A set with only the contract's pins."""
        return self._pinned(self.claimed(SelectorSet(), self.fingerprint))

    def only_locked(self, selector_set: SelectorSet) -> SelectorSet:
        """A blank set with the fields that discovery must leave as they are."""
        blank = self.blank()
        locked = (field.name for field in self.fields if self.is_locked(field, selector_set))
        snapshots = {name: selector_set.snapshots[name] for name in locked}
        return blank.changed(snapshots=snapshots | blank.snapshots)

    def with_selectors(
        self, found: SelectorSet, field: FieldSpec, selectors: FieldSelectors, evidence: Evidence
    ) -> SelectorSet:
        snapshot = SelectorSnapshot(**dict(selectors), discovered_at=now(), last_verified_at=now())
        known_as = {"identity": self.identities[field.name], "primary": str(snapshot.primary)}
        return found.with_field(field.name, snapshot, evidence.model_copy(update=known_as))

    def claimed(self, selector_set: SelectorSet, *naming: object) -> SelectorSet:
        """A copy that is this contract's alone, under an id made from `naming`."""
        return selector_set.changed(
            id=digest([self.fingerprint, *naming])[:8],
            contract=self.name,
            fingerprints=(self.fingerprint,),
            superseded=False,
        )

    def usable(self, sets: list[SelectorSet], url: str) -> list[SelectorSet]:
        """The sets to try on `url`, likeliest first, with pins and overrides laid over each."""
        found = [s for s in sets if self.owns(s)]
        if not any(is_familiar(s, url) for s in found):
            kin = (s for s in sets if s.contract in (None, self.name) and not self.owns(s))
            found += [a for s in kin if is_familiar(s, url) and (a := self._adopted(s))]
        found.sort(key=lambda s: (not is_familiar(s, url), s.superseded))
        overrides = {
            name: snapshot
            for s in reversed(found)
            for name, snapshot in s.snapshots.items()
            if snapshot.source == "override" and is_familiar(s, url) and not s.superseded
        }
        return [self._pinned(s.changed(snapshots=s.snapshots | overrides)) for s in found]

    def _adopted(self, selector_set: SelectorSet) -> SelectorSet | None:
        shared = [f for f in self.fields if f.name in selector_set.snapshots]
        clashing = [
            field.name
            for field in shared
            if selector_set.evidence.get(field.name, Evidence()).identity
            not in ("", self.identities[field.name])
        ]
        if all(field.is_root or field.name in clashing for field in shared):
            return None
        if clashing:
            others = selector_set.snapshots.keys() - self.identities.keys()
            return self.claimed(selector_set.without(*clashing, *others), selector_set.id)
        if selector_set.contract is None:
            return selector_set
        return selector_set.changed(fingerprints=(*selector_set.fingerprints, self.fingerprint))

    def _pinned(self, selector_set: SelectorSet) -> SelectorSet:
        for field in self.fields:
            known = selector_set.snapshots.get(field.name)
            if field.selector and not (
                known and known.source == "pinned" and known.selectors == field.selector
            ):
                snapshot = SelectorSnapshot(**dict(field.selector), source="pinned")
                evidence = Evidence(identity=self.identities[field.name])
                selector_set = selector_set.with_field(field.name, snapshot, evidence)
        return selector_set

    def forget(self, sets: list[SelectorSet], names: Collection[str]) -> list[SelectorSet]:
        """`sets` without this contract's discovered selectors for `names`. Others keep theirs."""
        kept = []
        for found in sets:
            if not (self.owns(found) or found.contract is None):
                kept.append(found)
                continue
            if others := tuple(f for f in found.fingerprints if f != self.fingerprint):
                kept.append(found.changed(fingerprints=others))
                foreign = found.snapshots.keys() - self.identities.keys()
                found = self.claimed(found.without(*foreign), found.id)
            loose = [
                f.name for f in self.fields if f.name in names and not self.is_locked(f, found)
            ]
            denied = {name: ones for name, ones in found.denied.items() if name not in names}
            found = found.without(*loose).changed(denied=denied)
            if found.snapshots and not found.superseded:
                kept.append(found)
        return kept


def stored(sets: list[SelectorSet], new: SelectorSet, replaces: str | None) -> list[SelectorSet]:
    """`sets` with `new` in them. A set that it `replaces` gives up its place but is kept."""
    for index, known in enumerate(sets):
        if known.id == new.id:
            sets[index] = _merged(known, new)
            return sets
    for index, known in enumerate(sets):
        if known.id == replaces:
            sets[index] = new
            sets.append(known.changed(superseded=True))
            oldest = [s.id for s in sets if s.superseded][:-MAX_SUPERSEDED_SETS]
            return [s for s in sets if s.id not in oldest]
    return [*sets, new]


def _merged(known: SelectorSet, new: SelectorSet) -> SelectorSet:
    """Another process, or a person, may have changed the set since it was read."""
    overrides = {name: s for name, s in known.snapshots.items() if s.source == "override"}
    for name, snapshot in overrides.items():
        if name in new.snapshots and new.snapshots[name].selectors == snapshot.selectors:
            overrides[name] = snapshot.model_copy(
                update=dict(new.snapshots[name]) | {"source": "override"}
            )
    routes = known.routes
    for route in new.routes:
        routes = with_route(routes, route)
    return new.changed(
        snapshots=known.snapshots | new.snapshots | overrides,
        evidence=known.evidence | new.evidence,
        denied=known.denied | new.denied,
        fingerprints=tuple(sorted({*known.fingerprints, *new.fingerprints})),
        routes=routes,
    )
