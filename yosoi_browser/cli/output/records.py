"""The output of `scrape`."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from yosoi_browser.api.scrape import ScrapedPage
from yosoi_browser.cli.output.streams import stdout_is_closed
from yosoi_browser.cli.output.terminal import printable, say
from yosoi_browser.contract.base import Contract
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.report.exports import check_export, write_records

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


@contextmanager
def record_sink(
    output: Path | None, contract: type[Contract]
) -> Iterator[Callable[[Record], None]]:
    """Where records go. Those already extracted are written even if the run then fails."""
    if output is None and not sys.stdout.isatty():
        yield _write_line
        return
    if output:
        check_export(output, contract)
    records: list[Record] = []
    is_finished = False
    try:
        yield records.append
        is_finished = True
    finally:
        if output and (records or is_finished):
            write_records(records, output, contract)
            say(f"{len(records)} record{'s' * (len(records) != 1)} written to {output}")
        elif records:
            _show_table(records)


def _write_line(record: Record) -> None:
    sys.stdout.buffer.write(json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()
    if stdout_is_closed():  # the reader has all that it wants
        raise typer.Exit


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
