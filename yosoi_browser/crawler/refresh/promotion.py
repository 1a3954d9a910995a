"""Putting a whole refresh in the place of the crawl before it. A kill only delays that."""

import json
import shutil
from pathlib import Path

from yosoi_browser.crawler.storage.database import FILE_NAME, locked
from yosoi_browser.crawler.storage.outputs import remove_outputs
from yosoi_browser.store.files import write_atomic

STAGING = ".refresh"
CHANGES = "changes.jsonl"
# Lists the new crawl's files. Once it is written, they are the folder's state.
MANIFEST = "whole.json"


def mark_as_whole(staging: Path) -> None:
    """Call it when the new database is closed."""
    files = (path for path in staging.rglob("*") if path.is_file())
    names = [path.relative_to(staging).as_posix() for path in files]
    write_atomic(staging / MANIFEST, json.dumps([it for it in names if not it.startswith(".")]))


def is_half_promoted(folder: Path) -> bool:
    return (folder / STAGING / MANIFEST).is_file()


def promote(folder: Path) -> bool:
    """Gives whether a whole refresh was waiting. Each step may be done again."""
    if not is_half_promoted(folder):
        return False
    staging = folder / STAGING
    with locked(folder):
        names = json.loads((staging / MANIFEST).read_bytes())
        if (staging / FILE_NAME).exists():
            for suffix in ("-wal", "-shm"):
                (folder / (FILE_NAME + suffix)).unlink(missing_ok=True)
        for name in names:
            if (staging / name).exists():
                (folder / name).parent.mkdir(exist_ok=True)
                (staging / name).replace(folder / name)
        remove_outputs(folder, but={folder / name for name in names})
        shutil.rmtree(staging)
    return True


def discard_refresh(folder: Path) -> None:
    shutil.rmtree(folder / STAGING, ignore_errors=True)
    (folder / CHANGES).unlink(missing_ok=True)
