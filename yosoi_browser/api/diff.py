"""`diff`: what differs between two crawls."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TextIO

import anyio.to_thread

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import as_texts
from yosoi_browser.crawler.refresh.promotion import is_half_promoted
from yosoi_browser.crawler.storage.stored_crawl import CrawlFolder, pair_origins
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.records import RecordChange, field_names, record_changes
from yosoi_browser.differences.templates import TemplateChange, template_changes
from yosoi_browser.differences.wording import change_lines, counted
from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.report.diff_report import MAX_TEMPLATES_DRAWN, write_diff_report
from yosoi_browser.report.exports import check_writable

FORMAT_VERSION = 1


@dataclass
class DiffResult:
    """What differs between two crawls. `str()` gives the text that the command prints."""

    old: Path
    new: Path
    # asyncio takes the repr of what a task returns, which here could be a gigabyte.
    records: list[RecordChange] = field(default_factory=list, repr=False)
    templates: list[TemplateChange] = field(default_factory=list)
    unknown: int = 0
    """How many old records are on pages that the new crawl could not read or did not reach."""
    notes: list[str] = field(default_factory=list)
    """What could not be compared."""

    @property
    def ok(self) -> bool:
        """Whether nothing differs."""
        return not (self.records or self.templates)

    def to_json(self) -> dict[str, Any]:
        return self._as_json([change.to_json() for change in self.records])

    def write_json(self, file: TextIO) -> None:
        """`to_json()` as text, a record at a time."""
        json.dump(self._as_json(self.records), file, indent=2, default=RecordChange.to_json)
        file.write("\n")

    def _as_json(self, records: Sequence[object]) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "records": records,
            "templates": [change.to_json() for change in self.templates],
            "unknown": self.unknown,
            "notes": self.notes,
        }

    def summary(self) -> str:
        parts = (("records", self.records), ("templates", self.templates))
        said = [
            f"{name}: {counted(Counter(it.change for it in part))}" for name, part in parts if part
        ]
        if faults := {fault for template in self.templates for fault in template.faults}:
            said.append(f"health: {len(faults):,} new fault{'s' * (len(faults) > 1)}")
        return "; ".join(said) or "no difference"

    def __str__(self) -> str:
        return "\n".join(change_lines(self.templates, self.records))


async def diff(
    old: Path | str,
    new: Path | str,
    *,
    only: Literal["records", "templates"] | None = None,
    unique: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    report: Path | str | None = None,
) -> DiffResult:
    """Compare two crawl folders, whatever host and port each is of.

    Records are matched by the fields in `unique`, by default those that the crawls were given, or
    else by URL. `ignore` has patterns of phrases, fields and paths. `report` names an HTML file.
    """
    if only not in (None, "records", "templates"):
        raise InputError(f"only={only!r} is not known; give 'records' or 'templates'")
    ignored, result = (
        Ignored(as_texts(ignore)),
        DiffResult(Path(old).expanduser(), Path(new).expanduser()),
    )
    report = Path(report).expanduser() if report else None
    if report:
        check_writable(report)
    await anyio.to_thread.run_sync(_compare, result, only, as_texts(unique), ignored, report)
    return result


diff_sync = blocking(diff)


def _compare(
    result: DiffResult,
    only: str | None,
    unique: Sequence[str],
    ignored: Ignored,
    report: Path | None,
) -> None:
    for path in (result.old, result.new):
        if is_half_promoted(path):
            raise StoredFileError(
                f"a refresh of {path} was stopped while it moved its files; run the crawl again"
            )
    with contextlib.ExitStack() as exits:
        old, new = CrawlFolder(result.old, exits), CrawlFolder(result.new, exits)
        pair_origins(old, new)
        result.notes += _notes(old, new, with_templates=only != "records")
        if only != "templates":
            _compare_records(result, old, new, unique, ignored)
        if only != "records":
            old.read_inventories()
            new.read_inventories()
            result.templates = template_changes(old.seen, new.seen, ignored)
            for crawl in (old, new):
                inventories = crawl.seen.inventories.values()
                if crawl.has_history and not any(inventory.health for inventory in inventories):
                    result.notes.append(f"{crawl.path} is of an earlier release, without health")
        if report:
            pictures = [
                (old.thumbnail_among(change.pages), new.thumbnail_among(change.pages))
                for change in result.templates[:MAX_TEMPLATES_DRAWN]
            ]
            sides = str(result.old), str(result.new)
            write_diff_report(
                report, sides, result.templates, pictures, result.records, result.notes
            )


def _compare_records(
    result: DiffResult, old: CrawlFolder, new: CrawlFolder, unique: Sequence[str], ignored: Ignored
) -> None:
    ours, theirs = field_names(old), field_names(new)
    if any(it.recall("contract", "") is None for it in (old, new)):
        if ours or theirs:
            result.notes.append("one crawl had no fields, so records were not compared")
        return
    shared = [name for name in ours if name in theirs] if ours and theirs else [*ours, *theirs]
    if others := [name for name in (*ours, *theirs) if name not in shared]:
        if not shared:
            raise InputError("the two crawls have no field in common; add --only templates")
        result.notes.append(f"only one crawl has {', '.join(others)}, which was not compared")
    for name in unique:
        if shared and name not in (*shared, "_url"):
            raise InputError(f"--unique {name} is not a field; choose from {', '.join(shared)}")
    stored = (it.recall("unique") for it in (new, old))
    unique = unique or next((it for it in stored if it and {*it} <= {*shared, "_url"}), ())
    names = [name for name in shared if not ignored.covers_name(name)]
    found = record_changes(old, new, names, unique, ignored, old_is_a_sample=True)
    result.records, result.unknown = found.changes, len(found.unknown)
    if found.unknown:
        result.notes.append(
            f"{result.unknown:,} old record(s) could not be compared, since {new.path} failed on"
            " their pages or did not reach them"
        )
    if found.unforeseen:
        result.notes.append(
            f"{found.unforeseen:,} new record(s) could not be compared, since {old.path} failed on"
            " their pages or did not reach them"
        )


def _notes(old: CrawlFolder, new: CrawlFolder, *, with_templates: bool) -> Iterator[str]:
    for crawl in (old, new):
        if crawl.database is None:
            yield f"{crawl.path} lacks crawl.db, so only its records and patterns were compared"
        elif with_templates and not crawl.has_history:
            yield f"{crawl.path} is of an earlier release, which stored no controls and calls"
        if crawl.is_behind:
            yield f"the files of {crawl.path} are older than its last run; run the crawl again"
    unread = sum(page.state == "failed" for page in new.seen.pages.values())
    if unread:
        yield f"{unread:,} page(s) failed in {new.path}; its pages.jsonl says why"
