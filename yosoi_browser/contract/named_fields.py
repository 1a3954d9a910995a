"""Contracts that are only a list of names, as `--field` makes them."""

from functools import lru_cache
from typing import Any, ClassVar, cast, get_origin

import pydantic

from yosoi_browser.contract.base import Contract


class NamedFields(Contract):
    # A name that no page has is a mistake in the name, so it costs that column and no record.

    __written__: ClassVar[tuple[str, ...]] = ()


@lru_cache(maxsize=64)
def without_requiring(contract: type[Contract], names: frozenset[str]) -> type[Contract]:
    """`contract`, but these fields may be None. A nested one has a dotted name."""
    nested, changed = contract.nested_contracts(), dict[str, Any]()
    for name, field in contract.model_fields.items():
        below = frozenset(n.removeprefix(f"{name}.") for n in names if n.startswith(f"{name}."))
        is_list = get_origin(field.annotation) is list
        if name in names and field.is_required():
            changed[name] = (cast(Any, field.annotation) | None if is_list else None, None)
        elif below and name in nested:
            inner: Any = without_requiring(nested[name], below)
            changed[name] = (list[inner] if is_list else inner | None, field)
    return (
        pydantic.create_model(contract.__name__, __base__=contract, **changed)
        if changed
        else contract
    )
