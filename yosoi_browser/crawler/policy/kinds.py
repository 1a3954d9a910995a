"""The kinds of page that a shortcut is proved for, and the pages that each holds back. No I/O."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import anyio

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import FetchMode
from yosoi_browser.crawler.policy.agreement import LEAST_SHARED_STRUCTURE
from yosoi_browser.crawler.recipes.recipe import Recipe
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.net.urls import origin_of
from yosoi_browser.pipeline.serving.cached import CachedSelectors

PROOFS = 3
FIRST_CHECK_INTERVAL = 20
LONGEST_CHECK_INTERVAL = 50
# Each of its pages is judged by all that it is made from, and a check costs as much as a hundred.
LONGEST_CHECK_INTERVAL_OF_API = 200
MAX_STRUCTURES = 200


@dataclass(eq=False)
class ShortcutLoad:
    """One page, as a shortcut gave it."""

    entry: Entry
    mode: FetchMode
    page: FetchedPage
    started_at: float
    ended_at: float
    follows_links: bool
    recipe: Recipe | None = None
    selectors: CachedSelectors | None = None
    kind: "PageKind | None" = None
    template: str | None = None
    is_odd: bool = False
    """Whether it is checked for its marks, so that a mismatch says nothing about other pages."""

    @property
    def section(self) -> Section:
        return section_of(self.entry.url)


@dataclass(eq=False)
class PageKind:
    proofs: set[str] = field(default_factory=set)
    """Names the text of each page that matched its fresh load."""
    sections_checked: set[Section] = field(default_factory=set)
    checks: list[ShortcutLoad] = field(default_factory=list)
    """Those that are under way."""
    passed: list[ShortcutLoad] = field(default_factory=list)
    """Checks that confirm nothing yet, since one that began earlier may still fail."""
    revisits: int = 0
    """Moves to pages that were loaded afresh before, each of which may bring a proof."""
    check_ended: anyio.Event = field(default_factory=anyio.Event)
    has_failed: bool = False
    held: list[ShortcutLoad] = field(default_factory=list)
    since_check: int = 0
    interval: int = FIRST_CHECK_INTERVAL

    @property
    def is_proven(self) -> bool:
        return len(self.proofs) >= PROOFS

    @property
    def has_checks_enough(self) -> bool:
        return len(self.checks) + self.revisits >= max(1, PROOFS - len(self.proofs))

    def is_trusted_in(self, section: Section) -> bool:
        return self.is_proven and not self.has_failed and section in self.sections_checked

    def is_due_a_spot_check(self, pages_left: float) -> bool:
        """One that falls due just before the end is left to the last check."""
        return self.since_check >= self.interval and pages_left >= self.interval / 4

    def widen_interval(self, mode: FetchMode) -> None:
        longest = LONGEST_CHECK_INTERVAL_OF_API if mode == "api" else LONGEST_CHECK_INTERVAL
        self.interval = min(2 * self.interval, longest)

    def wake(self) -> None:
        self.check_ended.set()
        self.check_ended = anyio.Event()

    def note_match(self, check: ShortcutLoad, content: str) -> None:
        if check.is_odd:
            self.since_check = 0
        if not self.is_proven:
            self.proofs.add(content)
        self.sections_checked.add(check.section)
        self.passed.append(check)

    def start_over(self) -> None:
        self.proofs, self.passed, self.interval = set(), [], FIRST_CHECK_INTERVAL

    def begin_last_check(self) -> ShortcutLoad | None:
        """Of the newest page that no check stands for yet."""
        checks = (*self.checks, *self.passed)
        left = [held for held in self.held if not _is_covered(held, checks)]
        if not left:
            return None
        last = max(left, key=lambda held: held.entry.id)
        last.started_at = max(held.ended_at for held in left)
        self.held.remove(last)
        self.checks.append(last)
        return last

    def release_confirmed(self) -> list[ShortcutLoad]:
        doubt_from = min((check.started_at for check in self.checks), default=math.inf)
        sound = [check for check in self.passed if check.started_at <= doubt_from]
        self.passed = [check for check in self.passed if check.started_at > doubt_from]
        confirmed = [held for held in self.held if _is_covered(held, sound)]
        self.held = [held for held in self.held if not _is_covered(held, sound)]
        return confirmed


class PageKinds:
    def __init__(self) -> None:
        self._kinds: dict[tuple[object, ...], PageKind] = defaultdict(PageKind)
        self._structures: list[frozenset[str]] = []

    def __iter__(self) -> Iterator[PageKind]:
        return iter(self._kinds.values())

    def of_recipe(self, traits: tuple[str, ...]) -> PageKind:
        return self._kinds["api", traits]

    def of(self, attempt: ShortcutLoad) -> PageKind | None:
        """By what the shortcut's page looks like itself. None if only a fresh load will do."""
        page, reading = attempt.page, attempt.page.reading
        if reading.fingerprint is None or why_unusable(page):
            return None
        if attempt.mode == "api":
            return self.of_recipe(reading.traits)
        filled = {name for record in page.records for name in record if record[name] is not None}
        return self._kinds[
            attempt.mode,
            origin_of(attempt.entry.url),
            self._structure_like(reading.fingerprint.skeleton),
            reading.traits,
            page.links.has_next,
            frozenset(filled),
            bool(reading.extraction and reading.extraction.errors),
        ]

    def _structure_like(self, skeleton: frozenset[str]) -> int:
        """Provisional template ids change as a crawl learns, and each change would void proofs."""
        for number, known in enumerate(self._structures):
            if len(skeleton & known) >= LEAST_SHARED_STRUCTURE * min(len(skeleton), len(known)):
                return number
        if len(self._structures) < MAX_STRUCTURES:
            self._structures.append(skeleton)
        return len(self._structures) - 1


def why_unusable(page: FetchedPage) -> str | None:
    """Why a shortcut's page cannot be kept, even if a fresh load gives the same."""
    if not page.ok:
        return f"its pages are {page.outcome}"
    if page.response.partial or page.response.truncated:
        return f"its pages do not come whole ({page.response.stop_reason})"
    if page.reading.extraction and not page.reading.screens[0].extraction:
        return "its selectors do not settle, and only a fresh load may teach them"
    return None


def _is_covered(held: ShortcutLoad, checks: Iterable[ShortcutLoad]) -> bool:
    """Whether one of `checks` is of a later page, and began after this one was had."""
    return any(
        held.ended_at <= check.started_at and held.entry.id < check.entry.id for check in checks
    )
