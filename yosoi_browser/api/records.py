"""Records as a use case returns them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.restoring import model_of
from yosoi_browser.crawler.results import describe_losses
from yosoi_browser.errors import InputError
from yosoi_browser.report.exports import write_records
from yosoi_browser.report.frames import arrow_table, data_frame
from yosoi_browser.report.notebook import records_html

if TYPE_CHECKING:
    import pandas
    import pyarrow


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

    def to_models(self) -> list[Any]:
        """Each as an instance of the contract, with its decimals, dates and enums."""
        if self.contract is None:
            raise InputError("these records have no contract; name a field or give one")
        return [model_of(self.contract, record) for record in self]

    def to_arrow(self) -> "pyarrow.Table":
        """With the contract's types. A nested record is a struct. Needs the `tables` extra."""
        return arrow_table(self, self.contract)

    def to_pandas(self) -> "pandas.DataFrame":
        """Decimals, dates and enums are those of the contract. Needs the `tables` extra."""
        return data_frame(self, self.contract)

    def _repr_html_(self) -> str:
        return records_html(self, self._lines_above())

    def _lines_above(self) -> list[str]:
        summary = getattr(self, "summary", None)
        if summary is None:
            return []
        lines = [f"{name}: {field}" for name, field in summary.fields.items()]
        return [*lines, describe_losses(summary)] if summary.losses else lines

    def export(self, path: Path | str) -> int:
        return export(self, path)
