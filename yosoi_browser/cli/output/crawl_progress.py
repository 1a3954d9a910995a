"""Running a crawl at the terminal: progress while it lasts, Ctrl-C, and the exit code."""

from __future__ import annotations

import contextlib
import logging
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import anyio

from yosoi_browser.cli.output.crawl_summary import MAX_LINES_OF_A_KIND, some, summary_lines
from yosoi_browser.cli.output.terminal import is_shown, say
from yosoi_browser.errors import CrawlError, YosoiError

if TYPE_CHECKING:
    from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
    from yosoi_browser.crawler.stream import CrawlStream

INTERRUPTED = 130
TERMINAL_SECONDS = 0.2
LOG_SECONDS = 2
LONGEST_LOG_SECONDS = 30


def watch_crawl(
    opening: contextlib.AbstractAsyncContextManager[CrawlStream],
    *,
    expects_records: bool,
    explain: bool = False,
) -> int:
    """Run the crawl to its end, and say its summary. Gives the exit code."""
    watcher = Watcher(tells_pages=True)

    def sum_up(summary: CrawlSummary) -> None:
        lines = summary_lines(summary, watcher.seconds, expects_records, explain=explain)
        say("\n".join(lines))

    try:
        anyio.run(watcher.run, opening)
    except CrawlError:
        if watcher.summary and watcher.summary.tiers:
            sum_up(watcher.summary)
        raise
    if watcher.summary:
        sum_up(watcher.summary)
    return exit_code(watcher.summary)


def exit_code(summary: CrawlSummary | None) -> int:
    """What was lost is said even with --quiet."""
    from yosoi_browser.crawler.results import describe_losses

    if summary is None or summary.stopped_by == "interrupt":
        return INTERRUPTED
    if summary.losses:
        say(describe_losses(summary), logging.ERROR)
    return 1 if summary.losses else 0


class Watcher:
    def __init__(self, *, tells_pages: bool) -> None:
        """With `tells_pages`, heals and the first failures are said as they happen."""
        self._tells_pages = tells_pages
        self.summary: CrawlSummary | None = None
        self._began = time.monotonic()
        self._said: Counter[str] = Counter()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    async def run(self, opening: contextlib.AbstractAsyncContextManager[CrawlStream]) -> None:
        error = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_cancel_on_signal, tasks.cancel_scope)
            tasks.start_soon(self._show_progress)
            try:
                async with opening as pages:
                    self.summary = pages.summary
                    async for page in pages:
                        if self._tells_pages:
                            self._tell(page)
            except YosoiError as raised:
                error = raised  # so that it does not come wrapped in a group
            tasks.cancel_scope.cancel()
        if error:
            raise error

    def _tell(self, page: CrawledPage) -> None:
        for heal in page.heals:
            say(f"{page.url}: {heal}")
        # A failure of the very first page may be the crawl's error, which is said once.
        if page.failed and self.summary and self.summary.tiers:
            self._said[page.outcome] += 1
            if self._said[page.outcome] <= MAX_LINES_OF_A_KIND:
                why = page.reason or page.outcome
                say(f"failed: {why if page.url in why else f'{page.url}: {why}'}", logging.ERROR)

    async def _show_progress(self) -> None:
        pause: float = TERMINAL_SECONDS if sys.stderr.isatty() else LOG_SECONDS
        with _status_line() as show:
            while True:
                await anyio.sleep(pause)
                if self.summary and self.summary.tiers:
                    show(self._progress(self.summary))
                    pause = pause if sys.stderr.isatty() else min(pause * 1.2, LONGEST_LOG_SECONDS)

    def _progress(self, summary: CrawlSummary) -> str:
        rate = (summary.pages - summary.pages_before) / self.seconds
        return (
            f"{summary.pages:,} done, {summary.queued:,} queued, {rate:.1f} pages/s,"
            f" {some(summary.records, 'record')}, {some(summary.templates, 'template')},"
            f" {summary.failures.total():,} failed"
        )


async def _cancel_on_signal(scope: anyio.CancelScope) -> None:
    """Only the first signal is taken, so that a second one ends the process at once."""
    with (
        contextlib.suppress(NotImplementedError),  # on Windows, asyncio itself handles Ctrl-C
        anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals,
    ):
        await anext(signals)
        scope.cancel()


@contextlib.contextmanager
def _status_line() -> Iterator[Callable[[str], None]]:
    if not (sys.stderr.isatty() and is_shown()):
        yield say
        return
    from rich.console import Console

    with Console(stderr=True, highlight=False).status("starting") as status:
        yield status.update
