"""`Contract`, whose fields say what to read from a page, and `ContractSpec`, the same as data."""

import inspect
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

import pydantic
from pydantic.fields import FieldInfo

from yosoi_browser.contract.annotations import KINDS, Shape, shape_of
from yosoi_browser.contract.coercion import coerce
from yosoi_browser.contract.fields import BUILT_IN_TYPES, HINTS_KEY, Pin, field_factory, pinned
from yosoi_browser.contract.spec import ROOT, SCHEMA_VERSION, FieldSpec, digest
from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.selectors.entry import Discover, FieldSelectors, discover

ALREADY_COERCED = {"yosoi_coerced": True}
RAW_TEXT_VALIDATORS = (pydantic.BeforeValidator, pydantic.WrapValidator, pydantic.PlainValidator)


class ContractSpec(pydantic.BaseModel):
    """Everything about a contract but its code."""

    model_config = pydantic.ConfigDict(frozen=True)

    name: str
    doc: str | None = None
    schema_version: int = SCHEMA_VERSION
    fields: dict[str, FieldSpec] = {}
    root: FieldSelectors | Literal["discover"] | None = None
    nested: dict[str, "ContractSpec"] = {}
    validators: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> str:
        """A hash of what the contract asks for. Cached selectors are filed under it."""
        root = self.root
        return digest(
            {
                "name": self.name,
                "doc": self.doc,
                "schema_version": self.schema_version,
                "fields": {name: field.identity() for name, field in self.fields.items()},
                "root": root.model_dump() if isinstance(root, FieldSelectors) else root,
                "nested": {name: spec.fingerprint for name, spec in self.nested.items()},
                "validators": sorted(self.validators),
            }
        )

    def to_contract(self) -> "type[Contract]":
        """A contract that selects the same values. Code is not data, so it has no validators,
        constraints or defaults, and registered types are read as text."""
        return _contract_from_spec(self)


class Contract(pydantic.BaseModel):
    """Subclass this. With a `root`, a page gives one record for each element that it matches."""

    model_config = pydantic.ConfigDict(validate_by_name=True)

    root: ClassVar[Pin | Discover | None] = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _coerce_text(cls, data: Any, info: pydantic.ValidationInfo) -> Any:
        """Let `Product(price="$5")` work as a scraped price does."""
        if info.context is ALREADY_COERCED or not isinstance(data, dict):
            return data
        typed = {
            field.name: coerce(field, data[field.name])
            for field in cls.field_specs()
            if field.yosoi_type not in (None, "url") and isinstance(data.get(field.name), str)
        }
        return data | typed

    @classmethod
    def to_spec(cls) -> ContractSpec:
        """This contract as plain data."""
        own = {name: _field_spec(cls, name, info) for name, info in cls.model_fields.items()}
        decorators = cls.__pydantic_decorators__
        validators = {*decorators.field_validators, *decorators.model_validators} - {"_coerce_text"}
        root = cls.root
        return ContractSpec(
            name=cls.__name__,
            doc=cls.__doc__ and inspect.cleandoc(cls.__doc__),
            fields=own,
            root="discover" if isinstance(root, Discover) else (root and pinned(root)) or None,
            nested={name: nested.to_spec() for name, nested in cls.nested_contracts().items()},
            validators=tuple(sorted(validators)),
        )

    @classmethod
    def nested_contracts(cls) -> "dict[str, type[Contract]]":
        items = {name: shape_of(info.annotation).item for name, info in cls.model_fields.items()}
        return {
            name: item
            for name, item in items.items()
            if isinstance(item, type) and issubclass(item, Contract)
        }

    @classmethod
    def field_specs(cls) -> tuple[FieldSpec, ...]:
        """Everything that needs a selector, flat, with each root before the fields read in it."""
        if "__field_specs__" not in vars(cls):
            specs = tuple(_flatten(cls, holder=None, outer=()))
            type.__setattr__(cls, "__field_specs__", specs)
        found: tuple[FieldSpec, ...] = vars(cls)["__field_specs__"]
        return found


