"""Two crawls side by side, as one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

from yosoi_browser.differences.records import RecordChange
from yosoi_browser.differences.templates import TemplateChange
from yosoi_browser.report.builder import change_rows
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
    write_page(
        "diff.html.jinja",
        path,
        sides=_short_names(*sides),
        templates=[*zip(templates, pictures, strict=False)],
        template_count=len(templates),
        rows=change_rows(records[:MAX_RECORDS_DRAWN]),
        kinds=Counter(record.change for record in records),
        changed_fields=Counter(
            name for record in records if record.change == "changed" for name in record.fields
        ),
        fault_count=len({fault for template in templates for fault in template.faults}),
        notes=notes,
    )


def _short_names(old: str, new: str) -> tuple[str, str]:
    """The folders' own names, if those tell them apart."""
    names = PurePath(old).name, PurePath(new).name
    return names if all(names) and names[0] != names[1] else (old, new)
