"""Putting a whole crawl in the place of the one before it. A kill only delays that."""

import filecmp
import json
import shutil
from pathlib import Path

from yosoi_browser.crawler.storage.database import FILE_NAME, locked
from yosoi_browser.crawler.storage.outputs import SQLITE_FILE, remove_outputs
from yosoi_browser.report.sqlite_files import copy_table
from yosoi_browser.store.files import write_atomic

# The folders in which a new crawl waits: one for `--refresh`, one for `--fresh`, one for a run
# that goes on with a crawl that has been refreshed, and one for `extract`.
REFRESH, FRESH, RESUME, EXTRACT = STAGINGS = ".refresh", ".fresh", ".resume", ".extract"
CHANGES = "changes.jsonl"
# Lists the new crawl's files. Once it is written, they are the folder's state.
MANIFEST = "whole.json"


def mark_as_whole(staging: Path) -> None:
    """Call it when the new database is closed."""
    files = (path for path in staging.rglob("*") if path.is_file())
    names = [path.relative_to(staging).as_posix() for path in files]
    write_atomic(staging / MANIFEST, json.dumps([it for it in names if not it.startswith(".")]))


def is_half_promoted(folder: Path) -> bool:
    return any((folder / name / MANIFEST).is_file() for name in STAGINGS)


def promote(folder: Path) -> str | None:
    """Gives the name of the staging that was waiting, if one was. Each step may be done again."""
    waiting = next((name for name in STAGINGS if (folder / name / MANIFEST).is_file()), None)
    if waiting is None:
        return None
    staging = folder / waiting
    with locked(folder):
        names = json.loads((staging / MANIFEST).read_bytes())
        if (staging / FILE_NAME).exists():
            for suffix in ("-wal", "-shm"):
                (folder / (FILE_NAME + suffix)).unlink(missing_ok=True)
        for name in names:
            if (staging / name).exists():
                _move(staging / name, folder / name)
        remove_outputs(folder, but={folder / name for name in names})
        if CHANGES not in names:
            (folder / CHANGES).unlink(missing_ok=True)
        discard(folder, waiting)
    return waiting


def _move(new: Path, old: Path) -> None:
    """A page's Markdown keeps its time if its text is the same."""
    old.parent.mkdir(exist_ok=True)
    if old.exists() and old.name == SQLITE_FILE:
        copy_table(new, old)
    elif not (old.exists() and old.suffix == ".md" and filecmp.cmp(new, old, shallow=False)):
        new.replace(old)


def discard(folder: Path, *stagings: str) -> None:
    for name in stagings:
        shutil.rmtree(folder / name, ignore_errors=True)
