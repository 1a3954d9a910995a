"""Records as rows, with one type for each column."""

import json
from collections.abc import Iterator
from typing import IO, Any

# Past this a float, and so a spreadsheet, would change an integer's last digits.
LARGEST_EXACT_INTEGER = 10**15 - 1


class Table:
    """Holds its records in `spool`, a file, and can be read any number of times."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._seen: dict[str, set[type]] = {}
        self.length = 0

    def add(self, record: dict[str, Any]) -> None:
        self._spool.write(json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n")
        self.length += 1
        for name, value in record.items():
            seen = self._seen.setdefault(name, set())
            if value is not None:
                seen.add(_kind(value))

    @property
    def columns(self) -> dict[str, type]:
        """Each name with bool, int, float, str, or list for a list of strings."""
        return {name: _common_kind(seen) for name, seen in self._seen.items()}

    def lines(self) -> Iterator[bytes]:
        self._spool.seek(0)
        yield from (line for line in self._spool)

    def rows(self, *, keep_lists: bool = False) -> Iterator[list[Any]]:
        """Whatever a column's type cannot hold is JSON text."""
        as_they_are = {bool, int, float, list} if keep_lists else {bool, int, float}
        columns = [(name, kind in as_they_are) for name, kind in self.columns.items()]
        for record in map(json.loads, self.lines()):
            yield [record.get(name) if kept else _text(record.get(name)) for name, kept in columns]


def _kind(value: object) -> type:
    if isinstance(value, list):
        return list if all(isinstance(item, str) for item in value) else str
    if isinstance(value, int) and abs(value) > LARGEST_EXACT_INTEGER:
        return str
    return type(value) if type(value) in (bool, int, float) else str


def _common_kind(seen: set[type]) -> type:
    if seen == {int, float}:
        return float
    return next(iter(seen)) if len(seen) == 1 else str


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
