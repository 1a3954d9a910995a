"""`--urls FILE`, as people save it: a list, or a table with a URL column."""

import csv
import io
import re
import sys
from pathlib import Path

from yosoi_browser.errors import InputError, InvalidUrlError
from yosoi_browser.net.urls import parse_url
from yosoi_browser.page.encoding import decode_html

SEPARATORS = "\t;,|"
URL_HEADINGS = ("url", "urls", "link", "links", "address", "loc", "href", "uri", "page", "website")
URL_LIKE = re.compile(
    r"https?://.*|(?:localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+[^\W\d_]{2,})(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
COMMENT = re.compile(r"\s*(?:#(?![,;|\t])|//\s|sep=.\s*$)")
PADDING = " \t\xa0\u200b\ufeff\x1a\"'<>"
MAX_TITLE_ROWS = 10

Rows = list[tuple[int, list[str]]]


def read_urls(path: Path | str) -> list[str]:
    """The URLs of a list or a table, in order and each once. `-` is standard input."""
    path = Path(path)
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); check --urls") from None
    text = decode_html(data)
    if "\0" in text or data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is not a text file; save the URLs as CSV, or one a line")
    # Comments become blank lines, so that line numbers stay true.
    lines = ["" if COMMENT.match(line) else line for line in re.split(r"\r*\n|\r", text)]
    cells = _table_cells(path, lines) or _list_cells(lines)
    if not cells or _is_table_without_urls(cells):
        raise InputError(f"{path} holds no URL; write one a line, or a CSV with a URL column")
    urls = []
    for number, cell in cells:
        try:
            if re.search(r"\s", cell) and not cell.lower().startswith("http"):
                raise InvalidUrlError(f"{cell[:60]!r} is not a URL; start a comment with #")
            if not URL_LIKE.fullmatch(cell) and ":" not in cell:
                raise InvalidUrlError(f"{cell[:60]!r} is not a URL; write it with https://")
            urls.append(parse_url(cell))
        except InvalidUrlError as error:
            raise InvalidUrlError(f"{path}, line {number}: {error}") from None
    return list(dict.fromkeys(urls))


def _list_cells(lines: list[str]) -> list[tuple[int, str]]:
    cells = (re.sub(r"\s+#(?:\s.*|\w.*)?$", "", line).strip(PADDING) for line in lines)
    return [(number, cell) for number, cell in enumerate(cells, 1) if cell.strip(SEPARATORS)]


def _table_cells(path: Path, lines: list[str]) -> list[tuple[int, str]]:
    """The cells of the URL column; none if this is a plain list, whose URLs may hold commas."""
    tables = [_rows(lines, separator) for separator in SEPARATORS]
    rows = max(tables, key=_regularity)
    start = next((i for i, (_, row) in enumerate(rows) if any(map(URL_LIKE.fullmatch, row))), 0)
    start = min(start, MAX_TITLE_ROWS)
    for index in reversed(range(start)):
        ranks = [(_heading_rank(cell), column) for column, cell in enumerate(rows[index][1])]
        body = rows[index + 1 :]
        for rank, column in sorted(ranks):
            if rank < 2 * len(URL_HEADINGS) and _url_count(body, column):
                if len(ranks) == 1 and not any(_url_count(body, c) for c in range(1, 5)):
                    return _list_cells(lines)[index + 1 :]
                heading = rows[index][1][column]
                return [found for found in _column(body, column) if found[1] != heading]
    if not _regularity(rows)[0] or all(_is_one_url(cell) for _, cell in _list_cells(lines)):
        return []
    width = max(len(row) for _, row in rows)
    columns = [c for c in range(width) if _url_count(rows, c) * 2 > len(rows) - start]
    if len(columns) > 1:
        if len(rows) == 1:
            return [(rows[0][0], rows[0][1][column]) for column in columns]
        raise InputError(f"{path} has several columns of URLs; head the right one 'url'")
    return _column(rows[start:], columns[0]) if columns else []


def _is_table_without_urls(lines: list[tuple[int, str]]) -> bool:
    """Its fault is a missing or empty column, and not the heading in its first line."""
    if set(SEPARATORS).isdisjoint(lines[0][1]):
        return False
    cells = (cell for _, line in lines for cell in re.split(f"[{SEPARATORS}]", line))
    return not any(":" in cell or URL_LIKE.match(cell.strip(PADDING)) for cell in cells)


def _is_one_url(line: str) -> bool:
    """Whether the separators in `line` could all be parts of its URL, as in `?ids=1,2`."""
    is_cell = re.search(r"[\s|\"]|[,;](?:$|[A-Z][a-z]|https?://)", line)
    return not is_cell and not re.match(r"[^?#@=]*[,;](?!\w+=)", line)


def _rows(lines: list[str], separator: str) -> Rows:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip(PADDING) for cell in row]) for row in reader]
    except csv.Error:
        return []
    return [(number, row) for number, row in rows if any(row)]


def _regularity(rows: Rows) -> tuple[int, int]:
    """How many rows have several cells, if most have, and then how many cells there are."""
    split = [len(row) for _, row in rows if len(row) > 1]
    return (len(split), sum(split)) if len(split) * 2 > len(rows) else (0, 0)


def _heading_rank(cell: str) -> int:
    words = re.findall(r"[a-z]+", cell.lower())
    ranks = [URL_HEADINGS.index(word) for word in words if word in URL_HEADINGS]
    return min(ranks, default=2 * len(URL_HEADINGS)) + len(URL_HEADINGS) * (len(words) > 1)


def _column(rows: Rows, column: int) -> list[tuple[int, str]]:
    return [(number, row[column]) for number, row in rows if len(row) > column and row[column]]


def _url_count(rows: Rows, column: int) -> int:
    return sum(bool(URL_LIKE.fullmatch(cell)) for _, cell in _column(rows[:1000], column))
