"""A contract from `--field`, `--root`, `--example` and `--contract`."""

import dataclasses
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_origin

import pydantic

from yosoi_browser.api.inputs.contract_files import load_contract
from yosoi_browser.contract.annotations import KINDS
from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.fields import Markdown, field_factory, pinned
from yosoi_browser.contract.named_fields import NamedFields
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.contract.type_names import TYPES
from yosoi_browser.errors import InputError
from yosoi_browser.selectors.entry import Discover, discover

NAME = r"[^\W_][\w-]*(?:\[\])?"
FIELD = re.compile(rf"((?:{NAME}\.)*{NAME})(\?)?(?::([\w\[\]]+)(\?)?)?(?:=(.*))?", re.DOTALL)
MAX_NESTING = 8
TYPE_ALIASES = {
    "str": "text",
    "string": "text",
    "number": "float",
    "datetime": "date",
    "body_text": "body",
    "bodytext": "body",
    "list": "list[text]",
}
TYPE_BY_FIELD_NAME = {
    "title": r"title|headline",
    "author": r"author|byline",
    "body": r"body|body_text",
    "price": r"(\w+_)?price",
    "rating": r"rating",
    "date": r"(\w+_)?date|datetime|published|\w+ed_at",
    "url": r"(\w+_)?(url|link)|href",
}


def contract_and_examples(
    fields: list[str],
    examples: list[str],
    root: str | None,
    source: str | None,
    details: Sequence[str] = (),
) -> tuple[type[Contract] | None, dict[str, Any] | None]:
    """`details` are further fields that an example may name."""
    pairs = [_example(text) for text in examples]
    of_details = _from_fields([*details]).field_specs() if details else ()
    taken = {it.name for it in of_details}
    named = [name for name, _ in pairs if name.replace("[]", "") not in taken]
    if source and fields:
        raise InputError("--contract and --field both describe the record; give only one of them")
    if source:
        contract = load_contract(source)
    elif fields or named:
        contract = _from_fields(fields or list(dict.fromkeys(named)))
    elif root:
        raise InputError("--root selects rows but no field is read in them; add --field NAME")
    else:
        return None, None
    by_field = _by_field([*contract.field_specs(), *of_details], pairs)
    return with_root(contract, root) if root else contract, by_field or None


def with_root(contract: type[Contract], root: str | Discover) -> type[Contract]:
    """A copy of `contract` that gives a record for each match of `root`, which may be `auto`."""
    listing = pydantic.create_model(contract.__name__, __base__=contract, __doc__=contract.__doc__)
    listing.root = discover() if root == "auto" or isinstance(root, Discover) else pinned(root)
    return listing


@dataclass
class _Declaration:
    """What the `--field` texts say of one name. With `members` it is a nested record."""

    path: str
    is_list: bool = False
    is_given: bool = False
    optional: bool = False
    type: str | None = None
    selector: str | None = None
    members: dict[str, "_Declaration"] = dataclasses.field(default_factory=dict)

    @property
    def required(self) -> bool:
        """A page may have no rows of a nested list, such as a post without comments."""
        if self.optional or not self.members:
            return not self.optional
        return not self.is_list and any(member.required for member in self.members.values())

    def member(self, written: str) -> "_Declaration":
        name, is_list = written.removesuffix("[]"), written.endswith("[]")
        if hasattr(Contract, name):
            raise InputError(f"{name!r} is reserved by contracts; give the field another name")
        path = f"{self.path}.{name}".lstrip(".")
        member = self.members.setdefault(name, _Declaration(path, is_list))
        if member.is_list != is_list:
            raise InputError(f"--field {path} is given with and without []; write it one way")
        return member


def _from_fields(texts: list[str]) -> type[Contract]:
    record = _Declaration("")
    for text in texts:
        found = FIELD.fullmatch(text.strip())
        if not found:
            raise InputError(
                f"--field {text!r} is not NAME[?][:TYPE][=SELECTOR]; write it like price=.cost,"
                " seller.name or comments[].author, with no space before the selector, and repeat"
                " --field for each field"
            )
        if found[1].count(".") > MAX_NESTING:
            raise InputError(f"--field {found[1]:.60} is nested more than {MAX_NESTING} deep")
        field = functools.reduce(_Declaration.member, found[1].split("."), record)
        if field.is_given:
            raise InputError(f"--field {field.path} is given twice; give each field its own name")
        field.is_given, field.optional = True, bool(found[2] or found[4])
        field.type, field.selector = found[3], found[5]
    contract = _contract("Record", record)
    contract.__written__ = tuple(text.strip() for text in texts)
    return contract


def _contract(title: str, record: _Declaration) -> type[NamedFields]:
    declared: dict[str, Any] = {name: _field(name, it) for name, it in record.members.items()}
    return pydantic.create_model(title, __base__=NamedFields, **declared)


def _field(name: str, field: _Declaration) -> tuple[Any, Any]:
    if field.members and field.type:
        raise InputError(f"--field {field.path} has fields of its own, so it takes no type")
    annotation: Any
    if field.members:
        yosoi_type, annotation = None, _contract(name.title(), field)
    else:
        yosoi_type, annotation = _type(name, field.type)
    if field.is_list and get_origin(annotation) is not list:
        annotation = list[annotation]
    factory = Markdown if yosoi_type == "markdown" else field_factory(yosoi_type)
    declare = functools.partial(factory, selector=field.selector)
    if field.required:
        return annotation, declare()
    if field.members and field.is_list:
        return annotation, declare([])
    return annotation | None, declare(None)


def implied_type(field_name: str) -> str:
    implied = (
        t for t, names in TYPE_BY_FIELD_NAME.items() if re.fullmatch(names, field_name.lower())
    )
    return next(implied, "text")


def _type(field_name: str, written: str | None) -> tuple[str | None, Any]:
    name = (written or implied_type(field_name)).lower()
    name = TYPE_ALIASES.get(name, name)
    if listed := re.fullmatch(r"list\[(\w+)\]|(\w+)\[\]", name):
        yosoi_type, item = _type(field_name, listed[1] or listed[2])
        return yosoi_type, list[item]  # type: ignore[valid-type]
    if name not in TYPES:
        raise InputError(
            f"--field {field_name}: {written!r} is not a type; use {', '.join(TYPES)} or"
            " list[TYPE], and put = before a selector"
        )
    yosoi_type, kind = TYPES[name]
    return yosoi_type, KINDS[kind]


def _example(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name.strip() or not value.strip():
        raise InputError(f"--example {text!r} is not NAME=VALUE; write it like title='Blue kettle'")
    return name.strip(), value.strip()


def _by_field(fields: list[FieldSpec], pairs: list[tuple[str, str]]) -> dict[str, Any]:
    specs = {field.name: field for field in fields if not field.is_root}
    examples: dict[str, Any] = {}
    for written, value in pairs:
        name = written.replace("[]", "")
        if name not in specs:
            raise InputError(f"--example {name} names no field; the fields are {', '.join(specs)}")
        if specs[name].is_list:
            examples.setdefault(name, []).append(value)
        elif examples.setdefault(name, value) != value:
            raise InputError(f"--example {name} is given twice; only a list field takes several")
    return examples
