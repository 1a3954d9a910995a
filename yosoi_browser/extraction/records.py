"""Verified values, put together as the contract's records."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, cast

import pydantic
from pydantic_core import PydanticCustomError

from yosoi_browser.contract.base import ALREADY_COERCED, Contract
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.errors import YosoiError
from yosoi_browser.extraction.items import Scope
from yosoi_browser.extraction.results import FieldResult
from yosoi_browser.extraction.verification import Verification
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.snapshot import CacheVerdict


class InvalidRecordError(YosoiError, pydantic.ValidationError):
    """A page's record does not pass the contract. `errors()` has pydantic's details."""

    message = ""

    def __str__(self) -> str:
        return self.message


def raise_if_invalid(contract: type[Contract], values: dict[str, Any], message: str) -> None:
    try:
        validate(contract, values)
    except pydantic.ValidationError as error:
        details: Any = [
            fault | {"type": PydanticCustomError(cast(Any, fault["type"]), cast(Any, fault["msg"]))}
            for fault in error.errors()
        ]
        invalid = InvalidRecordError.from_exception_data(error.title, details)
        invalid.message = message
        raise invalid from None


def rows_of(
    contract: type[Contract],
    verification: Verification,
    absent: Collection[str],
    opening_posts: Mapping[str, Element | None],
) -> list[tuple[Scope, dict[str, Any]]]:
    """The row and the values of each record, before validation. A record with none is left out.

    A required list is empty where a row lacks it, and where it is among the `absent` fields.
    `opening_posts` has, by root, the post that a list of replies leaves out.
    """
    checks = verification.checks.items()
    lists = {
        name.removesuffix(f".{ROOT}")
        for name, check in checks
        if check.field.is_list and (check.served or name in absent)
    }
    return list(_rows(contract, verification, lists, opening_posts, "", None))


def validate(contract: type[Contract], values: dict[str, Any]) -> dict[str, Any]:
    """JSON-ready values, or pydantic's `ValidationError`."""
    record = contract.model_validate(values, context=ALREADY_COERCED)
    return record.model_dump(mode="json")


def describe(error: pydantic.ValidationError, fields: Mapping[str, FieldResult]) -> str:
    """Why a record was dropped, in one line."""
    faults = []
    for fault in error.errors():
        name = ".".join(part for part in fault["loc"] if isinstance(part, str))
        result = fields.get(name)
        if fault["input"] is not None and fault["type"] != "missing":
            faults.append(f"{name or 'the record'}: {fault['msg']}")
        elif result and result.verdict is CacheVerdict.STALE:
            faults.append(f"required field {name} has no value: {result.reason}")
        else:
            faults.append(f"required field {name} has no value in this row")
    return "; ".join(faults)


def _rows(
    contract: type[Contract],
    verification: Verification,
    lists: set[str],
    opening_posts: Mapping[str, Element | None],
    prefix: str,
    scope: Scope,
) -> Iterator[tuple[Scope, dict[str, Any]]]:
    scopes = [scope]
    if prefix + ROOT in verification.checks:
        scopes = _value(verification, prefix + ROOT, scope) or []
        if prefix and scope is None and verification.checks[prefix + ROOT].field.is_list:
            scopes = _without_the_opening_post(verification, scopes, opening_posts[prefix + ROOT])
    nested = contract.nested_contracts()
    for row in scopes:
        values = {}
        for name in contract.model_fields:
            if name not in nested:
                values[name] = _value(verification, prefix + name, row)
                continue
            found = _rows(nested[name], verification, lists, opening_posts, f"{prefix}{name}.", row)
            inner = [it for _, it in found]
            root = verification.checks.get(f"{prefix}{name}.{ROOT}")
            values[name] = (inner if root and root.field.is_list else inner[0]) if inner else None
        if any(value is not None for value in values.values()):
            yield (
                row,
                {
                    name: [] if value is None and prefix + name in lists else value
                    for name, value in values.items()
                    if value is not None or contract.model_fields[name].is_required()
                },
            )


def _without_the_opening_post(
    verification: Verification, rows: list[Scope], post: Element | None
) -> list[Scope]:
    """A thread's first post looks like the replies, and is the record's own body instead."""
    first = rows[0] if rows else None
    if post is not None and first is not None and (post in first.iter() or first in post.iter()):
        return rows[1:]
    for check in verification.checks.values():
        field, reading = check.field, check.readings.get(None)
        if reading and reading.matches and field.yosoi_type == "body_text" and rows:
            element = reading.matches[0].element
            if element is not None and rows[0] in (element, *element.iterancestors()):
                return rows[1:]
    return rows


def _value(verification: Verification, name: str, scope: Scope) -> Any:
    reading = verification.checks[name].readings.get(scope)
    return reading and reading.value
