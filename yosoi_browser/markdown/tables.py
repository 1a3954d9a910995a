"""Tables of data, told from tables that only lay a page out, as grids without spans."""

from collections.abc import Callable

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import raw_text_of

MAX_SPAN = 50
MAX_COLUMNS = 200
LONGEST_PLAIN_CELL = 600


def data_rows(table: Element, is_unread: Callable[[Element], bool]) -> list[list[Element]]:
    """The cells of each row. Empty for a table that is layout."""
    if table.get("role") in ("presentation", "none") or table.find(".//table") is not None:
        return []
    rows = [
        [cell for cell in row.iterchildren("td", "th") if not is_unread(cell)]
        for row in table.iter("tr")
        if not is_unread(row) and not any(map(is_unread, row.iterancestors("tbody", "thead")))
    ]
    rows = [row for row in rows if row]
    width = max(map(len, rows), default=0)
    if not 0 < width <= MAX_COLUMNS:
        return []
    if table.find(".//th") is not None:
        return rows if len(rows) > 1 or width > 1 else []
    cells = [cell for row in rows for cell in row]
    is_layout = len(rows) < 2 or width < 2 or any(map(_holds_a_page, cells))
    return [] if is_layout else rows


def table_html(rows: list[list[Element]], inside: Callable[[Element], str]) -> str:
    """A cell that spans rows is repeated in each, so that every row reads on its own."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[number]:
                column += 1
            html, across = inside(cell), _span(cell, "colspan") if column < MAX_COLUMNS else 1
            for line in grid[number : number + _span(cell, "rowspan")]:
                line.update({column + more: "" for more in range(1, across)} | {column: html})
            column += across
    used = sorted({column for line in grid for column, html in line.items() if html})
    parent = rows[0][0].xpath("parent::tr/parent::thead")
    if not (parent or all(cell.tag == "th" for cell in rows[0][1:] or rows[0])):
        grid.insert(0, {})  # Markdown needs a header, and the first row is none
    lines = (
        "".join(f"<{tag}>{line.get(column, '')}</{tag}>" for column in used)
        for line, tag in zip(grid, ["th", *["td"] * len(grid)], strict=False)
    )
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _holds_a_page(cell: Element) -> bool:
    return next(cell.iter("h1", "h2", "blockquote"), None) is not None or (
        len(cell) > 0 and len(" ".join(raw_text_of(cell).split())) > LONGEST_PLAIN_CELL
    )


def _span(cell: Element, name: str) -> int:
    written = cell.get(name, "").strip()
    return max(1, min(int(written[:4]), MAX_SPAN)) if written.isdecimal() else 1
