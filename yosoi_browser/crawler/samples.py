"""Learning by the template: its first pages wait, and selectors are learnt from all of them."""

import copy
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import anyio.to_thread

from yosoi_browser.crawler.fetched import FetchedPage, WaitReason
from yosoi_browser.crawler.waiting import WaitingPage, WaitingPages
from yosoi_browser.extraction.results import Extraction, values_of
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.grouping import assign_templates
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.learner import Learner

SAMPLE_SIZE = 8
# Its records wait for the end anyway, and one sample costs less than two.
SAMPLE_SIZE_OF_A_SCRAPE = 16
MAX_WAITING = 32
MAX_PAGES_WAITED = 60
MAX_KEPT = 48
KEPT_OF_A_TEMPLATE = 12


@dataclass(eq=False)
class _KeptPage:
    """A page whose records have been given out. It is parsed only while it is needed."""

    unparsed: PageCapture
    fingerprint: PageFingerprint
    extraction: Extraction

    @classmethod
    def of(cls, capture: PageCapture, extraction: Extraction) -> "_KeptPage":
        return cls(copy.copy(capture), capture.fingerprint, extraction)

    def capture(self) -> PageCapture:
        return self.unparsed.marked(fingerprint=self.fingerprint)


@dataclass
class _TemplatePages:
    waiting: list[WaitingPage] = field(default_factory=list)
    kept: list[_KeptPage] = field(default_factory=list)


@dataclass(frozen=True)
class ReadSample:
    read: list[tuple[WaitingPage, Extraction | None]]
    """The template's pages, those with records first. A wrong page has no extraction."""
    misread: list[tuple[str, Extraction]]
    """Earlier pages that now give other records, each with its URL and what it gave then."""


class TemplateSamples:
    def __init__(
        self, learner: Learner, is_right: Callable[[FetchedPage], Awaitable[bool]], size: int
    ) -> None:
        """Nothing is learnt from a page that `is_right` does not take for the one asked for."""
        self._learner, self._is_right, self._size = learner, is_right, size
        self._kept: list[_KeptPage] = []
        self._turn = anyio.Lock()
        self._fewest_to_fill_one = size
        """Grouping is slow, so it is not tried again until this many pages wait."""

    async def read_next(self, queue: WaitingPages, *, is_last: bool) -> ReadSample | None:
        """With `is_last`, no more pages are coming, and a template does not wait for any."""
        async with self._turn:
            template = self._due_template(queue, is_last=is_last)
            if template is None:
                return None
            for waiting in template.waiting:
                waiting.is_taken = True
            right = [waiting for waiting in template.waiting if await self._is_right(waiting.page)]
            found: dict[WaitingPage, Extraction] = {}
            misread: list[tuple[str, Extraction]] = []
            if right:
                pages = [*map(_capture_of, right)]
                extractions, misread = await anyio.to_thread.run_sync(self._read, template, pages)
                found = dict(zip(right, extractions, strict=True))
        read = [(waiting, found.get(waiting)) for waiting in template.waiting]
        return ReadSample(sorted(read, key=lambda pair: not (pair[1] and pair[1].records)), misread)

    def _due_template(self, queue: WaitingPages, *, is_last: bool) -> _TemplatePages | None:
        """The template with most pages goes first, as it is likeliest to have the records."""

        def is_due(pages: list[WaitingPage]) -> bool:
            return len(pages) >= self._size or queue.pages_waited(pages[0]) >= MAX_PAGES_WAITED

        waiting = queue.waiting_for(WaitReason.SAMPLE)
        if not waiting:
            return None
        is_overdue = queue.pages_waited(waiting[0]) >= MAX_PAGES_WAITED
        if not (is_last or is_overdue or len(waiting) >= self._fewest_to_fill_one):
            return None
        templates = sorted(self._templates(waiting), key=lambda template: -len(template.waiting))
        self._fewest_to_fill_one = self._size
        if is_last or len(waiting) > MAX_WAITING:
            return templates[0]
        due = next((template for template in templates if is_due(template.waiting)), None)
        if due is None:
            missing = self._size - len(templates[0].waiting)
            self._fewest_to_fill_one = min(len(waiting) + missing, MAX_WAITING + 1)
        return due

    def _templates(self, waiting: list[WaitingPage]) -> list[_TemplatePages]:
        located = [(page.final_url, page.fingerprint) for page in map(_capture_of, waiting)]
        located += [(kept.unparsed.final_url, kept.fingerprint) for kept in self._kept]
        templates = assign_templates(located)[1]
        keys = [
            (domain_of(url), Route.of(url).action, template.id)
            for (url, _), template in zip(located, templates, strict=True)
        ]
        groups: dict[object, _TemplatePages] = defaultdict(_TemplatePages)
        for key, page in zip(keys, waiting, strict=False):
            groups[key].waiting.append(page)
        for key, kept in zip(keys[len(waiting) :], self._kept, strict=True):
            groups[key].kept.append(kept)
        return [group for group in groups.values() if group.waiting]

    def _read(
        self, template: _TemplatePages, pages: list[PageCapture]
    ) -> tuple[list[Extraction], list[tuple[str, Extraction]]]:
        before = self._learner.cached(pages[0].final_url)
        earlier = [kept.capture() for kept in template.kept]
        extractions = self._learner.extract_sample(pages, earlier)
        misread = []
        if self._learner.cached(pages[0].final_url).sets != before.sets:
            for kept in self._kept:
                if kept in template.kept or kept.extraction.records:
                    misread += self._read_again(kept)
        self._keep([*template.kept, *map(_KeptPage.of, pages, extractions)])
        return extractions, misread

    def _read_again(self, kept: _KeptPage) -> list[tuple[str, Extraction]]:
        page, then = kept.capture(), kept.extraction
        kept.extraction = self._learner.cached(page.final_url).verify(page)
        return [(page.url, then)] if _values(then) != _values(kept.extraction) else []

    def _keep(self, of_a_template: list[_KeptPage]) -> None:
        """The first pages of a template stay, and the latest, which had something new to show."""
        half = KEPT_OF_A_TEMPLATE // 2
        others = [kept for kept in self._kept if kept not in of_a_template]
        self._kept = [*others, *of_a_template[:half], *of_a_template[half:][-half:]]
        while len(self._kept) > MAX_KEPT:
            self._kept.remove(min(self._kept, key=lambda kept: bool(kept.extraction.records)))


def _capture_of(waiting: WaitingPage) -> PageCapture:
    assert waiting.page.capture
    return waiting.page.capture


def _values(extraction: Extraction) -> list[dict[str, Any]]:
    return [*map(values_of, extraction.records)]
