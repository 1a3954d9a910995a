"""The table `records` in an SQLite file. The file may hold the user's own tables, which stay."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from yosoi_browser.errors import InputError
from yosoi_browser.report.table import Table
from yosoi_browser.report.writers import SPELT_OUT

SQLITE_MAGIC = b"SQLite format 3\0"
OUR_MARK = "/* written by yosoi-browser */"
SQLITE_TYPES = {
    bool: "INTEGER",
    int: "INTEGER",
    float: "REAL",
    Decimal: "NUMERIC",
    date: "DATE",
    datetime: "DATETIME",
}


def check_sqlite_names(names: Iterable[str]) -> None:
    seen: dict[bytes, str] = {}
    for name in names:
        first = seen.setdefault(name.encode(errors="replace").lower(), name)  # ASCII letters only
        if first != name:
            raise InputError(
                f"SQLite takes the fields {first} and {name} for one column; rename one of them"
            )


def check_sqlite(path: Path) -> None:
    if not path.exists():
        return
    with path.open("rb") as file:
        if file.read(len(SQLITE_MAGIC)) not in (SQLITE_MAGIC, b""):
            raise InputError(f"{path} is not an SQLite database; choose another name")
    with _transaction(path) as database:
        if _definition(database) and not _has_our_table(database):
            raise InputError(
                f"{path} has a table `records` that no export wrote; choose another file"
            )


def write_sqlite(table: Table, path: Path) -> None:
    """Replaces the table `records`, and leaves any other."""
    columns = table.columns or {"_url": str, "_template": str}
    check_sqlite_names(columns)
    declared = ", ".join(
        '"{}" {}'.format(name.replace('"', '""'), SQLITE_TYPES.get(kind, "TEXT"))
        for name, kind in columns.items()
    )
    with _transaction(path) as database:
        database.execute("DROP TABLE IF EXISTS records")
        database.execute(f"CREATE TABLE records ({OUR_MARK} {declared})")
        blanks = ", ".join("?" * len(columns))
        database.executemany(f"INSERT INTO records VALUES ({blanks})", table.rows(*SPELT_OUT))


def copy_table(source: Path, path: Path) -> None:
    """Put the records of `source` in place of those of `path`."""
    with _transaction(source) as new, _transaction(path) as database:
        database.execute("DROP TABLE IF EXISTS records")
        database.execute(_definition(new))
        rows = new.execute("SELECT * FROM records")
        blanks = ", ".join("?" * len(rows.description))
        database.executemany(f"INSERT INTO records VALUES ({blanks})", rows)


def remove_table(path: Path) -> None:
    """The file goes too, if nothing else is in it."""
    with _transaction(path) as database:
        if _has_our_table(database):
            database.execute("DROP TABLE records")
        is_empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if is_empty:
        path.unlink()


def _definition(database: sqlite3.Connection) -> str:
    query = "SELECT sql FROM sqlite_master WHERE name = 'records' COLLATE NOCASE"
    row = database.execute(query).fetchone()
    return row[0] if row else ""


def _has_our_table(database: sqlite3.Connection) -> bool:
    """Earlier releases left no mark, and their tables are known by the column `_url`."""
    return any(sign in _definition(database) for sign in (OUR_MARK, '"_url"'))


@contextlib.contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise InputError(f"cannot write {path} ({error}); choose another file or format") from None
