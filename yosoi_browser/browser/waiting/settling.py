"""Waiting until a page has what it is waiting for.

scripts/settle.js watches from inside. This adds what only the outside can see (code and frames on
their way), and the decision to give up.
"""

import contextlib
import time
from dataclasses import dataclass
from typing import Any

import anyio
from playwright.async_api import Error

from yosoi_browser.browser.page_script import MainRealm, Realm, call, foreign_frame
from yosoi_browser.browser.reading.closed_roots import reveal_closed_roots
from yosoi_browser.browser.waiting.traffic import Traffic
from yosoi_browser.browser.waiting.wait_limits import (
    OFTEN_SILENT,
    Completeness,
    FutileWaits,
    Wait,
    is_worth_waiting,
    leaves_nothing_missing,
    seconds_for_sign,
)
from yosoi_browser.net.routes import Route
from yosoi_browser.outcomes import StopReason
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

PAUSE_MILLISECONDS = 250
SCRIPTLESS_PAUSE_SECONDS = 0.02
# A page that was running before our script came has timers that we cannot see.
LATE_STILL_SECONDS = 0.5
LONGEST_CHANGING_SECONDS = 10
FOREIGN_FRAMES_SECONDS = 10
MAX_FOREIGN_FRAMES = 30


@dataclass(frozen=True)
class Stop:
    """Why waiting ended. Any reason but "settled" means that the page may be partial."""

    reason: StopReason
    elements: int = 0
    changes: int = 0
    """How many times the page has changed so far."""
    alive: bool = True
    """Whether it has a timer or a channel by which it could change again."""


