"""The work of `scrape`: load pages a few at a time, and report on each in the order given."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from yosoi_browser.api.pages import try_pages
from yosoi_browser.cli.output.terminal import printable, say
from yosoi_browser.errors import CaptureError, YosoiError
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import Pipeline, raise_for_missing_example
from yosoi_browser.report.exports import check_export, write_records

Record = dict[str, Any]
PAGES_AT_A_TIME = 16
LONGEST_CELL = 200


class Scraping:
    def __init__(self, pipeline: Pipeline, emit: Callable[[Record], None], explain: bool) -> None:
        self._pipeline, self._emit, self._explain = pipeline, emit, explain
        self._said: set[str] = set()
        self.failed = False

    async def run(self, sources: Sequence[str | Path], examples: dict[str, Any] | None) -> None:
        async with self._pipeline as pipeline:
            # The first page goes alone, so that the others can wait for the fields it has shown.
            starts = [0, *range(1, len(sources), PAGES_AT_A_TIME), len(sources)]
            for start, end in pairwise(starts):
                for page in await try_pages(sources[start:end], pipeline):
                    if isinstance(page, PageCapture):
                        self._report(page, await pipeline.extract(page, examples))
                    else:
                        self._fail(page, fatal=bool(examples) or len(sources) == 1)
                    examples = None

    def _fail(self, error: YosoiError, *, fatal: bool) -> None:
        if fatal or not isinstance(error, CaptureError):
            raise error
        say(f"error: {error}")
        self.failed = True

    def _report(self, page: PageCapture, extraction: Extraction) -> None:
        raise_for_missing_example(extraction)
        if self._explain:
            say("\n".join([page.url, *_explanation(extraction)]))
        notes = [*map(str, extraction.heals), *extraction.doubts(), *extraction.warnings]
        if page.partial or page.truncated:
            notes.append(f"the page may not be whole ({page.stop_reason})")
        if extraction.records:
            notes += [f"record dropped: {error}" for error in extraction.errors]
            notes += [
                f"no {name}: {result.reason}"
                for name, result in extraction.fields.items()
                if result.verdict == "STALE" and name not in self._said
            ]
            self._said |= {
                n for n, result in extraction.fields.items() if result.verdict == "STALE"
            }
        else:
            notes.append(f"no record: {extraction.reason}")
        for note in dict.fromkeys(notes):
            say(f"{page.url}: {note}")
        for record in extraction.records:
            self._emit(record)
        self.failed |= bool(extraction.errors) or not extraction.records


def _explanation(extraction: Extraction) -> Iterator[str]:
    for name, result in extraction.fields.items():
        origin = f", {result.origin}, confidence {result.confidence:.2f}" if result.origin else ""
        yield f"  {name}: {result.verdict}{origin}: {result.reason}"
        yield from (f"    tried {attempt}" for attempt in result.attempts)
        for candidate in result.candidates if result.selector is None else ():
            yield f"    candidate {candidate.selector}: {candidate.text[:80]!r}"


@contextmanager
def record_sink(output: Path | None) -> Iterator[Callable[[Record], None]]:
    """Where records go. Those already extracted are written even if the run then fails."""
    if output is None and not sys.stdout.isatty():
        yield _write_line
        return
    if output:
        check_export(output)
    records: list[Record] = []
    try:
        yield records.append
    finally:
        if records and output:
            write_records(records, output)
            say(f"{len(records)} record{'s' * (len(records) != 1)} written to {output}")
        elif records:
            _show_table(records)


def _write_line(record: Record) -> None:
    sys.stdout.buffer.write(json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def _show_table(records: list[Record]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    one_page = len({record["_url"] for record in records}) == 1
    names = [n for n in records[0] if n != "_template" and not (n == "_url" and one_page)]
    table = Table(*(Column(name, overflow="fold") for name in names))
    for record in records:
        cells = ("" if record[name] is None else printable(str(record[name])) for name in names)
        table.add_row(*(Text(c[:LONGEST_CELL] + "…" * (len(c) > LONGEST_CELL)) for c in cells))
    Console().print(table)
