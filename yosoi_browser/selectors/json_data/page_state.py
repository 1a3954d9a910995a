"""The state that an application embeds in its page, for `json:` selectors."""

import re
from typing import Any

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.json_data.embedded import json_in

STATE_ASSIGNMENT = re.compile(r"\s*(?:window|self|globalThis)\.__\w+\s*=\s*[{\[]")
NUXT_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
MAX_NUXT_DEPTH = 100
# A payload may refer to one value from many places, and each reference is written out.
MAX_NUXT_VALUES = 500_000


def states_of(document: Document) -> list[Any]:
    """Of each JSON script but JSON-LD, and of each that only assigns to `window.__NAME__`."""
    return [state for it in document.root.iter("script") if _is_state(it) for state in state_in(it)]


def state_in(script: Element) -> list[Any]:
    values = json_in(script)
    is_nuxt = script.get("id") == "__NUXT_DATA__" or script.get("data-nuxt-data") is not None
    return (
        [_NuxtPayload(it).value(0) for it in values if isinstance(it, list)] if is_nuxt else values
    )


def _is_state(script: Element) -> bool:
    kind = script.get("type", "").lower()
    if "json" in kind:
        return "ld+json" not in kind
    return bool(STATE_ASSIGNMENT.match(script.text or ""))


class _NuxtPayload:
    """One flat array, in which the members of objects and arrays are indices into it."""

    def __init__(self, flat: list[Any]) -> None:
        self._flat, self._room = flat, MAX_NUXT_VALUES

    def value(self, index: Any, above: tuple[int, ...] = ()) -> Any:
        self._room -= 1
        is_valid = isinstance(index, int) and 0 <= index < len(self._flat) and index not in above
        if not is_valid or self._room < 0 or len(above) > MAX_NUXT_DEPTH:
            return None
        item, above = self._flat[index], (*above, index)
        if isinstance(item, dict):
            return {key: self.value(it, above) for key, it in item.items()}
        if not isinstance(item, list):
            return item
        if not (item and isinstance(item[0], str)):
            return [self.value(it, above) for it in item]
        kind, *rest = item
        if kind == "Set":
            return [self.value(it, above) for it in rest]
        if kind == "null":  # an object without a prototype, as keys and indices in turn
            return {
                str(k): self.value(it, above) for k, it in zip(rest[::2], rest[1::2], strict=False)
            }
        if rest and kind in NUXT_WRAPPERS:
            return self.value(rest[0], above)
        return rest[0] if rest and kind in ("Date", "BigInt") else None
