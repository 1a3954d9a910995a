"""How long each thing that a page waits for is worth waiting for. No I/O.

A slow answer and a long poll look the same on the wire. What tells them apart is whether the page
looks unfinished, and what came of the same wait earlier on this page and on the pages before.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from yosoi_browser.browser.words import CHANNEL_PATH, SOCKET_PATH
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import origin_of


class Wait(NamedTuple):
    kind: str
    address: str
    age: float = 0


class Seconds(NamedTuple):
    """By how the page looks: complete, with empty containers, or plainly unfinished."""

    complete: float
    hollow: float
    unfinished: float
    if_futile_before: float


WAIT_LIMITS = {
    "request": Seconds(4, 8, math.inf, 0.5),
    "code": Seconds(8, 15, math.inf, 0.5),
    "frame": Seconds(8, 8, math.inf, 0.5),
    "stream": Seconds(1.5, 3, 10, 0.5),
    "work": Seconds(5, 5, 15, 0.5),
    "worker": Seconds(2.5, 5, 20, 0),
    "socket": Seconds(0.7, 2, 10, 0),
}
# Silence is what these do most of the time, so giving up on one leaves nothing missing.
OFTEN_SILENT = ("socket", "worker")
LONGEST_RUN_OF_ANSWERS = 10
SIGN_SECONDS = 10
SIGN_SECONDS_IF_NOTHING_RUNS = 1
SIGN_SECONDS_IF_FUTILE_BEFORE = 1
FUTILE_AFTER_PAGES = 2
MAX_REMEMBERED = 2000


@dataclass(frozen=True)
class Completeness:
    sign: str | None = None
    """What shows in the window that the page is not ready: a placeholder, or "blank"."""
    hollow: bool = False


class FutileWaits:
    """The waits that came to nothing on several pages in a row. All tabs share it."""

    def __init__(self) -> None:
        self._streaks: dict[tuple[str, str, str], tuple[int, Wait]] = {}

    def includes(self, url: str, wait: Wait) -> bool:
        return self._streaks.get(_key(url, wait), (0,))[0] >= FUTILE_AFTER_PAGES

    def silent_channels(self, url: str) -> list[Wait]:
        origin = origin_of(url)
        return [
            wait
            for (site, kind, _), (streak, wait) in self._streaks.items()
            if site == origin and kind in OFTEN_SILENT and streak >= FUTILE_AFTER_PAGES
        ]

    def note_page(self, url: str, abandoned: Iterable[Wait], answered: Iterable[Wait]) -> None:
        futile = {_key(url, wait): wait for wait in abandoned}
        for wait in answered if self._streaks else ():
            if _key(url, wait) not in futile:
                self._streaks.pop(_key(url, wait), None)
        for key, wait in futile.items():
            self._streaks[key] = (self._streaks.pop(key, (0,))[0] + 1, wait)
        while len(self._streaks) > MAX_REMEMBERED:
            del self._streaks[next(iter(self._streaks))]


def nature_of(wait: Wait) -> str:
    """The row of `WAIT_LIMITS` that applies."""
    if wait.kind in ("request", "stream") and SOCKET_PATH.search(wait.address):
        return "socket"
    return wait.kind


def leaves_nothing_missing(wait: Wait, answered: Collection[Wait]) -> bool:
    """Whether it is a channel that is silent. `answered` has the page's waits that have ended.

    A name alone proves nothing. A long poll is also asked again as soon as it has been answered.
    """
    if nature_of(wait) in OFTEN_SILENT:
        return True
    return Wait(wait.kind, wait.address) in answered and bool(CHANNEL_PATH.search(wait.address))


def is_worth_waiting(
    wait: Wait, first_seen_ago: float, looks: Completeness, *, futile: bool
) -> bool:
    """`first_seen_ago` spans earlier waits on the same address, each of which was answered."""
    nature = nature_of(wait)
    seconds = WAIT_LIMITS[nature]
    if looks.sign:
        limit = seconds.unfinished
    elif futile:
        limit = seconds.if_futile_before
    else:
        limit = seconds.hollow if looks.hollow else seconds.complete
    longest_run = limit if nature in OFTEN_SILENT else max(limit, LONGEST_RUN_OF_ANSWERS)
    return wait.age < limit and first_seen_ago < longest_run


def seconds_for_sign(*, anything_runs: bool, futile: bool) -> float:
    """How long a page that looks unfinished is watched while nothing is in flight."""
    if futile:
        return SIGN_SECONDS_IF_FUTILE_BEFORE
    return SIGN_SECONDS if anything_runs else SIGN_SECONDS_IF_NOTHING_RUNS


def _key(url: str, wait: Wait) -> tuple[str, str, str]:
    is_url = "://" in wait.address
    route = origin_of(wait.address) + Route.of(wait.address).pattern if is_url else wait.address
    return origin_of(url), wait.kind, route