class Settler:
    """Settles one document."""

    def __init__(
        self, realm: Realm, traffic: Traffic, futile: FutileWaits, refresh_header: str | None = None
    ) -> None:
        self._refresh_header = refresh_header
        self._realm = realm
        self._traffic = traffic
        self._futile = futile
        self._first_seen: dict[tuple[str, str], float] = {}
        self._abandoned = futile.silent_channels(realm.frame.url)
        self._signs: set[str] = set()
        self._growths = -1
        self._grew_at = self._waited_at = time.monotonic()
        self._begin = True
        self._frames_done = 0
        self._frames_stop: StopReason = "settled"

    async def settle(self, *, wanting: bool = False) -> Stop:
        """With `wanting`, the caller misses something: wait for a change, and try harder."""
        pause = PAUSE_MILLISECONDS if wanting else 0
        may_hurry = wanting
        while True:
            look = await self._look(pause=pause, may_hurry=may_hurry, wanting=wanting)
            if look["state"] == "too_large":
                return Stop("too_large", look["elements"])
            inside = [Wait(*wait) for wait in look["waits"]]
            outside = self._traffic.waits([] if look["late"] else look["ownAddresses"])
            worthy = self._worth_waiting_for(inside + outside, look)
            pause, may_hurry = 0, not worthy
            if worthy:
                self._waited_at = time.monotonic()
                if not set(worthy) & set(inside):
                    await self._traffic.next_answer(PAUSE_MILLISECONDS / 1000)
            elif look["state"] != "quiet":
                if time.monotonic() - self._waited_at > LONGEST_CHANGING_SECONDS and look["parsed"]:
                    return self._stop("still_changing", look)
            elif await self._settle_foreign_frames(look):
                continue
            elif await self._should_watch(look):
                pause = PAUSE_MILLISECONDS
            else:
                return self._stop(self._reason(look, inside + outside), look)

    async def _look(self, *, pause: int, may_hurry: bool, wanting: bool) -> dict[str, Any]:
        request = {
            "begin": self._begin,
            "ignored": [f"{wait.kind} {wait.address}" for wait in self._abandoned],
            "mayHurry": may_hurry,
            "wanting": wanting,
            "pause": pause,
            "refreshHeader": self._refresh_header,
            "waitingOutside": bool(self._traffic.waits(None)),
        }
        look: dict[str, Any] = await call(self._realm, "settle", request)
        self._begin = False
        if look["scriptless"]:  # it cannot wait by itself
            await anyio.sleep(SCRIPTLESS_PAUSE_SECONDS)
        if look["growths"] != self._growths:
            self._growths, self._grew_at = look["growths"], time.monotonic()
        if not look["parsed"]:
            self._waited_at = time.monotonic()
        if look.get("sign"):
            self._signs.add(look["sign"])
        return look

    def _worth_waiting_for(self, waits: list[Wait], look: dict[str, Any]) -> list[Wait]:
        """The waits that are worth more time. The others are abandoned."""
        url, now = self._realm.frame.url, time.monotonic()
        sign = look.get("sign")
        if sign and self._futile.includes(url, self._sign_wait(sign)):
            sign = None
        looks = Completeness(sign, bool(look["hollow"] or look.get("anyPlaceholder")))
        worthy = []
        for wait in waits:
            first = self._first_seen.setdefault(wait[:2], now - wait.age)
            futile = self._futile.includes(url, wait)
            if is_worth_waiting(wait, now - first, looks, futile=futile):
                worthy.append(wait)
            elif all(wait[:2] != other[:2] for other in self._abandoned):
                logger.debug("not waiting for the %s %s", wait.kind, wait.address)
                self._abandoned.append(wait)
        wanted = {wait[:2] for wait in worthy}
        self._abandoned = [wait for wait in self._abandoned if wait[:2] not in wanted]
        return worthy

    async def _settle_foreign_frames(self, look: dict[str, Any]) -> bool:
        """Whether there were new ones."""
        indexes = range(self._frames_done, min(look["foreignFrames"], MAX_FOREIGN_FRAMES))
        if not indexes:
            return False
        self._frames_done = indexes.stop
        with anyio.move_on_after(FOREIGN_FRAMES_SECONDS) as scope:
            async with anyio.create_task_group() as tasks:
                for index in indexes:
                    tasks.start_soon(self._settle_foreign_frame, index)
        if scope.cancelled_caught:
            self._frames_stop = "frame_pending"
        return True

    async def _settle_foreign_frame(self, index: int) -> None:
        for _ in range(3):  # a frame may redirect itself
            with contextlib.suppress(Error):
                if frame := await foreign_frame(self._realm, index):
                    await Settler(frame, self._traffic, self._futile).settle()
                return

    async def _should_watch(self, look: dict[str, Any]) -> bool:
        """Whether to keep watching a page that is quiet."""
        still = time.monotonic() - max(self._grew_at, self._waited_at)
        if look["late"] and still < LATE_STILL_SECONDS:
            return True
        sign = look["sign"]
        if not sign:
            return False
        if sign == "blank" and isinstance(self._realm, MainRealm):
            await reveal_closed_roots(self._realm.cdp)
        futile = self._futile.includes(self._realm.frame.url, self._sign_wait(sign))
        limit = seconds_for_sign(anything_runs=look["alive"], futile=futile)
        return time.monotonic() - self._grew_at < limit

    def _reason(self, look: dict[str, Any], open_waits: list[Wait]) -> StopReason:
        if look["sign"]:
            return "blank" if look["sign"] == "blank" else "placeholder"
        answered = _waits_named(look["everAnswered"])
        if not all(leaves_nothing_missing(wait, answered) for wait in open_waits):
            return "request_pending"
        return "still_changing" if look["growing"] else self._frames_stop

    def _stop(self, reason: StopReason, look: dict[str, Any]) -> Stop:
        still_open = {tuple(wait[:2]) for wait in look["waits"]}
        abandoned = [
            wait
            for wait in self._abandoned
            if wait.kind not in OFTEN_SILENT or wait[:2] in still_open
        ]
        abandoned += [self._sign_wait(look["sign"])] if look.get("sign") else []
        answered = _waits_named(look["answered"])
        answered += map(self._sign_wait, self._signs)
        self._futile.note_page(self._realm.frame.url, abandoned, answered)
        return Stop(reason, look["elements"], look["changes"], look["alive"] or reason != "settled")

    def _sign_wait(self, sign: str) -> Wait:
        return Wait("sign", f"{Route.of(self._realm.frame.url).pattern} {sign}")


def _waits_named(names: list[str]) -> list[Wait]:
    parts = (name.partition(" ") for name in names)
    return [Wait(kind, address) for kind, _, address in parts]
