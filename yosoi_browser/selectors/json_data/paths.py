"""JSONPath over a page, which may have many JSON documents and many items in each."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import jsonpath

from yosoi_browser.net.responses import scalar_text
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.json_data.embedded import (
    embedded_json,
    json_in,
    json_ld,
    json_ld_scripts,
    json_ld_under,
)
from yosoi_browser.selectors.json_data.linked_data import (
    subject_first,
    types_of,
    with_references_followed,
)

TEXT_KEYS = ("@value", "name", "text", "url")
IMAGE_KEYS = ("url", "contentUrl")


class JsonPath:
    def __init__(self, path: str) -> None:
        if not path.startswith("$"):
            raise ValueError("a JSONPath starts with $")
        self._keys = path.split(".")[1:] if re.fullmatch(r"\$(?:\.[\w@]+)+", path) else None
        self._query = None if self._keys else jsonpath.compile(path)
        self._chooses_an_item = bool(re.match(r"\$\.?\[[?*\d]", path))
        self._is_deep = len(re.findall(r"\w+", path)) > 1
        # A search at every depth would go round in the loops that references make.
        self._follows_references = ".." not in path

    def in_page(self, document: Document, scope: Element | None) -> list[str]:
        return self.in_first(self._sources(document, scope))

    def in_first(self, sources: Iterable[Any]) -> list[str]:
        """The texts found in the first source that has any, so that two items never mix."""
        for source in sources:
            if texts := list(_scalars(self._find(source))):
                return texts
        return []

    def _sources(self, document: Document, scope: Element | None) -> Iterator[Any]:
        items = json_ld(document) if scope is None else json_ld_under(scope)
        if self._follows_references:
            items = document.derived(_linked) if scope is None else with_references_followed(items)
        key = self._keys[0] if self._keys else None
        # `$[?@['@type'] == 'Product'].name` chooses among the items; `$.name` looks in each.
        yield from [items] if self._chooses_an_item else subject_first(items, key)
        # A path of one key, such as `$.name`, would find something in almost any JSON.
        if self._is_deep and scope is None:
            for script in json_ld_scripts(document.root):
                yield from (data for data in json_in(script) if "@graph" in data)
            yield from embedded_json(document).values()

    def _find(self, source: Any) -> list[Any]:
        if self._query:
            return self._query.findall(source)
        # JSON-LD writes one offer as an object and two as an array; plain keys pass through both.
        found = [source]
        for key in self._keys or ():
            members = (
                m for value in found for m in (value if isinstance(value, list) else [value])
            )
            found = [
                member[key] for member in members if isinstance(member, dict) and key in member
            ]
        return found


def _linked(document: Document) -> list[dict[str, Any]]:
    return with_references_followed(json_ld(document))


def _scalars(value: Any) -> Iterator[str]:
    """The text of a JSON value. A thing such as an author stands for its name, and an image
    for its address."""
    if isinstance(value, list):
        for member in value:
            yield from _scalars(member)
    elif isinstance(value, dict):
        keys = IMAGE_KEYS if "ImageObject" in types_of(value) else TEXT_KEYS
        key = next((key for key in keys if key in value), None)
        yield from _scalars(value.get(key))
    elif isinstance(value, str):
        yield value
    elif value is not None:
        yield scalar_text(value)
