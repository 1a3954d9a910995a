"""A table as a reader sees it: a grid, in which a cell may span several rows and columns."""

from functools import cached_property, lru_cache
from itertools import islice

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import squash, text_of

MAX_COLUMNS = 1000
MAX_HEADER_ROWS = 4


class Grid:
    def __init__(self, table: Element) -> None:
        self.rows: dict[Element, list[Element]] = {}
        """Each row's cells by column. One that spans stands in all of its places."""
        self.column_of: dict[Element, int] = {}
        self.has_spans = False
        spanning: dict[int, tuple[Element, int]] = {}
        section = None
        for row in table.xpath("tr | */tr"):
            if row.getparent() is not section:  # no cell spans from the head into the body
                section, spanning = row.getparent(), {}
            self.rows[row] = self._lay_out(row, spanning)
        self.head = self._head()
        width = max(map(len, self.rows.values()), default=0)
        self.headings = [" ".join(map(text_of, self.headers(column))) for column in range(width)]
        self._columns = {self.headings[column]: column for column in reversed(range(width))}

    @cached_property
    def record_width(self) -> int | None:
        """If the table is folded, so that its headings come again for a second record."""
        headings = self.headings if self.head and not self.has_spans else []
        filled = [heading for heading in headings if heading]
        if len(set(filled)) < 2 or filled[0] not in filled[1:]:
            return None
        start = headings.index(filled[0])
        width = headings.index(filled[0], start + 1) - start
        repeats = all(heading == headings[at % width] for at, heading in enumerate(headings))
        return width if repeats and len(filled) % len(set(filled)) == 0 else None

    def headers(self, column: int) -> list[Element]:
        """The cells above a column, the topmost first. One that spans the table is its caption.

        With no head, the first row stands in.
        """
        rows = (self.rows[row] for row in self.head or islice(self.rows, 1))
        cells = (it[column] for it in rows if column < len(it) and it[0] is not it[-1])
        return [cell for cell in dict.fromkeys(cells) if text_of(cell)]

    def cell(self, row: Element, column: int | str) -> Element | None:
        """By number from 0, or by heading. A cell that began further left is not this column's."""
        index = self._columns.get(squash(column), -1) if isinstance(column, str) else column
        cells = self.rows.get(row, [])
        if row in self.head or not 0 <= index < len(cells):
            return None
        cell = cells[index]
        is_its_own = self.headings[self.column_of[cell]] == self.headings[index] != ""
        is_wide = cell is cells[-1] and cell is cells[0] and len(cells) > 1
        return cell if not is_wide and (is_its_own or self.column_of[cell] == index) else None

    def _lay_out(self, row: Element, spanning: dict[int, tuple[Element, int]]) -> list[Element]:
        cells: list[Element] = []
        own = (cell for cell in row if cell.tag in ("td", "th"))
        while len(cells) < MAX_COLUMNS:
            if len(cells) in spanning:
                cell, left = spanning.pop(len(cells))
                width = 1
            elif (found := next(own, None)) is not None:
                cell, left, width = found, _span(found, "rowspan"), _span(found, "colspan")
                self.column_of[cell] = len(cells)
                self.has_spans |= left != 1 or width > 1
            else:
                break
            for _ in range(min(max(1, width), MAX_COLUMNS - len(cells))):
                if left != 1:  # 0 spans to the end of the section
                    spanning[len(cells)] = cell, left - 1
                cells.append(cell)
        return cells

    def _head(self) -> list[Element]:
        """The first rows, if they are in `thead` or end in a `th`."""
        head: list[Element] = []
        for row, cells in self.rows.items():
            is_marked = next(row.iterancestors()).tag == "thead" or (
                cells and cells[-1].tag == "th"
            )
            if not is_marked or len(head) == MAX_HEADER_ROWS:
                break
            head.append(row)
        return head


@lru_cache(maxsize=16)
def _grid(table: Element) -> Grid:
    return Grid(table)


def grid_of(row: Element) -> Grid | None:
    table = next(row.iterancestors("table"), None) if row.tag == "tr" else None
    grid = None if table is None else _grid(table)
    return grid if grid and row in grid.rows else None


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1
