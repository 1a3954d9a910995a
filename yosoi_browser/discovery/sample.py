"""A sample is a template's items: one page, eight pages or thirty rows."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest

from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.context import marks_of
from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document

MAX_OTHER_PAGES = 6
MAX_OTHER_ROWS = 12
MAX_ROWS_COMPARED = 300
MAX_ITEMS_SEARCHED = 300


class Sample:
    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items

    def others(self, item: Item) -> list[Item]:
        """Some of the rest: other pages, or other rows of its page."""
        if item.row is None:
            pages = [other for other in self.items if other.document.html != item.document.html]
            return pages[:MAX_OTHER_PAGES]
        rows = self._by_page[item.document]
        text_index_of(item.document).rows = self._rows
        spread = rows[:: 1 + len(rows) // (2 * MAX_OTHER_ROWS)][:MAX_OTHER_ROWS]
        return [other for other in spread if other != item]

    def varied(self, count: int) -> list[Item]:
        """Pages of each make in turn. Of rows, one of the usual size and then an even spread of
        sizes, since it is the unusual ones that differ."""
        if self.items[0].row is None:
            return list(self.items[:count]) if len(self.items) <= count else self._in_turn[:count]
        by_size = sorted(self.items[:MAX_ROWS_COMPARED], key=_size)
        last = len(by_size) - 1
        steps = [last // 2, *(round(step * last / max(1, count - 2)) for step in range(count - 1))]
        return [by_size[step] for step in dict.fromkeys(steps)]

    @cached_property
    def _in_turn(self) -> list[Item]:
        by_make = defaultdict(list)
        for item in self.items:
            by_make[marks_of(item)].append(item)
        return [item for turn in zip_longest(*by_make.values()) for item in turn if item]

    @cached_property
    def _by_page(self) -> dict[Document, list[Item]]:
        pages = defaultdict(list)
        for item in self.items:
            pages[item.document].append(item)
        return pages

    @cached_property
    def _rows(self) -> frozenset[object]:
        return frozenset(item.row for item in self.items)


def _size(item: Item) -> int:
    index = text_index_of(item.document)
    is_shown = item.row is not None and item.row in index.extents
    return index.text_nodes_of_row(item.row) if is_shown and item.row is not None else 0
