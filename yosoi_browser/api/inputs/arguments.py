"""What the use cases share: options as keywords, and a contract from whatever describes one."""

import dataclasses
import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from yosoi_browser.api.inputs.contracts import contract_and_examples, with_root
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.contract.base import Contract
from yosoi_browser.errors import InputError
from yosoi_browser.pipeline.config import Config

Fields: TypeAlias = type[Contract] | str | Iterable[str] | Mapping[str, str | None]
"""A contract, or fields as `--field` takes them, or each such field with its selector."""


def config_from(
    config: Config | None, options: Mapping[str, Any], others: Iterable[str] = ()
) -> Config:
    """`config` with `options`, which are fields of `Config` or of `BrowserOptions`.

    `others` names the caller's further keywords, for the message about a misspelt one.
    """
    if not isinstance(config, Config | None):
        raise InputError(
            f"config is a {type(config).__name__}; give a Config, or its fields as keywords"
        )
    own, browsers = field_names(Config), field_names(BrowserOptions)
    known = sorted({*own, *browsers, *others})
    for name in options.keys() - set(known):
        nearest = difflib.get_close_matches(name, known, n=1)
        cure = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
        raise InputError(f"{name!r} is no option; {cure}")
    config = dataclasses.replace(config or Config(), **_only(options, own))
    browser = dataclasses.replace(config.browser, **_only(options, browsers))
    return dataclasses.replace(config, browser=browser)


def contract_from(
    contract: Fields | None,
    fields: Fields | None,
    root: str | None,
    examples: Mapping[str, Any] | None,
) -> type[Contract] | None:
    """With examples alone, their names are the fields."""
    if contract is not None and fields is not None:
        raise InputError("contract and fields both describe the record; give only one of them")
    given = fields if contract is None else contract
    if isinstance(given, type) and issubclass(given, Contract):
        return with_root(given, root) if root else given
    texts: Any = (
        [given] if isinstance(given, str) else [*(examples or ())] if given is None else given
    )
    if isinstance(given, Mapping) and all(isinstance(it, str | None) for it in given.values()):
        texts = [f"{name}={selector}" if selector else name for name, selector in given.items()]
    texts = [*texts] if isinstance(texts, Iterable) and not isinstance(texts, Mapping) else [texts]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"the contract must be a subclass of Contract, not {given!r}; or name the fields,"
            ' as in ["title", "price", "sku?=.sku"]'
        )
    return contract_and_examples(texts, [], root, None)[0]


def field_names(options: Any) -> set[str]:
    return {field.name for field in dataclasses.fields(options)}


def as_texts(value: str | Iterable[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _only(options: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in names}
