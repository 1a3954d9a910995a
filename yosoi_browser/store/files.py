"""Reading and writing the files that users keep."""

import contextlib
import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.store.json_faults import json_fault


@contextlib.contextmanager
def staged(path: Path, swap: Callable[[Path, Path], object] = os.replace) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` only if the block ends well.

    So a reader, and a process that is killed halfway, leave either the old file or the new one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        swap(draft, path)
    except OSError as error:  # on Windows, a file that another program has open
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_atomic(path: Path, data: str | bytes, *, mode: int = 0o666) -> None:
    with (
        staged(path) as draft,
        open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file,
    ):
        file.write(data.encode() if isinstance(data, str) else data)


def beside(path: Path) -> Path:
    """Where a result goes that is not fit to replace `path`."""
    return path.with_name(f"partial-{path.name}")


def refuse_to_replace(output: Path, inputs: Iterable[object]) -> None:
    """Raise if `output` is one of the files that the run reads."""
    files = (source for source in inputs if isinstance(source, Path) and os.path.exists(source))  # noqa: PTH110
    if output.exists() and any(map(output.samefile, files)):
        raise InputError(f"{output} is also an input of this command; choose another output")


def lock_for(path: Path, folder: Path | None = None) -> FileLock:
    """The lock to hold from reading `path` until writing it. A killed holder frees it."""
    return FileLock((folder or path.parent) / f".{path.name}.lock")


def read_json_object(path: Path) -> dict[str, Any]:
    """A JSON file in whichever encoding an editor saved it."""

    def without_doubles(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            keys = [key for key, _ in pairs]
            double = next(key for key in keys if keys.count(key) > 1)
            raise broken(path, f"{double!r} stands twice in one object", line_of(path, double))
        return found

    try:
        data = json.loads(_text(path), object_pairs_hook=without_doubles)
    except json.JSONDecodeError as error:
        raise broken(path, json_fault(error), error.lineno) from None
    if not isinstance(data, dict):
        raise broken(path, "expected an object in braces", 1)
    return data


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def check_version(found: object, supported: int, path: Path | str) -> None:
    """Refuse a file from a newer release. One that names no version is version 1."""
    if found is None:
        return
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise StoredFileError(f"{path}: its version, {found!r}, is not a whole number from 1 up")
    if found > supported:
        raise StoredFileError(
            f"{path} has format version {found}, newer than this release reads ({supported});"
            " upgrade yosoi-browser"
        )


def broken(path: Path, cause: str, line: int) -> StoredFileError:
    return StoredFileError(f"{path}, line {line}: {cause}; correct the file or delete it")


def line_of(path: Path, *keys: object) -> int:
    """The line of the last of `keys`, each looked for after the one before."""
    text, position = _text(path), 0
    for key in keys:
        position = max(position, text.find(json.dumps(key, ensure_ascii=False), position))
    return text.count("\n", 0, position) + 1


def _text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise broken(path, "it is not UTF-8", data.count(b"\n", 0, error.start) + 1) from None
