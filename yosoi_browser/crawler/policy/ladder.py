"""Which shortcut each section of a site tries next, and why it gave up the others. No I/O.

`api` is no step of the ladder, since it can be learnt at any time.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import FetchMode
from yosoi_browser.crawler.policy.kinds import ShortcutLoad
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.net.urls import origin_of

STEPS: tuple[FetchMode, ...] = ("http", "in_app", "in_app_by_detour", "browser")
MISSES_OF_A_NEW_MODE = 2
MISSES_OF_A_PROVEN_MODE = 5
MISSES_OF_A_SITE = {"http": 30, "in_app": 6, "in_app_by_detour": 6}
MAX_CHECKS_WITH_NEW_LINKS = 20
MAX_FUTILE_MOVES = 6
MAX_SHELLS = 1000
NEW_LINKS = "only a fresh load has links to new pages"


@dataclass
class _Progress:
    step: int = 0
    misses: int = 0
    has_served: bool = False
    checks_with_new_links: int = 0
    futile_moves: int = 0
    """In a row, to pages that then had to be loaded afresh to be read."""


class Ladder:
    def __init__(self) -> None:
        self._sections: dict[Section, _Progress] = defaultdict(_Progress)
        self._site_misses: Counter[tuple[str, FetchMode]] = Counter()
        self._site_matches: set[tuple[str, FetchMode]] = set()
        self._shells: set[str] = set()
        self._reasons: dict[Section, dict[str, str]] = defaultdict(dict)

    @property
    def knows_a_shell(self) -> bool:
        return bool(self._shells)

    def mode_for(self, url: str) -> FetchMode:
        site = origin_of(url)
        for mode in STEPS[self._sections[section_of(url)].step : -1]:
            is_hopeless = self._site_misses[site, mode] >= MISSES_OF_A_SITE[mode]
            if (site, mode) in self._site_matches or not is_hopeless:
                return mode
        return "browser"

    def reasons_for(self, url: str) -> dict[str, str]:
        """By tier, why it last failed in this part of the site."""
        return self._reasons[section_of(url)]

    def is_empty_shell(self, attempt: ShortcutLoad) -> bool:
        """Whether the server sent what has proved before to need a browser. Try another way."""
        if attempt.mode != "http" or attempt.page.reading.content not in self._shells:
            return False
        progress = self._sections[attempt.section]
        if progress.has_served:
            return False
        progress.step = max(1, progress.step)
        self._note_reason(attempt, "the server sends an empty shell")
        return True

    def note_held(self, attempt: ShortcutLoad) -> None:
        progress = self._sections[attempt.section]
        progress.misses = progress.futile_moves = 0

    def note_match(self, attempt: ShortcutLoad) -> None:
        progress = self._sections[attempt.section]
        progress.misses = progress.futile_moves = progress.checks_with_new_links = 0
        progress.has_served = True
        self._site_matches.add((origin_of(attempt.entry.url), attempt.mode))

    def note_futile(self, attempt: ShortcutLoad, fresh: FetchedPage, why: str) -> None:
        """The page was right, but could not be kept. A move costs enough to count."""
        self._note_reason(attempt, why)
        if attempt.page.response.tier == "in_app":
            progress = self._sections[attempt.section]
            progress.futile_moves += 1
            if progress.futile_moves >= MAX_FUTILE_MOVES:
                self.note_miss(attempt, fresh, why)

    def note_new_links(self, attempt: ShortcutLoad, fresh: FetchedPage) -> bool:
        """Whether so many pages in a row have had some that it counts as a miss."""
        progress = self._sections[attempt.section]
        progress.checks_with_new_links += 1
        self._note_reason(attempt, NEW_LINKS)
        if progress.checks_with_new_links < MAX_CHECKS_WITH_NEW_LINKS:
            return False
        self.note_miss(attempt, fresh, NEW_LINKS)
        return True

    def note_miss(self, attempt: ShortcutLoad, fresh: FetchedPage, why: str | None) -> None:
        if attempt.mode == "api":
            return
        if why:
            self._note_reason(attempt, why)
        if _was_a_shell(attempt, fresh) and len(self._shells) < MAX_SHELLS:
            self._shells.add(attempt.page.reading.content)
        self._site_misses[origin_of(attempt.entry.url), attempt.mode] += 1
        step, progress = STEPS.index(attempt.mode), self._sections[attempt.section]
        if step >= progress.step:
            progress.misses += 1
        allowed = MISSES_OF_A_PROVEN_MODE if progress.has_served else MISSES_OF_A_NEW_MODE
        if progress.misses >= allowed:
            self._sections[attempt.section] = _Progress(step=max(step + 1, progress.step))

    def give_up(self, section: Section) -> None:
        self._sections[section].step = STEPS.index("browser")

    def _note_reason(self, attempt: ShortcutLoad, why: str) -> None:
        self._reasons[attempt.section][attempt.mode.removesuffix("_by_detour")] = why


def _was_a_shell(attempt: ShortcutLoad, fresh: FetchedPage) -> bool:
    quick = attempt.page
    if attempt.mode != "http" or not quick.ok or quick.records:
        return False
    return quick.reading.content != fresh.reading.content
