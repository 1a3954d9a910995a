"""The coordinator's share of extraction: whatever needs learning is done here, and so once."""

import contextlib
import copy
import dataclasses
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import anyio.to_thread

from yosoi_browser.contract.spec import ROOT
from yosoi_browser.crawler.fetched import FetchedPage, WaitReason
from yosoi_browser.crawler.frontier.scope import matches_any
from yosoi_browser.crawler.samples import SAMPLE_SIZE, ReadSample, TemplateSamples
from yosoi_browser.crawler.waiting import WaitingPages
from yosoi_browser.extraction.results import Extraction, RowMark, values_of
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page.stand_ins.reasons import reason_for
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.pipeline import Pipeline, raise_for_missing_example
from yosoi_browser.pipeline.serving.cached import CachedSelectors


class Extractor:
    def __init__(
        self, pipeline: Pipeline, sample_size: int = SAMPLE_SIZE, records_at: Sequence[str] = ()
    ) -> None:
        self._pipeline, self._records_at = pipeline, records_at
        self._learning = anyio.Lock()
        self._snapshots: dict[str, CachedSelectors] = {}
        self._samples = None
        if pipeline.contract:
            self._samples = TemplateSamples(pipeline.learner, self._is_right, sample_size)
        self.corrections = 0

    async def next_sample(self, queue: WaitingPages, *, is_last: bool) -> ReadSample | None:
        sample = await self._samples.read_next(queue, is_last=is_last) if self._samples else None
        if sample:
            self._snapshots.clear()
        if sample and sample.misread:
            self.corrections += 1
        return sample

    async def released(self, page: FetchedPage, from_sample: Extraction | None) -> FetchedPage:
        """A page that has waited for its sample, completed."""
        first, *later = page.reading.screens
        screens = dataclasses.replace(first, extraction=from_sample), *later
        page = page.with_reading(screens=screens, corrections=self.corrections)
        page = dataclasses.replace(page, waits_for=None)
        return await self.complete(page, may_wait=False)

    async def would_give_records(self, capture: PageCapture) -> bool:
        """By what discovery makes of this page alone."""
        async with self._learning:
            return await anyio.to_thread.run_sync(self._pipeline.learner.would_fit, capture)

    async def learn_from(
        self, capture: PageCapture, examples: Mapping[str, Any] | None
    ) -> CachedSelectors | None:
        """The selectors after the first screen of a list, whose other screens are still to come."""
        async with self._learning:
            await self._pipeline.extract(capture, examples)
            self._snapshots.clear()
        return self.selectors_for(capture.final_url)

    def claims(self, page: FetchedPage) -> bool:
        selectors = self.selectors_for(page.response.final_url or page.url)
        return bool(
            selectors and page.reading.extraction and selectors.claims(page.reading.extraction)
        )

    async def _is_right(self, page: FetchedPage) -> bool:
        signature = page.reading.signature
        return not signature or (await self._judged(page, signature, may_wait=False)).ok

    def forget_selectors(self) -> None:
        self._snapshots.clear()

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
        if not self._may_have_records(page):
            if examples:
                await self._complete(page, examples, learns, may_wait)
            return page.with_reading(extraction=None)
        # A page is judged by those before it, so what they have to teach must be learnt first.
        is_undecided = any(screen.extraction is None for screen in page.reading.screens)
        async with self._learning if is_undecided else contextlib.nullcontext():
            return await self._complete(page, examples, learns, may_wait)

    def _may_have_records(self, page: FetchedPage) -> bool:
        url = page.response.landed_at or page.url
        return not self._records_at or matches_any(self._records_at, url)

    async def complete_list_page(
        self, page: FetchedPage, examples: Mapping[str, Any] | None, *, is_first: bool
    ) -> FetchedPage:
        """Its rows are a sample already. A page past the end must not teach other rows."""
        screen = page.reading.screens[0] if page.ok and not is_first else None
        if screen and screen.capture and self._pipeline.contract and not screen.extraction:
            cached = self._pipeline.cached(screen.capture.final_url)
            known = await anyio.to_thread.run_sync(cached.verify, screen.capture)
            if ROOT in known.fields and known.fields[ROOT].selector is None and known.fits:
                screen = dataclasses.replace(screen, extraction=known)
                page = page.with_reading(screens=(screen, *page.reading.screens[1:]))
        return await self.complete(page, examples, may_wait=False)

    async def _complete(
        self, page: FetchedPage, examples: Mapping[str, Any] | None, learns: bool, may_wait: bool
    ) -> FetchedPage:
        if page.reading.signature and not examples:
            page = await self._judged(page, page.reading.signature, may_wait=learns and may_wait)
            if not page.ok or page.waits_for:
                return page
        if learns and may_wait and not examples and await self._wants_others(page):
            return dataclasses.replace(page, waits_for=WaitReason.SAMPLE)
        extractions = []
        for screen in page.reading.screens:
            extraction = screen.extraction
            if screen.capture and learns and (examples or extraction is None):
                extraction = await self._pipeline.extract(screen.capture, examples)
                raise_for_missing_example(extraction)
                self._snapshots.clear()
                examples = None
            elif extraction:
                self._pipeline.count(extraction)
                if screen.capture:
                    self._pipeline.keep_for_debugging(screen.capture)
            if extraction:
                extractions.append(extraction)
        if page.reading.signature:
            self._pipeline.wrong_pages.note_read(page.reading.signature, extractions[0])
        if page.links.was_scrolled:
            page, extractions[0] = _before_scrolling(page, *extractions[:2])
        return page.with_reading(extraction=_together(extractions))

    async def _wants_others(self, page: FetchedPage) -> bool:
        first = page.reading.screens[0]
        if first.capture is None or first.extraction:
            return False
        cached = self._pipeline.cached(first.capture.final_url)
        return await anyio.to_thread.run_sync(cached.wants_others, first.capture)

    async def _judged(
        self, page: FetchedPage, signature: PageSignature, *, may_wait: bool
    ) -> FetchedPage:
        """Before anything is learnt from the page."""
        pipeline, screen = self._pipeline, page.reading.screens[0]
        cached, known = pipeline.cached(signature.url), screen.extraction or page.reading.extraction
        if known is None and screen.capture:
            known = await anyio.to_thread.run_sync(cached.verify, screen.capture)
        known = known or Extraction()
        pipeline.wrong_pages.note_seen(signature)
        outcome = await pipeline.outcome_of(signature, known, screen.capture)
        may_wait = may_wait and outcome in ("ok", "stand_in")
        waits = may_wait and pipeline.wrong_pages.awaits_others(signature, cached, known)
        if waits or outcome == "ok":
            return dataclasses.replace(page, waits_for=WaitReason.ROUTE if waits else None)
        return page.refused(outcome, reason_for(outcome))


