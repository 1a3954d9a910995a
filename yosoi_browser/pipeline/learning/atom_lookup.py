"""Atoms: what one contract or domain has learnt, offered to another."""

from collections.abc import Iterator, Sequence

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.verification import Verification
from yosoi_browser.fingerprint import is_degenerate_shape, page_shape_fp
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.contract_sets import ContractSets
from yosoi_browser.selectors.atoms import AtomSource, FieldAtom, Trust, region_role
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.store.atom_store import AtomStore


class AtomLookup:
    """The atoms on offer for one page. Whoever takes one verifies it there."""

    def __init__(
        self, store: AtomStore, trust: Trust, owner: ContractSets, page: PageCapture
    ) -> None:
        self._store, self._trust, self._owner, self._page = store, trust, owner, page
        self._shape = page_shape_fp(page)
        self._domain = domain_of(page.final_url)

    def offer(self, field: FieldSpec, selector_set: SelectorSet) -> FieldAtom | None:
        """The one atom for this field. Two rivals are as good as none."""
        if is_degenerate_shape(self._shape):
            return None
        for atoms in self._by_closeness():
            if field.is_root:
                found = self._roots(field, atoms)
            else:
                key = self._region(field, selector_set), field.name, field.yosoi_type
                found = [atom for atom in atoms if atom.key[1:] == key]
            if found:
                return found[0] if len({atom.selector for atom in found}) == 1 else None
        return None

    def keep(self, verification: Verification, sources: dict[str, AtomSource]) -> None:
        """Make atoms of the fields in `sources`, in place of any that did not hold here."""
        found = verification.selector_set
        atoms = [
            FieldAtom(
                page_shape=self._shape,
                region_role=self._region(check.field, found),
                field_name=name,
                yosoi_type=check.field.yosoi_type,
                selector=found.snapshots[name].entries[0],
                spares=found.snapshots[name].entries[1:],
                source=sources[name],
                domains=(self._domain,),
                contracts=(self._owner.name,),
                evidence=found.evidence_for(name).model_dump(
                    mode="json", include={"confidence", "memory", "contexts"}
                ),
            )
            for name, check in verification.checks.items()
            if name in sources and check.served and not check.field.is_root
        ]
        self._store.upsert(*atoms, replace=True, fingerprint=self._page.fingerprint)

    def _by_closeness(self) -> Iterator[list[FieldAtom]]:
        # What this very contract learnt on this domain went to the domain's cache too. If it is
        # not there now, somebody has deleted it to start afresh.
        atoms = [
            atom
            for atom in self._store.all()
            if not (self._domain in atom.domains and self._owner.name in atom.contracts)
        ]
        yield [a for a in atoms if a.page_shape == self._shape and a.is_served(self._trust)]
        if atoms:  # the first release filed a page with hashed names under another shape
            first = page_shape_fp(self._page.fingerprint.by_first_rules(self._page.source))
            yield [a for a in atoms if a.page_shape == first and a.is_served(self._trust)]
        if self._trust == "yellow":
            similar = {
                shape
                for shape, fingerprint in self._store.fingerprints().items()
                if shape != self._shape and fingerprint.matches(self._page.fingerprint)
            }
            yield [
                atom.model_copy(update={"source": "fingerprint"})
                for atom in atoms
                if atom.page_shape in similar and not atom.quarantined
            ]

    def _roots(self, root: FieldSpec, atoms: Sequence[FieldAtom]) -> list[FieldAtom]:
        """The regions in which this root's fields are known, each as an atom for the root."""
        inside = {(f.name, f.yosoi_type) for f in self._owner.fields if f.within == root.name}
        return [
            atom.model_copy(
                update={
                    "selector": SelectorEntry.parse(atom.region_role),
                    "spares": (),
                    "evidence": {},
                }
            )
            for atom in atoms
            if atom.key[2:] in inside and not atom.region_role.startswith("name:")
        ]

    def _region(self, field: FieldSpec, selector_set: SelectorSet) -> str:
        root = selector_set.snapshots.get(field.within or "")
        return region_role(root.primary if root else None, self._owner.name)
