"""What a refresh could not read stays as it was, so that a later one sees what changed there."""

import json
from typing import Any

from yosoi_browser.contract.spec import ROOT
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.history import stored_records
from yosoi_browser.extraction.results import values_of

Record = dict[str, Any]


def keep_unknown_values(old: CrawlDatabase, new: CrawlDatabase) -> int:
    """Fill the records of `new` from `old`. Gives how many were. Call it inside a transaction."""
    by_detail, by_page = _without_details(new), _with_unread_fields(new)
    if not (by_detail or by_page):
        return 0
    filled = set()
    for before in stored_records(old):
        gaps = [*by_detail.get(before.get("_detail_url"), ())]
        if before.get("_url") in by_page:
            gaps.append(by_page[before["_url"]])
        for number, names in gaps:
            record = json.loads(new.value("SELECT data FROM records WHERE rowid = ?", number))
            kept = {
                name: before[name]
                for name in names
                if record.get(name) in (None, []) and before.get(name) not in (None, [])
            }
            if kept:
                filled.add(number)
                update = "UPDATE records SET data = ? WHERE rowid = ?"
                new.execute(update, (json.dumps(record | kept), number))
    return len(filled)


def _without_details(database: CrawlDatabase) -> dict[str | None, list[tuple[int, set[str]]]]:
    """By the URL of a row's own page that gave nothing, its records and the fields they lack."""
    gaps: dict[str | None, list[tuple[int, set[str]]]] = {}
    for number, whole, row in database.execute(
        "SELECT records.rowid, records.data, joined_rows.data FROM records"
        " JOIN joined_rows USING (page, position)"
        " WHERE detail IS NOT NULL AND json_extract(records.data, '$._detail_error') IS NOT NULL"
    ):
        record: Record = json.loads(whole)
        names = values_of(record).keys() - json.loads(row).keys()
        gaps.setdefault(record["_detail_url"], []).append((number, names))
    return gaps


def _with_unread_fields(database: CrawlDatabase) -> dict[str, tuple[int, set[str]]]:
    """By the URL of a page that is one record, that record and the fields that were not read."""
    gaps = {}
    for number, url, counted, line in database.execute(
        "SELECT records.rowid, url, counted, line FROM records JOIN pages ON id = page"
        " WHERE counted LIKE '%\"unread\"%'"
    ):
        if ROOT not in json.loads(line)["fields"]:
            gaps[url] = number, {name for kind, name, _ in json.loads(counted) if kind == "unread"}
    return gaps
