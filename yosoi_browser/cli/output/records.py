"""The output of `scrape`, and the records that `record` wrote."""

import json
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yosoi_browser.api.scrape import ScrapedPage, ScrapeResult
from yosoi_browser.cli.output.crawl_summary import field_lines, some
from yosoi_browser.cli.output.terminal import printable, say
from yosoi_browser.differences.crawls import are_many
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.report.exported_urls import exported_urls
from yosoi_browser.store.files import beside

Record = dict[str, Any]
LONGEST_CELL = 200


def explain_page(page: ScrapedPage) -> None:
    # It was asked for, so it is said even with --quiet.
    say("\n".join([page.url, *_explanation(page.extraction)]), logging.ERROR)


def _explanation(extraction: Extraction) -> Iterator[str]:
    for name, result in extraction.fields.items():
        origin = f", {result.origin}, confidence {result.confidence:.2f}" if result.origin else ""
        yield f"  {name}: {result.verdict}{origin}: {result.reason}"
        yield from (f"    tried {attempt}" for attempt in result.attempts)
        for candidate in result.candidates if result.selector is None else ():
            yield f"    candidate {candidate.selector}: {candidate.text[:80]!r}"


def write_result(result: ScrapeResult, output: Path) -> None:
    """A run that lacks what an earlier file has, through a fault, leaves that file as it is."""
    if output.exists() and not result and not result.ok:
        say(f"{output} stays as it was, since this run has no record", logging.ERROR)
        return
    if output.exists() and (reason := _why_unfit(result, output)):
        say(f"{output} stays as it was, since {reason}", logging.ERROR)
        output = beside(output)
    result.export(output)
    say(f"{some(len(result), 'record')} written to {output}")
    _say_fields(result)


def _why_unfit(result: ScrapeResult, output: Path) -> str | None:
    if result.summary.stopped_by:
        return "this run did not finish"
    missed = [page for page in result.failures if not page.is_gone]
    if are_many(len(result.failures) - len(missed), len(result.pages)):
        missed = result.failures
    if not missed:
        return None
    earlier = exported_urls(output)
    lost = [page for page in missed if earlier is None or page.url in earlier]
    return f"it has records of {some(len(lost), 'page')} that failed now" if lost else None


def show_result(result: ScrapeResult) -> None:
    show_records(result)
    _say_fields(result)


def show_records(records: list[Record]) -> None:
    if not sys.stdout.isatty():
        for record in records:
            line = json.dumps(record, ensure_ascii=False) + "\n"
            sys.stdout.buffer.write(line.encode(errors="replace"))
        sys.stdout.buffer.flush()
    elif records:
        _show_table(records)


def _say_fields(result: ScrapeResult) -> None:
    """A single record shows all of this itself."""
    if len(result) > 1:
        say("\n".join(field_lines(result.summary)))


def _show_table(records: list[Record]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    one_page = len({record["_url"] for record in records}) == 1
    keys = dict.fromkeys(key for record in records for key in record)
    names = [n for n in keys if n != "_template" and not (n == "_url" and one_page)]
    table = Table(*(Column(name, overflow="fold") for name in names))
    for record in records:
        cells = ("" if record.get(name) is None else printable(str(record[name])) for name in names)
        table.add_row(*(Text(c[:LONGEST_CELL] + "…" * (len(c) > LONGEST_CELL)) for c in cells))
    Console().print(table)
