"""Records as rows, with one type for each column."""

import json
from collections.abc import Iterator
from typing import IO, Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.report.columns import EXACT_DIGITS, columns_of, typed


class Table:
    """Holds its records in `spool`, a file, and can be read any number of times."""

    def __init__(self, spool: IO[bytes], contract: type[Contract] | None) -> None:
        self.contract = contract
        self._declared = columns_of(contract)
        self._spool = spool
        self._seen: dict[str, set[type]] = {}
        self.length = 0
        self.misfits: set[str] = set()
        """The columns that are text because their declared type cannot hold some value."""

    def add(self, record: dict[str, Any]) -> None:
        self._spool.write(json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n")
        self.length += 1
        for name, value in record.items():
            seen = self._seen.setdefault(name, set())
            if value is None:
                continue
            seen.add(_kind(value))
            if (kind := self._declared.get(name)) and kind is not str:
                try:
                    typed(value, kind)
                except (ValueError, ArithmeticError):
                    self.misfits.add(name)

    @property
    def columns(self) -> dict[str, type]:
        """Each name with its declared type, or else with the one that its values share."""
        return {
            name: str
            if name in self.misfits
            else self._declared.get(name) or _common_kind(self._seen.get(name, set()))
            for name in self._seen or self._declared
        }

    def lines(self) -> Iterator[bytes]:
        self._spool.seek(0)
        yield from (line for line in self._spool)

    def rows(self, *as_text: type) -> Iterator[list[Any]]:
        """Columns of the types `as_text` stay as JSON spells them."""
        columns = [(name, str if kind in as_text else kind) for name, kind in self.columns.items()]
        for record in map(json.loads, self.lines()):
            yield [cell_of(record.get(name), kind) for name, kind in columns]


def _kind(value: object) -> type:
    if isinstance(value, list):
        return list if all(isinstance(item, str) for item in value) else str
    if isinstance(value, int) and abs(value) >= 10**EXACT_DIGITS:
        return str
    return type(value) if type(value) in (bool, int, float) else str


def _common_kind(seen: set[type]) -> type:
    if seen == {int, float}:
        return float
    return next(iter(seen)) if len(seen) == 1 else str


def cell_of(value: object, kind: type) -> Any:
    if value is None or (kind is str and isinstance(value, str)):
        return value
    return json.dumps(value, ensure_ascii=False) if kind is str else typed(value, kind)
