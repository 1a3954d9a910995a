"""The shape of a JSON answer: its keys and their types, and none of its values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from yosoi_browser.net.routes import looks_like_id

JsonShape: TypeAlias = dict[str, str]
"""The types at each path, such as `{"$.items[].price": "null|number"}`."""

TOP = "$"
ANY_KEY = "*"
"""Stands for the keys of an object that are data themselves, such as ids or dates."""
MISSING = "missing"
"""The type of a key that only some of the objects at its place have."""
NO_JSON = "text"
TYPE_NAMES = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    type(None): "null",
}
NAME = re.compile(r"[A-Za-z_$@][\w$@:-]{0,50}", re.ASCII)
MAX_DEPTH = 8
MAX_ITEMS = 25
MAX_NAMED_KEYS = 150


def shape_of_json(value: Any, path: str = TOP, depth: int = 0) -> JsonShape:
    if value == []:
        return {path: "null"}  # it says as little, and PHP writes an empty object like this
    shape = {path: next(name for kind, name in TYPE_NAMES.items() if isinstance(value, kind))}
    if depth == MAX_DEPTH:
        return shape
    for inner_path, members in _members(value, path):
        inner = [shape_of_json(member, inner_path, depth + 1) for member in members[:MAX_ITEMS]]
        shape |= merged_shape(inner)
    return shape


def merged_shape(shapes: Sequence[JsonShape]) -> JsonShape:
    """One shape for the items of an array, or for several answers to one call."""
    if len(shapes) == 1:
        return shapes[0]
    types: dict[str, set[str]] = defaultdict(set)
    for shape in shapes:
        for path in shape:
            types[path] |= types_at(shape, path)
    for path, found in types.items():
        if any(lacks_key(shape, path) for shape in shapes):
            found.add(MISSING)
    return {path: "|".join(sorted(found)) for path, found in types.items()}


def types_at(shape: JsonShape, path: str) -> set[str]:
    return set(shape[path].split("|")) if path in shape else set()


def lacks_key(shape: JsonShape, path: str) -> bool:
    """Whether the object that would hold the key at `path` is there, and the key is not."""
    holder, _, key = path.rpartition(".")
    if path in shape or not NAME.fullmatch(key) or f"{holder}.{ANY_KEY}" in shape:
        return False
    return "object" in types_at(shape, holder)


def _members(value: Any, path: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        yield f"{path}[]", value
    elif isinstance(value, dict):
        names = set() if _is_a_table(value) else set(filter(_is_a_name, value))
        for key in sorted(names):
            yield f"{path}.{key}", [value[key]]
        if others := [member for key, member in value.items() if key not in names]:
            yield f"{path}.{ANY_KEY}", others


def _is_a_name(key: str) -> bool:
    return bool(NAME.fullmatch(key)) and not looks_like_id(key)


def _is_a_table(value: dict[str, Any]) -> bool:
    """Whether it files like things under their names, as `{"north": {...}, "south": {...}}`."""
    if len(value) > MAX_NAMED_KEYS:
        return True
    members = list(value.values())
    if len(members) < 2 or not all(isinstance(member, dict) and member for member in members):
        return False
    return all(member.keys() == members[0].keys() for member in members)
