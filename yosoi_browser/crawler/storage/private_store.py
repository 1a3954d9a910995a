"""What a crawl needs to go on, but must not keep in a folder that people share.

That is URLs with tokens, the values of steps, and what a site left in `sessionStorage`. They go to
a file of the user's own, which is made only when there is something to put in it.
"""

import contextlib
import os
import sqlite3
import time
from pathlib import Path

import platformdirs

from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

SECONDS_KEPT = 90 * 24 * 3600
SCHEMA = "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value BLOB NOT NULL)"


def private_folder() -> Path:
    return platformdirs.user_state_path("yosoi-browser", appauthor=False) / "crawls"


def name_for(folder: Path | str) -> str:
    """A crawl remembers it, and so finds its store after its folder has been moved."""
    return key_of(str(Path(folder).expanduser().resolve())).hex()


class PrivateStore:
    def __init__(self, name: str | None = None) -> None:
        """With no `name` it lasts only as long as the run."""
        self.path = private_folder() / f"{key_of(name).hex()}.db" if name else None
        self._connection: sqlite3.Connection | None = None

    def put(self, name: str, value: bytes) -> None:
        self._opened().execute("INSERT OR REPLACE INTO kept VALUES (?, ?)", (name, value))

    def get(self, name: str) -> bytes | None:
        if self._connection is None and not (self.path and self.path.is_file()):
            return None
        row = self._opened().execute("SELECT value FROM kept WHERE name = ?", (name,)).fetchone()
        return bytes(row[0]) if row else None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)

    def _opened(self) -> sqlite3.Connection:
        if self._connection is None:
            place = str(self.path) if self.path and _prepare(self.path) else ":memory:"
            self._connection = sqlite3.connect(place, isolation_level=None, check_same_thread=False)
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute(SCHEMA)
        return self._connection


def _prepare(path: Path) -> bool:
    """Make the file, and remove those of crawls that nobody has run for long."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # SQLite's side files copy the mode
        path.touch()
    except OSError as error:
        logger.warning(
            "cannot write %s (%s), so this crawl's URLs with tokens cannot be resumed",
            *(path, error.strerror),
        )
        return False
    for file in path.parent.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - SECONDS_KEPT:
                file.unlink()
    return True
