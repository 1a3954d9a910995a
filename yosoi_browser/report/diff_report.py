"""Two crawls side by side, as one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from yosoi_browser.differences.records import RecordChange
from yosoi_browser.differences.templates import TemplateChange
from yosoi_browser.differences.wording import excerpts, key_text
from yosoi_browser.report.rendering import write_page

MAX_TEMPLATES_DRAWN = 120
MAX_RECORDS_DRAWN = 500


def write_diff_report(
    path: Path,
    sides: tuple[str, str],
    templates: Sequence[TemplateChange],
    pictures: Sequence[tuple[bytes | None, bytes | None]],
    records: Sequence[RecordChange],
    notes: Sequence[str],
) -> None:
    """`pictures` has the old and the new one of the first templates."""
    rows = [
        (
            record,
            key_text(record.key),
            {name: excerpts(*it.values()) for name, it in record.fields.items()},
        )
        for record in records[:MAX_RECORDS_DRAWN]
    ]
    write_page(
        "diff.html.jinja",
        path,
        sides=sides,
        templates=[*zip(templates, pictures, strict=False)],
        template_count=len(templates),
        rows=rows,
        kinds=Counter(record.change for record in records),
        notes=notes,
    )
