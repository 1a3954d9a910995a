"""What the summary says of the shortcuts: the calls that were learnt, or why none was earned."""

from collections import Counter
from collections.abc import Callable, Iterable

from yosoi_browser.crawler.results import CrawlSummary
from yosoi_browser.outcomes import Tier
from yosoi_browser.redaction.redactor import redact_message

FEWEST_PAGES = 10
"""Proofs alone take nearly as many."""
MAX_ROUTES = 1000


class TierNotes:
    def __init__(self, summary: CrawlSummary) -> None:
        self._summary = summary
        self._rendered: Counter[str] = Counter()
        self._served: set[str] = set()
        self._described: dict[str, object] = {}

    def count(self, route: str, tier: Tier, reasons: Callable[[], dict[str, str]]) -> None:
        if tier != "browser" and route not in self._served:
            self._served.add(route)
            self._summary.without_shortcut.pop(redact_message(route), None)
        elif route not in self._served and len(self._rendered) < MAX_ROUTES:
            self._rendered[route] += 1
            if self._rendered[route] >= FEWEST_PAGES:
                self.explain(route, reasons())

    def explain(self, route: str, reasons: dict[str, str]) -> None:
        why = "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
        why = why or "its pages differ too much from each other to prove one"
        self._summary.without_shortcut[redact_message(route)] = redact_message(why)

    def describe(self, route: str, recipe: object, lines: Iterable[str]) -> None:
        if self._described.get(route) is not recipe:
            self._described[route] = recipe
            self._summary.learnt_calls[redact_message(route)] = [*map(redact_message, lines)]
