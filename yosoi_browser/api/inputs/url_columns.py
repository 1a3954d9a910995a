"""The URLs in rows of cells: which column holds them, and which cells are headings or gaps."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from yosoi_browser.errors import InputError, InvalidUrlError
from yosoi_browser.net.urls import parse_url
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

HEADINGS = {"url", "urls", "link", "links", "address", "loc", "href", "uri", "page", "website"}
URL_LIKE = re.compile(
    r"https?://.*|(?:localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+[^\W\d_]{2,})(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE | re.DOTALL,
)
NO_VALUE = re.compile(r"[\W\d]*|#?n/?a|none|null|nan|tb[ad]|(?:grand |sub)?total:?|sum", re.I)
TITLE = re.compile(r"[^/.]*")

Rows: TypeAlias = list[tuple[int, list[str]]]
"""Each row's line number and cells."""


def has_urls(cells: Iterable[str]) -> bool:
    return any(map(URL_LIKE.fullmatch, cells))


def urls_in(rows: Rows, path: Path) -> list[str]:
    urls, gaps = [], []
    for number, cell in _url_cells([(number, row) for number, row in rows if any(row)], path):
        if NO_VALUE.fullmatch(cell) and not URL_LIKE.fullmatch(cell):
            gaps.append(number)
            continue
        try:
            urls += _urls_of(cell)
        except InvalidUrlError as error:
            raise InvalidUrlError(f"{path}, line {number}: {error}") from None
    if not urls:
        raise InputError(f"{path} holds no URL; write one a line, or a CSV with a URL column")
    if gaps:
        logger.warning("%s: %d row(s) have no URL, the first in line %d", path, len(gaps), gaps[0])
    return urls


def _urls_of(cell: str) -> list[str]:
    words = cell.split()
    if len(words) > 1:
        if all(word.lower().startswith(("http://", "https://")) for word in words):
            return [parse_url(word.rstrip(",;")) for word in words]
        raise InvalidUrlError(
            f"{cell[:60]!r} is not a URL; start a comment with #, and write a URL's spaces as %20"
        )
    if not URL_LIKE.fullmatch(cell) and ":" not in cell:
        raise InvalidUrlError(f"{cell[:60]!r} is not a URL; write it with https://")
    return [parse_url(cell)]


def _url_cells(rows: Rows, path: Path) -> list[tuple[int, str]]:
    start = _first_row_of_data(rows)
    if start is None:
        return [(number, cell) for number, row in rows for cell in row if "://" in cell]
    headed = (i for i in reversed(range(start)) if any(map(_names_urls, rows[i][1])))
    header = next(headed, None)
    if header is not None and len(rows[header][1]) < len(rows[start][1]) <= len(rows[start - 1][1]):
        header = None  # a title such as "My links", above the real headings
    headings = [] if header is None else rows[header][1]
    body = rows[start if header is None else header + 1 :]
    if len(rows) == 1:
        row = rows[0][1]
        return [(rows[0][0], row[column]) for column in _url_columns(rows, [])]
    column = _chosen_column(body, headings, path)
    cells = []
    for number, row in body:
        cell = _at(row, column)
        if headings and any(row[len(headings) :]) and re.fullmatch(r"\S+", _at(row, column + 1)):
            raise InputError(
                f"{path}, line {number} has more cells than there are headings; put a URL that"
                " holds the separator in double quotes"
            )
        if cell and cell != _at(headings, column) and not cell.startswith("#"):
            cells.append((number, cell))
    return cells


def _first_row_of_data(rows: Rows) -> int | None:
    """What stands above it is titles and headings. A mistyped URL is neither."""
    if not any(has_urls(row) for _, row in rows):
        return None
    for index, (_, row) in enumerate(rows):
        is_mistyped = "//" in "".join(row) or (len(row) == 1 and re.fullmatch(r"\S+", row[0]))
        if has_urls(row) or (is_mistyped and not TITLE.fullmatch("".join(row))):
            return index
    return None


def _chosen_column(body: Rows, headings: list[str], path: Path) -> int:
    columns = _url_columns(body, headings)
    if not columns:
        return max(range(len(body[0][1])), key=lambda column: len(_urls_under(body, column)))
    named = [column for column in columns if _names_urls(_at(headings, column))]
    # `_url` is where a record was found, so a link among its fields may be meant as well.
    is_open = "_url" in headings and len(named) > 1

    def rank(column: int) -> int:
        heading = _at(headings, column).lower()
        is_plain = heading.lstrip("_") in HEADINGS and not is_open
        return 2 if heading in ("url", "urls") else int(is_plain)

    highest = max(map(rank, columns))
    best = [column for column in columns if rank(column) == highest]
    if len({tuple(_urls_under(body, column)) for column in best}) > 1:
        names = ", ".join(_at(headings, column) or f"column {column + 1}" for column in best)
        raise InputError(f"{path} has several columns of URLs ({names}); head the right one 'url'")
    return best[0]


def _url_columns(body: Rows, headings: list[str]) -> list[int]:
    """Names such as `kettle.jpg` look like hosts, so whole URLs and headed columns come first."""
    likely: list[int] = []
    possible: list[int] = []
    for column in range(max(len(row) for _, row in body)):
        urls = _urls_under(body, column)
        is_most = len(urls) * 2 > sum(bool(_at(row, column)) for _, row in body)
        if urls and _names_urls(_at(headings, column)):
            likely.append(column)
        elif is_most:
            (likely if any("://" in url for url in urls) else possible).append(column)
    return likely or possible


def _urls_under(body: Rows, column: int) -> list[str]:
    return [cell for _, row in body if URL_LIKE.fullmatch(cell := _at(row, column))]


def _names_urls(heading: str) -> bool:
    return not HEADINGS.isdisjoint(re.findall(r"[a-z]+", heading.lower()))


def _at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""
