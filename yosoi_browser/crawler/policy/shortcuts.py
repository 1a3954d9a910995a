"""`--fast`: when to believe what a shortcut gave. No I/O.

Each kind of page has to match fresh loads on several pages before it is adopted. After that its
pages are held back until a later page of the kind has matched a fresh load too. A page with a mark
that no checked page had is always checked itself.
"""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.policy.agreement import difference
from yosoi_browser.crawler.policy.baselines import Baselines
from yosoi_browser.crawler.policy.kinds import (
    PROOFS,
    PageKind,
    PageKinds,
    ShortcutLoad,
    why_unusable,
)
from yosoi_browser.crawler.policy.known_marks import KnownMarks
from yosoi_browser.crawler.policy.ladder import NEW_LINKS, Ladder
from yosoi_browser.net.urls import origin_of

MAX_LINKS = 10_000


@dataclass(frozen=True)
class CheckOutcome:
    confirmed: list[ShortcutLoad] = field(default_factory=list)
    to_redo: list[ShortcutLoad] = field(default_factory=list)
    mismatch: str | None = None
    """How the shortcut's page differed, if that rules the shortcut out for pages of its kind."""


class Shortcuts:
    def __init__(self, first_tabs: int | None = None) -> None:
        self.ladder = Ladder()
        self.baselines = Baselines(self.ladder, first_tabs)
        self._kinds = PageKinds()
        self._redoing: set[int] = set()
        self._marks: dict[tuple[str, str], KnownMarks] = defaultdict(KnownMarks)
        self._links_of_fresh_loads: set[str] = set()

    def is_redone(self, entry: Entry) -> bool:
        return entry.id in self._redoing

    @contextlib.contextmanager
    def revisiting(self, attempt: ShortcutLoad) -> Iterator[list[tuple[Entry, FetchedPage]]]:
        """Baseline pages to try `attempt`'s way on, for `credit`: that costs no fresh load."""
        kind = None if attempt.mode in ("http", "api") else self._kinds.of(attempt)
        if kind is None or kind.is_proven or kind.has_failed:
            yield []
            return
        baselines = self.baselines.take(attempt.section)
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
        kind = self._kinds.of(revisit)
        if kind and not kind.is_proven and not difference(revisit.page, fresh):
            kind.proofs.add(fresh.reading.content)
            self._marks_for(revisit).trust(revisit.page.reading.marks)

    def credit_pages_learnt_from(self, attempt: ShortcutLoad, contents: Sequence[str]) -> None:
        """They never stand in for the check of a page that the recipe has not seen."""
        if (kind := self._kinds.of(attempt)) and not kind.proofs:
            kind.proofs.update(contents[: PROOFS - 1])

    def withdraw(self, traits: tuple[str, ...]) -> CheckOutcome:
        """Give up the pages of a recipe that has proved wrong elsewhere."""
        return CheckOutcome(to_redo=self._give_up(self._kinds.of_recipe(traits)))

    async def hold(self, attempt: ShortcutLoad, pages_left: float = math.inf) -> bool:
        """Keep the page until a later check. If not, load it afresh and then call `compare`."""
        kind = attempt.kind = self._kinds.of(attempt)
        if kind is None:
            return False
        while not kind.has_failed and self._awaits_a_check(attempt, kind):
            await kind.check_ended.wait()
        attempt.is_odd = self._is_odd(attempt, kind)
        if kind.is_trusted_in(attempt.section) and not attempt.is_odd:
            self._marks_for(attempt).count_usual_page()
            if not kind.is_due_a_spot_check(pages_left):
                kind.since_check += 1
                kind.held.append(attempt)
                self.ladder.note_held(attempt)
                return True
            kind.widen_interval(attempt.mode)
        if not attempt.is_odd:
            kind.since_check = 0
        kind.checks.append(attempt)
        return False

    def last_checks(self) -> list[ShortcutLoad]:
        """One held page of each kind, for `compare`, when no later page is going to come."""
        return [check for kind in self._kinds if (check := kind.begin_last_check())]

    def compare_afterwards(
        self, attempt: ShortcutLoad, fresh: FetchedPage, new_links: Set[str] = frozenset()
    ) -> CheckOutcome:
        """`compare`, for a page that was loaded afresh first."""
        if kind := self._kinds.of(attempt):
            attempt.kind, attempt.is_odd = kind, self._is_odd(attempt, kind)
            kind.checks.append(attempt)
        return self.compare(attempt, fresh, new_links)

    def compare(
        self, attempt: ShortcutLoad, fresh: FetchedPage | None, new_links: Set[str] = frozenset()
    ) -> CheckOutcome:
        """`fresh` is None if the page could not be had, which proves nothing either way.

        By `new_links` the crawl would gain a page, whichever side has them.
        """
        outcome = CheckOutcome()
        if kind := attempt.kind:
            kind.checks.remove(attempt)
            kind.wake()
            if fresh is None:
                return CheckOutcome(kind.release_confirmed())
            outcome = self._judge(attempt, kind, fresh, new_links)
        elif fresh and fresh.ok and not _had_moved(attempt, fresh):
            self._judge_unusable(attempt, fresh)
        if fresh and len(self._links_of_fresh_loads) < MAX_LINKS:
            self._links_of_fresh_loads.update(fresh.links.urls)
        return outcome

    def _judge(
        self, attempt: ShortcutLoad, kind: PageKind, fresh: FetchedPage, new_links: Set[str]
    ) -> CheckOutcome:
        why = difference(attempt.page, fresh, self._links_that_may_differ(attempt, fresh))
        if kind.has_failed or (why and not attempt.is_odd):
            return self._fail(attempt, kind, fresh, why)
        if why:
            self._marks_for(attempt).distrust(attempt.page.reading.marks)
            self.ladder.note_miss(attempt, fresh, why)
            return CheckOutcome(kind.release_confirmed())
        on_one_side = {*attempt.page.links.urls} ^ {*fresh.links.urls}
        if _is_unrendered(attempt, fresh) and not on_one_side.isdisjoint(new_links):
            return self._start_over(attempt, kind, fresh)
        self._marks_for(attempt).trust(attempt.page.reading.marks)
        self.ladder.note_match(attempt)
        kind.note_match(attempt, fresh.reading.content)
        return CheckOutcome(kind.release_confirmed())

    def _judge_unusable(self, attempt: ShortcutLoad, fresh: FetchedPage) -> None:
        if why := difference(attempt.page, fresh, self._links_that_may_differ(attempt, fresh)):
            self.ladder.note_miss(attempt, fresh, why)
        elif why := why_unusable(attempt.page):
            self.ladder.note_futile(attempt, fresh, why)

    def _is_odd(self, attempt: ShortcutLoad, kind: PageKind) -> bool:
        return bool(kind.proofs) and not self._marks_for(attempt).cover(attempt.page.reading.marks)

    def _awaits_a_check(self, attempt: ShortcutLoad, kind: PageKind) -> bool:
        """Whether those under way will prove its kind, or settle all that is new about it."""
        if kind.has_checks_enough and not kind.is_trusted_in(attempt.section):
            return True
        if not self._is_odd(attempt, kind):
            return False
        on_trial = [check.page.reading.marks for check in kind.checks]
        return self._marks_for(attempt).may_come_to_cover(attempt.page.reading.marks, on_trial)

    def _marks_for(self, attempt: ShortcutLoad) -> KnownMarks:
        return self._marks[origin_of(attempt.entry.url), attempt.mode]

    def _links_that_may_differ(self, attempt: ShortcutLoad, fresh: FetchedPage) -> Set[str]:
        """An application that has run for a while has loaded more of its lists, for one. That
        is no mismatch while the records agree and the crawl loses no page by it."""
        if _is_unrendered(attempt, fresh):
            return {*attempt.page.links.urls, *fresh.links.urls}
        if not (attempt.kind and attempt.kind.is_proven and fresh.records):
            return set()
        harmless = self._links_of_fresh_loads if attempt.follows_links else fresh.links.urls
        return {*attempt.page.links.urls, *harmless}

    def _start_over(
        self, attempt: ShortcutLoad, kind: PageKind, fresh: FetchedPage
    ) -> CheckOutcome:
        """The records agree, but pages of this kind are rendered while they supply new links."""
        is_hopeless = self.ladder.note_new_links(attempt, fresh)
        if attempt.is_odd:
            return CheckOutcome(kind.release_confirmed())
        kind.start_over()
        mismatch = NEW_LINKS if is_hopeless else None
        return CheckOutcome(to_redo=self._taken_back(kind), mismatch=mismatch)

    def _fail(
        self, attempt: ShortcutLoad, kind: PageKind, fresh: FetchedPage, why: str | None
    ) -> CheckOutcome:
        is_news = not kind.has_failed
        self.ladder.note_miss(attempt, fresh, why)
        if kind.is_proven and attempt.mode != "api":
            for section in (*kind.sections_checked, attempt.section):
                self.ladder.give_up(section)
        return CheckOutcome(to_redo=self._give_up(kind), mismatch=why if is_news else None)

    def _give_up(self, kind: PageKind) -> list[ShortcutLoad]:
        kind.has_failed = True
        kind.wake()
        return self._taken_back(kind)

    def _taken_back(self, kind: PageKind) -> list[ShortcutLoad]:
        to_redo, kind.held = kind.held, []
        self._redoing.update(held.entry.id for held in to_redo)
        return to_redo


def _is_unrendered(attempt: ShortcutLoad, fresh: FetchedPage) -> bool:
    """Whether it is a page with records that lacks whatever links its scripts would add."""
    return attempt.mode in ("http", "api") and bool(fresh.records)


def _had_moved(attempt: ShortcutLoad, fresh: FetchedPage) -> bool:
    """Whether a move was refused only since the page before it was so much like it."""
    return (
        attempt.page.outcome == "did_not_move"
        and attempt.page.reading.content == fresh.reading.content
    )
