"""What a new crawl finds changed, and what it takes over from the one that it replaces."""

import json
import shutil
from collections import Counter
from pathlib import Path

from yosoi_browser.crawler.refresh.markdown_changes import (
    has_markdown,
    keep_markdown,
    markdown_changes,
)
from yosoi_browser.crawler.refresh.unknown_values import keep_unknown_values
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import unique_key
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.crawler.storage.stored_crawl import StoredCrawl, pair_origins
from yosoi_browser.differences.crawls import Reach, SeenPage
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.records import RecordChange, field_names, record_changes
from yosoi_browser.differences.wording import counted


def take_over(
    old_database: CrawlDatabase, state: CrawlState
) -> tuple[list[RecordChange], list[str]]:
    """Keep what the new crawl could not read. Gives the changes, and the URLs that it missed."""
    database, summary, unique = state.database, state.summary, state.options.unique
    with database.transaction():
        database.execute("DELETE FROM kept_records")  # of an earlier run in this staging
        filled = keep_unknown_values(old_database, database)
    old, new = StoredCrawl(old_database), StoredCrawl(database)
    pair_origins(old, new)
    for address in old.seen.given - new.seen.pages.keys() if new.seen.is_finished else ():
        new.seen.pages[address] = SeenPage("gone", is_redirected=True)  # taken off the list
    names = [*dict.fromkeys([*field_names(new), *field_names(old)])]
    found = record_changes(old, new, names, unique, Ignored())
    missed = _missed_pages(old, new)
    with database.transaction():
        for record in map(old.record, found.unknown):
            row = record.get("_url", ""), unique_key(record, unique), json.dumps(record)
            database.execute("INSERT INTO kept_records VALUES (?, ?, ?)", row)
        for url in missed:  # the next refresh has to know which page led to them
            if referrer := old_database.value("SELECT referrer FROM referrers WHERE url = ?", url):
                database.execute("INSERT OR IGNORE INTO referrers VALUES (?, ?)", (url, referrer))
        if has_markdown(database):
            keep_markdown(old, new, missed)
            found.changes += markdown_changes(old, new)
    summary.changes = Counter(change.change for change in found.changes)
    summary.notes.append(f"changes: {counted(summary.changes) or 'none'}")
    notes = {
        "not modified, and so not loaded: {:,} page(s)": summary.unchanged,
        "{:,} earlier record(s) kept, whose pages could not be read": len(found.unknown),
        "{:,} record(s) keep earlier values that could not be read": filled,
    }
    summary.notes += [note.format(count) for note, count in notes.items() if count]
    return found.changes, missed


def copy_markdown(urls: list[str], folder: Path, staging: Path) -> None:
    """The files of pages that could not be read."""
    if not (staging / MARKDOWN).is_dir():
        return
    from yosoi_browser.markdown.files import file_name

    for name in (Path(MARKDOWN, file_name(url)) for url in urls):
        if (folder / name).is_file() and not (staging / name).exists():
            shutil.copy2(folder / name, staging / name)


def _missed_pages(old: StoredCrawl, new: StoredCrawl) -> list[str]:
    """The URLs that earlier crawls had found, and of which the new one can say nothing."""
    assert old.database
    reach = Reach(old.seen, new.seen)
    urls = old.database.execute("SELECT url FROM referrers UNION SELECT url FROM pages")
    return [url for (url,) in urls if not reach.is_known(old.address_of(url))]
