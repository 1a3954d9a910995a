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
from yosoi_browser.extraction.results import Extraction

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
    """A run that got nothing, or was cut short, leaves an earlier file as it is."""
    if output.exists() and not result and not result.ok:
        say(f"{output} stays as it was, since this run has no record", logging.ERROR)
        return
    if output.exists() and result.summary.stopped_by:
        say(f"{output} stays as it was, since this run did not finish", logging.ERROR)
        output = output.with_name(f"partial-{output.name}")
    result.export(output)
    say(f"{some(len(result), 'record')} written to {output}")
    _say_fields(result)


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
