"""A page as a flat run of blocks: paragraphs, headings, code, tables and pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from yosoi_browser.markdown.inline import Span
from yosoi_browser.page.dom import Element


@dataclass(slots=True, eq=False)
class Box:
    """An element, with the range of the blocks inside it and what it does to their text."""

    element: Element
    parent: "Box | None"
    depth: int
    first: int
    end: int = 0
    link: str | None = None
    styles: frozenset[str] = frozenset()
    heading: int = 0
    """The level of the heading that it is in."""
    nesting: tuple[Element, ...] = ()
    """The items and quotations around it, outermost first."""

    def lineage(self) -> Iterator["Box"]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Block:
    kind: Literal["text", "heading", "code", "table", "image"]
    text: str
    box: Box
    """The smallest element that holds all of it."""
    spans: Sequence[Span] = ()
    linked: int = 0
    """How many of the characters are in links."""
    bold: int = 0
    links: tuple[str, ...] = ()
    language: str = ""
    """Of code."""
    rows: Sequence[Sequence[Sequence[Span]]] = ()
    """Of a table, its head first."""
