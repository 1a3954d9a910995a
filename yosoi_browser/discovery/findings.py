"""What discovery is asked for, and what it answers."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.results import Attempt, Suggestion
from yosoi_browser.selectors.entry import FieldSelectors

NOTHING = "nothing on the page is clearly its"
"""How a reason begins if the field seems not to be there."""
NO_RECORDS = "no repeated records"
"""In the reason for a root that seems not to be there."""
Memory: TypeAlias = dict[str, Any]
"""JSON about a field's element and the shape of its values. It never holds a value."""


@dataclass(frozen=True, slots=True)
class FieldQuery:
    """One field to find. With a `memory` or `old` selectors, it is a field to find again."""

    field: FieldSpec
    example: Any = None
    memory: Memory | None = None
    old: FieldSelectors | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """Verified selectors, or None with the reason and the best candidates."""

    selectors: FieldSelectors | None = None
    confidence: float = 0.0
    reason: str = ""
    memory: Memory = field(default_factory=dict)
    attempts: tuple[Attempt, ...] = ()
    candidates: tuple[Suggestion, ...] = ()
    variants: int = 1
    """How many of the selectors are equals, each right on some pages or rows."""
