"""The landmarks of a page from which places are measured."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import accumulate

from yosoi_browser.discovery.candidates.regions import ASIDES, Regions
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.discovery.vocabulary.words import table, word_pattern
from yosoi_browser.page.dom import Document, Element

SHORTEST_PARAGRAPH = 100
LONGEST_BUTTON = 40
FAR = 4096
"""Text nodes to a landmark that the page does not have."""


class Landmarks:
    """Positions are counted in text nodes, and each list of them is in order."""

    def __init__(self, document: Document) -> None:
        self._root = document.root
        self._index = text_index_of(document)
        self._regions = document.derived(Regions)

    def positions(self, *tags: str) -> list[int]:
        extents = self._index.extents
        return [extents[e].position for e in self._root.iter(*tags) if e in extents]

    @cached_property
    def sections(self) -> list[int]:
        return self.positions("h2", "h3", "h4", "article", "tr")

    @cached_property
    def pictures(self) -> list[int]:
        return self.positions("img")

    @cached_property
    def buy_buttons(self) -> list[int]:
        extents, pattern, found = self._index.extents, word_pattern("buying"), set()
        for element in self._root.iter("button", "input", "a"):
            if element in extents and extents[element].length <= LONGEST_BUTTON:
                words = f"{self._index.text(element)} | {element.get('value', '')}".casefold()
                if pattern.search(f"{words} | {names_of(element)}") and self._is_open(element):
                    found.add(extents[element].position)
        return sorted(found)

    @cached_property
    def prices(self) -> list[int]:
        return self._shaped_as("price")

    @cached_property
    def dates(self) -> list[int]:
        return sorted({*self._shaped_as("date"), *self.positions("time")})

    @cached_property
    def listing_controls(self) -> int:
        """Such as `Sort by` and `120 results`."""
        return self._phrases_of("listing_controls")

    @cached_property
    def product_details(self) -> int:
        """Such as `Quantity` and `Specifications`."""
        return self._phrases_of("product_details")

    @cached_property
    def by_kind(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for extent in self._index.extents.values():
            if extent.length:
                found[extent.kind].append(extent.position)
        return found

    @cached_property
    def _paragraphs(self) -> tuple[list[int], list[int]]:
        extents = self._index.extents
        paragraphs = [extents[p] for p in self._root.iter("p") if p in extents]
        long = [extent for extent in paragraphs if extent.length >= SHORTEST_PARAGRAPH]
        return [p.position for p in long], [0, *accumulate(p.length for p in long)]

    def prose_before(self, position: float) -> int:
        """Characters in long paragraphs."""
        positions, totals = self._paragraphs
        return totals[bisect_left(positions, position)]

    def _shaped_as(self, concept: str) -> list[int]:
        looks = re.compile(table("concepts")[concept]["looks"], re.IGNORECASE)
        return [
            position
            for position, text, element in self._index.short_texts
            if any(map(str.isdigit, text)) and looks.search(text) and self._is_open(element)
        ]

    def _phrases_of(self, name: str) -> int:
        texts = {text.strip().casefold() for _, text, _ in self._index.short_texts}
        return len(set(word_pattern(name).findall(" | ".join(texts))))

    def _is_open(self, element: Element) -> bool:
        return self._regions.of(element).isdisjoint(ASIDES)


def distance_to(landmarks: list[int], position: int) -> int:
    """To the nearest one: positive if that comes later."""
    at = bisect_right(landmarks, position)
    return min((one - position for one in landmarks[max(0, at - 1) : at + 1]), key=abs, default=FAR)
