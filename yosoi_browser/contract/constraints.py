"""A contract's constraints as data, so that a recording can hold a page to them."""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, TypeAlias

import pydantic

from yosoi_browser.contract.annotations import shape_of
from yosoi_browser.contract.base import Contract

Constraints: TypeAlias = dict[str, dict[str, Any]]
"""By dotted field name, keywords of JSON Schema: `{"price": {"exclusiveMinimum": 0}}`."""


class _Rule(NamedTuple):
    wording: str
    holds: Callable[[Any, Any], object]


def _of_numbers(compare: Callable[[float, float], bool]) -> Callable[[Any, Any], bool]:
    """A record has a decimal as text."""
    return lambda value, limit: compare(float(value), float(limit))


def _is_a_multiple(value: float, step: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-9


RULES_OF_A_VALUE = {
    "exclusiveMinimum": _Rule("be greater than {}", _of_numbers(operator.gt)),
    "minimum": _Rule("be at least {}", _of_numbers(operator.ge)),
    "exclusiveMaximum": _Rule("be less than {}", _of_numbers(operator.lt)),
    "maximum": _Rule("be at most {}", _of_numbers(operator.le)),
    "multipleOf": _Rule("be a multiple of {}", _of_numbers(_is_a_multiple)),
    "minLength": _Rule("have at least {} characters", lambda text, least: len(text) >= least),
    "maxLength": _Rule("have at most {} characters", lambda text, most: len(text) <= most),
    "pattern": _Rule("match {}", lambda text, pattern: re.search(pattern, text)),
    "enum": _Rule("be one of {}", lambda value, choices: value in choices),
    "const": _Rule("be {}", operator.eq),
}
RULES_OF_A_LIST = {
    "minItems": _Rule("have at least {} items", lambda items, least: len(items) >= least),
    "maxItems": _Rule("have at most {} items", lambda items, most: len(items) <= most),
}
RULES = RULES_OF_A_VALUE | RULES_OF_A_LIST


def constraints_of(contract: type[Contract], prefix: str = "") -> Constraints:
    found: Constraints = {}
    nested = contract.nested_contracts()
    for name, info in contract.model_fields.items():
        keywords = _keywords_of(info)
        if name in nested:
            keywords = {key: limit for key, limit in keywords.items() if key in RULES_OF_A_LIST}
            found |= constraints_of(nested[name], f"{prefix}{name}.")
        if keywords:
            found[prefix + name] = keywords
    return found


def broken_constraints(
    constraints: Constraints, records: list[dict[str, Any]]
) -> Iterator[tuple[str, str, Any]]:
    """A field, what it must do, and the first of its values that does not."""
    for name, keywords in constraints.items():
        for keyword in filter(RULES.__contains__, keywords):
            rule, limit = RULES[keyword], keywords[keyword]
            values = values_at(records, name, whole_lists=keyword in RULES_OF_A_LIST)
            if breaking := [value for value in values if _breaks(rule, value, limit)]:
                yield name, rule.wording.format(limit), breaking[0]


def values_at(records: list[dict[str, Any]], name: str, *, whole_lists: bool = False) -> list[Any]:
    """All the values of a dotted field, those in lists one by one unless `whole_lists`."""
    values: list[Any] = list(records)
    for part in name.split("."):
        values = [row.get(part) for row in _flat(values) if isinstance(row, dict)]
    return [value for value in (values if whole_lists else _flat(values)) if value is not None]


def _flat(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _breaks(rule: _Rule, value: Any, limit: Any) -> bool:
    """A value of another type is the raw text that the contract's own code would have parsed."""
    with suppress(TypeError, ValueError, ZeroDivisionError, re.error):
        return not rule.holds(value, limit)
    return False


def _keywords_of(info: pydantic.fields.FieldInfo) -> dict[str, Any]:
    annotation: Any = (
        Annotated[info.annotation, *info.metadata] if info.metadata else info.annotation
    )
    try:
        schema = pydantic.TypeAdapter(annotation).json_schema()
    except pydantic.PydanticUserError:  # a type of the user's own, which has no schema
        return {}
    keywords = dict(_keywords_in(schema, schema.get("$defs", {})))
    if shape_of(info.annotation).kind == "decimal":
        keywords.pop("pattern", None)  # which only says how a decimal is spelt
    return keywords


def _keywords_in(schema: dict[str, Any], definitions: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((keyword, limit) for keyword, limit in schema.items() if keyword in RULES)
    parts = [*schema.get("anyOf", ()), schema.get("items")]
    parts.append(definitions.get(schema.get("$ref", "").rpartition("/")[2]))
    for part in filter(None, parts):
        yield from _keywords_in(part, definitions)
