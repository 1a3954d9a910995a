"""A site's first pages, which are loaded afresh before anything else is tried. No I/O.

Until then there are no cookies, selectors or running applications.
"""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

import anyio

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.policy.kinds import PROOFS
from yosoi_browser.crawler.policy.ladder import Ladder
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.net.urls import origin_of

MAX_BASELINES = 4
MAX_SECTIONS = 200


@dataclass
class _FirstLoads:
    begun: int = 0
    running: int = 0
    has_answer: anyio.Event = field(default_factory=anyio.Event)


class Baselines:
    def __init__(self, ladder: Ladder, first_tabs: int | None) -> None:
        self._ladder = ladder
        self._most = min(first_tabs or MAX_BASELINES, MAX_BASELINES)
        self._sites: dict[str, _FirstLoads] = defaultdict(_FirstLoads)
        self._kept: dict[Section, list[tuple[Entry, FetchedPage]]] = {}

    @contextlib.asynccontextmanager
    async def turn(self, entry: Entry) -> AsyncIterator[bool]:
        """Whether this is one of them. Any other page waits for what they show."""
        site = self._sites[origin_of(entry.url)]
        if site.begun >= self._most or site.has_answer.is_set():
            await site.has_answer.wait()
            yield False
            return
        site.begun += 1
        site.running += 1
        try:
            yield True
        finally:
            site.running -= 1
            if not site.running or self._ladder.knows_a_shell:
                site.has_answer.set()

    def keep(self, entry: Entry, fresh: FetchedPage) -> None:
        """No application was running when it was loaded, so a move to it has to come later."""
        if len(self._kept) < MAX_SECTIONS and len(fresh.reading.screens) == 1:
            slim = fresh.with_reading(screens=(), thumbnail=None).with_response(calls=None)
            kept = self._kept.setdefault(section_of(entry.url), [])
            if len(kept) < PROOFS - 1:
                kept.append((entry, slim))

    def take(self, section: Section) -> list[tuple[Entry, FetchedPage]]:
        return self._kept.pop(section, [])
