"""Bringing the database of an earlier release up to date."""

import json
import sqlite3

from yosoi_browser.crawler.frontier.yields import Yields
from yosoi_browser.crawler.storage.keys import key_of, unique_key
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import domain_of

ROUTE_INDEX = "CREATE INDEX queue_by_route ON urls (host, route, depth, id) WHERE state = 'queued'"
REJECTED_TABLE = """CREATE TABLE rejected (
    page INTEGER NOT NULL REFERENCES pages, position INTEGER NOT NULL, is_sure INTEGER NOT NULL,
    data TEXT NOT NULL, PRIMARY KEY (page, position)
)"""
LIST_TABLES = (
    "CREATE TABLE list_pages (page INTEGER PRIMARY KEY, row_count INTEGER NOT NULL,"
    " total INTEGER, ending TEXT)",
    "CREATE TABLE rows_met (key BLOB PRIMARY KEY, page INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE joined_rows (page INTEGER NOT NULL, position INTEGER NOT NULL, detail INTEGER,"
    " data TEXT NOT NULL, PRIMARY KEY (page, position))",
    "CREATE INDEX rows_by_detail ON joined_rows (detail)",
    "CREATE TABLE details (page INTEGER PRIMARY KEY, data TEXT NOT NULL)",
)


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


def from_version_2(connection: sqlite3.Connection) -> None:
    """Version 3 visits by route, keeps dropped records, corrects pages and follows lists."""
    connection.create_function("route_of_url", 1, Yields().route_of)
    connection.execute("ALTER TABLE urls ADD COLUMN route TEXT NOT NULL DEFAULT ''")
    connection.execute("UPDATE urls SET route = route_of_url(url) WHERE NOT given")
    connection.execute("ALTER TABLE pages ADD COLUMN selector_set TEXT")
    connection.execute("ALTER TABLE pages ADD COLUMN counted TEXT")
    connection.execute(ROUTE_INDEX)
    connection.execute(REJECTED_TABLE)
    connection.execute("ALTER TABLE urls ADD COLUMN list_id INTEGER")
    connection.execute("ALTER TABLE urls ADD COLUMN is_detail INTEGER NOT NULL DEFAULT 0")
    for statement in LIST_TABLES:
        connection.execute(statement)


MIGRATIONS = {1: from_version_1, 2: from_version_2}
"""By the version that each starts from. It leads to the next."""
