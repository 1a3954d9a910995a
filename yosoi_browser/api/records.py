"""Records as a use case returns them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.errors import InputError
from yosoi_browser.report.exports import write_records


def export(
    records: Iterable[Mapping[str, Any]], path: Path | str, contract: type[Contract] | None = None
) -> int:
    """Write .jsonl, .json, .csv, .sqlite, .parquet or .xlsx, by extension. Gives their number.

    Columns have the types of `contract`, which the result of a scrape or crawl brings with it.
    """
    if isinstance(records, str | Path | Mapping):
        raise InputError("give the records first, as a list, and then the file's name")
    contract = contract or (records.contract if isinstance(records, Records) else None)
    return write_records(map(dict, records), Path(path).expanduser(), contract)


class Records(list[dict[str, Any]]):
    """Each has the contract's fields, `_url` and `_template`."""

    contract: type[Contract] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A contract that was made from field names cannot be pickled."""
        return vars(self) | {"contract": None}

    @property
    def records(self) -> list[dict[str, Any]]:
        return list(self)

    def export(self, path: Path | str) -> int:
        return export(self, path)
