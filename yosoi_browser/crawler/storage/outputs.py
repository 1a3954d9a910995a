"""The files of a crawl's folder. Each is written afresh from the database when a run ends."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.crawler.results import CrawlSummary
from yosoi_browser.crawler.storage.field_samples import add_field_samples
from yosoi_browser.crawler.storage.history import kept_records
from yosoi_browser.crawler.storage.markdown_files import (
    CHUNKS,
    MARKDOWN,
    chunk_lines,
    record_formats,
    remove_markdown,
    write_markdown_files,
)
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.crawler.totals import Totals
from yosoi_browser.differences.records import RecordChange
from yosoi_browser.errors import CrawlError, InputError
from yosoi_browser.net.urls import domain_of
from yosoi_browser.pipeline.config import Config
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.report.builder import ReportBuilder
from yosoi_browser.report.exports import FORMATS, check_format, write_records
from yosoi_browser.report.rendering import write_report
from yosoi_browser.report.sqlite_files import remove_table
from yosoi_browser.report.templates_file import write_templates

logger = get_logger(__name__)

CAPTURES_FOLDER = "captures"
SQLITE_FILE = "records.sqlite"
OTHER_FILES = (
    "pages.jsonl",
    "skipped.jsonl",
    "rejected.jsonl",
    "templates.json",
    "report.html",
    CHUNKS,
)
MAX_ROUTES_REPORTED = 50


def check_formats(formats: Sequence[str], contract: type[Contract] | None = None) -> None:
    for name in record_formats(formats):
        if name not in FORMATS:
            known = ", ".join([*FORMATS, MARKDOWN])
            raise InputError(f"--format {name} is not known; choose from {known}")
        check_format(name, contract)


def output_files(folder: Path) -> list[Path]:
    """Those that a crawl may write at the top of its folder."""
    return [folder / name for name in (*OTHER_FILES, *(f"records.{name}" for name in FORMATS))]


def remove_outputs(folder: Path, but: Set[Path] = frozenset()) -> None:
    files = output_files(folder)
    files += [it for it in (folder / CAPTURES_FOLDER).glob("*.json") if it.stem.isdecimal()]
    for file in set(files) - but:
        if file.name == SQLITE_FILE and file.exists():
            remove_table(file)
        else:
            file.unlink(missing_ok=True)
    remove_markdown(folder / MARKDOWN, but={file.name for file in but})


def write_outputs(
    state: CrawlState,
    totals: Totals,
    contract: type[Contract] | None,
    config: Config,
    changes: Sequence[RecordChange] | None = None,
) -> None:
    """`changes` are those that a refresh found, for the report."""
    if state.options.out is None or not state.database.value("SELECT 1 FROM pages"):
        return
    for draft in state.folder.glob(".*.tmp"):  # of a run that was killed while writing
        draft.unlink()
    templates, of_other_kinds = totals.templates, totals.of_other_kinds
    database, summary, folder = state.database, state.summary, state.folder
    template_of = {url: template.id for template in templates for url in template.urls}
    report = ReportBuilder(domain_of(database.value("SELECT url FROM pages")), templates)

    def records() -> Iterator[dict[str, Any]]:
        query = "SELECT url, data FROM records JOIN pages ON id = page ORDER BY page, position"
        for url, data in database.execute(query):
            yield json.loads(data) | {"_template": template_of.get(url)}
        yield from kept_records(database)

    def pages() -> Iterator[dict[str, Any]]:
        query = "SELECT id, failure, line FROM pages ORDER BY id"
        for number, failure, data in database.execute(query):
            line = json.loads(data)
            line["template"] = template_of.get(line["url"]) if line["outcome"] == "ok" else None
            if number in of_other_kinds:
                line |= {"fits": False, "errors": []}
            if failure or line["template"]:
                report.add_page(
                    line["url"],
                    line["template"],
                    failure=failure,
                    detail=line["reason"] or "",
                    fields=line["fields"] if line["fits"] else {},
                    heals=line["heals"],
                    tier=line["tier"],
                    faults=line.get("faults", ()),
                )
            yield line

    def rejected() -> Iterator[dict[str, Any]]:
        query = "SELECT page, data FROM rejected ORDER BY page, position"
        for number, data in database.execute(query):
            if number not in of_other_kinds:
                record = json.loads(data)
                report.add_rejected(record)
                yield record

    faults: list[str] = []

    def attempt(name: str, write_to: Callable[[Path], object]) -> None:
        """A file that cannot be written costs no other."""
        try:
            write_to(folder / name)
        except InputError as error:
            faults.append(str(error))
        except OSError as error:
            faults.append(f"cannot write {folder / name} ({error.strerror})")
        else:
            summary.files.append(folder / name)

    def write(name: str, lines: Iterable[dict[str, Any]]) -> None:
        typed_by = contract if name.startswith("records.") else None
        attempt(name, lambda path: write_records(lines, path, typed_by))

    # A format of an earlier run is kept up too, or its file would silently lack the new records.
    earlier = [name for name in database.recall("formats", []) if _can_hold(name, contract)]
    formats = dict.fromkeys(["jsonl", *earlier, *record_formats(state.options.formats)])
    database.remember("formats", list(formats))
    write("records.jsonl", records())
    write("pages.jsonl", pages())
    skipped = database.execute(
        "SELECT coalesce(scrubbed, url), reason FROM urls WHERE state = 'skipped' ORDER BY id"
    )
    write(
        "skipped.jsonl", ({"url": state.redactor.url(url), "reason": why} for url, why in skipped)
    )
    if config.audit or summary.dropped["invalid"]:
        write("rejected.jsonl", rejected())
    else:
        (folder / "rejected.jsonl").unlink(missing_ok=True)
    attempt("templates.json", lambda path: write_templates(templates, path))
    for record in records():
        report.add_record(record)
    for url, image in database.execute("SELECT url, image FROM thumbnails JOIN pages ON id = page"):
        report.add_thumbnail(url, image)
    _add_totals(report, summary, changes)
    if contract:
        add_field_samples(report, state, contract, config, template_of)
    attempt("report.html", lambda path: write_report(report, path))
    for name in list(formats)[1:]:
        write(f"records.{name}", records())
    if MARKDOWN in state.options.formats:
        attempt(
            MARKDOWN, lambda path: write_markdown_files(database, template_of, path, summary.notes)
        )
        write(CHUNKS, chunk_lines(database, template_of))
    if faults:
        raise CrawlError(f"{'; '.join(faults)}. The crawl is kept, and the same command writes it")


def _add_totals(
    report: ReportBuilder, summary: CrawlSummary, changes: Sequence[RecordChange] | None
) -> None:
    totals = {
        "lost": summary.losses,
        "in doubt": summary.doubts,
        "redacted": summary.redacted,
        "records dropped": summary.dropped,
        "skipped": summary.skips,
        "retried": summary.retries,
    }
    for kind, counts in totals.items():
        for reason, count in counts.items():
            report.add_count(kind, reason, count)
    report.set_lists(summary.lists)
    report.fields = summary.fields
    report.empty_routes = [*map(dataclasses.asdict, summary.empty_routes[:MAX_ROUTES_REPORTED])]
    if changes is not None:
        report.set_changes(changes)


def _can_hold(name: str, contract: type[Contract] | None) -> bool:
    try:
        check_format(name, contract)
    except InputError as error:
        logger.warning("records.%s is not brought up to date: %s", name, error)
        return False
    return True
