"""Where a run works: in its folder, or beside the crawl that it is to replace."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from yosoi_browser.contract.base import Contract
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.refresh.promotion import discard_refresh, promote
from yosoi_browser.crawler.refresh.refresh import Refresh, refreshing
from yosoi_browser.crawler.storage.database import CrawlDatabase, open_database
from yosoi_browser.crawler.storage.outputs import remove_outputs
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.differences.records import RecordChange
from yosoi_browser.net.request import Request
from yosoi_browser.pipeline.config import Config


class Target:
    def __init__(self, folder: Path, options: CrawlOptions, refresh: Refresh | None = None) -> None:
        self.folder, self.options, self._refresh = folder, options, refresh
        self.old: CrawlDatabase | None = refresh.old if refresh else None

    def begin(self, state: CrawlState) -> None:
        if self._refresh:
            self._refresh.begin(state)

    def conclude(
        self, state: CrawlState, write: Callable[[Sequence[RecordChange] | None], None]
    ) -> None:
        if self._refresh:
            self._refresh.conclude(write)
        else:
            write(None)


@contextlib.contextmanager
def open_target(
    folder: Path,
    requests: Sequence[Request],
    contract: type[Contract] | None,
    options: CrawlOptions,
    config: Config,
) -> Iterator[Target]:
    if not promote(folder) and options.refresh:  # else the refresh that was asked for is done
        with refreshing(folder, requests, contract, options) as refresh:
            yield Target(refresh.staging, refresh.options, refresh)
        return
    if options.fresh:
        with open_database(folder, fresh=True):
            discard_refresh(folder)
            remove_outputs(folder)
    yield Target(folder, options)
