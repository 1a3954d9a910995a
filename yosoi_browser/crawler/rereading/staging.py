"""`extract` works on a copy of the crawl, which takes its place only when it is whole."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.refresh.promotion import CHANGES, EXTRACT, STAGINGS, discard, promote
from yosoi_browser.crawler.refresh.targets import Restart, Write, copy_crawl
from yosoi_browser.crawler.storage.database import FILE_NAME, locked, opened_to_read
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.crawler.storage.outputs import SQLITE_FILE
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.report.sqlite_files import check_sqlite


class CrawlCopy(Restart):
    def __init__(self, home: Path, options: CrawlOptions) -> None:
        super().__init__(home, EXTRACT, options)
        self.has_been_read = False
        self._is_refused = True  # until it is whole, since it is not worth resuming

    def conclude(self, state: CrawlState, write: Write) -> None:
        if not self.has_been_read:
            state.summary.notes.append(f"{self.home} is as it was")
            state.summary.folder = None
            return
        super().conclude(state, write)
        if self._is_whole:
            self._take_along(state)

    def _refusal(self, why: str) -> str:
        return f"{self.home} is as it was, since {why}"

    def _take_along(self, state: CrawlState) -> None:
        """The last refresh's changes may not have been read yet, and it may have missed pages."""
        if (self.home / CHANGES).exists():
            shutil.copy2(self.home / CHANGES, self.folder / CHANGES)
        for old in (self.home / MARKDOWN).glob("*.md"):
            if (self.folder / MARKDOWN).is_dir() and not (
                self.folder / MARKDOWN / old.name
            ).exists():
                shutil.copy2(old, self.folder / MARKDOWN)
        unfinished = [name for name in STAGINGS if name != EXTRACT and (self.home / name).exists()]
        if unfinished:
            discard(self.home, *unfinished)
            state.summary.notes.append("a run that was unfinished in this folder has to start over")


@contextlib.contextmanager
def open_copy(folder: Path, options: CrawlOptions) -> Iterator[CrawlCopy]:
    """Close the run's database inside it."""
    if "sqlite" in options.formats:
        check_sqlite(folder / SQLITE_FILE)
    with contextlib.ExitStack() as stack:
        stack.callback(promote, folder)  # last, when no database is open
        stack.enter_context(locked(folder))
        discard(folder, EXTRACT)
        staging = CrawlCopy(folder, options)
        stack.callback(staging.close)
        with contextlib.ExitStack() as exits:
            old = opened_to_read(folder / FILE_NAME, exits)
            assert old
            copy_crawl(old, folder, EXTRACT)
        yield staging
