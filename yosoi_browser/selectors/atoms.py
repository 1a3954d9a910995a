"""Selector facts that outlive one contract and one domain, and how far each is trusted."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, model_validator

from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry

AtomSource: TypeAlias = Literal["verified", "manual", "llm", "fingerprint"]
Trust: TypeAlias = Literal["strict", "yellow"]
AtomKey: TypeAlias = tuple[str, str, str, str | None]
SOURCE_RANK: dict[AtomSource, int] = {"verified": 3, "manual": 2, "llm": 2, "fingerprint": 1}


class FieldAtom(BaseModel):
    """On pages of this shape, in this region, this selector gives this field."""

    model_config = ConfigDict(frozen=True)

    page_shape: str
    region_role: str
    field_name: str
    yosoi_type: str | None = None
    selector: SelectorEntry
    source: AtomSource = "verified"
    domains: tuple[str, ...] = ()
    contracts: tuple[str, ...] = ()
    spares: tuple[SelectorEntry, ...] = ()
    """The fallback and tertiary selectors."""
    evidence: dict[str, Any] = {}
    """What the values and their surroundings looked like, to verify a reuse against."""

    @model_validator(mode="after")
    def _has_a_selector(self) -> "FieldAtom":
        if not self.selector.value.strip():
            raise ValueError("an atom needs a selector")
        return self

    @property
    def key(self) -> AtomKey:
        """Domains and contracts say where it was seen, and are no part of what it is."""
        return self.page_shape, self.region_role, self.field_name, self.yosoi_type

    @property
    def selectors(self) -> FieldSelectors:
        return FieldSelectors.of(self.selector, *self.spares)

    @property
    def quarantined(self) -> bool:
        return self.source == "fingerprint"

    def is_served(self, trust: Trust) -> bool:
        return trust == "yellow" or not self.quarantined

    def merged(self, newer: "FieldAtom") -> "FieldAtom":
        """One atom for a key seen twice. A source of lower rank never displaces a higher one."""
        winner = newer if SOURCE_RANK[newer.source] >= SOURCE_RANK[self.source] else self
        if newer.selector != self.selector:
            return winner
        return winner.model_copy(
            update={
                "domains": tuple(sorted({*self.domains, *newer.domains})),
                "contracts": tuple(sorted({*self.contracts, *newer.contracts})),
            }
        )


def region_role(root: SelectorEntry | None, contract_name: str) -> str:
    """Where a field is read. With no root, only the contract's name says what it means."""
    return str(root) if root else f"name:{contract_name}"
