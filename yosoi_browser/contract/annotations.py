"""What a field's annotation says about its value."""

import datetime
import decimal
import enum
import functools
import operator
import types
import typing
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from yosoi_browser.contract.spec import Kind

# A bool is an int and a datetime is a date, so the narrower of each pair comes first.
KINDS: dict[Kind, type] = {
    "bool": bool,
    "int": int,
    "float": float,
    "decimal": decimal.Decimal,
    "datetime": datetime.datetime,
    "date": datetime.date,
    "str": str,
}


@dataclass(frozen=True)
class Shape:
    item: Any
    is_list: bool
    nullable: bool

    @property
    def kind(self) -> Kind:
        """Anything else, such as an enum or a union, is given to pydantic as text."""
        if not isinstance(self.item, type):
            return "str"
        return next((name for name, base in KINDS.items() if issubclass(self.item, base)), "str")

    @property
    def choices(self) -> tuple[str, ...]:
        values: Iterable[object] = ()
        if typing.get_origin(self.item) is typing.Literal:
            values = typing.get_args(self.item)
        elif isinstance(self.item, enum.EnumMeta):
            values = map(operator.attrgetter("value"), self.item)
        return tuple(value for value in values if isinstance(value, str))

    def __str__(self) -> str:
        """The same words however the annotation was spelt, and on every Python."""
        plain = isinstance(self.item, type)
        name = self.item.__name__ if plain else repr(self.item).replace("typing.", "")
        return (f"list[{name}]" if self.is_list else name) + " | None" * self.nullable


def shape_of(annotation: Any) -> Shape:
    inner, nullable = _without_none(annotation)
    if (typing.get_origin(inner) or inner) in (list, tuple, set, frozenset):
        item = next(iter(typing.get_args(inner)), str)
        return Shape(_without_none(item)[0], is_list=True, nullable=nullable)
    return Shape(inner, is_list=False, nullable=nullable)


def _without_none(annotation: Any) -> tuple[Any, bool]:
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _without_none(members[0])
    if origin not in (typing.Union, types.UnionType):
        return annotation, False
    others = [_without_none(member)[0] for member in members if member is not types.NoneType]
    return functools.reduce(lambda left, right: left | right, others), len(others) < len(members)
