"""Where a run works: in its folder, or beside a crawl that it replaces only with a sound one."""

import contextlib
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.refresh.comparing import copy_markdown, take_over
from yosoi_browser.crawler.refresh.outages import outage_of
from yosoi_browser.crawler.refresh.promotion import (
    CHANGES,
    EXTRACT,
    FRESH,
    REFRESH,
    RESUME,
    STAGINGS,
    discard,
    mark_as_whole,
    promote,
)
from yosoi_browser.crawler.storage.database import (
    FILE_NAME,
    CrawlDatabase,
    locked,
    open_database,
    opened_to_read,
)
from yosoi_browser.crawler.storage.history import prepare_history
from yosoi_browser.crawler.storage.markdown_files import options_like
from yosoi_browser.crawler.storage.outputs import CAPTURES_FOLDER, SQLITE_FILE
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.differences.records import RecordChange
from yosoi_browser.errors import StoredFileError
from yosoi_browser.report.exports import write_records
from yosoi_browser.report.sqlite_files import check_sqlite

Write: TypeAlias = Callable[[Sequence[RecordChange] | None], None]
"""Writes the run's files, with these changes in its report."""


class Target:
    """The crawl's own folder, for a run that only adds to what is there."""

    old: CrawlDatabase | None = None
    """The crawl whose unchanged pages need no loading."""

    def __init__(self, folder: Path, options: CrawlOptions) -> None:
        self.folder, self.options = folder, options

    def begin(self, state: CrawlState) -> None:
        pass

    def conclude(self, state: CrawlState, write: Write) -> None:
        write(None)


class _Staging(Target):
    """The new crawl is an ordinary one in a folder of its own, so it resumes as any does."""

    def __init__(self, home: Path, name: str, options: CrawlOptions) -> None:
        super().__init__(home / name, options)
        self.home = home
        self._is_whole = self._is_refused = False

    def begin(self, state: CrawlState) -> None:
        state.summary.folder = self.home

    def close(self) -> None:
        """Call it when the new database is closed."""
        if self._is_whole:
            mark_as_whole(self.folder)
        elif self._is_refused:
            discard(self.home, self.folder.name)

    def _accept(self, state: CrawlState) -> None:
        state.summary.files = [self.home / path.name for path in state.summary.files]
        self._is_whole = True

    def _refuse(self, state: CrawlState, why: str) -> None:
        state.summary.losses["not_replaced"] = 1
        state.summary.notes.append(self._refusal(why))
        self._is_refused = True

    def _refusal(self, why: str) -> str:
        return f"the earlier crawl stays, since {why}; to give it up, delete {self.home}"


class Restart(_Staging):
    """`--fresh`. What the new crawl has when its run ends is enough, since it can be resumed."""

    def conclude(self, state: CrawlState, write: Write) -> None:
        if why := self._objection(state):
            self._refuse(state, why)
            state.summary.folder = None
        else:
            write(None)
            self._accept(state)

    def _objection(self, state: CrawlState) -> str | None:
        # A crawl that cannot be read is one of the things that `--fresh` is for.
        unreadable = contextlib.suppress(StoredFileError, sqlite3.DatabaseError)
        with unreadable, contextlib.ExitStack() as exits:
            old = opened_to_read(self.home / FILE_NAME, exits)
            if old is None or not old.value("SELECT 1 FROM pages WHERE outcome = 'ok'"):
                return None
            if state.summary.losses["no_record"] and old.value("SELECT 1 FROM records"):
                return "this run has no record"
            if outage := outage_of(old, state.database):
                return outage
        return None if state.summary.tiers else "this run has no page"


class _Refresh(_Staging):
    """A run whose changes are reported. Only one that has come to its end can tell them."""

    def __init__(self, home: Path, name: str, options: CrawlOptions, old: CrawlDatabase) -> None:
        super().__init__(home, name, options_like(old, options))
        self._before = old
        self.old = old if options.refresh else None

    def begin(self, state: CrawlState) -> None:
        super().begin(state)
        state.database.remember("formats", self._before.recall("formats", []))
        if self.options.refresh or self.options.retry_failed:  # whatever comes of this run
            write_records([], self.home / CHANGES)

    def conclude(self, state: CrawlState, write: Write) -> None:
        summary, frontier = state.summary, state.frontier
        has_ended = summary.stopped_by == "max_pages" or not (summary.stopped_by or frontier.queued)
        if not has_ended or frontier.taken() or not summary.tiers:
            summary.notes.append("the earlier crawl stays until the same command has finished")
            return
        if outage := outage_of(self._before, state.database):
            self._refuse(state, outage)
            return
        changes, missed = take_over(self._before, state)
        has_only_written = summary.pages == summary.pages_before and self.folder.name == RESUME
        if has_only_written and not changes:
            shutil.copy2(self.home / CHANGES, self.folder / CHANGES)
        else:
            write_records((change.to_json() for change in changes), self.folder / CHANGES)
        write(changes)
        copy_markdown(missed, self.home, self.folder)
        summary.files.append(self.folder / CHANGES)
        self._accept(state)


@contextlib.contextmanager
def open_target(
    folder: Path, options: CrawlOptions, claim: Callable[[CrawlDatabase], None]
) -> Iterator[Target]:
    """Close the run's database inside it. `claim` refuses a crawl that is of another command."""
    if "sqlite" in options.formats:
        check_sqlite(folder / SQLITE_FILE)
    name = _staging_for(folder, options, promoted=promote(folder))
    if name is None:
        yield Target(folder, options)
        return
    with contextlib.ExitStack() as stack:
        stack.callback(promote, folder)  # last, when no database is open
        if name == FRESH:
            stack.enter_context(locked(folder))
            discard(folder, *(STAGINGS if options.fresh else ()))
            staging: _Staging = Restart(folder, name, options)
        else:
            old = stack.enter_context(open_database(folder))
            with old.transaction():
                prepare_history(old)
                claim(old)
            if name == REFRESH:
                discard(folder, FRESH, RESUME)
            elif not (folder / RESUME).exists():
                copy_crawl(old, folder, RESUME)
            staging = _Refresh(folder, name, options, old)
        stack.callback(staging.close)
        yield staging


def _staging_for(folder: Path, options: CrawlOptions, promoted: str | None) -> str | None:
    """`promoted` is the staging of a run that was killed while it replaced the folder's files."""
    if options.fresh:
        return FRESH if (folder / FILE_NAME).exists() else None
    if promoted not in (None, EXTRACT) and not (options.refresh and promoted != REFRESH):
        return None  # what was asked for is done, and its changes have yet to be read
    if options.refresh:
        return REFRESH
    if (folder / FRESH).exists():
        return FRESH
    return RESUME if (folder / CHANGES).exists() else None


def copy_crawl(database: CrawlDatabase, folder: Path, staging: str) -> None:
    """Under another name until it is whole."""
    draft = folder / f"{staging}.draft"
    discard(folder, draft.name)
    draft.mkdir()
    (draft / FILE_NAME).touch(mode=0o600)
    database.execute("VACUUM INTO ?", (str(draft / FILE_NAME),))
    if (folder / CAPTURES_FOLDER).is_dir():
        shutil.copytree(folder / CAPTURES_FOLDER, draft / CAPTURES_FOLDER)
    draft.rename(folder / staging)
