"""Find, remember and heal selectors with no model. No I/O."""

from yosoi_browser.discovery.drift import drift, drift_on_strange_page, remember
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import Finding, Memory, Wanted
from yosoi_browser.discovery.memory import resembles
from yosoi_browser.discovery.roots import discover_root

__all__ = [
    "Finding",
    "Memory",
    "Wanted",
    "discover_fields",
    "discover_root",
    "drift",
    "drift_on_strange_page",
    "remember",
    "resembles",
]
