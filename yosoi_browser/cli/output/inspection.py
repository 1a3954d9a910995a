"""What `inspect` found, on one screen."""

from collections.abc import Sequence
from typing import Any

import typer
from rich.cells import cell_len, set_cell_size
from rich.console import Console

from yosoi_browser.api.inspect import InspectedList, InspectResult
from yosoi_browser.cli.output.terminal import printable

MAX_FIELDS = 14
MAX_LISTS = 2
MAX_ROWS = 3
MAX_ENDPOINTS = 3
LEAST_COLUMN_WIDTH = 10
WIDTH_OF_A_PIPE = 120


def show_inspection(result: InspectResult) -> None:
    console = Console()
    width = console.width if console.is_terminal else WIDTH_OF_A_PIPE
    lines = [f"{result.title}  {result.url}".strip()]
    if result.fields:
        rows = [(it.name, it.type, it.value, it.selector) for it in result.fields[:MAX_FIELDS]]
        lines += ["", *_table([("FIELD", "TYPE", "VALUE", "SELECTOR"), *rows], width)]
        lines += _more(len(result.fields) - MAX_FIELDS, "fields")
    for found in result.lists[:MAX_LISTS]:
        lines += ["", *_list(found, width)]
    lines += _more(len(result.lists) - MAX_LISTS, "lists")
    if result.endpoints:
        lines += ["", *(f"CALL {it}" for it in result.endpoints[:MAX_ENDPOINTS])]
        lines += _more(len(result.endpoints) - MAX_ENDPOINTS, "calls")
    lines = [_cut(line, width).rstrip() for line in lines]
    nothing = "No field was recognised. Teach one with: scrape URL --example NAME=VALUE"
    typer.echo(printable("\n".join([*lines, "", result.command or nothing])))


def _list(found: InspectedList, width: int) -> list[str]:
    names = [it.name for it in found.fields][: width // (LEAST_COLUMN_WIDTH + 2)]
    rows = [[row[name] for name in names] for row in found.rows[:MAX_ROWS]]
    heading = f"LIST {found.name}: {found.count} rows at {found.selector}"
    return [heading, *_table([names, *rows], width)]


def _table(rows: Sequence[Sequence[Any]], width: int) -> list[str]:
    texts = [[*map(_text, row)] for row in rows]
    widths = [min(width, max(map(cell_len, column))) for column in zip(*texts, strict=True)]
    while sum(widths) + 2 * len(widths) > width + 2 and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    return ["  ".join(map(_cut, row, widths)) for row in texts]


def _text(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else value
    return " ".join(str(text)[:1000].split())


def _cut(text: str, width: int) -> str:
    return (
        set_cell_size(text, width)
        if cell_len(text) <= width
        else set_cell_size(text, width - 1) + "…"
    )


def _more(count: int, things: str) -> list[str]:
    return [f"more {things} in --json: {count}"] * (count > 0)
