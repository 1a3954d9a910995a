"""What discovery is asked for, and what it answers."""

from dataclasses import dataclass
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.results import Attempt, Suggestion
from yosoi_browser.selectors.contexts import NO_CONTEXTS, Contexts
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry
from yosoi_browser.selectors.memory import NO_MEMORY, Memory


@dataclass(frozen=True, slots=True)
class FieldQuery:
    """One field to find. With a `memory` or `old` selectors, it is a field to find again."""

    field: FieldSpec
    example: Any = None
    memory: Memory = NO_MEMORY
    old: FieldSelectors | None = None

    @property
    def is_taught(self) -> bool:
        return self.example is not None or self.memory.taught


@dataclass(frozen=True, slots=True)
class Finding:
    """Verified selectors, or None with the reason and the best candidates."""

    selectors: FieldSelectors | None = None
    confidence: float = 0.0
    """That the selectors are right. Without any, that the field is not there."""
    reason: str = ""
    memory: Memory = NO_MEMORY
    attempts: tuple[Attempt, ...] = ()
    candidates: tuple[Suggestion, ...] = ()
    contexts: Contexts = NO_CONTEXTS
    """Those in which the primary selector was seen to be right."""
    searched: frozenset[str] = frozenset()
    """Without selectors, the marks of the items that were searched in vain."""

    @property
    def primary(self) -> SelectorEntry | None:
        return self.selectors.primary if self.selectors else None
