"""A session folder: `session.json`, a `.har` and an `.expected.json` for each page, `bodies/`."""

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from yosoi_browser.errors import StoredFileError
from yosoi_browser.net.exchange import bytes_of_text
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.redaction.placeholders import blanked
from yosoi_browser.redaction.url_keys import PLAIN_KEYS, UrlKeys
from yosoi_browser.replay.files.har import FORMAT_VERSION
from yosoi_browser.replay.files.har_files import (
    BODIES,
    CURE,
    file_inside,
    parse_har,
    read_bytes,
    read_har,
    store_body,
    validated,
)
from yosoi_browser.replay.files.har_writing import inline_body, to_har
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.store.files import check_version, json_text, read_json_object, write_atomic

MANIFEST = "session.json"
EXPECTED = ".expected.json"
HAR, NEXT_HAR = ".har", ".har.next"
# A change of line endings would alter the bodies, and with them a script's integrity hash.
GIT_ATTRIBUTES = f"{BODIES}/** -text\n"
LONGEST_SLUG = 60


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION
    contract: dict[str, Any] | None = None
    browser: dict[str, Any] = {}
    """The options that decide what a page shows, and that a replay has to repeat."""
    login: dict[str, Any] | None = None
    """Where and as whom the pages were signed in to. The password is never stored."""
    is_signed_in: bool = False
    """Whether a page was recorded in what may be an account."""
    scrub_patterns: tuple[str, ...] = ()
    withheld_patterns: int = 0
    """How many further patterns were not stored, because they spell out a secret."""
    keep_patterns: tuple[str, ...] = ()


class Expected(BaseModel):
    """What a page gave when it was recorded."""

    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION
    url: str
    request: dict[str, Any] | None = None
    """The page's method, body and steps, if its URL does not say it all."""
    contract: dict[str, Any] | None = None
    """For a page that is not read by the session's first contract."""
    constraints: dict[str, dict[str, Any]] = {}
    """Those of its contract, by field."""
    recorded_at: datetime
    final_url: str
    status: int
    outcome: str
    appearance: bool = False
    """Whether the records were read as the page is shown, and not from its HTML alone."""
    records: list[dict[str, Any]] = []
    verdicts: dict[str, str] = {}
    fallbacks: list[str] | None = None
    """The fields that a later slot served. Earlier releases did not say."""
    selectors: dict[str, Any] = {}
    """The snapshot of each field, as in a selector cache."""
    selector_set: dict[str, Any] = {}
    """The rest of the set that those belong to."""
    fingerprint: dict[str, Any]
    inventory: dict[str, list[str] | dict[str, Any]] | None = None
    """Its controls, headers, calls and health. The first release had none, and read pages by its
    rules."""

    @model_validator(mode="after")
    def _has_a_request(self) -> "Expected":
        Request.from_json(self.url, self.request)
        return self

    @property
    def page_request(self) -> Request:
        return Request.from_json(self.url, self.request)

    @property
    def health(self) -> Any:
        """The stored form of a `PageHealth`. Earlier releases stored none."""
        return (self.inventory or {}).get("health")

    def fell_back(self, field: str) -> bool:
        if self.fallbacks is None:
            return self.verdicts.get(field) == "DEGRADED"
        return field in self.fallbacks


