"""A table's columns as Arrow has them: nested records are structs, and enums dictionaries."""

import json
from collections.abc import Callable, Iterator
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from yosoi_browser.contract.annotations import KINDS, shape_of
from yosoi_browser.contract.base import Contract
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.report.columns import DECIMAL_DIGITS, DECIMAL_PLACES, typed
from yosoi_browser.report.table import Table, cell_of

logger = get_logger(__name__)

BATCH_ROWS = 10_000
FETCHED_AT = "_fetched_at"


class ArrowColumn(NamedTuple):
    type: Any
    convert: Callable[[Any], Any]
    """From JSON that is not null. It raises for a value that the type would change."""

    def cell(self, value: Any) -> Any:
        return None if value is None else self.convert(value)


class ArrowColumns:
    def __init__(self, table: Table) -> None:
        import pyarrow

        self._table = table
        self._columns = {
            name: ArrowColumn(_plain_type(kind), partial(cell_of, kind=kind))
            for name, kind in table.columns.items()
        }
        self._columns |= self._of_the_contract()
        self.schema = pyarrow.schema([(name, one.type) for name, one in self._columns.items()])

    def batches(self) -> Iterator[Any]:
        import pyarrow

        records = map(json.loads, self._table.lines())
        while group := list(islice(records, BATCH_ROWS)):
            cells = [
                [column.cell(record.get(name)) for record in group]
                for name, column in self._columns.items()
            ]
            yield pyarrow.record_batch(cells, schema=self.schema)

    def _of_the_contract(self) -> dict[str, ArrowColumn]:
        """Those that other formats keep as text, if every value fits."""
        fields = self._table.contract.model_fields if self._table.contract else {}
        columns = {
            name: _column(field.annotation)
            for name, field in fields.items()
            if name in self._columns and _is_text_elsewhere(field.annotation)
        }
        if FETCHED_AT in self._columns:
            columns[FETCHED_AT] = _single(datetime)
        for record in map(json.loads, self._table.lines()) if columns else ():
            for name, column in [*columns.items()]:
                try:
                    column.cell(record.get(name))
                except (ValueError, ArithmeticError):
                    logger.warning("%s is text, since its type cannot hold every value", name)
                    del columns[name]
        return columns


def is_of_kind(item: Any, base: type) -> bool:
    return isinstance(item, type) and issubclass(item, base)


def _is_text_elsewhere(annotation: Any) -> bool:
    shape = shape_of(annotation)
    return shape.is_list or is_of_kind(shape.item, Contract) or _is_an_enum_of_texts(shape.item)


def _is_an_enum_of_texts(item: Any) -> bool:
    return is_of_kind(item, Enum) and all(isinstance(member.value, str) for member in item)


def _column(annotation: Any) -> ArrowColumn:
    import pyarrow

    shape = shape_of(annotation)
    one = _single(shape.item)
    if not shape.is_list:
        return one
    return ArrowColumn(pyarrow.list_(one.type), lambda value: [*map(one.cell, _as(list, value))])


def _single(item: Any) -> ArrowColumn:
    import pyarrow

    if is_of_kind(item, Contract):
        fields = item.model_fields.items()
        members = {name: _column(field.annotation) for name, field in fields if not field.exclude}
        return ArrowColumn(
            pyarrow.struct([(name, member.type) for name, member in members.items()]),
            lambda value: {name: m.cell(_as(dict, value).get(name)) for name, m in members.items()},
        )
    if _is_an_enum_of_texts(item):
        return ArrowColumn(pyarrow.dictionary(pyarrow.int32(), pyarrow.string()), partial(_as, str))
    kind = next((kind for kind in KINDS.values() if is_of_kind(item, kind)), str)
    return ArrowColumn(_plain_type(kind), partial(cell_of if kind is str else typed, kind=kind))


def _as(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"not {kind.__name__}")
    return value


def _plain_type(kind: type) -> Any:
    import pyarrow

    return {
        bool: pyarrow.bool_(),
        int: pyarrow.int64(),
        float: pyarrow.float64(),
        Decimal: pyarrow.decimal128(DECIMAL_DIGITS, DECIMAL_PLACES),
        date: pyarrow.date32(),
        datetime: pyarrow.timestamp("us"),
        str: pyarrow.string(),
        list: pyarrow.list_(pyarrow.string()),
    }[kind]
