"""Tables of data, told from tables that only lay a page out, as grids without spans."""

from collections.abc import Callable, Mapping, Sequence

from yosoi_browser.markdown.inline import Span
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.grids import Grid
from yosoi_browser.page.elements.text import raw_text_of

LONGEST_PLAIN_CELL = 600
LONGEST_REPEATED_CELL = 300
# Past this, spans or ragged rows would make the grid far larger than the page.
MOST_PLACES_OF_A_CELL = 50

Cell = Sequence[Span]


def data_grid(table: Element) -> Grid | None:
    """None for a table that is layout."""
    if table.get("role") in ("presentation", "none") or table.find(".//table") is not None:
        return None
    grid = Grid(table)
    height, width = len(grid.rows), len(set(grid.column_of.values()))
    if not 1 < height * width <= MOST_PLACES_OF_A_CELL * len(grid.column_of):
        return None
    if table.find(".//th") is not None:
        return grid
    is_layout = height < 2 or width < 2 or any(map(_holds_a_page, grid.column_of))
    return None if is_layout else grid


def shown_rows(grid: Grid, is_unread: Callable[[Element], bool]) -> list[Element]:
    return [row for row in grid.rows if not any(map(is_unread, (row, *_section_of(row))))]


def table_rows(grid: Grid, rows: list[Element], read: Mapping[Element, Cell]) -> list[list[Cell]]:
    """The head as one row, which Markdown needs even if it is empty, and then the others.

    A cell that spans is repeated, so that every row and column reads on its own.
    """
    columns = sorted({grid.column_of[cell] for cell, spans in read.items() if spans})
    heads = [row for row in rows if row in grid.head]
    head: list[Cell] = []
    for column in columns:
        above = (grid.rows[row][column : column + 1] for row in heads)
        cells = dict.fromkeys(cell for found in above for cell in found if read[cell])
        head.append([span for cell in cells for span in (*read[cell], Span(" "))])
    body, written = [], set()
    for row in rows:
        cells_of_row = grid.rows[row]
        if row in grid.head or not any(read[cell] for cell in cells_of_row):
            continue
        line: list[Cell] = []
        is_a_caption = cells_of_row[0] is cells_of_row[-1]
        for column in columns:
            cell = cells_of_row[column] if column < len(cells_of_row) else None
            if cell is None or (cell in written and (is_a_caption or _is_long(read[cell]))):
                line.append(())
            else:
                line.append(read[cell])
                written.add(cell)
        body.append(line)
    return [head, *body]


def _section_of(row: Element) -> list[Element]:
    parent = row.getparent()
    return [] if parent is None or parent.tag == "table" else [parent]


def _is_long(cell: Cell) -> bool:
    return sum(len(span.text) for span in cell) > LONGEST_REPEATED_CELL


def _holds_a_page(cell: Element) -> bool:
    return next(cell.iter("h1", "h2", "blockquote"), None) is not None or (
        len(cell) > 0 and len(" ".join(raw_text_of(cell).split())) > LONGEST_PLAIN_CELL
    )
