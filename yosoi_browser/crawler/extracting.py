"""The coordinator's share of extraction: whatever needs learning is done here, and so once."""

import contextlib
import copy
import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import anyio.to_thread

from yosoi_browser.crawler.jobs import FetchedPage
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page.stand_ins.reasons import reason_for
from yosoi_browser.pipeline.cached import CachedSelectors
from yosoi_browser.pipeline.pipeline import Pipeline, raise_for_missing_example
from yosoi_browser.pipeline.sighting import Sighting


class Extractor:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._learning = anyio.Lock()
        self._snapshots: dict[str, CachedSelectors] = {}

    def selectors_for(self, url: str) -> CachedSelectors | None:
        """The same object until something is learnt, so that a cluster serialises it once."""
        if self._pipeline.contract is None:
            return None
        domain = domain_of(url)
        if domain not in self._snapshots:
            self._snapshots[domain] = copy.copy(self._pipeline.cached(url))
        return self._snapshots[domain]

    async def complete(
        self,
        page: FetchedPage,
        examples: Mapping[str, Any] | None = None,
        *,
        learns: bool = True,
        may_wait: bool = True,
    ) -> FetchedPage:
        """`page` with the extraction of all its screens."""
        if not page.ok or self._pipeline.contract is None:
            return page
        # A page is judged by those before it, so what they have to teach must be learnt first.
        is_undecided = any(screen.extraction is None for screen in page.screens)
        async with self._learning if is_undecided else contextlib.nullcontext():
            return await self._complete(page, examples, learns, may_wait)

    async def _complete(
        self, page: FetchedPage, examples: Mapping[str, Any] | None, learns: bool, may_wait: bool
    ) -> FetchedPage:
        if page.sighting and not examples:
            page = await self._judged(page, page.sighting, may_wait=learns and may_wait)
            if not page.ok or page.awaits_others:
                return page
        extractions = []
        for screen in page.screens:
            extraction = screen.extraction
            wants_a_look = examples or extraction is None or self._pipeline.config.debug
            if screen.capture and learns and wants_a_look:
                extraction = await self._pipeline.extract(screen.capture, examples)
                raise_for_missing_example(extraction)
                self._snapshots.clear()
                examples = None
            elif extraction:
                self._pipeline.count(extraction)
            if extraction:
                extractions.append(extraction)
        if page.sighting:
            self._pipeline.wrong_pages.note_read(page.sighting, extractions[0])
        return dataclasses.replace(page, extraction=_together(extractions))

    async def _judged(
        self, page: FetchedPage, sighting: Sighting, *, may_wait: bool
    ) -> FetchedPage:
        """Before anything is learnt from the page."""
        pipeline, screen = self._pipeline, page.screens[0]
        cached, known = pipeline.cached(sighting.url), screen.extraction or page.extraction
        if known is None and screen.capture:
            known = await anyio.to_thread.run_sync(cached.verify, screen.capture)
        known = known or Extraction()
        pipeline.wrong_pages.note_seen(sighting)
        outcome = await pipeline.outcome_of(sighting, known, screen.capture)
        may_wait = may_wait and outcome in ("ok", "stand_in")
        waits = may_wait and pipeline.wrong_pages.awaits_others(sighting, cached, known)
        if waits or outcome == "ok":
            return dataclasses.replace(page, awaits_others=waits)
        return dataclasses.replace(
            page,
            outcome=outcome,
            reason=reason_for(outcome),
            awaits_others=False,
            extraction=None,
            links=(),
            recording=None,
        )


def _together(extractions: list[Extraction]) -> Extraction:
    """A button may add to a list as well as replace it, so rows shown before do not count."""
    first, *later = extractions
    if not later:
        return first
    records: list[dict[str, Any]] = []
    as_read: list[dict[str, Any]] = []
    for extraction in extractions:
        shown = set(map(json.dumps, as_read))
        for record, original in zip(extraction.records, extraction.records_as_read, strict=True):
            if json.dumps(original) not in shown:
                records.append(record)
                as_read.append(original)
    return first.with_records(
        records,
        as_read,
        reason=None if records else first.reason,
        heals=tuple(heal for each in extractions for heal in each.heals),
        errors=tuple(dict.fromkeys(error for each in extractions for error in each.errors)),
        redacted=tuple(dict.fromkeys(name for each in extractions for name in each.redacted)),
    )