def _before_scrolling(
    page: FetchedPage, before: Extraction, after: Extraction
) -> tuple[FetchedPage, Extraction]:
    """A row may fill up as it comes into view, so it counts as it was last seen."""
    old, new = (
        {
            mark
            for record, row in zip(it.records, it.rows, strict=True)
            for mark in filter(None, (row.link, row.text, json.dumps(values_of(record))))
        }
        for it in (before, after)
    )
    if old and old.isdisjoint(new):
        why = "scrolling replaced its rows, so those in between may be missing"
        return page.with_links(broke_off=page.links.broke_off or why), before
    if len(after.records) < len(before.records):
        return page, before
    return page, before.with_records([], [], rows=(), errors=(), rejected=())


def _together(extractions: list[Extraction]) -> Extraction:
    """A button may add to a list as well as replace it, so rows shown before do not count."""
    first, *later = extractions
    if not later:
        return first
    records: list[dict[str, Any]] = []
    as_read: list[dict[str, Any]] = []
    rows: list[RowMark] = []
    shown: Counter[str] = Counter()
    for it in extractions:
        times: Counter[str] = Counter()
        marks = it.rows or [RowMark()] * len(it.records)
        for record, original, row in zip(it.records, it.records_as_read, marks, strict=True):
            key = json.dumps([values_of(original), row.text or row.link])
            times[key] += 1
            if times[key] > shown[key]:
                records.append(record)
                as_read.append(original)
                rows.append(row)
        shown |= times
    dropped = {e: v for it in extractions for e, v in zip(it.errors, it.rejected, strict=True)}
    return first.with_records(
        records,
        as_read,
        rows=tuple(rows),
        reason=None if records else first.reason,
        heals=tuple(heal for each in extractions for heal in each.heals),
        left_out=sum(one.left_out for one in extractions),
        errors=tuple(dropped),
        rejected=tuple(dropped.values()),
        redacted=tuple(dict.fromkeys(name for each in extractions for name in each.redacted)),
    )
