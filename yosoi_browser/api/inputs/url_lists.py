"""`--urls FILE`, as people save it: a list, a table, a workbook, JSON or a sitemap."""

import csv
import io
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from yosoi_browser.api.inputs.url_columns import URL_LIKE, Rows, has_urls, urls_in
from yosoi_browser.errors import InputError, cure_for_extra
from yosoi_browser.page.encoding import decode_text
from yosoi_browser.store.json_faults import is_meant_as_json, placed_json_fault

SEPARATORS = "\t;,|"
COMMENT = re.compile(r"\s*(?:#(?![,;|\t])|//\s|```|sep=.\s*$)")
BULLET = re.compile(r"^\s*(?:[-*+•–]|\d+[.)])\s+")
MARKDOWN_LINK = re.compile(r"^\[[^\]]*\]\((\S+)\)$")
PADDING = " \t\xa0\u200b\ufeff\x1a\"'<>"
SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)[\s>]")
# What follows a comma in `/Paris,_Texas`, `/w_3,h_2/a`, `/7,1,title.html` and `;id=1`.
PART_OF_A_URL = re.compile(r"^_|[/=&%]|\.[a-z]{2,5}$")


def read_urls(path: Path | str) -> list[str]:
    """The URLs of a file, in order and each once. `-` is standard input."""
    path = Path(path)
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); check --urls") from None
    return list(dict.fromkeys(urls_in(_rows_of(path, data), path)))


def _rows_of(path: Path, data: bytes) -> Rows:
    if data.startswith(b"PK\x03\x04"):
        return _workbook_rows(path, data)
    text = decode_text(data)
    if data.startswith(b"\x1f\x8b") or (text.lstrip()[:1] == "<" and SITEMAP.search(text, 0, 4096)):
        return _sitemap_rows(path, data)
    if "\0" in text:
        raise InputError(f"{path} is not a text file; save the URLs as CSV, or one a line")
    if is_meant_as_json(text):
        return _json_rows(path, text)
    lines = re.split(r"\r\r?\n|[\r\n]", text)
    return _table_rows(path, lines) or _list_rows(lines)


def _sitemap_rows(path: Path, data: bytes) -> Rows:
    from yosoi_browser.crawler.frontier.sitemaps import parse_sitemap

    sitemap = parse_sitemap(data)
    if sitemap.sitemaps:
        raise InputError(f"{path} lists sitemaps, not pages; give its URL to `crawl --sitemap`")
    return [(number, [url.replace(" ", "%20")]) for number, url in enumerate(sitemap.pages, 1)]


def _workbook_rows(path: Path, data: bytes) -> Rows:
    if not find_spec("openpyxl"):
        raise InputError(f"reading {path} needs an extra; {cure_for_extra('tables')}")
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path} is not an XLSX workbook; save it as XLSX or CSV") from error
    sheets = {
        sheet.title: [(n, [*map(_cell_text, row)]) for n, row in enumerate(sheet.iter_rows(), 1)]
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    names = [name for name, rows in sheets.items() if any(has_urls(row) for _, row in rows)]
    if len(names) > 1:
        raise InputError(f"{path} has URLs in the sheets {', '.join(names)}; keep or show only one")
    return sheets[names[0]] if names else []


def _cell_text(cell: Any) -> str:
    """A cell that shows a name and links to a page stands for that page."""
    text = "" if cell.value is None else str(cell.value).strip(PADDING)
    target = getattr(cell.hyperlink, "target", None) or ""
    if target.startswith("http") and not text.startswith("http"):
        return target + (f"#{cell.hyperlink.location}" if cell.hyperlink.location else "")
    return text


def _json_rows(path: Path, text: str) -> Rows:
    """An array or JSON Lines, of URLs or of records."""
    items: list[Any] = []
    decoder, space, position = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := space.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            cause = placed_json_fault(error)
            raise InputError(f"{path} is not valid JSON ({cause}); correct it") from None
        items += value if isinstance(value, list) else [value]
    records = [item if isinstance(item, dict) else {"url": item} for item in items]
    names = [*dict.fromkeys(name for record in records for name in record)]
    rows = [
        (number, [value.strip() if isinstance(value := it.get(n), str) else "" for n in names])
        for number, it in enumerate(records, 1)
    ]
    return [(0, names), *rows]


def _list_rows(lines: list[str]) -> Rows:
    rows = []
    for number, line in enumerate(lines, 1):
        cell = re.split(r"\s#", BULLET.sub("", line))[0].strip(PADDING)
        if cell.strip(SEPARATORS) and not COMMENT.match(line):
            rows.append((number, [MARKDOWN_LINK.sub(r"\1", cell)]))
    return rows


def _table_rows(path: Path, lines: list[str]) -> Rows:
    """No rows if this is a plain list, whose URLs may hold commas."""
    tables = {separator: _split(lines, separator) for separator in SEPARATORS}
    separator = max(tables, key=lambda separator: _regularity(tables[separator]))
    rows = tables[separator]
    if not _regularity(rows)[0]:
        return []
    is_a_list = path.suffix.lower() == ".txt"
    if separator == "\t" or (separator == "|" and not is_a_list):
        return rows
    start = next((i for i, (_, row) in enumerate(rows) if has_urls(row)), len(rows))
    whole = dict(_list_rows(lines))
    if any(len(row) > 1 for _, row in rows[:start]) or not all(
        _could_be_one_url(whole.get(number, [""])[0], separator) for number, _ in rows[start:]
    ):
        return rows
    is_regular = all(_could_be_cells(row) and len(row) == len(rows[0][1]) for _, row in rows)
    if is_regular and not (start or is_a_list):
        raise InputError(
            f"{path}, line {rows[0][0]}: the {separator!r} may be part of the URL or start a"
            f" column; add the first line 'url' for whole URLs, or 'url{separator}name' for columns"
        )
    return []


def _could_be_one_url(line: str, separator: str) -> bool:
    first, _, rest = line.partition(separator)
    if not rest:
        return first == line and bool(line)
    word, *others = line.split()
    is_url_first = PART_OF_A_URL.search(word.partition(separator)[2])
    if others and (is_url_first or all(it.startswith("http") for it in others)):
        return separator not in word or _could_be_one_url(word, separator)
    has_path = re.search(r"[/?#]", first.rpartition("://")[2])
    ends_a_cell = re.search(rf'[\s"]|{re.escape(separator)}(?:$|https?://)', line)
    return bool(has_path and URL_LIKE.fullmatch(first) and not ends_a_cell)


def _could_be_cells(row: list[str]) -> bool:
    first, *rest = row
    if not rest or any(map(PART_OF_A_URL.search, rest)):
        return False
    return not re.search(r"[?#@=]", first) or any(cell.istitle() for cell in rest)


def _split(lines: list[str], separator: str) -> Rows:
    def is_comment(line: str) -> bool:
        """A row such as `#1 mug,https://…` is none."""
        cells = (cell.strip(PADDING) for cell in line.split(separator)[1:])
        return bool(COMMENT.match(line)) and not has_urls(cells)

    # Comments become blank lines, so that line numbers stay true.
    text = "\n".join("" if is_comment(line) else line for line in lines)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip(PADDING) for cell in row]) for row in reader]
    except csv.Error:
        return []
    return [(number, row) for number, row in rows if any(row)]


def _regularity(rows: Rows) -> tuple[int, int, int]:
    """If most rows have several cells: how many, whether they are as wide, and their cells."""
    split = [len(row) for _, row in rows if len(row) > 1]
    if len(split) * 2 <= len(rows):
        return 0, 0, 0
    return len(split), len(set(split)) == 1, sum(split)
