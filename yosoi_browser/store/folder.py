"""Where state lives, and the parts of it that are only ever added to."""

import re
from collections import Counter
from datetime import datetime
from pathlib import Path

from yosoi_browser.errors import InputError
from yosoi_browser.store.files import (
    broken,
    check_version,
    json_text,
    line_of,
    lock_for,
    read_json_object,
    write_atomic,
)

PROJECT_MARKS = (".git", "pyproject.toml", ".yosoi")
GITIGNORE = """\
# Only the selectors are worth committing.
/*
!/.gitignore
!/selectors/
/selectors/.*
"""
STATS_VERSION = 1
STATISTICS = (
    "discoveries",
    "heals",
    "cache_hits",
    "atom_hits",
    "model_calls",
    "input_tokens",
    "output_tokens",
)


def default_state_dir() -> Path:
    """`.yosoi` in the nearest folder that looks like a project, or else in this one."""
    here = Path.cwd()
    marked = (d for d in (here, *here.parents) if any((d / m).exists() for m in PROJECT_MARKS))
    return next(marked, here) / ".yosoi"


class StateFolder:
    """Nothing is made on disk before `create`."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path).expanduser() if path else default_state_dir()
        self.selectors = self.path / "selectors"
        self.logs = self.path / "logs"
        self.debug_html = self.path / "debug_html"
        self.content = self.path / "content"
        self.atoms = self.path / "atoms.json"
        self.stats = self.path / "stats.json"
        self._log = self.logs / f"run_{datetime.now():%Y%m%d_%H%M%S}.log"

    def create(self) -> None:
        try:
            for folder in (self.selectors, self.logs, self.debug_html, self.content):
                folder.mkdir(parents=True, exist_ok=True)
            if not (self.path / ".gitignore").exists():
                write_atomic(self.path / ".gitignore", self._gitignore())
        except OSError as error:
            raise InputError(
                f"cannot keep state in {self.path} ({error.strerror}); choose another --state-dir"
            ) from None

    def _gitignore(self) -> str:
        """In a folder that also holds the user's own files, only ours are ignored."""
        ours = {"selectors", "logs", "debug_html", "content", "atoms.json", "stats.json"}
        if all(
            item.name in ours or item.name.endswith((".tmp", ".lock"))
            for item in self.path.iterdir()
        ):
            return GITIGNORE
        return "".join(f"/{name}\n" for name in (*sorted(ours - {"selectors"}), ".*.lock"))

    def log(self, line: str) -> None:
        with self._log.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now():%H:%M:%S} {line}\n")

    def keep_html(self, url: str, name: str, html: str) -> None:
        readable = re.sub(r"\W+", "_", url.partition("://")[2], flags=re.ASCII)[:80]
        write_atomic(self.debug_html / f"{readable}_{name}.html", html.encode(errors="replace"))

    def read_stats(self) -> dict[str, int]:
        stored = read_json_object(self.stats) if self.stats.exists() else {}
        check_version(stored.get("version"), STATS_VERSION, self.stats)
        for name in STATISTICS:
            if not isinstance(stored.get(name, 0), int | float):
                raise broken(self.stats, f"{name} is not a number", line_of(self.stats, name))
        return {"version": STATS_VERSION, **dict.fromkeys(STATISTICS, 0), **stored}

    def add_stats(self, counts: Counter[str]) -> None:
        with lock_for(self.stats):
            totals = self.read_stats()
            totals |= {name: totals[name] + count for name, count in counts.items()}
            write_atomic(self.stats, json_text(totals))
