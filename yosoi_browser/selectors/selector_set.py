"""The selectors that one contract uses on one template of a domain."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from yosoi_browser.selectors.contexts import Contexts
from yosoi_browser.selectors.memory import Memory
from yosoi_browser.selectors.snapshot import SelectorSnapshot


class Evidence(BaseModel):
    """What is remembered about a field beside its selectors. It holds no value of any page."""

    model_config = ConfigDict(frozen=True)

    identity: str = ""
    """A digest of the field's type and options, to tell another field of the same name."""
    primary: str = ""
    """The selector that this describes. After a hand edit it describes nothing."""
    confidence: float = 1.0
    """The chance that a value in a confirmed context is right."""
    memory: Memory = Memory()
    contexts: dict[str, Contexts] = {}
    """By selector. One that is in none of the slots is a further variant, tried after them."""
    degraded: bool = False
    """Flagged for rediscovery by a later run."""
    quarantined: bool = False


class SelectorSet(BaseModel):
    """Routes and shape only order the attempts. A set serves a page because it verifies there."""

    model_config = ConfigDict(frozen=True)

    id: str = "default"
    contract: str | None = None
    """The contract's name. None in a file written by hand, which serves any contract."""
    fingerprints: tuple[str, ...] = ()
    """The versions of that contract that use this set."""
    routes: tuple[str, ...] = ()
    learnt_on: str = ""
    """A digest of the URL."""
    shape: str = ""
    pages: int = 1
    """How many pages it was learnt from together."""
    fit: float = 1.0
    """How surely its template has the contract's fields. Templates compete by this."""
    superseded: bool = False
    """A heal replaced this set. It is kept, in case the site serves the old design again."""
    denied: dict[str, tuple[str, ...]] = Field(default={}, exclude_if=lambda value: not value)
    """By field, the selectors that discovery chose where a model said that it is absent."""
    evidence: dict[str, Evidence] = {}
    snapshots: dict[str, SelectorSnapshot] = {}

    def evidence_for(self, name: str) -> Evidence:
        found, snapshot = self.evidence.get(name), self.snapshots.get(name)
        current = found and snapshot and found.primary == str(snapshot.primary)
        return found if found and current else Evidence()

    def with_field(
        self, name: str, snapshot: SelectorSnapshot, evidence: Evidence
    ) -> "SelectorSet":
        return self.changed(
            snapshots=self.snapshots | {name: snapshot}, evidence=self.evidence | {name: evidence}
        )

    def with_evidence(self, name: str, evidence: Evidence) -> "SelectorSet":
        """The field's identity stays, which a hand edit of its selectors does not change."""
        identity = self.evidence.get(name, evidence).identity
        kept = evidence.model_copy(update={"identity": identity})
        return self.changed(evidence=self.evidence | {name: kept})

    def without(self, *names: str) -> "SelectorSet":
        return self.changed(
            snapshots={k: v for k, v in self.snapshots.items() if k not in names},
            evidence={k: v for k, v in self.evidence.items() if k not in names},
        )

    def changed(self, **changes: Any) -> "SelectorSet":
        return self.model_copy(update=changes)
