"""`--fast`: which cheaper way to try for a URL, and when to believe what it gave. No I/O.

A shortcut's result is sorted into a kind by what it looks like itself. Each kind has to match
fresh loads on several pages before it is adopted. After that its pages are held back until a
later page of the kind has matched a fresh load too. A page with a mark that no checked page had
is always checked itself.
"""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

import anyio

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import FetchMode
from yosoi_browser.crawler.policy.agreement import LEAST_SHARED_STRUCTURE, difference
from yosoi_browser.crawler.policy.known_marks import KnownMarks
from yosoi_browser.crawler.recipes.recipe import Recipe
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.net.urls import origin_of
from yosoi_browser.pipeline.serving.cached import CachedSelectors

LADDER: tuple[FetchMode, ...] = ("http", "in_app", "in_app_by_detour", "browser")
PROOFS = 3
MAX_BASELINES = 4
FIRST_CHECK_INTERVAL = 20
LONGEST_CHECK_INTERVAL = 50
# Each of its pages is judged by all that it is made from, and a check costs as much as a hundred.
LONGEST_CHECK_INTERVAL_OF_API = 200
MAX_CHECKS_WITH_NEW_LINKS = 20
MISSES_OF_A_NEW_MODE = 2
MISSES_OF_A_PROVEN_MODE = 5
MISSES_OF_A_SITE = {"http": 30, "in_app": 6, "in_app_by_detour": 6}
MAX_FUTILE_MOVES = 6
MAX_SHELLS = 1000
MAX_LINKS = 10_000
MAX_STRUCTURES = 200
MAX_BASELINE_ROUTES = 200


@dataclass
class _Progress:
    step: int = 0
    misses: int = 0
    has_served: bool = False
    checks_with_new_links: int = 0
    futile_moves: int = 0
    """In a row, to pages that then had to be loaded afresh to be read."""


@dataclass
class _BaselineLoads:
    begun: int = 0
    running: int = 0
    has_answer: anyio.Event = field(default_factory=anyio.Event)


@dataclass(eq=False)
class _Kind:
    proofs: set[str] = field(default_factory=set)
    routes_checked: set[Section] = field(default_factory=set)
    checks: list["ShortcutLoad"] = field(default_factory=list)
    """Those that are under way."""
    passed: list["ShortcutLoad"] = field(default_factory=list)
    """Checks that confirm nothing yet, since one that began earlier may still fail."""
    revisits: int = 0
    """Moves to pages that were loaded afresh before, each of which may bring a proof."""
    check_ended: anyio.Event = field(default_factory=anyio.Event)
    has_failed: bool = False
    held: list["ShortcutLoad"] = field(default_factory=list)
    since_check: int = 0
    interval: int = FIRST_CHECK_INTERVAL

    @property
    def is_proven(self) -> bool:
        return len(self.proofs) >= PROOFS

    @property
    def has_checks_enough(self) -> bool:
        return len(self.checks) + self.revisits >= max(1, PROOFS - len(self.proofs))

    def is_trusted_on(self, route: Section) -> bool:
        return self.is_proven and not self.has_failed and route in self.routes_checked

    def wake(self) -> None:
        self.check_ended.set()
        self.check_ended = anyio.Event()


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
    kind: _Kind | None = None
    template: str | None = None
    is_odd: bool = False
    """Whether it is checked for its marks, so that a mismatch says nothing about other pages."""


@dataclass(frozen=True)
class CheckOutcome:
    confirmed: list[ShortcutLoad] = field(default_factory=list)
    to_redo: list[ShortcutLoad] = field(default_factory=list)
    mismatch: str | None = None
    """How the shortcut's page differed, if that rules the shortcut out for pages of its kind."""


