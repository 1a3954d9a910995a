"""Records in memory as an Arrow table or a pandas frame."""

import io
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from importlib.util import find_spec
from typing import Any

from yosoi_browser.contract.annotations import shape_of
from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.restoring import model_of
from yosoi_browser.errors import InputError, cure_for_extra
from yosoi_browser.report.arrow_columns import ArrowColumns, is_of_kind
from yosoi_browser.report.table import Table


def arrow_table(records: Sequence[dict[str, Any]], contract: type[Contract] | None) -> Any:
    _require("pyarrow")
    import pyarrow

    table = Table(io.BytesIO(), contract)
    for record in records:
        table.add(record)
    columns = ArrowColumns(table)
    return pyarrow.Table.from_batches(columns.batches(), columns.schema)


def data_frame(records: Sequence[dict[str, Any]], contract: type[Contract] | None) -> Any:
    """A gap turns no column of integers into floats."""
    _require("pandas")
    table = arrow_table(records, contract)
    import pandas
    import pyarrow

    nullable = {pyarrow.int64(): pandas.Int64Dtype(), pyarrow.bool_(): pandas.BooleanDtype()}
    frame = table.to_pandas(types_mapper=nullable.get)
    if contract is None:
        return frame
    models = [model_of(contract, record) for record in records]
    for name, field in contract.model_fields.items():
        shape, values = shape_of(field.annotation), [getattr(one, name, None) for one in models]
        if shape.is_list or name not in frame:
            continue
        if is_of_kind(shape.item, Enum):
            categories = pandas.Index([*shape.item], dtype=object)
            frame[name] = pandas.Categorical(values, categories=categories)
        elif shape.item is Decimal:  # Arrow has padded them with zeros
            frame[name] = pandas.Series(values, dtype=object)
    return frame


def _require(library: str) -> None:
    if not find_spec(library):
        raise InputError(f"this needs {library}; {cure_for_extra('tables')}")
