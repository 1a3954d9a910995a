"""How many pages `--fast` has under way, below its limit.

Each tab has to start the application for itself, which costs as much as several moves. So it begins
with a tab for each core, and takes more only when they would get something done.
"""

import sys
import time
from collections.abc import Callable

import psutil

LOOK_SECONDS = 0.5
# By then a further tab has time to repay its start, and the idle time may have been misread.
LONGEST_WAIT_SECONDS = 30


def idle_seconds() -> float:
    """Of all the cores together, since the machine started."""
    return psutil.cpu_times().idle


class Ramp:
    def __init__(
        self,
        places: int,
        clock: Callable[[], float] = time.monotonic,
        idle: Callable[[], float] = idle_seconds,
    ) -> None:
        self.places = places
        self._clock, self._idle = clock, idle
        self._grew_at = clock()
        self._full_since: tuple[float, float] | None = None

    def lift(self) -> None:
        """Pages that are loaded afresh start the application anyway, in whichever tab."""
        self.places = sys.maxsize

    def note(self, *, is_full: bool) -> None:
        """`is_full` means that a page is waiting only because every place is taken."""
        now = self._clock()
        if not is_full:
            self._full_since = None
        elif self._full_since is None:
            self._full_since = now, self._idle()
        elif (seconds := now - self._full_since[0]) >= LOOK_SECONDS:
            idle_cores = round((self._idle() - self._full_since[1]) / seconds)
            self._full_since = None
            if more := max(idle_cores, now - self._grew_at > LONGEST_WAIT_SECONDS):
                self.places += more
                self._grew_at = now
