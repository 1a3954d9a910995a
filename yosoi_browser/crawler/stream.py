"""The pages of a running crawl, as its caller takes them."""

import contextlib
import sqlite3
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

import anyio
import anyio.to_thread

from yosoi_browser.crawler.loop import CrawlLoop
from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
from yosoi_browser.crawler.storage.database import (
    explain_storage_error,
)
from yosoi_browser.errors import YosoiError, first_error

PAGES_AHEAD_OF_THE_READER = 4


class CrawlStream:
    """The pages as they are committed. The crawl waits while nobody takes them."""

    def __init__(self, summary: CrawlSummary) -> None:
        self.summary = summary
        self._send, self._receive = anyio.create_memory_object_stream[CrawledPage](
            PAGES_AHEAD_OF_THE_READER
        )
        self._error: Exception | None = None
        self._final_records: list[dict[str, Any]] | None = None
        """At the end, the records of a crawl that keeps no folder, if those streamed may differ."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> CrawledPage:
        with contextlib.suppress(anyio.EndOfStream, anyio.ClosedResourceError):
            return await self._receive.receive()
        raise self._error or StopAsyncIteration

    @contextlib.asynccontextmanager
    async def _fed_by(self, loop: CrawlLoop, folder: Path) -> AsyncIterator[None]:
        async def feed() -> None:
            with self._send:
                try:
                    await loop.run()
                except* (YosoiError, OSError, sqlite3.DatabaseError) as errors:
                    self._error = explain_storage_error(first_error(errors), folder)
                except* anyio.get_cancelled_exc_class():
                    self.summary.stopped_by = self.summary.stopped_by or "interrupt"
                    raise

        with self._receive, self._send:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(feed)
                yield
                tasks.cancel_scope.cancel()
