"""Records as a use case returns them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from yosoi_browser.errors import InputError
from yosoi_browser.report.exports import write_records


def export(records: Iterable[Mapping[str, Any]], path: Path | str) -> int:
    """Write .jsonl, .json, .csv, .sqlite, .parquet or .xlsx, by extension. Gives their number."""
    if isinstance(records, str | Path | Mapping):
        raise InputError("give the records first, as a list, and then the file's name")
    return write_records(map(dict, records), Path(path).expanduser())


class Records(list[dict[str, Any]]):
    """Each has the contract's fields, `_url` and `_template`."""

    @property
    def records(self) -> list[dict[str, Any]]:
        return list(self)

    def export(self, path: Path | str) -> int:
        return export(self, path)
