"""The kept pages on which the report shows each field."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.following import followed_fields
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.contract.spelling import Spelling
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.kept_pages import kept_page
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.extraction.results import FieldResult
from yosoi_browser.pipeline.config import Config
from yosoi_browser.report.builder import ReportBuilder
from yosoi_browser.report.corrections import Corrections
from yosoi_browser.report.field_views import ITEMS_SHOWN, FieldSample, SamplePage

PAGES = (
    "SELECT id, pages.url, id IN (SELECT page FROM records), id IN (SELECT page FROM thumbnails)"
    " FROM pages JOIN urls USING (id) JOIN kept_pages ON page = id"
    " WHERE outcome IN ('ok', 'no_details') AND is_detail = ? ORDER BY id"
)


def add_field_samples(
    report: ReportBuilder,
    state: CrawlState,
    contract: type[Contract],
    config: Config,
    template_of: Mapping[str, str],
) -> None:
    """One of the pages with records, and one of the rows' own pages."""
    start = ["yosoi-browser", "extract", _shown(state.options.out or "")]
    start += ["--state-dir", _shown(config.state_dir)] if config.state_dir else []
    start += ["--audit"] if config.audit else []
    corrections = Corrections(start, Spelling(**state.database.recall("spelling")))
    for of_details in (False, True):
        numbers = _sampled(state.database, template_of, of_details=of_details)
        if sample := _sample_of(state.database, numbers, contract, of_details=of_details):
            sample.add_views(state.summary.fields, corrections)
            report.field_samples.append(sample)
    report.command = corrections.parts


def _sampled(
    database: CrawlDatabase, template_of: Mapping[str, str], *, of_details: bool
) -> list[int]:
    """Of the template with most records, or else most pages. One with a picture is the first."""
    rows = database.execute(PAGES, (of_details,)).fetchall()
    rows = [row for row in rows if row[2]] or rows
    templates = Counter(template_of.get(url) for _, url, _, _ in rows)
    if not templates:
        return []
    [(largest, _)] = templates.most_common(1)
    rows = [row for row in rows if template_of.get(row[1]) == largest]
    first = next((row for row in rows if row[3]), rows[0])
    spread = rows[:: max(1, len(rows) // ITEMS_SHOWN)]
    return [*dict.fromkeys(row[0] for row in (first, *spread))][:ITEMS_SHOWN]


def _sample_of(
    database: CrawlDatabase, numbers: Sequence[int], contract: type[Contract], *, of_details: bool
) -> FieldSample | None:
    pages, is_private = {}, False
    for number in numbers:
        kept = kept_page(database, number)
        results = json.loads(database.value("SELECT line FROM pages WHERE id = ?", number))[
            "fields"
        ]
        if kept and results:
            by_name = {name: FieldResult(**result) for name, result in results.items()}
            pages[number] = SamplePage(kept.captures[0], by_name)
            is_private |= kept.is_private
    if not pages:
        return None
    first = next(iter(pages))
    return FieldSample(
        [*pages.values()],
        _specs_of([*pages[first].results], contract, of_details=of_details),
        database.value("SELECT image FROM thumbnails WHERE page = ?", first),
        database.recall("window_width", 0),
        is_private,
    )


def _specs_of(
    names: Sequence[str], contract: type[Contract], *, of_details: bool
) -> dict[str, FieldSpec]:
    specs = {spec.name: spec for spec in contract.field_specs()}
    under = next(iter(followed_fields(contract)), None) if of_details else None
    whole_names = {name: f"{under}.{name}" if under else name for name in names}
    return {name: specs[whole] for name, whole in whole_names.items() if whole in specs}


def _shown(path: Path | str) -> str:
    """A report is shared, so it names no more of this machine than the user has typed."""
    path = Path(path)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return f"./{path}" if str(path).startswith("-") else str(path)
