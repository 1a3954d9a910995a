"""What all features of a page's blocks share: counts, words, and the boxes around each block."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from yosoi_browser.markdown.blocks import Block, Box
from yosoi_browser.markdown.words import WORD

NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")
NAMING_ATTRIBUTES = ("class", "id", "role", "itemprop", "data-testid")
LEVELS = 4
PATH_STEPS = 4


class Totals:
    """Sums of one number per block, over any range of blocks."""

    def __init__(self, values: Iterable[float]) -> None:
        self._sums = [0.0, *accumulate(values)]
        self.all = self._sums[-1]

    def between(self, first: int, end: int) -> float:
        last = len(self._sums) - 1
        return self._sums[max(0, min(end, last))] - self._sums[max(0, min(first, last))]

    def within(self, span: tuple[int, int]) -> float:
        return self._sums[span[1]] - self._sums[span[0]]


class BlockOutline:
    """Of the blocks that have text."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = [block for block in blocks if block.text]
        self._numbers = [0, *accumulate(bool(block.text) for block in blocks)]
        self.words = [WORD.findall(block.text.lower()) for block in self.blocks]
        self.sizes = [len(words) or 1 for words in self.words]
        self.link_shares = [min(1.0, block.linked / len(block.text)) for block in self.blocks]
        self.size = Totals(self.sizes)
        self.boxes = _boxes_from_the_top(self.blocks)
        self.spans = {box: self._span(box) for box in self.boxes}
        """The range of each box in `blocks`."""
        self.names = {box: _names_of(box) for box in self.boxes}
        self._wider: dict[Box, Box] = {}
        """For each box, the nearest above it that holds more blocks."""
        for box in self.boxes:
            parent = box.parent or box
            is_wider = parent is box or self.spans[parent] != self.spans[box]
            self._wider[box] = parent if is_wider else self._wider[parent]
        self.levels = [self._levels(block.box) for block in self.blocks]
        """For each block, ever larger boxes around it."""
        groups: dict[object, list[int]] = defaultdict(list)
        for number, block in enumerate(self.blocks):
            groups[_path(block.box)].append(number)
        self.groups = list(groups.values())
        """Blocks that stand in like places, such as the prices of a listing's rows."""

    def texts_in(self, box: Box) -> tuple[int, int]:
        """The range in `blocks` of any box, also of one that holds only pictures."""
        last = len(self._numbers) - 1
        return self._numbers[min(box.first, last)], self._numbers[min(box.end, last)]

    def wider(self, box: Box) -> Box:
        return self._wider[box]

    def is_single(self, box: Box) -> bool:
        first, end = self.spans[box]
        return end - first < 2

    def _span(self, box: Box) -> tuple[int, int]:
        first, end = self.texts_in(box)
        return first, max(end, min(first + 1, len(self.blocks)))

    def _levels(self, box: Box) -> list[Box]:
        levels = [self._wider[box] if self.is_single(box) else box]
        while len(levels) < LEVELS:
            levels.append(self._wider[levels[-1]])
        return levels


def _boxes_from_the_top(blocks: Sequence[Block]) -> list[Box]:
    boxes: dict[Box, None] = {}
    for block in blocks:
        new = []
        for box in block.box.lineage():
            if box in boxes:
                break
            new.append(box)
        boxes.update(dict.fromkeys(reversed(new)))
    return list(boxes)


def _names_of(box: Box) -> frozenset[str]:
    """The tag, and the words of the names that the page's author gave the element."""
    get = box.element.get
    return _names(str(box.element.tag), " ".join(get(name, "")[:200] for name in NAMING_ATTRIBUTES))


@lru_cache(maxsize=8192)
def _names(tag: str, written: str) -> frozenset[str]:
    return frozenset([f"<{tag}>", *map(str.lower, NAME_PART.findall(written))])


def _path(box: Box) -> object:
    steps = zip(box.lineage(), range(PATH_STEPS), strict=False)
    return box.depth, *((it.element.tag, it.element.get("class", "")[:12]) for it, _ in steps)
