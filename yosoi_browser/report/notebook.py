"""Results as a notebook shows them."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

ROWS_SHOWN = 20
LONGEST_CELL = 120
# A notebook would take the text between two prices for a formula.
NO_FORMULAS = 'class="tex2jax_ignore mathjax_ignore"'

Rows = Sequence[Mapping[str, Any]]


def records_html(records: Rows, lines: Sequence[str]) -> str:
    return tables_html(lines, {f"{len(records):,} record(s)": records})


def tables_html(lines: Sequence[str], tables: Mapping[str, Rows]) -> str:
    """The tables by their captions, and then the lines."""
    parts = [_table(caption, rows) for caption, rows in tables.items()]
    text = escape("\n".join(lines))
    return (
        f'<div {NO_FORMULAS}>{"".join(parts)}<pre style="white-space: pre-wrap">{text}</pre></div>'
    )


def _table(caption: str, rows: Rows) -> str:
    shown = rows[:ROWS_SHOWN]
    names = [*dict.fromkeys(name for row in shown for name in row)]
    if len(shown) < len(rows):
        caption += f", the first {len(shown)}"
    head = "".join(f"<th>{escape(name)}</th>" for name in names)
    body = "".join(f"<tr>{''.join(_cell(row.get(name)) for name in names)}</tr>" for row in shown)
    return (
        f"<p><b>{escape(caption)}</b></p>"
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def _cell(value: Any) -> str:
    if value is None:
        return "<td></td>"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return f"<td>{escape(text[:LONGEST_CELL])}{'…' if text[LONGEST_CELL:] else ''}</td>"
