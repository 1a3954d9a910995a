"""Records to a file, in the format that its extension names."""

import secrets
import tempfile
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from yosoi_browser.errors import InputError, cure_for_extra
from yosoi_browser.report import writers
from yosoi_browser.report.table import Table

WRITERS: dict[str, Callable[[Table, Path], None]] = {
    "jsonl": writers.write_json_lines,
    "json": writers.write_json,
    "csv": writers.write_csv,
    "sqlite": writers.write_sqlite,
    "parquet": writers.write_parquet,
    "xlsx": writers.write_xlsx,
}
FORMATS = tuple(WRITERS)
OTHER_EXTENSIONS = {"ndjson": "jsonl", "db": "sqlite", "sqlite3": "sqlite"}
LIBRARIES = {"parquet": "pyarrow", "xlsx": "openpyxl"}


def check_export(path: Path) -> str:
    """The format of `path`, or the error that writing it would end in, before any work is done."""
    extension = path.suffix.lower().removeprefix(".")
    name = OTHER_EXTENSIONS.get(extension, extension)
    if name not in WRITERS:
        endings = ", ".join(f".{known}" for known in FORMATS)
        raise InputError(f"{path} names no format; end it with one of {endings}")
    if name in LIBRARIES and not find_spec(LIBRARIES[name]):
        raise InputError(f"writing {name} needs an extra; {cure_for_extra('tables')}")
    check_writable(path)
    if name == "sqlite":
        writers.check_sqlite(path)
    return name


def check_writable(path: Path) -> None:
    """Raise now if a file could not be put at `path` later."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file's name")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror}); choose another path") from None


def write_records(records: Iterable[dict[str, Any]], path: Path) -> int:
    """Write them all or leave the file as it was, and give their number. Memory stays flat."""
    name = check_export(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # The columns and their types are known only at the end, so the records wait on disk.
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        table = Table(spool)
        for record in records:
            table.add(record)
        if name == "sqlite":  # in a transaction, since the database may hold other tables
            WRITERS[name](table, path)
            return table.length
        draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
        try:
            WRITERS[name](table, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return table.length
