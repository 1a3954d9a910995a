"""Find, remember and heal selectors with no model. No I/O."""

from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding, Memory
from yosoi_browser.discovery.healing.drift import (
    drift,
    drift_of_a_spare,
    drift_on_strange_page,
    remember,
)
from yosoi_browser.discovery.healing.memory import resembles
from yosoi_browser.discovery.roots import discover_root
from yosoi_browser.discovery.samples.rows import discover_in_rows

__all__ = [
    "FieldQuery",
    "Finding",
    "Memory",
    "discover_fields",
    "discover_in_rows",
    "discover_root",
    "drift",
    "drift_of_a_spare",
    "drift_on_strange_page",
    "remember",
    "resembles",
]
