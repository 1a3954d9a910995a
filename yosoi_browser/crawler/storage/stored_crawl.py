"""A crawl's folder, read for comparing. Nothing in it is changed."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from yosoi_browser.crawler.storage.database import (
    FILE_NAME,
    CrawlDatabase,
    opened_to_read,
    storage_errors_explained,
)
from yosoi_browser.crawler.storage.packing import stored_fingerprints, unpacked_inventory
from yosoi_browser.differences.crawls import SeenCrawl, SeenPage
from yosoi_browser.differences.inventory import Inventory, header_phrases
from yosoi_browser.differences.records import Values
from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.net.urls import origin_of
from yosoi_browser.store.files import read_json_object

CURE = "run the crawl's command again, which writes its files anew"


class StoredCrawl:
    """A crawl as its database has it."""

    def __init__(self, database: CrawlDatabase | None) -> None:
        self.database = database
        self._own_origins: dict[str, str] = {}
        self._origin_in_text: re.Pattern[str] | None = None

    def recall(self, name: str, default: Any = None) -> Any:
        return self.database.recall(name, default) if self.database else default

    @cached_property
    def origins(self) -> list[str]:
        """In the order in which they were crawled."""
        pairs = ((line["url"], line.get("final_url")) for line in self.page_lines())
        return [*dict.fromkeys(origin_of(url) for pair in pairs for url in pair if url)]

    def stand_for(self, names: dict[str, str]) -> None:
        """What to write for some of its origins, so that two crawls spell a URL alike."""
        self._own_origins = names
        choices = "|".join(map(re.escape, names))
        self._origin_in_text = re.compile(rf"(?:{choices})(?![\w.:-])") if names else None

    def without_host(self, text: str) -> str:
        if self._origin_in_text is None:
            return text
        return self._origin_in_text.sub(lambda found: self._own_origins[found[0]], text)

    def address_of(self, url: str) -> str:
        origin = "/".join(url.split("/", 3)[:3])
        return self._own_origins.get(origin, origin) + (url[len(origin) :] or "/")

    @cached_property
    def seen(self) -> SeenCrawl:
        address, seen = self.address_of, SeenCrawl(patterns=self._patterns())
        for url, reason in self._skipped():
            if reason != "off_site":
                seen.pages[address(url)] = SeenPage.skipped(reason)
        for line in self.page_lines():
            seen.pages[address(line["url"])] = SeenPage.of(line)
            if not line.get("depth"):
                seen.given.add(address(line["url"]))
        seen.is_finished = self._is_finished()
        seen.has_sitemaps = bool(self.recall("sitemaps_read"))
        if self.has_history:
            pairs = self._rows("SELECT url, referrer FROM referrers")
            seen.referrers = {address(url): address(referrer) for url, referrer in pairs}
        if seen.has_sitemaps:  # whose URLs have no depth either
            given = self._rows("SELECT coalesce(scrubbed, url) FROM urls WHERE given")
            seen.given = {address(url) for (url,) in given}
        return seen

    @cached_property
    def has_history(self) -> bool:
        """False for a crawl of an earlier release, and for a folder without its database."""
        has_table = any(self._rows("SELECT 1 FROM sqlite_master WHERE name = 'page_history'"))
        return has_table and any(self._rows("SELECT 1 FROM page_history LIMIT 1"))

    def read_inventories(self) -> None:
        inventories = self.seen.inventories
        if self.has_history:
            unpacked = cache(unpacked_inventory)
            for url, data in self._rows(
                "SELECT url, data FROM pages JOIN page_history ON id = page"
                " JOIN inventories ON inventory = inventories.key"
            ):
                inventories[self.address_of(url)] = unpacked(data)
        elif self.database:
            for url, fingerprint in stored_fingerprints(self.database):
                headers = header_phrases(fingerprint) if fingerprint.network else None
                inventories[self.address_of(url)] = Inventory(headers=headers)

    def thumbnail_among(self, addresses: Sequence[str]) -> bytes | None:
        wanted = set(addresses)
        rows = self._rows("SELECT url, image FROM thumbnails JOIN pages ON id = page")
        return next((image for url, image in rows if self.address_of(url) in wanted), None)

    def page_lines(self) -> Iterator[Values]:
        return (json.loads(line) for (line,) in self._rows("SELECT line FROM pages ORDER BY id"))

    def records(self) -> Iterator[tuple[int, Values]]:
        query = "SELECT rowid, data FROM records UNION ALL SELECT -rowid, data FROM kept_records"
        return ((number, json.loads(data)) for number, data in self._rows(query))

    def record(self, number: int) -> Values:
        table = "records" if number > 0 else "kept_records"
        [(data,)] = self._rows(f"SELECT data FROM {table} WHERE rowid = ?", abs(number))
        return dict(json.loads(data))

    def _patterns(self) -> dict[str, list[str]]:
        return {}

    def _skipped(self) -> Iterable[tuple[str, str]]:
        return self._rows(
            "SELECT coalesce(scrubbed, url), reason FROM urls WHERE state = 'skipped'"
        )

    def _is_finished(self) -> bool:
        return not any(self._rows("SELECT 1 FROM urls WHERE state IN ('queued', 'taken') LIMIT 1"))

    def _rows(self, query: str, *parameters: object) -> Iterable[Any]:
        return self.database.execute(query, parameters) if self.database else ()


class CrawlFolder(StoredCrawl):
    """A crawl as its files have it. The database adds what they do not say, if it is there."""

    def __init__(self, path: Path, exits: contextlib.ExitStack) -> None:
        self.path = path
        if not (path / "pages.jsonl").is_file() or not (path / "records.jsonl").is_file():
            if (path / FILE_NAME).is_file():
                raise StoredFileError(f"{path} holds a crawl without its files; {CURE}")
            raise InputError(f"{path} is not a crawl's folder; give the --out of a crawl")
        exits.enter_context(storage_errors_explained(path))
        super().__init__(opened_to_read(path / FILE_NAME, exits))
        self._records = exits.enter_context((path / "records.jsonl").open("rb"))

    def page_lines(self) -> Iterator[Values]:
        return (line for _, line in self._lines("pages.jsonl", "url", "outcome"))

    def records(self) -> Iterator[tuple[int, Values]]:
        return self._lines("records.jsonl")

    def record(self, number: int) -> Values:
        self._records.seek(number)
        return dict(json.loads(self._records.readline()))

    @property
    def is_behind(self) -> bool:
        """Whether a later run was killed before it wrote its files."""
        pages = self.database.value("SELECT count(*) FROM pages") if self.database else 0
        with (self.path / "pages.jsonl").open("rb") as lines:
            return bool(pages > sum(1 for _ in lines))

    def _is_finished(self) -> bool:
        return self.database is not None and super()._is_finished() and not self.is_behind

    def _patterns(self) -> dict[str, list[str]]:
        file = self.path / "templates.json"
        try:
            templates = read_json_object(file)["templates"] if file.is_file() else []
            return {template["id"]: template["patterns"] for template in templates}
        except (KeyError, TypeError):
            raise StoredFileError(f"{file} is damaged; {CURE}") from None

    def _skipped(self) -> Iterator[tuple[str, str]]:
        if (self.path / "skipped.jsonl").is_file():
            for _, line in self._lines("skipped.jsonl", "url", "reason"):
                yield line["url"], line["reason"]

    def _lines(self, name: str, *texts: str) -> Iterator[tuple[int, Values]]:
        """Each with its place in the file. `texts` are what a line must have."""
        place = 0
        with (self.path / name).open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    try:
                        data = json.loads(line)
                    except (ValueError, RecursionError):
                        data = None
                    if not isinstance(data, dict) or not all(
                        isinstance(data.get(key), str) for key in texts
                    ):
                        raise StoredFileError(f"{file.name}, line {number}, is damaged; {CURE}")
                    yield place, data
                place += len(line)


def pair_origins(old: StoredCrawl, new: StoredCrawl) -> None:
    """An origin that only one has crawled stands for one that only the other has, in their order.

    The first is not spelt at all, so that its pages are known by their paths.
    """
    ours, theirs = (
        [it for it in a.origins if it not in b.origins] for a, b in ((old, new), (new, old))
    )
    renamed = dict(zip(theirs, ours, strict=False))
    main = dict.fromkeys(old.origins[:1] or new.origins[:1], "")
    old.stand_for(main)
    new.stand_for(main | {origin: main.get(name, name) for origin, name in renamed.items()})
