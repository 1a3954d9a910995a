"""The accessibility tree: our own snapshot, and the roles of the forms that others produce."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from yosoi_browser.errors import InputError

NO_ROLE = frozenset({"", "none", "presentation"})
# Only Chromium's own tree has these, so they would set its fingerprints apart from the others.
INTERNAL_ROLES = frozenset(
    """rootwebarea webarea inlinetextbox linebreak listmarker labeltext menulistpopup iframe
    iframepresentational layouttable layouttablerow layouttablecell ignored""".split()  # noqa: SIM905
)
SYNONYMS = {"statictext": "text", "img": "image"}
MAPPINGS = (dict, Mapping)  # asking for a dict is five times quicker
ARIA_LINE = re.compile(r"""\s*- ['"]?(/?[a-z][a-z-]*)""")


class AxNode(NamedTuple):
    """A node's parent is the nearest one before it with a smaller depth."""

    role: str
    name: str = ""
    depth: int = 0


@dataclass(frozen=True)
class AxSnapshot:
    """The roles and names that the browser computed, as a tree in document order."""

    nodes: tuple[AxNode, ...] = ()

    @classmethod
    def of(cls, snapshot: object) -> "AxSnapshot":
        """From a snapshot or its JSON, CDP's `getFullAXTree` reply, Playwright's aria snapshot
        text, a list of `{"role": ...}`, or an object with `.targets[].role`."""
        if isinstance(snapshot, AxSnapshot):
            return snapshot
        if isinstance(snapshot, str):
            return cls(tuple(_aria_nodes(snapshot)))
        items = _part(snapshot, "nodes")
        items = _part(snapshot, "targets") if items is None else items
        if items is None:
            items = [snapshot] if _part(snapshot, "role") is not None else snapshot
        if not isinstance(items, list | tuple):
            raise _unknown_form(snapshot)
        if items and _part(items[0], "nodeId") is not None:
            return cls(tuple(_cdp_nodes(items)))
        return cls(tuple(_listed_nodes(items, 0)))

    @property
    def roles(self) -> frozenset[str]:
        """The distinct roles, spelt the same way whichever tool gave them."""
        roles = (
            {role.lower() for role in {node.role for node in self.nodes}} - NO_ROLE - INTERNAL_ROLES
        )
        return frozenset(SYNONYMS.get(role, role) for role in roles)

    def renamed(self, change: Callable[[str], str]) -> "AxSnapshot":
        """With `change` applied to the names, which it is given together, one a line."""
        before = "\n".join(node.name.replace("\n", " ") for node in self.nodes)
        if (after := change(before)) == before:
            return self
        pairs = zip(self.nodes, after.split("\n"), strict=False)
        return AxSnapshot(tuple(node._replace(name=name) for node, name in pairs))

    def to_json(self) -> dict[str, Any]:
        return {"nodes": [node._asdict() for node in self.nodes]}

    def __repr__(self) -> str:
        return f"AxSnapshot({len(self.nodes)} nodes)"


def ax_roles(snapshot: object) -> frozenset[str]:
    """The distinct roles of any form that `AxSnapshot.of` accepts. `None` has none."""
    return frozenset() if snapshot is None else AxSnapshot.of(snapshot).roles


def _part(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, MAPPINGS) else getattr(holder, name, None)


def _word(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return str((value.get("value") if isinstance(value, MAPPINGS) else value) or "")


def _listed_nodes(items: Iterable[object], depth: int) -> Iterable[AxNode]:
    for item in items:
        role = _part(item, "role")
        if not isinstance(role, (str, Mapping)):
            raise _unknown_form(item)
        if not _part(item, "ignored"):
            yield AxNode(_word(role), _word(_part(item, "name")), _part(item, "depth") or depth)
        if children := _part(item, "children"):
            yield from _listed_nodes(children, depth + 1)


def _cdp_nodes(items: Iterable[Mapping[str, Any]]) -> Iterable[AxNode]:
    unvisited = {item["nodeId"]: item for item in items}
    children = {child for item in unvisited.values() for child in item.get("childIds", ())}
    stack = [(node_id, 0) for node_id in reversed(unvisited) if node_id not in children]
    while stack:
        node_id, depth = stack.pop()
        if (item := unvisited.pop(node_id, None)) is None:
            continue
        role = _word(item.get("role"))
        internal = _part(item.get("role"), "type") == "internalRole" and role != "StaticText"
        if not (item.get("ignored") or internal or role.lower() in NO_ROLE | INTERNAL_ROLES):
            yield AxNode(role, _word(item.get("name")), depth)
            depth += 1
        stack.extend((child, depth) for child in reversed(item.get("childIds", ())))


def _aria_nodes(text: str) -> Iterable[AxNode]:
    if text.strip() and not ARIA_LINE.match(text):
        raise _unknown_form(text)
    for line in text.splitlines():
        found = ARIA_LINE.match(line)
        if found and not found[1].startswith("/"):  # `/url` is a property of the line above
            name = re.match(r' "((?:[^"\\]|\\.)*)"', line[found.end() :])
            yield AxNode(found[1], name[1] if name else "", line.index("-") // 2)


def _unknown_form(value: object) -> InputError:
    return InputError(
        f"this {type(value).__name__} is no accessibility snapshot; give an AxSnapshot, CDP's"
        ' getFullAXTree reply, Playwright\'s aria snapshot text or a list of {"role": ...}'
    )
