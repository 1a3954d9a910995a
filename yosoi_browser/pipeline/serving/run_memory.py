"""What one run has searched in vain, so that it looks again only at a page with something new."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from yosoi_browser.discovery.findings import Finding
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.selectors.selector_set import SelectorSet

NO_RECORD = ""
"""In place of a field's name, for the pages that the contract does not describe."""
MAX_MISSES = 400
MAX_MARKS = 5000


@dataclass
class RunMemory:
    flagged: set[tuple[str, str]] = field(default_factory=set)
    """The set and field of each failure that this run has written down."""
    served: Counter[str] = field(default_factory=Counter)
    """By a set's id, the pages that it has served with nothing to learn."""
    misses: dict[tuple[Section, str, str], Finding] = field(default_factory=dict)
    """By a part of the site, a field and its primary selector."""

    def miss(self, urls: Sequence[str], name: str, found: SelectorSet | None = None) -> Finding:
        """What is known of the items that lack a field, on pages like these."""
        keys = dict.fromkeys(_key(url, name, found) for url in urls) if self.misses else ()
        known = [miss for key in keys if (miss := self.misses.get(key))] or [Finding()]
        if len(known) == 1:
            return known[0]
        return replace(known[0], searched=frozenset().union(*(miss.searched for miss in known)))

    def note(self, url: str, name: str, found: SelectorSet | None, miss: Finding) -> None:
        key = _key(url, name, found)
        before = self.misses.get(key, Finding()).searched
        searched = before | miss.searched if len(before) < MAX_MARKS else before
        # Replaced and not changed, since other threads are reading.
        misses = self.misses | {key: replace(miss, searched=searched)}
        self.misses = dict(list(misses.items())[-MAX_MISSES:])


def _key(url: str, name: str, found: SelectorSet | None) -> tuple[Section, str, str]:
    snapshot = found.snapshots.get(name) if found else None
    return section_of(url), name, str(snapshot.primary) if snapshot else ""
