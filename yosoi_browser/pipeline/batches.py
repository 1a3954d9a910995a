"""Reading a list of pages batch by batch, each page together with the others of its template."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from yosoi_browser.extraction.results import Extraction
from yosoi_browser.fingerprint.templates.grouping import assign_templates
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.template_batches import TemplateBatcher
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)


class Read(NamedTuple):
    page: PageCapture
    """With the outcome that the other pages imply."""
    extraction: Extraction
    is_another_kind: bool


class BatchReader:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._batcher: TemplateBatcher[tuple[int, PageCapture]] = TemplateBatcher(
            pipeline.learner, self._is_right
        )

    async def read(
        self, pages: Sequence[PageCapture], examples: Mapping[str, Any] | None
    ) -> list[Read]:
        """In the order given. `examples` are for a batch of one."""
        pipeline, batcher, read = (
            self._pipeline,
            self._batcher,
            dict[int, tuple[PageCapture, Extraction]](),
        )
        for page in pages:  # so that the first of several like notices is known for one
            if page.ok:
                pipeline.wrong_pages.note_seen(PageSignature.of(page))
        for index, page in enumerate(pages):
            if not examples and await batcher.wants_others(page):
                batcher.pages.hold((index, page), page)
            else:
                read[index] = await pipeline.read(page, examples)
        while batch := await batcher.next_batch(is_last=True):
            for (index, page), from_batch in batch.read:
                read[index] = await pipeline.read(page, from_batch=from_batch)
            for url, _ in batch.misread[:1]:
                logger.warning("%s: later pages changed how it is read; run this again", url)
        in_order = [read[index] for index in range(len(pages))]
        return [
            Read(*it, is_other)
            for it, is_other in zip(in_order, self._others(in_order), strict=True)
        ]

    async def _is_right(self, item: tuple[int, PageCapture]) -> bool:
        return (await self._pipeline.judged(item[1])).ok

    def _others(self, read: list[tuple[PageCapture, Extraction]]) -> list[bool]:
        """A page with no record is of another kind, unless its URL or its template says not."""
        unsure = [
            page.ok and not it.records and not self._pipeline.cached(page.final_url).claims(it)
            for page, it in read
        ]
        if not any(unsure) or not any(extraction.records for _, extraction in read):
            return unsure
        templates = [it.id for it in assign_templates([page for page, _ in read])[1]]
        fruitful = {name for name, (_, it) in zip(templates, read, strict=True) if it.records}
        return [
            is_unsure and (name not in fruitful or not extraction.fits)
            for is_unsure, name, (_, extraction) in zip(unsure, templates, read, strict=True)
        ]
