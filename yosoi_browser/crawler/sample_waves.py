"""`--per-template`: which pages are visited, the same ones on each run.

Pages end in any order. So they are chosen in waves, from the queue sorted by URL, and what a wave
has shown is learnt when all of it has ended, in that order too.
"""

from collections import Counter
from collections.abc import Container

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.storage.packing import stored_fingerprints
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.fingerprint import PageFingerprint, TemplateMap
from yosoi_browser.net.routes import Route, Segments
from yosoi_browser.net.urls import domain_of

WAVE_SIZE = 16


class SampleWaves:
    def __init__(self, state: CrawlState, per_template: int) -> None:
        self._state, self._per_template = state, per_template
        self._templates = TemplateMap()
        self._unlearnt: dict[str, PageFingerprint] = dict(stored_fingerprints(state.database))
        self._learnt: set[str] = set()

    def note(self, page: FetchedPage) -> None:
        if page.reading.fingerprint and page.url not in self._learnt:
            self._unlearnt[page.url] = page.reading.fingerprint

    def next_wave(self, room: int, hosts_away: Container[str]) -> list[Entry]:
        """Takes at most `room` URLs from the queue, and skips those of which enough are known."""
        for url in sorted(self._unlearnt):
            self._templates.add(url, self._unlearnt.pop(url))
            self._learnt.add(url)
        frontier, wave = self._state.frontier, list[Entry]()
        siblings: Counter[Segments] = Counter()
        for entry in frontier.sorted_queue():
            if len(wave) >= min(room, WAVE_SIZE):
                break
            missing = self._per_template - self._templates.sampled(entry.url)
            refusal = self._state.admission.refusal(entry)
            # Until a few have been seen, nothing says that the last words of these are ids.
            folder = Route.of_visit(entry.url).segments[:-1]
            if refusal or (missing <= 0 and not entry.given):
                frontier.take_this(entry)
                frontier.skip(entry, refusal or "per_template")
            elif domain_of(entry.url) not in hosts_away and (
                entry.given or siblings[folder] < missing
            ):
                siblings[folder] += 1
                frontier.take_this(entry)
                wave.append(entry)
        return wave
