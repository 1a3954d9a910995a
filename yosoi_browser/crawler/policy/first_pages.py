"""A section's first pages go ahead of the rest, which can then use what they have taught."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

import anyio

from yosoi_browser.crawler.samples import SAMPLE_SIZE
from yosoi_browser.net.routes import Section, section_of

MAX_SECTIONS = 1000


@dataclass
class _FirstVisits:
    begun: int = 0
    ended: int = 0
    is_in: anyio.Event = field(default_factory=anyio.Event)


class FirstPages:
    def __init__(self) -> None:
        self._samples: dict[Section, _FirstVisits] = {}

    @contextlib.asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        name = section_of(url)
        sample = self._samples.get(name) or _FirstVisits()
        if len(self._samples) < MAX_SECTIONS:
            self._samples[name] = sample
        sample.begun += 1
        if sample.begun > SAMPLE_SIZE:
            await sample.is_in.wait()
        try:
            yield
        finally:
            sample.ended += 1
            if sample.ended == SAMPLE_SIZE:
                sample.is_in.set()
