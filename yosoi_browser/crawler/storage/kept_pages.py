"""Each rendered page, redacted and compressed, so that `extract` can read it again.

The pages of an account go to the private store, since people share a crawl's folder.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.crawler.fetched import FetchedPage, Links
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.crawler.storage.packing import unpacked_fingerprint
from yosoi_browser.errors import StoredFileError
from yosoi_browser.page_capture import PageCapture

KEPT_PAGES_COLUMNS = (
    "page INTEGER PRIMARY KEY, fetched_at TEXT NOT NULL, fingerprint INTEGER,"
    " is_private INTEGER NOT NULL, data BLOB NOT NULL"
)
"""Of a private page, `data` is only the digest of what the private store has."""
COMPRESSION_LEVEL = 3
FOUND_IN_THE_TAB = ("unfollowed", "ran_out_of_clicks", "was_scrolled", "broke_off")


@dataclass(frozen=True)
class KeptPage:
    captures: list[PageCapture]
    """As it was loaded, and after each scroll or click on "next"."""
    found_in_the_tab: dict[str, Any]
    """The fields of `Links` that no capture shows."""
    fetched_at: str
    is_private: bool


def packed_page(captures: Sequence[PageCapture], links: Links) -> bytes:
    redact = captures[-1].redaction.message
    found = {name: getattr(links, name) for name in FOUND_IN_THE_TAB}
    found["clicked_to"] = links.clicked_to and redact(links.clicked_to)
    found["trial_clicks"] = [
        (redact(kind), redact(text), url and redact(url)) for kind, text, url in links.trial_clicks
    ]
    data = {"captures": [capture.content_json() for capture in captures], "links": found}
    return zlib.compress(json.dumps(data).encode(), COMPRESSION_LEVEL)


def keep_page(
    database: CrawlDatabase, number: int, page: FetchedPage, fingerprint: int | None, now: str
) -> None:
    """Call it inside the page's transaction. What an earlier load left must not outlive it."""
    data, is_private = page.response.packed, page.response.offers_sign_out is not None
    if data is None:
        database.execute("DELETE FROM kept_pages WHERE page = ?", (number,))
        return
    if is_private:
        database.private.put(_private_name(database, number), data)
        data = key_of(data.hex())
    row = number, now, fingerprint, is_private, data
    database.execute("INSERT OR REPLACE INTO kept_pages VALUES (?, ?, ?, ?, ?)", row)


def packed_data(database: CrawlDatabase, number: int) -> bytes | None:
    query = "SELECT is_private, data FROM kept_pages WHERE page = ?"
    is_private, data = database.execute(query, (number,)).fetchone() or (False, None)
    if not is_private:
        return data
    kept = database.private.get(_private_name(database, number))
    # A run that was given up may have put another load of the page in its place.
    return kept if kept and key_of(kept.hex()) == data else None


def kept_page(database: CrawlDatabase, number: int) -> KeptPage | None:
    """Its captures are not parsed yet. None also if it is damaged, since it can be loaded again."""
    packed = packed_data(database, number)
    if packed is None:
        return None
    try:
        data = json.loads(zlib.decompress(packed))
        captures = [PageCapture.from_json(one).taken_as_redacted() for one in data["captures"]]
    except (zlib.error, ValueError, StoredFileError):
        return None
    fetched_at, is_private, fingerprint = database.execute(
        "SELECT fetched_at, is_private, fingerprints.data FROM kept_pages"
        " LEFT JOIN fingerprints ON id = fingerprint WHERE page = ?",
        (number,),
    ).fetchone()
    if fingerprint:
        captures[0] = captures[0].marked(fingerprint=unpacked_fingerprint(fingerprint))
    return KeptPage(captures, data["links"], fetched_at, bool(is_private))


def _private_name(database: CrawlDatabase, number: int) -> str:
    return f"kept page {database.value('SELECT key FROM urls WHERE id = ?', number).hex()}"
