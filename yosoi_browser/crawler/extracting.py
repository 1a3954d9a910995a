"""The coordinator's share of extraction: whatever needs learning is done here, and so once."""

import copy
import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from yosoi_browser.crawler.jobs import FetchedPage
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.urls import domain_of
from yosoi_browser.pipeline.cached import CachedSelectors
from yosoi_browser.pipeline.pipeline import Pipeline, raise_for_missing_example


class Extractor:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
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
        self, page: FetchedPage, examples: Mapping[str, Any] | None = None, *, learns: bool = True
    ) -> FetchedPage:
        """`page` with the extraction of all its screens."""
        if not page.ok or self._pipeline.contract is None:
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
        return dataclasses.replace(page, extraction=_together(extractions))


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
