"""Fingerprints and inventories, which many pages share: each is stored once, compressed."""

import json
import zlib
from collections.abc import Iterator
from functools import lru_cache

from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.fingerprint import PageFingerprint


@lru_cache(maxsize=128)
def packed(value: PageFingerprint | Inventory) -> tuple[bytes, bytes]:
    """Its key and its data."""
    text = json.dumps(value.to_json())
    return key_of(text), zlib.compress(text.encode(), 1)


def stored_fingerprints(
    database: CrawlDatabase, most: int = -1
) -> Iterator[tuple[str, PageFingerprint]]:
    """The URL and fingerprint of each page that came through."""
    rows = database.execute(
        "SELECT url, data FROM pages JOIN fingerprints ON fingerprints.id = fingerprint"
        " ORDER BY pages.id LIMIT ?",
        (most,),
    )
    return ((url, unpacked_fingerprint(data)) for url, data in rows)


@lru_cache(maxsize=64)
def unpacked_fingerprint(data: bytes) -> PageFingerprint:
    return PageFingerprint.from_json(json.loads(zlib.decompress(data)))


def unpacked_inventory(data: bytes) -> Inventory:
    return Inventory.from_json(json.loads(zlib.decompress(data)))
