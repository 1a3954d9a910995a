"""One function for each format of records."""

import contextlib
import csv
import re
import sqlite3
from itertools import islice
from pathlib import Path
from typing import Any

from yosoi_browser.errors import InputError
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.report.table import Table

logger = get_logger(__name__)

# What a spreadsheet would run. A signed number is only a number.
FORMULA = re.compile(r"[\t\r]|\s*(?![+-][\d.,]+$)[=+\-@＝＋－＠]")
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
SQLITE_MAGIC = b"SQLite format 3\0"
SQLITE_TYPES = {bool: "INTEGER", int: "INTEGER", float: "REAL"}
PARQUET_GROUP_ROWS = 10_000
SHEET_ROWS = 1_048_575
LONGEST_CELL = 32_767


def write_json_lines(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(table.lines())


def write_json(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        for index, line in enumerate(table.lines()):
            file.write((b",\n" if index else b"\n") + line.rstrip())
        file.write(b"\n]\n")


def write_csv(table: Table, path: Path) -> None:
    def inert(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    with path.open("w", encoding="utf-8", newline="") as file:
        if table.columns:
            writer = csv.writer(file)
            writer.writerow(map(inert, table.columns))
            writer.writerows(map(inert, row) for row in table.rows())


def check_sqlite(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(SQLITE_MAGIC)) not in (SQLITE_MAGIC, b""):
                raise InputError(f"{path} is not an SQLite database; choose another name")


def write_sqlite(table: Table, path: Path) -> None:
    """Replaces the table `records`, and leaves any other."""
    columns = table.columns or {"_url": str, "_template": str}
    declared = ", ".join(
        '"{}" {}'.format(name.replace('"', '""'), SQLITE_TYPES.get(kind, "TEXT"))
        for name, kind in columns.items()
    )
    try:
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute("BEGIN")
            database.execute("DROP TABLE IF EXISTS records")
            database.execute(f"CREATE TABLE records ({declared})")
            blanks = ", ".join("?" * len(columns))
            database.executemany(f"INSERT INTO records VALUES ({blanks})", table.rows())
    except sqlite3.Error as error:
        raise InputError(f"cannot write {path} ({error}); choose another file or format") from None


def write_parquet(table: Table, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    types = {
        bool: pyarrow.bool_(),
        int: pyarrow.int64(),
        float: pyarrow.float64(),
        str: pyarrow.string(),
        list: pyarrow.list_(pyarrow.string()),
    }
    schema = pyarrow.schema([(name, types[kind]) for name, kind in table.columns.items()])
    rows = table.rows(keep_lists=True)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, PARQUET_GROUP_ROWS)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def write_xlsx(table: Table, path: Path) -> None:
    """Rows that one sheet cannot hold go on to the next."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    rows, shortened = table.rows(), 0

    def cell(value: Any) -> Any:
        nonlocal shortened
        if not isinstance(value, str):
            return value
        shortened += len(value) > LONGEST_CELL
        text = WriteOnlyCell(sheet, NOT_XML.sub("\ufffd", value[:LONGEST_CELL]))
        text.data_type = "s"  # or `=1+1` would be a formula
        return text

    for number, _ in enumerate(range(0, table.length or 1, SHEET_ROWS), start=1):
        sheet = book.create_sheet("records" if number == 1 else f"records {number}")
        sheet.freeze_panes = "A2"
        sheet.append([cell(name) for name in table.columns])
        for row in islice(rows, SHEET_ROWS):
            sheet.append([cell(value) for value in row])
    book.save(path)
    if shortened:
        logger.warning(
            "%d values were cut to the %d characters that an XLSX cell holds; every other format"
            " keeps them whole",
            shortened,
            LONGEST_CELL,
        )
