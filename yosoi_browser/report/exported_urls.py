"""Which pages an exported file has records of."""

import contextlib
import csv
import json
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from yosoi_browser.report.exports import check_export

URL = "_url"
LONGEST_CSV_FIELD = 2**31 - 1


def exported_urls(path: Path) -> set[str] | None:
    """None if the file is no longer as an export left it, and so may hold any."""
    read = READERS[check_export(path).rpartition(".")[2]]
    try:
        return set(read(path))
    except Exception:  # noqa: BLE001 - each format's library has errors of its own
        return None


def _in_json_lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        for line in file:
            yield json.loads(line)[URL]


def _in_json(path: Path) -> Iterator[str]:
    for record in json.loads(path.read_bytes()):
        yield record[URL]


def _in_csv(path: Path) -> Iterator[str]:
    csv.field_size_limit(LONGEST_CSV_FIELD)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            yield row[URL]


def _in_sqlite(path: Path) -> Iterator[str]:
    with contextlib.closing(sqlite3.connect(path)) as database:
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'records'").fetchone():
            for (url,) in database.execute(f"SELECT {URL} FROM records"):
                yield url


def _in_parquet(path: Path) -> Iterator[str]:
    import pyarrow.parquet

    yield from pyarrow.parquet.read_table(path, columns=[URL])[URL].to_pylist()


def _in_xlsx(path: Path) -> Iterator[str]:
    import openpyxl

    with contextlib.closing(openpyxl.load_workbook(path, read_only=True)) as book:
        for sheet in book:
            rows = sheet.iter_rows(values_only=True)
            column = next(rows).index(URL)
            for row in rows:
                yield str(row[column])


READERS: dict[str, Callable[[Path], Iterator[str]]] = {
    "jsonl": _in_json_lines,
    "json": _in_json,
    "csv": _in_csv,
    "sqlite": _in_sqlite,
    "parquet": _in_parquet,
    "xlsx": _in_xlsx,
}
