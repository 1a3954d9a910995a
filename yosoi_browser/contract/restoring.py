"""A record, which is JSON, as an instance of its contract again."""

from collections.abc import Mapping
from functools import lru_cache, reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import pydantic

from yosoi_browser.contract.base import Contract


def model_of(contract: type[Contract], record: Mapping[str, Any]) -> Contract:
    """The contract's validators have had their turn, and one that adds tax must not get another."""
    nested, values = contract.nested_contracts(), dict[str, Any]()
    for name in contract.model_fields.keys() & record.keys():
        value = record[name]
        if value is None:
            values[name] = None
        elif name not in nested:
            values[name] = _typed(contract, name, value)
        elif isinstance(value, list):
            values[name] = [model_of(nested[name], member) for member in value]
        else:
            values[name] = model_of(nested[name], value)
    return contract.model_construct(**values)


def _typed(contract: type[Contract], name: str, value: Any) -> Any:
    try:
        return _adapter(contract, name).validate_python(value, strict=False)
    except pydantic.ValidationError:
        return value  # the contract's own serializer has given it another form


@lru_cache(maxsize=512)
def _adapter(contract: type[Contract], name: str) -> pydantic.TypeAdapter[Any]:
    config = pydantic.ConfigDict(arbitrary_types_allowed=True)
    return pydantic.TypeAdapter(_bare(contract.model_fields[name].annotation), config=config)


def _bare(annotation: Any) -> Any:
    """Without the validators that `Annotated` may hold, as in `list[Annotated[...]]`."""
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _bare(members[0])
    if origin in (Union, UnionType):
        return reduce(or_, map(_bare, members))
    return (
        origin[tuple(map(_bare, members))]
        if origin in (list, set, frozenset, tuple)
        else annotation
    )
