"""Find, remember and heal selectors with no model. No I/O."""

from yosoi_browser.discovery.findings import Finding, Memory, Wanted

__all__ = ["Finding", "Memory", "Wanted"]
