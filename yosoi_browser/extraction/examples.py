"""Whether a value read from a page is the one that the user gave as an example."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from yosoi_browser.contract.coercion import coerce
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.errors import InputError
from yosoi_browser.page.dom import Document


def checked_examples(
    fields: Sequence[FieldSpec], examples: Mapping[str, Any] | None
) -> dict[str, Any]:
    """The examples by field name, with those of nested contracts under dotted names."""
    flat: dict[str, Any] = {}
    pending = list((examples or {}).items())
    names = [field.name for field in fields if not field.is_root]
    for name, value in pending:
        if isinstance(value, Mapping):
            pending += [(f"{name}.{key}", inner) for key, inner in value.items()]
        elif name not in names:
            raise InputError(f"the example {name!r} names no field; they are {', '.join(names)}")
        elif value not in (None, "", []):
            flat[name] = value
    return flat


def agrees(document: Document, field: FieldSpec, values: Sequence[Any], example: Any) -> bool:
    """`values` has one entry for each row. A list's example may be any part of the list."""
    found = {_plain(item) for value in values for item in (value if field.is_list else [value])}
    for item in example if isinstance(example, list | tuple) else [example]:
        try:
            typed = coerce(field, str(item), document, is_data=not isinstance(item, str))
        except ValueError:
            return False
        wanted = _plain(typed)
        # A day matches any time on that day, and the start of a long text stands for all of it.
        in_part = field.yosoi_type in ("datetime", "body_text")
        if wanted not in found and not (in_part and any(wanted in text for text in found)):
            return False
    return True


def _plain(value: Any) -> str:
    return "".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
