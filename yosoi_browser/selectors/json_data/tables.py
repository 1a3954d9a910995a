"""Records that are not objects in an array: arrays in an array, and objects under their ids."""

from collections.abc import Iterator
from typing import Any

NAMING_KEYS = ("name", "title", "label", "field", "id")
MEMBERS_COMPARED = 20


def is_keyed(data: Any) -> bool:
    """Whether it is an object whose members are objects of one kind."""
    if not isinstance(data, dict) or len(data) < 2:
        return False
    members = [*data.values()][:MEMBERS_COMPARED]
    if not all(isinstance(member, dict) and member for member in members):
        return False
    shared = set(members[0]).intersection(*members)
    return len(shared) > min(map(len, members)) / 2


def is_a_table(data: Any) -> bool:
    return isinstance(data, list) and bool(data) and all(isinstance(row, list) for row in data)


def records_of(table: list[list[Any]], holder: Any) -> list[dict[str, Any]]:
    """Each cell is under its index, and under the name that `holder` or a first row gives it."""
    names = next(_names_in(holder, len(table[0])), None)
    if names is None and _is_a_head(table):
        names, table = table[0], table[1:]
    return [
        {str(index): cell for index, cell in enumerate(row)}
        | dict(zip(names or (), row, strict=False))
        for row in table
    ]


def _names_in(holder: Any, width: int, levels: int = 2) -> Iterator[list[str]]:
    for member in holder.values() if isinstance(holder, dict) and levels else ():
        if isinstance(member, list) and len(member) == width:
            names = [*filter(None, map(_name_of, member))]
            if len(set(names)) == width:
                yield names
        yield from _names_in(member, width, levels - 1)


def _name_of(column: Any) -> str | None:
    if isinstance(column, dict):
        column = next((column[key] for key in NAMING_KEYS if key in column), None)
    return column if isinstance(column, str) else None


def _is_a_head(table: list[list[Any]]) -> bool:
    """Words, over a column that is otherwise all numbers."""
    first, rest = table[0], table[1:MEMBERS_COMPARED]
    if not all(isinstance(cell, str) and cell and not _has_digits(cell) for cell in first):
        return False
    return len(rest) > 1 and any(
        all(map(_has_digits, column)) for column in zip(*rest, strict=False)
    )


def _has_digits(cell: Any) -> bool:
    return any(map(str.isdigit, str(cell)))
