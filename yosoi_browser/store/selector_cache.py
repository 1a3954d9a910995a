"""`selectors/`: one file for each domain, shared safely between processes."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.store import cache_format
from yosoi_browser.store.files import json_text, lock_for, read_json_object, write_atomic
from yosoi_browser.store.folder import StateFolder

Change = Callable[[list[SelectorSet]], list[SelectorSet]]


class SelectorCache:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._loaded: dict[Path, tuple[object, list[SelectorSet]]] = {}

    def path(self, domain: str) -> Path:
        """Saved files have no domain, and share one cache file."""
        name = re.sub(r"[^a-z0-9-]", "_", domain) or "files"
        return self._state.selectors / f"selectors_{name}.json"

    def paths(self) -> list[Path]:
        return sorted(self._state.selectors.glob("selectors_*.json"))

    def load(self, domain: str) -> list[SelectorSet]:
        """The same list for as long as nobody has changed the file."""
        path = self.path(domain)
        status = path.stat() if path.exists() else None
        stamp = status and (status.st_ino, status.st_mtime_ns, status.st_size)
        if path not in self._loaded or self._loaded[path][0] != stamp:
            self._loaded[path] = stamp, read_sets(path)[0]
        return self._loaded[path][1]

    def update(self, domain: str, change: Change) -> None:
        """Apply `change` to what is on disk now, so that no other writer's work is lost."""
        path = self.path(domain)
        with lock_for(path, self._state.path):
            sets, notes = read_sets(path)
            changed = change(list(sets))
            if changed != sets:
                write_atomic(path, json_text(cache_format.encode(changed, notes)))
                self._loaded.pop(path, None)


def read_sets(path: Path) -> tuple[list[SelectorSet], dict[str, Any]]:
    return cache_format.decode(read_json_object(path), path) if path.exists() else ([], {})
