"""A HAR file and the bodies beside it, in a folder or in Playwright's zip."""

import hashlib
import json
import re
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from yosoi_browser.errors import StoredFileError
from yosoi_browser.net.exchange import media_type
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.replay.files.har import FORMAT_VERSION, Content, Har, HarEntry
from yosoi_browser.replay.files.har_reading import ReadFile, check_entry, from_har
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.store.files import check_version, write_atomic
from yosoi_browser.store.json_faults import placed_json_fault

logger = get_logger(__name__)

BODIES = "bodies"
CURE = "restore it or record the page again"
ENDING_BYTES = 6
SUFFIXES = {
    "javascript": ".js",
    "text/plain": ".txt",
    "event-stream": ".txt",
    **{word: f".{word}" for word in ("json", "html", "css", "svg", "xml", "csv", "wasm")},
    **{word: f".{word}" for word in ("png", "jpeg", "gif", "webp", "woff2", "woff")},
}
LARGEST_ZIPPED_FILE = 1 << 30

Model = TypeVar("Model", bound=BaseModel)


def read_har(path: Path) -> list[PageRecording]:
    """Reads every body too, so that a damaged one is named before a browser starts."""
    if path.suffix.lower() == ".zip":
        return _read_zip(path)

    def read_file(content: Content) -> bytes:
        file = file_inside(path.parent, content.file or "", named_in=path)
        body = read_bytes(file, f"{file}, a body that {path.name} needs,")
        if _is_cut_short(body, content):
            raise StoredFileError(
                f"{file} is truncated: {path.name} recorded {content.size} bytes"
                f" and {len(body)} are left; {CURE}"
            )
        return body

    return _recordings(parse_har(read_bytes(path), path), read_file, path)


def parse_har(data: bytes, path: Path) -> Har:
    parsed = parse_json(data, path)
    if isinstance(log := parsed.get("log"), dict):
        check_version(log.get("_version"), FORMAT_VERSION, path)
        # Damage to a recording of ours has to fail its check.
        if "_version" not in log and isinstance(log.get("entries"), list):
            log["entries"] = _usable_entries(log["entries"], path)
            log["pages"] = log.get("pages") or []
    return validated(Har, parsed, path, "a HAR file")


def _usable_entries(entries: list[Any], path: Path) -> list[Any]:
    """If none is usable, all are left for the error to name the first fault."""
    usable, odd = [], []
    for number, data in enumerate(entries, 1):
        try:
            check_entry(entry := HarEntry.model_validate(data))
        except (ValueError, OverflowError):
            odd.append(number)
        else:
            usable.append(entry)
    if usable and odd:
        logger.warning(
            "%s: %d of its %d entries cannot be read and are left out; the first is number %d",
            *(path, len(odd), len(entries), odd[0]),
        )
    return usable or entries


def store_body(folder: Path, body: bytes, content_type: str) -> dict[str, Any]:
    """Write `body` unless it is there already, and return the HAR fields that lead to it."""
    kind = media_type(content_type)
    suffix = next((suffix for word, suffix in SUFFIXES.items() if word in kind), ".bin")
    stem = f"{BODIES}/{hashlib.sha256(body).hexdigest()[:20]}"
    # The same bytes may have come under another type before.
    names = (stem + other for other in (suffix, *SUFFIXES.values(), ".bin"))
    name = next((name for name in names if (folder / name).is_file()), stem + suffix)
    file = file_inside(folder, name, named_in=folder)
    if not file.is_file() or file.read_bytes() != body:
        write_atomic(file, body)
    return {"_file": name, "_ending": _ending(body)}


def file_inside(folder: Path, name: str, *, named_in: Path) -> Path:
    """`folder / name`, refused if `..`, an absolute name or a link leads out of `folder`."""
    file = folder / name
    try:
        inside = file.resolve().is_relative_to(folder.resolve())
    except (OSError, ValueError, RuntimeError):
        inside = False
    if not inside or PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise StoredFileError(
            f"{named_in} names the file {name!r}, which is outside the recording's folder;"
            " it was not read. Correct the name or record the page again"
        )
    return file


def read_bytes(path: Path, subject: str | None = None) -> bytes:
    if not path.is_file():
        raise StoredFileError(f"{subject or path} is missing; {CURE}")
    try:
        return path.read_bytes()
    except OSError as error:
        raise StoredFileError(f"{path} cannot be read ({error.strerror}); {CURE}") from None


def parse_json(data: bytes, path: Path) -> dict[str, Any]:
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError) as error:
        cause = placed_json_fault(error)
        raise StoredFileError(f"{path} is truncated or not JSON ({cause}); {CURE}") from None
    if not isinstance(parsed, dict):
        raise StoredFileError(f"{path} does not hold a JSON object; {CURE}")
    return parsed


def validated(model: type[Model], data: object, path: Path, what: str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise StoredFileError(f"{path} is not {what} ({where}: {first['msg']}); {CURE}") from None


def _recordings(har: Har, read_file: ReadFile, path: Path) -> list[PageRecording]:
    try:
        return from_har(har, read_file)
    except StoredFileError:
        raise
    except (ValueError, OverflowError) as error:
        raise StoredFileError(f"{path} has a damaged entry ({error}); {CURE}") from None


def _read_zip(path: Path) -> list[PageRecording]:
    def read_member(name: str) -> bytes:
        if name not in archive.namelist():
            raise StoredFileError(f"{path} lacks the file {name!r}; {CURE}")
        if archive.getinfo(name).file_size > LARGEST_ZIPPED_FILE:
            raise StoredFileError(f"{name!r} in {path} is over 1 GB; take it out of the archive")
        return archive.read(name)

    try:
        with zipfile.ZipFile(path) as archive:
            name = next((name for name in archive.namelist() if name.endswith(".har")), "har.har")
            har = parse_har(read_member(name), path)
            return _recordings(har, lambda content: read_member(content.file or ""), path)
    except (zipfile.BadZipFile, zlib.error, OSError) as error:
        raise StoredFileError(f"{path} is truncated or not a zip file ({error}); {CURE}") from None


def _ending(body: bytes) -> str:
    return f"{zlib.crc32(body.rstrip()[-ENDING_BYTES:]):08x}"


def _is_cut_short(body: bytes, content: Content) -> bool:
    """A body may be edited by hand to try a case, so being shorter is not yet being truncated."""
    if len(body) >= content.size or content.ending == _ending(body):
        return False
    if re.search(r"[/+]json\b", content.mimeType or ""):
        try:
            return not isinstance(json.loads(body), dict | list)
        except ValueError:
            return True
    return content.ending is not None or not body
