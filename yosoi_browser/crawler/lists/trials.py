"""Next pages that are only tried: each is part of its list if it brings new rows of it."""

import json
from typing import Any

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.extraction.results import values_of

NO_SUCH_PAGE = (400, 404, 410, 416, 422)
MAX_SPARES = 3


class Trials:
    def __init__(self, database: CrawlDatabase) -> None:
        self._database = database

    def begin(self, tried: Entry, before: FetchedPage, spares: list[str]) -> None:
        """`spares` are tried in turn if it fails."""
        trial = {
            "url": key_of(tried.url).hex(),
            "rows": _row_names(before),
            "is_expected": before.links.way_on.states_more,
            "spares": spares[:MAX_SPARES],
        }
        self._database.remember(_name(tried), trial)

    def spare_for(self, failed: Entry) -> str | None:
        trial = self._trial_of(failed) or {}
        return next(iter(trial.get("spares", ())), None)

    def go_on_with(self, tried: Entry) -> None:
        trial = self._database.recall(_name(tried))
        changes = {"url": key_of(tried.url).hex(), "spares": trial["spares"][1:]}
        self._database.remember(_name(tried), trial | changes)

    def may_begin(self, entry: Entry, page: FetchedPage) -> bool:
        """A list that has had a plain pager so far has ended where that pager ends."""
        return not entry.list_id or page.links.way_on.states_more or bool(self._trial_of(entry))

    def has_failed(self, entry: Entry, page: FetchedPage) -> bool:
        """Whether `page` was tried, and is missing or only shows the page before in another way."""
        trial = self._trial_of(entry)
        if trial is None:
            return False
        if not page.ok:
            return page.response.status in NO_SUCH_PAGE and (
                bool(trial.get("spares")) or not trial["is_expected"]
            )
        rows, earlier = _row_names(page), set(trial["rows"])
        return sum(row in earlier for row in rows) > len(rows) / 2

    def _trial_of(self, entry: Entry) -> dict[str, Any] | None:
        trial: dict[str, Any] | None = self._database.recall(_name(entry))
        return trial if trial and trial["url"] == key_of(entry.url).hex() else None


def _name(entry: Entry) -> str:
    return f"trial of list {entry.list_id}"


def _row_names(page: FetchedPage) -> list[str]:
    """By link, which stays the same in another layout or language; or else by values."""
    read = page.reading.extraction
    pairs = [*zip(read.records_as_read, read.rows, strict=True)] if read else []
    has_own_links = len({mark.link for _, mark in pairs} - {None, ""}) == len(pairs)
    names = (mark.link if has_own_links else values_of(record) for record, mark in pairs)
    return [key_of(json.dumps(name)).hex() for name in names]