class SessionFolder:
    """Pages are known by the name that their two files share."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._replaced_bodies: set[str] = set()

    @property
    def exists(self) -> bool:
        return (self.path / MANIFEST).is_file()

    def manifest(self) -> Manifest:
        if not self.exists:
            raise StoredFileError(
                f"{self.path} is not a recorded session: it has no {MANIFEST};"
                " make one with `record URL --session DIR`"
            )
        return validated(
            Manifest, self._read(MANIFEST), self.path / MANIFEST, "a session's manifest"
        )

    def write_manifest(self, manifest: Manifest) -> None:
        unset = {name for name in ("login", "is_signed_in") if not getattr(manifest, name)}
        stored = manifest.model_dump(mode="json", exclude=unset)
        write_atomic(self.path / MANIFEST, json_text(stored))
        if not (self.path / ".gitattributes").exists():
            write_atomic(self.path / ".gitattributes", GIT_ATTRIBUTES)

    def names(self) -> list[str]:
        """Every page that has either file, so that the loss of one of them is noticed."""
        return sorted(
            {
                file.name.removesuffix(suffix)
                for suffix in (EXPECTED, HAR)
                for file in self.path.glob(f"*{suffix}")
                if suffix == EXPECTED or re.search(r"-[0-9a-f]{8}\.har$", file.name)
            }
        )

    def expected(self, name: str) -> Expected:
        file = name + EXPECTED
        return validated(Expected, self._read(file), self.path / file, "a page's expectations")

    def har_path(self, name: str) -> Path:
        """A run killed between the last two steps of `write_page` left the HAR as `.next`."""
        waiting = self._file(name + NEXT_HAR)
        if waiting.is_file():
            pages = parse_har(read_bytes(waiting), waiting).log.pages
            clocks = [page.environment.clock for page in pages if page.environment]
            if clocks and abs(clocks[0] - self.expected(name).recorded_at.timestamp()) < 0.001:
                return waiting
        return self._file(name + HAR)

    def recording(self, name: str) -> PageRecording:
        return read_har(self.har_path(name))[0]

    def write_page(self, recording: PageRecording, expected: Expected, name: str) -> None:
        """The page is either wholly the old one or wholly the new: `expected` is the commit."""
        har = to_har(recording, partial(store_body, self.path))
        self._replaced_bodies |= _bodies_named_in(self._file(name + HAR))
        write_atomic(self.path / (name + NEXT_HAR), _har_bytes(har))
        self.write_expected(name, expected)
        (self.path / (name + NEXT_HAR)).replace(self.path / (name + HAR))

    def write_expected(self, name: str, expected: Expected) -> None:
        optional = "request", "contract", "constraints"
        unset = {name for name in optional if not getattr(expected, name)}
        data = expected.model_dump(mode="json", exclude=unset)
        write_atomic(self.path / (name + EXPECTED), json_text(data))

    def remove_replaced_bodies(self) -> None:
        """Delete the bodies that only the earlier recordings of rewritten pages needed."""
        if self._replaced_bodies:
            for har in self.path.glob(f"*{HAR}*"):
                self._replaced_bodies -= _bodies_named_in(har)
        while self._replaced_bodies:
            self._file(self._replaced_bodies.pop()).unlink(missing_ok=True)

    def export(self, destination: Path) -> int:
        """Write all pages as one HAR with the bodies inline, and say how many there are."""
        self.manifest()
        log: dict[str, Any] = {"pages": [], "entries": []}
        for name in self.names():
            one = to_har(self.recording(name), inline_body)["log"]
            pages = [page | {"id": name} for page in one["pages"]]
            entries = [entry | {"pageref": name} for entry in one["entries"]]
            log = one | {"pages": log["pages"] + pages, "entries": log["entries"] + entries}
        write_atomic(destination, _har_bytes({"log": log}))
        return len(log["pages"])

    def _file(self, name: str) -> Path:
        return file_inside(self.path, name, named_in=self.path)

    def _read(self, name: str) -> dict[str, Any]:
        file = self._file(name)
        if not file.is_file():
            raise StoredFileError(f"{file} is missing; {CURE}")
        data = read_json_object(file)
        check_version(data.get("version"), FORMAT_VERSION, file)
        return data


def page_key(url: str, keys: UrlKeys = PLAIN_KEYS) -> str:
    """Equal for a page's real URL and for the scrubbed one in its recording."""
    return keys.of(blanked(canonical_url(url, keep_fragment=True)))


def page_name(request: Request, keys: UrlKeys = PLAIN_KEYS) -> str:
    key = page_key(request.url, keys)
    slug = "-".join(re.findall(r"[a-z0-9]+", key.split("/", 3)[3].lower()))[:LONGEST_SLUG]
    digest = hashlib.sha256((key + request.variant).encode()).hexdigest()[:8]
    return f"{slug.rstrip('-') or 'index'}-{digest}"


def write_har(path: Path, recording: PageRecording) -> None:
    """As one file, with the bodies inline."""
    write_atomic(path, _har_bytes(to_har(recording, inline_body)))


def _har_bytes(har: Mapping[str, Any]) -> bytes:
    return bytes_of_text(json_text(har)).decode(errors="replace").encode()


def _bodies_named_in(har: Path) -> set[str]:
    """By searching, so that a damaged HAR still protects its bodies."""
    text = har.read_text("utf-8", errors="replace") if har.is_file() else ""
    return set(re.findall(rf'"({BODIES}/[0-9a-f]+\.\w+)"', text))
