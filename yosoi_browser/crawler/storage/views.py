"""Pages such as `/lamp/reviews/add`, which only show again the item of a page above them."""

import json
from typing import Any

from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.extraction.results import values_of

LEVELS = 2


def repeats_a_page_above(
    database: CrawlDatabase, entry: Entry, records: list[dict[str, Any]]
) -> bool:
    for key in _keys_above(entry, records):
        said = {name: it for name, it in values_of(records[0]).items() if it not in (None, [])}
        data = database.value("SELECT data FROM records JOIN urls ON id = page WHERE key = ?", key)
        if data and said and said.items() <= json.loads(data).items():
            return True
    return False


def awaits_a_page_above(
    database: CrawlDatabase, entry: Entry, records: list[dict[str, Any]]
) -> bool:
    query = "SELECT 1 FROM urls WHERE key = ? AND state = 'taken' AND route != ''"
    return any(database.value(query, key) for key in _keys_above(entry, records))


def _keys_above(entry: Entry, records: list[dict[str, Any]]) -> list[bytes]:
    """None for a page that the user asked for, or that is a list or a row's own."""
    if entry.given or entry.list_id or entry.is_detail or len(records) != 1:
        return []
    parts = entry.url.partition("?")[0].rstrip("/").split("/")
    above = ["/".join(parts[:end]) for end in range(max(4, len(parts) - LEVELS), len(parts))]
    return [key_of(url + slash) for url in above for slash in ("", "/")]
