"""Records to a file, in the format that its extension names."""

import secrets
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.errors import InputError, cure_for_extra
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.report import sqlite_files, writers
from yosoi_browser.report.columns import columns_of
from yosoi_browser.report.table import Table
from yosoi_browser.store.files import staged

logger = get_logger(__name__)

WRITERS: dict[str, Callable[[Table, Path], None]] = {
    "jsonl": writers.write_json_lines,
    "json": writers.write_json,
    "csv": writers.write_csv,
    "excel.csv": partial(writers.write_csv, encoding="utf-8-sig"),
    "exact.csv": partial(writers.write_csv, exact=True),
    "sqlite": sqlite_files.write_sqlite,
    "parquet": writers.write_parquet,
    "xlsx": writers.write_xlsx,
}
FORMATS = tuple(WRITERS)
OTHER_EXTENSIONS = {"ndjson": "jsonl", "db": "sqlite", "sqlite3": "sqlite"}
TYPED_FORMATS = ("sqlite", "parquet", "xlsx")
LIBRARIES = {"parquet": "pyarrow", "xlsx": "openpyxl"}


def check_format(name: str, contract: type[Contract] | None) -> None:
    """Raise now if this contract's records could not be written in this format."""
    if name in LIBRARIES and not find_spec(LIBRARIES[name]):
        raise InputError(f"writing {name} needs an extra; {cure_for_extra('tables')}")
    if name == "sqlite":
        sqlite_files.check_sqlite_names(columns_of(contract))


def check_export(path: Path, contract: type[Contract] | None = None) -> str:
    """The format of `path`, or the error that writing it would end in, before any work is done."""
    extension = path.suffix.lower().removeprefix(".")
    double = "".join(path.suffixes[-2:]).lower().removeprefix(".")
    name = double if double in WRITERS else OTHER_EXTENSIONS.get(extension, extension)
    if name not in WRITERS:
        endings = ", ".join(f".{known}" for known in FORMATS)
        raise InputError(f"{path} names no format; end it with one of {endings}")
    check_format(name, contract)
    check_writable(path)
    if name == "sqlite":
        sqlite_files.check_sqlite(path)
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


def write_records(
    records: Iterable[dict[str, Any]], path: Path, contract: type[Contract] | None = None
) -> int:
    """Write them all or leave the file as it was, and give their number. Memory stays flat."""
    name = check_export(path, contract)
    path.parent.mkdir(parents=True, exist_ok=True)
    # The columns and their types are known only at the end, so the records wait on disk.
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        table = Table(spool, contract)
        for record in records:
            table.add(record)
        for column in sorted(table.misfits) if name in TYPED_FORMATS else ():
            logger.warning("%s: %s is text, since its type cannot hold every value", path, column)
        if name == "sqlite":  # in a transaction, since the database may hold other tables
            WRITERS[name](table, path)
            return table.length
        with staged(path, _put_in_place) as draft:
            WRITERS[name](table, draft)
    return table.length


def _put_in_place(draft: Path, path: Path) -> None:
    """Windows cannot replace a file that is open in Excel. The work is not thrown away for that."""
    try:
        draft.replace(path)
    except PermissionError as error:
        spare = draft.rename(path.with_name(f"new-{secrets.token_hex(2)}-{path.name}"))
        raise InputError(
            f"cannot replace {path} ({error.strerror}), so its content is in {spare.name} beside"
            " it; close the program that has it open"
        ) from None
