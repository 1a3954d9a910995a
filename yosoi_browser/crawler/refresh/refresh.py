"""A refresh from its start to its end: what it takes over, and what it finds changed."""

import contextlib
import dataclasses
import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from yosoi_browser.contract.base import Contract
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.refresh.promotion import CHANGES, STAGING, mark_as_whole, promote
from yosoi_browser.crawler.storage.database import CrawlDatabase, open_database
from yosoi_browser.crawler.storage.history import prepare_history
from yosoi_browser.crawler.storage.keys import unique_key
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.crawler.storage.state import CrawlState, claim
from yosoi_browser.crawler.storage.stored_crawl import StoredCrawl, pair_origins
from yosoi_browser.differences.crawls import Reach
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.records import RecordChange, field_names, record_changes
from yosoi_browser.differences.wording import counted
from yosoi_browser.net.request import Request
from yosoi_browser.report.exports import write_records


class Refresh:
    """The new crawl is an ordinary one in `staging`, so it resumes as any does."""

    def __init__(self, folder: Path, old: CrawlDatabase, options: CrawlOptions) -> None:
        self.folder, self.staging, self.old = folder, folder / STAGING, old
        self.options = options
        if old.value("SELECT 1 FROM sqlite_master WHERE name = ?", MARKDOWN):
            self.options = dataclasses.replace(options, formats=[*options.formats, MARKDOWN])
        self.is_whole = False
        self._missed: list[str] = []
        self._state: CrawlState | None = None

    def begin(self, state: CrawlState) -> None:
        self._state = state
        state.summary.folder = self.folder
        state.database.remember("formats", self.old.recall("formats", []))

    def conclude(self, write_outputs: Callable[..., None], *arguments: object) -> None:
        """If the new crawl has come to its end, compare it with the old one and write its files."""
        state = self._state
        assert state
        summary, frontier = state.summary, state.frontier
        has_ended = summary.stopped_by == "max_pages" or not (summary.stopped_by or frontier.queued)
        if not has_ended or frontier.taken() or not summary.tiers:
            summary.notes.append("the earlier crawl stays until the same command has finished")
            return
        write_outputs(*arguments, changes=self._write_changes(state))
        self._keep_markdown()
        summary.files = [self.folder / it.name for it in (*summary.files, Path(CHANGES))]
        self.is_whole = True

    def _write_changes(self, state: CrawlState) -> list[RecordChange]:
        database, summary = state.database, state.summary
        database.execute("DELETE FROM kept_records")  # of an attempt that was killed
        old, new = StoredCrawl(self.old), StoredCrawl(database)
        pair_origins(old, new)
        names = [*dict.fromkeys([*field_names(new), *field_names(old)])]
        found = record_changes(old, new, names, state.options.unique, Ignored())
        write_records((change.to_json() for change in found.changes), self.staging / CHANGES)
        summary.changes = Counter(change.change for change in found.changes)
        summary.notes.append(f"changes: {counted(summary.changes) or 'none'}")
        with database.transaction():
            for record in map(old.record, found.unknown):
                key = unique_key(record, state.options.unique)
                row = record.get("_url", ""), key, json.dumps(record)
                database.execute("INSERT INTO kept_records VALUES (?, ?, ?)", row)
            self._missed = _missed_pages(old, new)
            for url in self._missed:  # the next refresh has to know which page led to them
                if referrer := self.old.value("SELECT referrer FROM referrers WHERE url = ?", url):
                    database.execute(
                        "INSERT OR IGNORE INTO referrers VALUES (?, ?)", (url, referrer)
                    )
        if summary.unchanged:
            summary.notes.append(f"not modified, and so not loaded: {summary.unchanged:,} page(s)")
        if found.unknown:
            summary.notes.append(
                f"{len(found.unknown):,} earlier record(s) kept, whose pages could not be read"
            )
        return found.changes

    def _keep_markdown(self) -> None:
        if (self.staging / MARKDOWN).is_dir():
            from yosoi_browser.markdown.files import file_name

            for name in (Path(MARKDOWN, file_name(url)) for url in self._missed):
                if (self.folder / name).is_file() and not (self.staging / name).exists():
                    shutil.copyfile(self.folder / name, self.staging / name)


def _missed_pages(old: StoredCrawl, new: StoredCrawl) -> list[str]:
    """The URLs that earlier crawls had found, and of which the new one can say nothing."""
    assert old.database
    reach = Reach(old.seen, new.seen)
    urls = old.database.execute("SELECT url FROM referrers UNION SELECT url FROM pages")
    return [url for (url,) in urls if not reach.is_known(old.address_of(url))]


@contextlib.contextmanager
def refreshing(
    folder: Path,
    requests: Sequence[Request],
    contract: type[Contract] | None,
    options: CrawlOptions,
) -> Iterator[Refresh]:
    """Close the new database inside it."""
    with open_database(folder) as old:
        with old.transaction():
            prepare_history(old)
            claim(old, folder, requests, contract, options)
        refresh = Refresh(folder, old, options)
        yield refresh
        if refresh.is_whole:
            mark_as_whole(refresh.staging)
    promote(folder)
