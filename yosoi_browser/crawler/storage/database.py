"""The SQLite file that holds a crawl, and the lock that keeps a second crawl out of its folder."""

import contextlib
import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from yosoi_browser.crawler.storage.migrations import (
    LIST_TABLES,
    MIGRATIONS,
    REJECTED_TABLE,
    ROUTE_INDEX,
)
from yosoi_browser.crawler.storage.private_store import PrivateStore
from yosoi_browser.errors import CrawlError, InputError, StoredFileError
from yosoi_browser.store.files import check_version

FILE_NAME = "crawl.db"
VERSION = 3
PRIVATE_STORE = "private_store"
APPLICATION_ID = 0x596F7343
SCHEMA = f"""
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE urls (
    id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, url TEXT NOT NULL, host TEXT NOT NULL,
    depth INTEGER NOT NULL, given INTEGER NOT NULL, growth INTEGER NOT NULL, family TEXT,
    parent_content TEXT, scrubbed TEXT, state TEXT NOT NULL, reason TEXT, request TEXT,
    route TEXT NOT NULL DEFAULT '', list_id INTEGER, is_detail INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue ON urls (host, depth, id) WHERE state = 'queued';
{ROUTE_INDEX};
CREATE TABLE fingerprints (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY REFERENCES urls, url TEXT NOT NULL, outcome TEXT NOT NULL,
    failure TEXT, identity BLOB, fingerprint INTEGER, line TEXT NOT NULL,
    selector_set TEXT, counted TEXT
);
CREATE INDEX identities ON pages (identity) WHERE identity IS NOT NULL;
CREATE TABLE records (
    page INTEGER NOT NULL REFERENCES pages, position INTEGER NOT NULL, unique_key BLOB UNIQUE,
    data TEXT NOT NULL, PRIMARY KEY (page, position)
);
{REJECTED_TABLE};
{";".join(LIST_TABLES)};
CREATE TABLE thumbnails (page INTEGER PRIMARY KEY REFERENCES pages, image BLOB NOT NULL);
CREATE TABLE counts (kind TEXT, reason TEXT, count INTEGER NOT NULL, PRIMARY KEY (kind, reason));
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class CrawlDatabase:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.execute = connection.execute
        self._private: PrivateStore | None = None

    @property
    def private(self) -> PrivateStore:
        if self._private is None:
            self._private = PrivateStore(self.recall(PRIVATE_STORE))
        return self._private

    def close(self) -> None:
        if self._private:
            self._private.close()
        self._connection.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. The block must not await, since every task shares the connection."""
        self.execute("BEGIN")
        with self._connection:
            yield

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def recall(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM meta WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def remember(self, name: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))


@contextlib.contextmanager
def open_database(folder: Path) -> Iterator[CrawlDatabase]:
    path = folder / FILE_NAME
    with locked(folder):
        # An earlier release's frontier holds tokens. SQLite's side files copy this mode.
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        with contextlib.closing(CrawlDatabase(connection)) as database:
            is_new = not database.value("SELECT count(*) FROM sqlite_master")
            if not is_new and database.value("PRAGMA application_id") != APPLICATION_ID:
                raise StoredFileError(f"{path} is not a crawl's database; choose another --out")
            if not is_new:
                check_version(database.value("PRAGMA user_version"), VERSION, path)
            database.execute("PRAGMA journal_mode = WAL")
            # A power cut may lose the last pages, but whole, so that they are visited again.
            database.execute("PRAGMA synchronous = NORMAL")
            if is_new:
                connection.executescript(SCHEMA)
            for version in range(database.value("PRAGMA user_version"), VERSION):
                with database.transaction():
                    MIGRATIONS[version](connection)
                    database.execute(f"PRAGMA user_version = {version + 1}")
            yield database


def opened_to_read(path: Path, exits: contextlib.ExitStack) -> CrawlDatabase | None:
    if not path.is_file():
        return None
    # Even a reader would leave side files, unless it is told that nobody is writing.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)
    database = CrawlDatabase(exits.enter_context(contextlib.closing(connection)))
    if database.value("PRAGMA application_id") != APPLICATION_ID:
        raise StoredFileError(f"{path} is not a crawl's database; give the --out of a crawl")
    check_version(database.value("PRAGMA user_version"), VERSION, path)
    return database


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".crawl.lock", timeout=0, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another crawl is running in {folder}; wait for it, or choose another --out"
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write in {folder} ({error.strerror}); choose another --out"
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def storage_errors_explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        explained = explain_storage_error(error, folder)
        raise explained from (error.__cause__ if explained is error else error)


def explain_storage_error(error: Exception, folder: Path) -> Exception:
    """What to raise for an error met while reading or writing the crawl's folder."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or (
        isinstance(error, OSError) and error.errno in FULL_ERRNOS
    ):
        return CrawlError(
            f"cannot write to {folder}, as its disk is full or failing ({error});"
            " free some space and run the same command again to resume"
        )
    if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return StoredFileError(
            f"{folder / FILE_NAME} is damaged ({error}); use --fresh, or choose another --out"
        )
    return error
