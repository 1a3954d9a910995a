"""A working contract from its specification."""

from typing import Any

import pydantic

from yosoi_browser.contract.annotations import KINDS
from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.fields import BUILT_IN_TYPES, field_factory
from yosoi_browser.contract.spec import SCHEMA_VERSION, ContractSpec, FieldSpec
from yosoi_browser.errors import StoredFileError
from yosoi_browser.selectors.entry import discover


def contract_from_spec(spec: ContractSpec) -> type[Contract]:
    if spec.schema_version > SCHEMA_VERSION:
        raise StoredFileError(
            f"contract {spec.name} is from a newer version; upgrade yosoi-browser"
        )
    fields: dict[str, Any] = {
        name: _declaration(field, spec.nested.get(name)) for name, field in spec.fields.items()
    }
    contract = pydantic.create_model(spec.name, __base__=Contract, __doc__=spec.doc, **fields)
    contract.root = discover() if spec.root == "discover" else spec.root
    return contract


def _declaration(field: FieldSpec, nested: ContractSpec | None) -> tuple[Any, Any]:
    built_in = field.yosoi_type is None or field.yosoi_type in BUILT_IN_TYPES
    annotation: Any = KINDS[field.kind] if built_in else str
    if nested:
        annotation = contract_from_spec(nested)
    if field.is_list:
        annotation = list[annotation]
    declared = field_factory(field.yosoi_type if built_in else None)(
        ... if field.required else None,
        description=field.description,
        selector=field.selector,
        frozen=field.frozen,
        delimiter=field.delimiter,
    )
    return annotation if field.required else annotation | None, declared