class Shortcuts:
    def __init__(self, first_tabs: int | None = None) -> None:
        self._max_baselines = min(first_tabs or MAX_BASELINES, MAX_BASELINES)
        self._routes: dict[Section, _Progress] = defaultdict(_Progress)
        self._kinds: dict[tuple[object, ...], _Kind] = defaultdict(_Kind)
        self._structures: list[frozenset[str]] = []
        self._site_misses: Counter[tuple[str, FetchMode]] = Counter()
        self._site_matches: set[tuple[str, FetchMode]] = set()
        self._redoing: set[int] = set()
        self._baseline_loads: dict[str, _BaselineLoads] = defaultdict(_BaselineLoads)
        self._baselines: dict[Section, list[tuple[Entry, FetchedPage]]] = {}
        self._shells: set[str] = set()
        self._reasons: dict[Section, dict[str, str]] = defaultdict(dict)
        self._marks: dict[tuple[str, FetchMode], KnownMarks] = defaultdict(KnownMarks)
        self._links_of_fresh_loads: set[str] = set()

    @contextlib.asynccontextmanager
    async def baseline_turn(self, entry: Entry) -> AsyncIterator[bool]:
        """Whether this is one of a site's first pages, which are loaded afresh before anything
        else is tried: until then there are no cookies, selectors or running applications."""
        site = self._baseline_loads[origin_of(entry.url)]
        if site.begun >= self._max_baselines or site.has_answer.is_set():
            await site.has_answer.wait()
            yield False
            return
        site.begun += 1
        site.running += 1
        try:
            yield True
        finally:
            site.running -= 1
            if not site.running or self._shells:
                site.has_answer.set()

    def keep_baseline(self, entry: Entry, fresh: FetchedPage) -> None:
        """No application was running when it was loaded, so a move to it has to come later."""
        if len(self._baselines) < MAX_BASELINE_ROUTES and len(fresh.reading.screens) == 1:
            slim = fresh.with_reading(screens=(), thumbnail=None).with_response(calls=None)
            kept = self._baselines.setdefault(section_of(entry.url), [])
            if len(kept) < PROOFS - 1:
                kept.append((entry, slim))

    @contextlib.contextmanager
    def revisiting(self, attempt: ShortcutLoad) -> Iterator[list[tuple[Entry, FetchedPage]]]:
        """Baseline pages to try `attempt`'s way on, for `credit`: that costs no fresh load."""
        kind = None if attempt.mode in ("http", "api") else self._kind_of(attempt)
        if kind is None or kind.is_proven or kind.has_failed:
            yield []
            return
        baselines = self._baselines.pop(section_of(attempt.entry.url), [])
        kind.revisits += len(baselines)
        try:
            yield baselines
        finally:
            kind.revisits -= len(baselines)
            kind.wake()

    def credit(self, revisit: ShortcutLoad, fresh: FetchedPage) -> None:
        """Count a match as a proof. A mismatch counts for nothing, since first visits differ.

        An application may remember a page that it began on, so this never stands in for the check
        that each route needs, of a page that it has not seen.
        """
        kind = self._kind_of(revisit)
        if kind and not kind.is_proven and not difference(revisit.page, fresh):
            kind.proofs.add(fresh.reading.content)
            self._marks_for(revisit).trust(revisit.page.reading.marks)

    def is_empty_shell(self, attempt: ShortcutLoad) -> bool:
        """Whether the server sent what has proved before to need a browser. Try another way."""
        if attempt.mode != "http" or attempt.page.reading.content not in self._shells:
            return False
        name = section_of(attempt.entry.url)
        if self._routes[name].has_served:
            return False
        self._routes[name].step = max(1, self._routes[name].step)
        self._reasons[name]["http"] = "the server sends an empty shell"
        return True

    def is_redone(self, entry: Entry) -> bool:
        return entry.id in self._redoing

    def reasons_for(self, entry: Entry) -> dict[str, str]:
        """By tier, how it last differed from a fresh load in this part of the site."""
        return self._reasons[section_of(entry.url)]

    def credit_pages_learnt_from(self, attempt: ShortcutLoad, contents: Sequence[str]) -> None:
        """They never stand in for the check of a page that the recipe has not seen."""
        if (kind := self._kind_of(attempt)) and not kind.proofs:
            kind.proofs.update(contents[: PROOFS - 1])

    def withdraw(self, traits: tuple[str, ...]) -> CheckOutcome:
        """Give up the pages of a recipe that has proved wrong elsewhere."""
        kinds = [kind for key, kind in self._kinds.items() if key[0] == "api" and traits in key]
        return CheckOutcome(to_redo=[held for kind in kinds for held in self._give_up(kind)])

    def mode_for(self, entry: Entry) -> FetchMode:
        if self.is_redone(entry):
            return "browser"
        site = origin_of(entry.url)
        return next(
            mode
            for mode in LADDER[self._routes[section_of(entry.url)].step :]
            if mode == "browser"
            or (site, mode) in self._site_matches
            or self._site_misses[site, mode] < MISSES_OF_A_SITE[mode]
        )

    async def hold(self, attempt: ShortcutLoad, pages_left: float = math.inf) -> bool:
        """Keep the page until a later check. If not, load it afresh and then call `compare`.

        A spot check that falls due just before the end is left to the last check.
        """
        kind = attempt.kind = self._kind_of(attempt)
        if kind is None:
            return False
        route = section_of(attempt.entry.url)
        while not kind.has_failed and kind.has_checks_enough and not kind.is_trusted_on(route):
            await kind.check_ended.wait()
        while not kind.has_failed and self._awaits_its_like(attempt, kind):
            await kind.check_ended.wait()
        attempt.is_odd = self._is_odd(attempt, kind)
        trusted = kind.is_trusted_on(route) and not attempt.is_odd
        is_near_the_end = pages_left < kind.interval / 4
        if trusted and (kind.since_check < kind.interval or is_near_the_end):
            kind.since_check += 1
            kind.held.append(attempt)
            self._routes[route].misses = self._routes[route].futile_moves = 0
            return True
        if trusted:
            is_api = attempt.mode == "api"
            longest = LONGEST_CHECK_INTERVAL_OF_API if is_api else LONGEST_CHECK_INTERVAL
            kind.interval = min(2 * kind.interval, longest)
        kind.since_check = kind.since_check if attempt.is_odd else 0
        kind.checks.append(attempt)
        return False

    def compare_afterwards(
        self, attempt: ShortcutLoad, fresh: FetchedPage, new_links: Set[str] = frozenset()
    ) -> CheckOutcome:
        """`compare`, for a page that was loaded afresh first."""
        if kind := self._kind_of(attempt):
            attempt.kind, attempt.is_odd = kind, self._is_odd(attempt, kind)
            kind.checks.append(attempt)
        return self.compare(attempt, fresh, new_links)

    def last_checks(self) -> list[ShortcutLoad]:
        """One held page of each kind, for `compare`, when no later page is going to come."""
        checks = []
        for kind in self._kinds.values():
            checking = (*kind.checks, *kind.passed)
            if left := [held for held in kind.held if not _is_vouched_for(held, checking)]:
                last = max(left, key=lambda attempt: attempt.entry.id)
                last.started_at = max(held.ended_at for held in left)
                kind.held.remove(last)
                kind.checks.append(last)
                checks.append(last)
        return checks

    def compare(
        self, attempt: ShortcutLoad, fresh: FetchedPage | None, new_links: Set[str] = frozenset()
    ) -> CheckOutcome:
        """`fresh` is None if the page could not be had, which proves nothing either way.

        By `new_links` the crawl would gain a page, whichever side has them.
        """
        verdict = self._judge(attempt, fresh, new_links)
        if fresh and len(self._links_of_fresh_loads) < MAX_LINKS:
            self._links_of_fresh_loads.update(fresh.links.urls)
        return verdict

    def _judge(
        self, attempt: ShortcutLoad, fresh: FetchedPage | None, new_links: Set[str]
    ) -> CheckOutcome:
        kind, name = attempt.kind, section_of(attempt.entry.url)
        if kind is None:
            is_telling = fresh and fresh.ok and not _had_moved(attempt, fresh)
            spare = (
                _links_of_both(attempt, fresh)
                if fresh and _is_unrendered(attempt, fresh)
                else set()
            )
            if fresh and is_telling and (why := difference(attempt.page, fresh, spare)):
                self._count_miss(attempt, fresh, why)
            elif fresh and is_telling and attempt.page.response.tier == "in_app":
                self._routes[name].futile_moves += 1
                if self._routes[name].futile_moves >= MAX_FUTILE_MOVES:
                    self._count_miss(attempt, fresh, "its selectors do not settle")
            return CheckOutcome()
        self._routes[name].futile_moves = 0
        kind.checks.remove(attempt)
        kind.wake()
        if fresh is None:
            return _confirmed(kind)
        why = difference(attempt.page, fresh, self._links_that_may_differ(attempt, kind, fresh))
        if kind.has_failed or (why and not attempt.is_odd):
            return self._fail(attempt, kind, fresh, why)
        if why:
            self._marks_for(attempt).distrust(attempt.page.reading.marks)
            self._count_miss(attempt, fresh, why)
            return _confirmed(kind)
        on_one_side = {*attempt.page.links.urls} ^ {*fresh.links.urls}
        if _is_unrendered(attempt, fresh) and not on_one_side.isdisjoint(new_links):
            return self._start_over(attempt, kind, fresh)
        self._routes[name].checks_with_new_links = 0
        self._marks_for(attempt).trust(attempt.page.reading.marks)
        kind.since_check = 0 if attempt.is_odd else kind.since_check
        kind.proofs |= set() if kind.is_proven else {fresh.reading.content}
        kind.routes_checked.add(name)
        self._routes[name].misses, self._routes[name].has_served = 0, True
        self._site_matches.add((origin_of(attempt.entry.url), attempt.mode))
        kind.passed.append(attempt)
        return _confirmed(kind)

    def _is_odd(self, attempt: ShortcutLoad, kind: _Kind) -> bool:
        return bool(kind.proofs) and not self._marks_for(attempt).cover(attempt.page.reading.marks)

    def _awaits_its_like(self, attempt: ShortcutLoad, kind: _Kind) -> bool:
        """Whether the checks that are under way will settle all that is new about this page."""
        marks, checked = self._marks_for(attempt), (it.page.reading.marks for it in kind.checks)
        return self._is_odd(attempt, kind) and marks.may_come_to_cover(
            attempt.page.reading.marks, checked
        )

    def _marks_for(self, attempt: ShortcutLoad) -> KnownMarks:
        return self._marks[origin_of(attempt.entry.url), attempt.mode]

    def _links_that_may_differ(
        self, attempt: ShortcutLoad, kind: _Kind, fresh: FetchedPage
    ) -> Set[str]:
        """An application that has run for a while has loaded more of its lists, for one. That
        is no mismatch while the records agree and the crawl loses no page by it."""
        if _is_unrendered(attempt, fresh):
            return _links_of_both(attempt, fresh)
        if not (kind.is_proven and fresh.records):
            return set()
        harmless = self._links_of_fresh_loads if attempt.follows_links else fresh.links.urls
        return {*attempt.page.links.urls, *harmless}

    def _start_over(self, attempt: ShortcutLoad, kind: _Kind, fresh: FetchedPage) -> CheckOutcome:
        """The records agree, but pages of this kind are rendered while they supply new links."""
        route = self._routes[section_of(attempt.entry.url)]
        route.checks_with_new_links += 1
        why = "only a fresh load has links to new pages"
        is_hopeless = route.checks_with_new_links >= MAX_CHECKS_WITH_NEW_LINKS
        if is_hopeless:
            self._count_miss(attempt, fresh, why)
        if attempt.is_odd:
            return _confirmed(kind)
        kind.proofs, kind.passed, kind.interval = set(), [], FIRST_CHECK_INTERVAL
        return CheckOutcome(to_redo=self._taken_back(kind), mismatch=why if is_hopeless else None)

    def _fail(
        self, attempt: ShortcutLoad, kind: _Kind, fresh: FetchedPage, why: str | None
    ) -> CheckOutcome:
        is_news = not kind.has_failed
        self._count_miss(attempt, fresh, why)
        if kind.is_proven and attempt.mode != "api":
            for name in (*kind.routes_checked, section_of(attempt.entry.url)):
                self._routes[name].step = LADDER.index("browser")
        return CheckOutcome(to_redo=self._give_up(kind), mismatch=why if is_news else None)

    def _give_up(self, kind: _Kind) -> list[ShortcutLoad]:
        kind.has_failed = True
        kind.wake()
        return self._taken_back(kind)

    def _taken_back(self, kind: _Kind) -> list[ShortcutLoad]:
        to_redo, kind.held = kind.held, []
        self._redoing.update(held.entry.id for held in to_redo)
        return to_redo

    def _count_miss(self, attempt: ShortcutLoad, fresh: FetchedPage, why: str | None) -> None:
        if attempt.mode == "api":  # which is no step of the ladder, since it can be learnt late
            return
        if why:
            self.reasons_for(attempt.entry)[attempt.mode.removesuffix("_by_detour")] = why
        quick = attempt.page
        is_shell = attempt.mode == "http" and quick.ok and not quick.records
        if (
            is_shell
            and quick.reading.content != fresh.reading.content
            and len(self._shells) < MAX_SHELLS
        ):
            self._shells.add(quick.reading.content)
        self._site_misses[origin_of(attempt.entry.url), attempt.mode] += 1
        name, step = section_of(attempt.entry.url), LADDER.index(attempt.mode)
        route = self._routes[name]
        route.misses += step >= route.step
        if route.misses >= (MISSES_OF_A_PROVEN_MODE if route.has_served else MISSES_OF_A_NEW_MODE):
            self._routes[name] = _Progress(step=max(step + 1, route.step))

    def _kind_of(self, attempt: ShortcutLoad) -> _Kind | None:
        page = attempt.page
        if (
            not page.ok
            or page.reading.fingerprint is None
            or page.response.partial
            or page.response.truncated
        ):
            return None
        if page.reading.extraction and not page.reading.screens[0].extraction:
            return None  # there is something to learn, and only a fresh load may teach it
        if attempt.mode == "api":
            return self._kinds[attempt.mode, page.reading.traits]
        filled = {name for record in page.records for name in record if record[name] is not None}
        return self._kinds[
            attempt.mode,
            origin_of(attempt.entry.url),
            self._structure_like(page.reading.fingerprint.skeleton),
            page.reading.traits,
            page.links.has_next,
            frozenset(filled),
            bool(page.reading.extraction and page.reading.extraction.errors),
        ]

    def _structure_like(self, skeleton: frozenset[str]) -> int:
        """Provisional template ids change as a crawl learns, and each change would void proofs."""
        for number, known in enumerate(self._structures):
            if len(skeleton & known) >= LEAST_SHARED_STRUCTURE * min(len(skeleton), len(known)):
                return number
        if len(self._structures) < MAX_STRUCTURES:
            self._structures.append(skeleton)
        return len(self._structures) - 1


