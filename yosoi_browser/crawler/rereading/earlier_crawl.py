"""What a crawl's folder says of how it was crawled, and so of how it is to be read again."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yosoi_browser.contract.spelling import Spelling
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.refresh.promotion import promote
from yosoi_browser.crawler.storage.database import (
    FILE_NAME,
    CrawlDatabase,
    locked,
    opened_to_read,
    storage_errors_explained,
)
from yosoi_browser.errors import InputError

# In the order in which `Admission` stores them. A sample has been chosen, so it is left out.
LIMITS = ("include", "exclude", "max_depth", None, "whole_domain", "ignore_robots", "follow_traps")


@dataclass(frozen=True)
class EarlierCrawl:
    start_urls: list[str]
    """Redacted."""
    options: CrawlOptions
    spelling: Spelling | None
    """None for a crawl of an earlier release."""

    @classmethod
    def in_folder(cls, folder: Path) -> "EarlierCrawl":
        if not (folder / FILE_NAME).is_file():
            raise InputError(f"{folder} holds no crawl ({FILE_NAME}); give the --out of a crawl")
        with storage_errors_explained(folder), contextlib.ExitStack() as exits:
            exits.enter_context(locked(folder))
        promote(folder)
        with storage_errors_explained(folder), contextlib.ExitStack() as exits:
            database = opened_to_read(folder / FILE_NAME, exits)
            if not (database and database.value("SELECT 1 FROM pages WHERE outcome = 'ok'")):
                raise InputError(f"no page of the crawl in {folder} came through; crawl it again")
            given = database.execute("SELECT coalesce(scrubbed, url) FROM urls WHERE given")
            spelling = database.recall("spelling")
            return cls(
                [url for (url,) in given],
                _options_of(database, folder),
                spelling and Spelling(**spelling),
            )


def _options_of(database: CrawlDatabase, folder: Path) -> CrawlOptions:
    limits = zip(LIMITS, database.recall("limits", []), strict=False)
    stored: dict[str, Any] = {name: value for name, value in limits if name}
    return CrawlOptions(
        out=folder,
        unique=database.recall("unique", []),
        paginate=database.recall("paginate", False),
        max_pages=database.value("SELECT count(*) FROM pages") + CrawlOptions.max_pages,
        **stored,
        **database.recall("reading", {}),
    )
