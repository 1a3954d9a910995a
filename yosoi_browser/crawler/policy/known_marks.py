"""The marks of the pages on which a shortcut gave what a fresh load gives. No I/O."""

from collections import Counter
from collections.abc import Iterable, Set

from yosoi_browser.crawler.recipes.categories import MAX_LABELS, is_each_its_own
from yosoi_browser.page.script_hooks import Mark


class KnownMarks:
    """Some sites give each page names of its own, and every page would then be loaded afresh.

    So a family of marks is ignored once it has been new, and harmless, on nearly every page or on
    very many. One that is new only now and then is a vocabulary, whose next word may matter.
    """

    def __init__(self) -> None:
        self._trusted: set[Mark] = set()
        self._distrusted: set[Mark] = set()
        self._pages = 0
        self._harmless_pages: Counter[str] = Counter()
        self._ignored_families: set[str | None] = set()
        self._harmful_families: set[str | None] = set()

    def cover(self, marks: Set[Mark]) -> bool:
        ignored = self._ignored_families - self._harmful_families
        return all(mark.family in ignored for mark in marks - self._trusted)

    def may_come_to_cover(self, marks: Set[Mark], on_trial: Iterable[Set[Mark]]) -> bool:
        rest = set(marks).difference(*on_trial)
        return self._distrusted.isdisjoint(marks) and self.cover(rest)

    def count_usual_page(self) -> None:
        self._pages += 1

    def trust(self, marks: Set[Mark]) -> None:
        new = marks - self._trusted - self._distrusted
        self._trusted |= new
        self._pages += 1
        for family in {mark.family for mark in new if mark.family}:
            self._harmless_pages[family] += 1
            pages = self._harmless_pages[family]
            if pages > MAX_LABELS or is_each_its_own(pages, self._pages):
                self._ignored_families.add(family)

    def distrust(self, marks: Set[Mark]) -> None:
        """Any of the new ones may be the cause, even if it does no harm on a later page."""
        new = marks - self._trusted
        self._distrusted |= new
        self._harmful_families.update(mark.family for mark in new)