def _confirmed(kind: _Kind) -> CheckOutcome:
    doubt_from = min((check.started_at for check in kind.checks), default=math.inf)
    sound = [check for check in kind.passed if check.started_at <= doubt_from]
    kind.passed = [check for check in kind.passed if check not in sound]
    confirmed = [held for held in kind.held if _is_vouched_for(held, sound)]
    kind.held = [held for held in kind.held if held not in confirmed]
    return CheckOutcome(confirmed=confirmed)


def _is_vouched_for(held: ShortcutLoad, checks: Iterable[ShortcutLoad]) -> bool:
    return any(held.ended_at <= it.started_at and held.entry.id < it.entry.id for it in checks)


def _is_unrendered(attempt: ShortcutLoad, fresh: FetchedPage) -> bool:
    """Whether it is a page with records that lacks whatever links its scripts would add."""
    return attempt.mode in ("http", "api") and bool(fresh.records)


def _links_of_both(attempt: ShortcutLoad, fresh: FetchedPage) -> set[str]:
    return {*attempt.page.links.urls, *fresh.links.urls}


def _had_moved(attempt: ShortcutLoad, fresh: FetchedPage) -> bool:
    """Whether a move was refused only since the page before it was so much like it."""
    return (
        attempt.page.outcome == "did_not_move"
        and attempt.page.reading.content == fresh.reading.content
    )
