"""Where a field has gone whose recorded selector no longer reads it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.replay.files.session import Expected
from yosoi_browser.selectors.entry import FieldSelectors


async def found_again(
    page: PageCapture,
    contract: type[Contract],
    expected: Expected,
    broken: Collection[str],
    state_dir: Path,
) -> Extraction:
    """The page, read with the `broken` fields discovered anew: by their names, or else by the
    values that they had. `state_dir` is a scratch folder, in which the next page finds them."""
    loosened = _with_only_these_unpinned(contract, expected, broken)
    async with Pipeline(Config(state_dir=state_dir), loosened) as pipeline:
        extraction = await pipeline.extract(page)
        first_record = expected.records[0] if expected.records else {}
        examples = {
            name: first_record[name]
            for name in extraction.unread_fields()
            if name in broken and isinstance(first_record.get(name), str | int | float)
        }
        return await pipeline.extract(page, examples) if examples else extraction


def _with_only_these_unpinned(
    contract: type[Contract], expected: Expected, broken: Collection[str]
) -> type[Contract]:
    def pin(name: str) -> FieldSelectors | None:
        recorded = FieldSelectors.model_validate(expected.selectors.get(name, {}))
        return recorded if recorded.entries and name not in broken else None

    spec = contract.to_spec()
    fields = {
        name: field if name in spec.nested else field.model_copy(update={"selector": pin(name)})
        for name, field in spec.fields.items()
    }
    changed: dict[str, Any] = {"fields": fields, "root": spec.root and (pin(ROOT) or "discover")}
    return spec.model_copy(update=changed).to_contract()
