"""Bringing the database of an earlier release up to date."""

import json
import sqlite3

from yosoi_browser.crawler.storage.keys import key_of, unique_key
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import domain_of


def from_version_1(connection: sqlite3.Connection) -> None:
    """Version 2 keeps whole requests, and spells URLs as the browser does, which changes keys.

    Where two old spellings are now one, the second keeps its key, and so is never met again.
    """
    connection.create_function("key_of_url", 1, lambda url: key_of(Request(url).key))
    connection.create_function("host_of_url", 1, domain_of)
    connection.execute("ALTER TABLE urls ADD COLUMN request TEXT")
    connection.execute(
        "UPDATE OR IGNORE urls SET key = key_of_url(url) WHERE key != key_of_url(url)"
    )
    connection.execute("UPDATE urls SET host = host_of_url(url) WHERE host != host_of_url(url)")
    stored = connection.execute("SELECT value FROM meta WHERE name = 'unique'").fetchone()
    if names := json.loads(stored[0]) if stored else []:
        connection.create_function("key_of_record", 1, lambda it: unique_key(json.loads(it), names))
        connection.execute("UPDATE OR IGNORE records SET unique_key = key_of_record(data)")


MIGRATIONS = {1: from_version_1}
"""By the version that each starts from. It leads to the next."""
