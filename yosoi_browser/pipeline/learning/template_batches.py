"""Reading pages by the template: hold its first ones, learn from them all, and only then answer."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

import anyio.to_thread

from yosoi_browser.extraction.results import Extraction, values_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.held_pages import HeldPages, Item, KeptPage, TemplatePages
from yosoi_browser.pipeline.learning.learner import Learner


@dataclass(frozen=True)
class TemplateBatch(Generic[Item]):
    read: list[tuple[Item, Extraction | None]]
    """The template's held pages, those with records first. A wrong page has no extraction."""
    misread: list[tuple[str, Extraction]]
    """Earlier pages that now give other records, each with its URL and what it gave then."""


class TemplateBatcher(Generic[Item]):
    def __init__(self, learner: Learner, is_right: Callable[[Item], Awaitable[bool]]) -> None:
        """Nothing is learnt from a page that `is_right` does not take for the one asked for."""
        self._learner, self._is_right = learner, is_right
        self.pages: HeldPages[Item] = HeldPages()
        self._turn = anyio.Lock()

    async def wants_others(self, page: PageCapture) -> bool:
        cached = self._learner.cached(page.final_url)
        return page.ok and await anyio.to_thread.run_sync(cached.wants_others, page)

    async def next_batch(self, *, is_last: bool) -> TemplateBatch[Item] | None:
        """With `is_last`, no more pages are coming, and a template does not wait for any."""
        async with self._turn:
            if not (self.pages.may_be_due or (is_last and self.pages)):
                return None
            template = self.pages.take(is_last=is_last)
            if template is None:
                return None
            right = [held for held in template.held if await self._is_right(held.item)]
            read = partial(self._read, template, [held.capture for held in right])
            extractions, misread = await anyio.to_thread.run_sync(read) if right else ([], [])
        found = dict(zip(right, extractions, strict=True))
        order = sorted(template.held, key=lambda held: not (held in found and found[held].records))
        return TemplateBatch([(held.item, found.get(held)) for held in order], misread)

    def _read(
        self, template: TemplatePages[Item], pages: list[PageCapture]
    ) -> tuple[list[Extraction], list[tuple[str, Extraction]]]:
        before = self._learner.cached(pages[0].final_url)
        extractions = self._learner.extract_sample(
            pages, [kept.capture() for kept in template.kept]
        )
        misread = []
        if self._learner.cached(pages[0].final_url).sets != before.sets:
            used = {extraction.selector_set for extraction in extractions if extraction.records}
            for kept in self.pages.kept:
                if kept in template.kept or kept.extraction.selector_set in used:
                    misread += self._read_again(kept)
        self.pages.keep(template, [*map(KeptPage.of, pages, extractions)])
        return extractions, misread

    def _read_again(self, kept: KeptPage) -> list[tuple[str, Extraction]]:
        page, then = kept.capture(), kept.extraction
        kept.extraction = self._learner.cached(page.final_url).verify(page)
        return [(page.url, then)] if _values(then) != _values(kept.extraction) else []


def _values(extraction: Extraction) -> list[dict[str, Any]]:
    return [*map(values_of, extraction.records)]
