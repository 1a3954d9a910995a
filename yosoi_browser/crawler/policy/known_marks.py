"""The marks of the pages on which a shortcut gave what a fresh load gives. No I/O."""

from collections import Counter
from collections.abc import Iterable, Set

from yosoi_browser.page.script_hooks import Mark

# Some sites give each page names of its own, and every page would then be loaded afresh.
HARMLESS_PAGES_OF_A_FAMILY = 6


class KnownMarks:
    def __init__(self) -> None:
        self._trusted: set[Mark] = set()
        self._distrusted: set[Mark] = set()
        self._harmless_pages: Counter[str] = Counter()
        self._harmful_families: set[str | None] = {None}

    def cover(self, marks: Set[Mark]) -> bool:
        return not any(map(self._is_telling, marks - self._trusted))

    def may_come_to_cover(self, marks: Set[Mark], on_trial: Iterable[Set[Mark]]) -> bool:
        rest = set(marks).difference(*on_trial)
        return self._distrusted.isdisjoint(marks) and self.cover(rest)

    def trust(self, marks: Set[Mark]) -> None:
        new = marks - self._trusted - self._distrusted
        self._harmless_pages.update({mark.family for mark in new if mark.family})
        self._trusted |= new

    def distrust(self, marks: Set[Mark]) -> None:
        """Any of the new ones may be the cause, even if it does no harm on a later page."""
        new = marks - self._trusted
        self._distrusted |= new
        self._harmful_families.update(mark.family for mark in new)

    def _is_telling(self, mark: Mark) -> bool:
        return (
            mark.family in self._harmful_families
            or self._harmless_pages[mark.family or ""] < HARMLESS_PAGES_OF_A_FAMILY
        )