def _contract_from_spec(spec: ContractSpec) -> type[Contract]:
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
        annotation = _contract_from_spec(nested)
    if field.is_list:
        annotation = list[annotation]
    declared = field_factory(field.yosoi_type if built_in else None, as_markdown=field.as_markdown)(
        ... if field.required else None,
        description=field.description,
        selector=field.selector,
        frozen=field.frozen,
        delimiter=field.delimiter,
    )
    return annotation if field.required else annotation | None, declared


def _flatten(
    contract: type[Contract], holder: FieldSpec | None, outer: tuple[type[Contract], ...]
) -> Iterator[FieldSpec]:
    """`holder` is the field of the enclosing contract that has this one as its type."""
    if contract in outer:
        raise InputError(f"contract {contract.__name__} contains itself; give it a fixed depth")
    if ROOT in contract.model_fields:
        raise InputError("'root' names a contract's rows; give the field another name")
    prefix = f"{holder.name}." if holder else ""
    within = holder.within if holder else None
    required = holder.required if holder else True
    root = None if isinstance(contract.root, Discover) else contract.root
    pin = holder.selector if holder and holder.selector else pinned(root) if root else None
    if pin or contract.root or (holder and holder.is_list):
        yield FieldSpec(
            name=prefix + ROOT,
            yosoi_type=ROOT,
            description=holder.description if holder else None,
            selector=pin,
            is_list=holder.is_list if holder else True,
            required=required,
            within=within,
        )
        within = prefix + ROOT
    nested = contract.nested_contracts()
    for name, info in contract.model_fields.items():
        own = _field_spec(contract, name, info)
        placed: dict[str, Any] = {
            "name": prefix + name,
            "within": within,
            "required": own.required and required,
            "is_needed_in_row": own.required,
        }
        if name in nested:
            yield from _flatten(nested[name], own.model_copy(update=placed), (*outer, contract))
        else:
            if own.as_markdown and not (own.selector or within):
                placed["selector"] = pinned("body")  # which is read as the main content
            yield own.model_copy(update=placed | {"check": _check(contract, name, info)})


def _field_spec(contract: type[Contract], name: str, info: FieldInfo) -> FieldSpec:
    shape = shape_of(info.annotation)
    extra = info.json_schema_extra
    hints: Any = extra.get(HINTS_KEY, {}) if isinstance(extra, dict) else {}
    reads_text_itself = not hints.get("yosoi_type") and _has_raw_validator(contract, name, info)
    return FieldSpec(
        name=name,
        description=info.description,
        python_type=str(shape),
        kind="str" if reads_text_itself else shape.kind,
        is_list=shape.is_list,
        choices=shape.choices,
        required=info.is_required() and not shape.nullable,
        **hints,
    )


def _has_raw_validator(contract: type[Contract], name: str, info: FieldInfo) -> bool:
    return any(isinstance(mark, RAW_TEXT_VALIDATORS) for mark in info.metadata) or any(
        validator.info.mode != "after" and {name, "*"} & set(validator.info.fields)
        for validator in contract.__pydantic_decorators__.field_validators.values()
    )


def _check(contract: type[Contract], name: str, info: FieldInfo) -> Any:
    """The annotation's own test, so that a value it refuses passes the turn to the next slot."""
    shape: Shape = shape_of(info.annotation)
    if _has_raw_validator(contract, name, info) or (shape.item is str and not info.metadata):
        return None
    annotation = Annotated[info.annotation, *info.metadata] if info.metadata else info.annotation
    config = pydantic.ConfigDict(arbitrary_types_allowed=True)
    if isinstance(shape.item, type) and issubclass(shape.item, pydantic.BaseModel):
        raise InputError(f"field {name!r}: a nested model must be a subclass of Contract")
    return _AnnotationTest(annotation, config)


class _AnnotationTest:
    """A `TypeAdapter` that is built where it is used, since one cannot be sent to a worker."""

    def __init__(self, annotation: Any, config: pydantic.ConfigDict) -> None:
        self._arguments = annotation, config
        self._adapter = pydantic.TypeAdapter(annotation, config=config)

    def __reduce__(self) -> tuple[Any, ...]:
        return _AnnotationTest, self._arguments

    def __call__(self, value: Any) -> object:
        return self._adapter.validate_python(value)
