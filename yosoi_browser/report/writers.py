"""One function for each format of records."""

import csv
import re
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.report.arrow_columns import ArrowColumns
from yosoi_browser.report.columns import EXACT_DIGITS
from yosoi_browser.report.table import Table

logger = get_logger(__name__)

# What a spreadsheet would run. A signed number is only a number.
FORMULA = re.compile(r"[\t\r]|\s*(?![+-][\d.,]+$)[=+\-@＝＋－＠]")
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
SPELT_OUT = (list, Decimal, date, datetime)
# Excel reads `_x0041_` as the letter A, unless its first sign is escaped in the same way.
EXCEL_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
FIRST_EXCEL_YEAR = 1900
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


def write_csv(table: Table, path: Path, *, encoding: str = "utf-8", exact: bool = False) -> None:
    guarded = 0

    def inert(value: object) -> object:
        nonlocal guarded
        if exact or not isinstance(value, str) or not FORMULA.match(value):
            return value
        guarded += 1
        return f"'{value}"

    with path.open("w", encoding=encoding, newline="") as file:
        if table.columns:
            writer = csv.writer(file)
            writer.writerow(map(inert, table.columns))
            writer.writerows(map(inert, row) for row in table.rows(*SPELT_OUT))
    if guarded:
        logger.warning(
            "%d CSV value(s) got a ' in front, so that no spreadsheet runs them as formulas; the"
            " format exact.csv leaves them as they are",
            guarded,
        )


def write_parquet(table: Table, path: Path) -> None:
    import pyarrow.parquet

    columns = ArrowColumns(table)
    with pyarrow.parquet.ParquetWriter(path, columns.schema) as writer:
        for batch in columns.batches():
            writer.write_batch(batch)


def write_xlsx(table: Table, path: Path) -> None:
    """Rows that one sheet cannot hold go on to the next."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    rows, shortened = table.rows(list), 0

    def cell(value: Any) -> Any:
        nonlocal shortened
        if isinstance(value, date) and value.year < FIRST_EXCEL_YEAR:
            value = value.isoformat()
        elif isinstance(value, int) and abs(value) >= 10**EXACT_DIGITS:
            value = str(value)
        if not isinstance(value, str):
            return value
        # Excel counts in UTF-16, where an emoji is two.
        kept = value.encode("utf-16-le")[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore")
        shortened += kept != value
        text = WriteOnlyCell(sheet, EXCEL_ESCAPE.sub("_x005F_", NOT_XML.sub("\ufffd", kept)))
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
