"""Running a crawl at the terminal: progress while it lasts, Ctrl-C, and the summary."""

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

from yosoi_browser.cli.output.terminal import is_shown, say
from yosoi_browser.errors import LOOK_FIRST, CrawlError
from yosoi_browser.pipeline.serving.more_rows import MORE_ROWS

if TYPE_CHECKING:
    from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
    from yosoi_browser.crawler.stream import CrawlStream

INTERRUPTED = 130
TERMINAL_SECONDS = 0.2
LOG_SECONDS = 2
LONGEST_LOG_SECONDS = 30
MAX_LINES_OF_A_KIND = 3
STOPS = {
    "max_pages": "the page budget was hit; a higher --max-pages goes on from here",
    "interrupt": "interrupted; the same command resumes",
}


def watch_crawl(
    opening: contextlib.AbstractAsyncContextManager[CrawlStream],
    *,
    expects_records: bool,
    explain: bool = False,
) -> int:
    """Run the crawl to its end. Gives the exit code."""
    watcher = _Watcher(explain)
    try:
        anyio.run(watcher.run, opening)
    except CrawlError:
        if watcher.summary and watcher.summary.tiers:
            say("\n".join(watcher.summary_lines(expects_records)))
        raise
    summary = watcher.summary
    if summary is None:
        return INTERRUPTED
    say("\n".join(watcher.summary_lines(expects_records)))
    if summary.stopped_by == "interrupt":
        return INTERRUPTED
    has_no_records = expects_records and not summary.records
    return int(bool(summary.failures or summary.dropped["invalid"] or has_no_records))


class _Watcher:
    def __init__(self, explain: bool) -> None:
        self._explain = explain
        self.summary: CrawlSummary | None = None
        self._began = time.monotonic()
        self._said: Counter[str] = Counter()
        self._why_no_record: str | None = None

    async def run(self, opening: contextlib.AbstractAsyncContextManager[CrawlStream]) -> None:
        error = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_cancel_on_signal, tasks.cancel_scope)
            tasks.start_soon(self._show_progress)
            try:
                async with opening as pages:
                    self.summary = pages.summary
                    async for page in pages:
                        self._tell(page)
            except CrawlError as raised:
                error = raised  # so that it does not come wrapped in a group
            tasks.cancel_scope.cancel()
        if error:
            raise error

    def _tell(self, page: CrawledPage) -> None:
        for heal in page.heals:
            say(f"{page.url}: {heal}")
        if page.ok and not page.records:
            self._why_no_record = self._why_no_record or f"{page.url}: {page.reason}"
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
        rate = (summary.pages - summary.pages_before) / (time.monotonic() - self._began)
        return (
            f"{summary.pages:,} done, {summary.queued:,} queued, {rate:.1f} pages/s,"
            f" {_some(summary.records, 'record')}, {_some(summary.templates, 'template')},"
            f" {summary.failures.total():,} failed"
        )

    def _shortcut_lines(self, summary: CrawlSummary) -> Iterator[str]:
        reasons = [*summary.without_shortcut.items()]
        shown = reasons if self._explain else reasons[:MAX_LINES_OF_A_KIND]
        yield from (f"  no shortcut for {route}: {why}" for route, why in shown)
        if more := len(reasons) - len(shown):
            yield f"  no shortcut for {_some(more, 'further route')}; --explain says why"
        for route, lines in summary.learnt_calls.items() if self._explain else ():
            yield f"  api for {route}:"
            yield from (f"    {line}" for line in lines)

    def summary_lines(self, expects_records: bool) -> Iterator[str]:
        from yosoi_browser.pipeline.serving.redacting import loss_warning

        summary = self.summary
        assert summary
        seconds = time.monotonic() - self._began
        earlier = f" ({summary.pages_before:,} from earlier runs)" if summary.pages_before else ""
        records = f" {_some(summary.records, 'record')}," if expects_records else ""
        yield (
            f"{_some(summary.pages, 'page')}{earlier},{records}"
            f" {_some(summary.templates, 'template')}, {summary.failures.total():,} failed,"
            f" in {seconds:.1f} s"
        )
        counts = {
            "failed": summary.failures,
            "skipped": summary.skips,
            "retried": summary.retries,
            "records dropped": summary.dropped,
            "in doubt": summary.doubts,
            "tiers": summary.tiers if summary.tiers.keys() - {"browser"} else Counter(),
        }
        for title, counter in counts.items():
            if counter:
                yield f"  {title}: " + ", ".join(f"{k} {n:,}" for k, n in counter.most_common())
        yield from self._shortcut_lines(summary)
        if pages := summary.doubts["unfollowed_controls"]:
            yield (
                f"  not followed: on {_some(pages, 'page')}, rows or buttons show more by a script"
                " and give no URL for it; pages.jsonl names the pages, and --step can click them"
            )
        if pages := summary.doubts["load_more"]:
            yield f"  on {_some(pages, 'page')}, {MORE_ROWS}"
        if summary.discoveries or summary.heals:
            yield f"  selectors: {summary.discoveries} discovered, {summary.heals} healed"
        elif summary.records:
            yield "  selectors: all were known"
        if expects_records and not summary.records and self._why_no_record:
            yield f"  no record; for example {self._why_no_record}"
            yield f"  {LOOK_FIRST}"
        for name, pages in summary.unread.items():
            yield (
                f"  not read: {name}, on {_some(pages, 'page')} that may show it;"
                " pages.jsonl says why, and an --example helps"
            )
        for name, pages in summary.redacted.items():
            yield f"  redacted: on {_some(pages, 'page')}, {loss_warning(name)}"
        yield from (f"  {note}" for note in summary.notes)
        if summary.stopped_by in STOPS:
            yield f"  {_some(summary.queued, 'URL')} left: {STOPS[summary.stopped_by]}"
        elif summary.pages == summary.pages_before and not summary.stopped_by:
            yield "  this crawl was already complete; --refresh or --fresh crawls it again"
        if summary.failures:
            yield "  pages.jsonl says why each page failed; --retry-failed tries them again"
        if summary.files:
            yield f"  files: {summary.folder}: " + ", ".join(path.name for path in summary.files)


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


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
