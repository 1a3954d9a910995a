"""A page's markup in brief, for an agent or a model to write selectors from.

What does not fit is folded, and says so. Nothing is cut off, so the end of a page is seen too.
"""

import html
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import NOT_TEXT, squash

Redact: TypeAlias = Callable[[str], str]
SKIPPED = (NOT_TEXT | {"svg", "link", "source", "path"}) - {"select", "textarea"}
WITHOUT_AN_END = ("meta", "img", "br", "hr", "input")
KEPT_ATTRIBUTE = re.compile(
    r"id|class|role|itemprop|property|name|content|datetime|href|src|alt|rel|aria-label|action"
    r"|type|data-(?:testid|test|qa|cy)"
)
# Each step keeps less: characters of a text, and siblings that are alike.
STEPS = ((120, 5), (60, 3), (40, 2))
FACTS = ("tr", "td", "th", "dt", "dd", "meta")
"""They look alike and are not, so more of them stay."""
MORE_OF_FACTS = 6
DEEPEST = 100
LEAST_OF_A_PART = 80
FOLDED = "…"


@dataclass
class _Node:
    start: str
    end: str = ""
    parts: list["_Node"] = field(default_factory=list)

    @cached_property
    def size(self) -> int:
        return _bytes(self.start + self.end) + sum(part.size for part in self.parts)

    def within(self, room: int) -> str:
        """Its parts share the room evenly, and a small one leaves its rest to the others."""
        if self.size <= room:
            return "".join([self.start, *(part.within(room) for part in self.parts), self.end])
        room -= _bytes(self.start + self.end)
        if room < _bytes(FOLDED):
            return FOLDED
        parts = self._as_many_as_fit(room)
        texts = {}
        for done, number in enumerate(sorted(range(len(parts)), key=lambda n: parts[n].size)):
            texts[number] = parts[number].within(room // (len(parts) - done))
            room -= _bytes(texts[number])
        return "".join([self.start, *map(texts.__getitem__, range(len(parts))), self.end])

    def _as_many_as_fit(self, room: int) -> list["_Node"]:
        """The first and the last, around a note."""
        if sum(min(part.size, LEAST_OF_A_PART) for part in self.parts) <= room:
            return self.parts
        half = room // LEAST_OF_A_PART // 2
        if half == 0 or len(self.parts) <= 2 * half:
            return self.parts if half else [_Node(FOLDED)]
        note = _Node(f"<!-- {len(self.parts) - 2 * half} more -->")
        return [*self.parts[:half], note, *self.parts[-half:]]


def outline(elements: Sequence[Element], most_bytes: int, redact: Redact = str) -> str:
    """The most detailed one that fits."""
    for length, alike in STEPS:
        writer = _Writer(redact, length, alike)
        whole = _Node("", parts=[writer.node(element) for element in elements])
        if whole.size <= most_bytes:
            break
    return whole.within(most_bytes)


def inert(text: str) -> str:
    """So that a page's text cannot pass for markup."""
    return html.escape(text, quote=False)


@dataclass(frozen=True)
class _Writer:
    redact: Redact
    length: int
    alike: int

    def node(self, element: Element, depth: int = 0) -> _Node:
        attributes = "".join(
            f' {name!s}="{html.escape(self._start_of(str(value), self.length + 20))}"'
            for name, value in element.items()
            if KEPT_ATTRIBUTE.fullmatch(str(name))
        )
        end = "" if element.tag in WITHOUT_AN_END else f"</{element.tag!s}>"
        parts = self._parts(element, depth) if depth < DEEPEST else [_Node(FOLDED)]
        return _Node(f"<{element.tag!s}{attributes}>", end, [part for part in parts if part.start])

    def _parts(self, element: Element, depth: int) -> list[_Node]:
        parts = [] if element.tag == "textarea" else [self._text(element.text)]
        children = [(child, _look_of(child)) for child in element]
        totals, seen = Counter(look for _, look in children), Counter[object]()
        for child, look in children:
            seen[look] += 1
            most = self.alike * (MORE_OF_FACTS if child.tag in FACTS else 1)
            if isinstance(child.tag, str) and child.tag not in SKIPPED:
                if seen[look] <= most:
                    parts.append(self.node(child, depth + 1))
                elif seen[look] == most + 1:
                    parts.append(_Node(f"<!-- {totals[look] - most} more like this -->"))
            parts.append(self._text(child.tail))
        return parts

    def _text(self, text: str | None) -> _Node:
        return _Node(inert(self._start_of(text, self.length)))

    def _start_of(self, text: str | None, length: int) -> str:
        """Redacted first, since half a secret would no longer be recognised."""
        whole = self.redact(squash(text)) if text and not text.isspace() else ""
        return whole[:length] + (FOLDED if whole[length:] else "")


def _look_of(element: Element) -> object:
    names = " ".join(element.get(name, "") for name in ("class", "id", "property", "name"))
    return element.tag, re.sub(r"\d+", "", names), frozenset(child.tag for child in element)


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
