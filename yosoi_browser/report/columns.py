"""The type of each column of an export, from the contract."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, TypeAlias

from yosoi_browser.contract.annotations import KINDS, shape_of
from yosoi_browser.contract.base import Contract

Columns: TypeAlias = Mapping[str, type | None]
"""`list` is a list of strings. None leaves the type to the values."""

DECIMAL_DIGITS, DECIMAL_PLACES = 38, 9
EXACT_DIGITS = 15  # what a float, and so a spreadsheet or SQLite, keeps of a number


def columns_of(contract: type[Contract] | None) -> Columns:
    if contract is None:
        return {}
    columns: dict[str, type | None] = {}
    for name, field in contract.model_fields.items():
        shape = shape_of(field.annotation)
        if field.exclude:
            continue
        if shape.is_list:
            columns[name] = list if shape.item is str else str
        else:
            columns[name] = shape.item if shape.item in KINDS.values() else None
    return columns | {"_url": str, "_template": str}


def typed(value: Any, kind: type) -> Any:
    """A JSON value as `kind`. ValueError if a column of that type would change it."""
    if kind is Decimal and type(value) in (str, int, float):
        return _decimal(str(value))
    if kind is date and isinstance(value, str):
        return date.fromisoformat(value)
    if kind is datetime and isinstance(value, str):
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    if kind is float and type(value) is int and abs(value) < 10**EXACT_DIGITS:
        return value
    if kind is list and isinstance(value, list) and not all(isinstance(it, str) for it in value):
        raise ValueError("not all are strings")
    if (isinstance(value, int) and abs(value) >= 2**63) or type(value) is not kind:
        raise ValueError(f"not {kind.__name__}")
    return value


def _decimal(text: str) -> Decimal:
    number = Decimal(text)
    is_kept = number.is_finite() and Decimal(f"{float(number):.{EXACT_DIGITS}g}") == number
    if not is_kept or abs(number) >= 10**EXACT_DIGITS or round(number, DECIMAL_PLACES) != number:
        raise ValueError("too many digits")
    return number
