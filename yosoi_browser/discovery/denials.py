"""A value that discovery would give, and that a model has said is not the field's."""

from collections.abc import Sequence

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.context import marks_of
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.selectors.entry import SelectorEntry

CONFIDENCE = 0.7


def denied(finding: Finding, items: Sequence[Item]) -> Finding:
    """What is left of the finding: that the field is absent."""
    return Finding(
        confidence=CONFIDENCE,
        reason=f"the model says that it is not on the page, and so not {finding.primary}",
        attempts=finding.attempts,
        candidates=finding.candidates,
        searched=frozenset().union(*map(marks_of, items)),
    )


def was_denied(
    field: FieldSpec, finding: Finding, selectors: Sequence[str], items: Sequence[Item]
) -> bool:
    """Whether it reads only what one of the denied `selectors` reads."""

    def values(entry: SelectorEntry) -> list[object]:
        return [read_entry(item.document, field, entry, item.row).value for item in items]

    entry = finding.primary
    return entry is not None and any(
        values(SelectorEntry.parse(selector)) == values(entry) for selector in selectors
    )
