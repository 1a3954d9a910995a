"""What a crawl keeps for `diff`, `extract` and a refresh. An earlier release's lacks the rows."""

import json
from collections.abc import Iterator
from typing import Any

from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.kept_pages import KEPT_PAGES_COLUMNS
from yosoi_browser.crawler.storage.packing import packed, unpacked_inventory
from yosoi_browser.differences.inventory import Inventory

TABLES = {
    "inventories": "key BLOB PRIMARY KEY, data BLOB NOT NULL",
    "page_history": "page INTEGER PRIMARY KEY, inventory BLOB NOT NULL, reusable BLOB",
    "referrers": "url TEXT PRIMARY KEY, referrer TEXT NOT NULL",
    # Records of the crawl before a refresh, whose pages the refresh could not read.
    "kept_records": "url TEXT NOT NULL, unique_key BLOB, data TEXT NOT NULL",
    "kept_markdown": "url TEXT NOT NULL, text TEXT NOT NULL",
    "kept_pages": KEPT_PAGES_COLUMNS,
}


def prepare_history(database: CrawlDatabase) -> None:
    for name, columns in TABLES.items():
        database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    database.execute("CREATE INDEX IF NOT EXISTS kept_by_url ON kept_records (url)")


def store_history(
    database: CrawlDatabase, page: int, url: str, inventory: Inventory, reusable: bytes | None
) -> None:
    key, data = packed(inventory)
    database.execute("INSERT OR IGNORE INTO inventories VALUES (?, ?)", (key, data))
    database.execute("INSERT OR REPLACE INTO page_history VALUES (?, ?, ?)", (page, key, reusable))
    database.execute("DELETE FROM kept_records WHERE url = ?", (url,))


def stored_inventory(database: CrawlDatabase, page: int) -> Inventory | None:
    query = "SELECT data FROM page_history JOIN inventories ON key = inventory WHERE page = ?"
    data = database.value(query, page)
    return unpacked_inventory(data) if data else None


def stored_records(database: CrawlDatabase) -> Iterator[dict[str, Any]]:
    """In the order of `records.jsonl`."""
    for (data,) in database.execute("SELECT data FROM records ORDER BY page, position"):
        yield json.loads(data)
    yield from kept_records(database)


def kept_records(database: CrawlDatabase) -> Iterator[dict[str, Any]]:
    rows = database.execute(
        "SELECT data FROM kept_records AS kept"
        " WHERE NOT EXISTS (SELECT 1 FROM records WHERE unique_key = kept.unique_key)"
    )
    return (json.loads(data) for (data,) in rows)


def newest_url(database: CrawlDatabase) -> int:
    return int(database.value("SELECT max(id) FROM urls"))


def store_referrer(database: CrawlDatabase, url: str, since: int) -> None:
    """The URLs that were queued after the one with the id `since` were found on this page."""
    database.execute(
        "INSERT OR REPLACE INTO referrers SELECT coalesce(scrubbed, url), ? FROM urls"
        " WHERE id > ? AND state = 'queued'",
        (url, since),
    )
