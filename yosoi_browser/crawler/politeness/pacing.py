"""Whose turn it is: every request of a crawl, of any tier and on any worker, waits here."""

import contextlib
import math
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from itertools import takewhile
from urllib.parse import urlsplit

import anyio

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.politeness.ramp import Ramp
from yosoi_browser.net.urls import domain_of, is_loopback

DEFAULT_SPACING = 0.25
DEFAULT_PER_HOST = 4
# A host that is due again within this time keeps a place free, so that a slow one cannot take it.
KEEPS_A_PLACE_SECONDS = 5
CAPACITY_POLL_SECONDS = 0.25


@dataclass(eq=False)
class Host:
    limit: int | None
    """None means as many as the fetcher can take."""
    spacing: float = 0
    """The least time between the starts of two requests."""
    delay: float = 0
    """A pause from the end of one page to the next, which no queue on the way can shorten."""
    fetching: int = 0
    open_visits: int = 0
    ready_at: float = 0
    busy_until: float = 0
    pauses_in_a_row: int = 0
    waiters: dict[anyio.Event, str] = field(default_factory=dict)
    """Each with its URL, in the order of their coming."""
    parts_neighbours: bool = False
    """Whether a tab should go on to a URL that is unlike its last."""
    last_url: str = ""

    def next_waiter(self) -> anyio.Event:
        def likeness(waiter: anyio.Event) -> int:
            return sum(takewhile(bool, map(str.__eq__, self.waiters[waiter], self.last_url)))

        waiter = min(self.waiters, key=likeness if self.parts_neighbours else lambda _: 0)
        del self.waiters[waiter]
        return waiter

    def pause(self, seconds: float) -> None:
        self.ready_at = max(self.ready_at, time.monotonic() + seconds)


class Pacer:
    def __init__(
        self, options: CrawlOptions, capacity: Callable[[], int], ramp: Ramp | None = None
    ) -> None:
        self._options = options
        self._capacity = capacity
        self.ramp = ramp
        self._hosts: dict[str, Host] = {}
        self._busy: dict[Host, None] = {}
        self._fetching = 0
        self._timer = anyio.CancelScope()

    def host_of(self, url: str) -> Host:
        name = domain_of(url)
        if name not in self._hosts:
            options = self._options
            local = is_loopback(urlsplit(url).hostname or "")
            self._hosts[name] = Host(
                options.per_host or options.concurrency or (None if local else DEFAULT_PER_HOST),
                spacing=DEFAULT_SPACING if options.delay is None and not local else 0,
                delay=options.delay or 0,
            )
        return self._hosts[name]

    def limit_of(self, host: Host) -> int:
        return 1 if host.delay else max(1, min(host.limit or self._capacity(), self._capacity()))

    def open_visit(self, host: Host) -> None:
        host.open_visits += 1
        self._busy[host] = None

    def close_visit(self, host: Host) -> None:
        host.open_visits -= 1
        host.busy_until = time.monotonic() + CAPACITY_POLL_SECONDS  # its next visit may follow

    @contextlib.asynccontextmanager
    async def turn(self, host: Host, url: str = "") -> AsyncIterator[Callable[[], None]]:
        """Wait until `host` may be asked. Call what this gives to end the turn early."""
        granted, ended = anyio.Event(), False

        def end() -> None:
            nonlocal ended
            if granted.is_set() and not ended:
                ended = True
                self._fetching -= 1
                host.fetching -= 1
                host.last_url = url
                host.pause(host.delay)
                self._grant()

        host.waiters[granted] = url
        self._busy[host] = None
        self._grant()
        try:
            await granted.wait()
            yield end
        finally:
            if not granted.is_set():
                del host.waiters[granted]
            end()

    async def keep_time(self) -> None:
        """Grant the turns that become due as time passes, or as workers join."""
        while True:
            with anyio.move_on_after(CAPACITY_POLL_SECONDS) as self._timer:
                self._grant()
                await anyio.sleep_forever()

    def _grant(self) -> None:
        now, capacity = time.monotonic(), self._capacity()
        self._busy = {
            host: None
            for host in self._busy
            if host.open_visits or host.waiters or host.fetching or host.busy_until > now
        }
        is_held_back = False
        while self._fetching < capacity:
            soon = now + KEEPS_A_PLACE_SECONDS
            kept = sum(not host.fetching and host.ready_at < soon for host in self._busy)
            due = [
                host
                for host in self._busy
                if host.waiters
                and host.ready_at <= now
                and host.fetching < self.limit_of(host)
                and (not host.fetching or self._fetching + kept < capacity)
            ]
            if not due:
                break
            if is_held_back := bool(self.ramp and self._fetching >= self.ramp.places):
                break
            host = min(due, key=lambda host: (host.fetching, host.ready_at))
            host.fetching += 1
            host.ready_at = now + host.spacing
            self._fetching += 1
            host.next_waiter().set()
        if self.ramp:
            self.ramp.note(is_full=is_held_back)
        waits = (host.ready_at - now for host in self._busy if host.waiters and host.ready_at > now)
        due_at = anyio.current_time() + min(waits, default=math.inf)
        self._timer.deadline = min(self._timer.deadline, due_at)
