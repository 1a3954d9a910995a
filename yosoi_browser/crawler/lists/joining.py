"""Rows and their own pages. A row is stored at once, and rewritten when its page has been read."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from yosoi_browser.contract.following import Details
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.policy.page_loads import has_moved
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.extraction.examples import checked_examples
from yosoi_browser.extraction.results import Extraction, RowMark, values_of
from yosoi_browser.net.request import Request
from yosoi_browser.net.steps import Step
from yosoi_browser.net.urls import canonical_url, join_url
from yosoi_browser.page.links import WEB_ADDRESS, canonical_links

Record = dict[str, Any]

NO_LINK = "the row has no link to a page of its own; --follow FIELD names one"
LED_BACK = "it redirects to the list"
WAITING = "its page has not been loaded yet; the same command goes on"
REFUSED = {"off_site": "its page is on another site; --follow FIELD allows that"}


def split_examples(details: Details, examples: Mapping[str, Any] | None) -> tuple[Record, Record]:
    """Those of the list's first page, and those of the first row's own page."""
    of_rows, of_page = {}, {}
    for name, value in checked_examples(details.whole.field_specs(), examples).items():
        if name.partition(".")[0] in details.of_rows.model_fields:
            of_rows[name] = value
        else:
            of_page[name.partition(".")[2] if details.under else name] = value
    return of_rows, of_page


class Join:
    def __init__(self, state: CrawlState, details: Details) -> None:
        self._state, self._details, self._database = state, details, state.database
        self._link_field = details.link_field
        self._has_required = any(it.required for it in details.of_pages.field_specs())
        state.admission.details_may_leave_the_site = bool(details.follow)

    def add_rows(self, entry: Entry, page: FetchedPage, rows: Extraction) -> list[Record]:
        """Queue the pages of the rows just stored. Gives the records that wait for none."""
        settled = []
        self._database.execute("DELETE FROM joined_rows WHERE page = ?", (entry.id,))
        stored = "SELECT position, data FROM records WHERE page = ? ORDER BY position"
        for position, data in self._database.execute(stored, (entry.id,)).fetchall():
            request = self._way_to(entry, rows.rows[position], rows.records_as_read[position], page)
            number, part = (
                self._queue(entry, page, request) if request else (None, self._part(None, NO_LINK))
            )
            self._database.execute(
                "INSERT INTO joined_rows VALUES (?, ?, ?, ?)",
                (entry.id, position, number, data),
            )
            record = self._rewrite(entry.id, position, data, part)
            settled += [record] * (part["_detail_error"] != WAITING)
        return settled

    def add_page(self, entry: Entry, page: FetchedPage, template: str | None) -> CrawledPage:
        """With the whole records of the rows that link to it."""
        read = page.reading.extraction or Extraction()
        if page.ok and self._has_led_back(entry, page):
            page = dataclasses.replace(page, outcome="no_details", reason=LED_BACK)
        elif page.ok and not read.records and (self._has_required or read.errors):
            page = dataclasses.replace(page, outcome="no_details", reason=read.reason)
        crawled = self._state.page_store.add(entry, page, template)
        error = (
            None if page.ok else f"{page.outcome}: {page.reason}" if page.reason else page.outcome
        )
        part = self._part(page.url, error, *read.records[: page.ok])
        self._database.execute(
            "INSERT OR REPLACE INTO details VALUES (?, ?)", (entry.id, json.dumps(part))
        )
        rows = self._database.execute(
            "SELECT page, position, data FROM joined_rows WHERE detail = ? ORDER BY page, position",
            (entry.id,),
        ).fetchall()
        records = [self._rewrite(number, position, data, part) for number, position, data in rows]
        return dataclasses.replace(crawled, records=records)

    def _has_led_back(self, entry: Entry, page: FetchedPage) -> bool:
        """As a shop does for what it no longer sells. The list's values are not the row's."""
        there = Request(canonical_url(page.response.landed_at or entry.url))
        is_listed = "SELECT 1 FROM urls WHERE key = ?"
        return has_moved(entry, page) and bool(self._database.value(is_listed, key_of(there.key)))

    def _way_to(
        self, entry: Entry, mark: RowMark, row: Record, page: FetchedPage
    ) -> Request | None:
        """A row with no link may unfold, or open a dialog, on its list's page."""
        if url := self._link_of(mark, row, page):
            return Request(url)
        if mark.unfolds_by and entry.request.is_plain and not self._link_field:
            return Request(entry.url, steps=(Step("unfold", mark.unfolds_by),))
        return None

    def _link_of(self, mark: RowMark, row: Record, page: FetchedPage) -> str | None:
        url = mark.links.get(self._link_field) if self._link_field else mark.link
        value = row.get(self._link_field or "")
        if not url and isinstance(value, str) and value.startswith("/"):
            url = join_url(page.response.landed_at or page.url, value)
        if not (url and WEB_ADDRESS.match(url)):
            return None
        if canonical_links([url]) == canonical_links([page.response.landed_at or page.url]):
            return canonical_url(url, keep_fragment=True)  # only that tells it from the list
        return next(iter(canonical_links([url])), None)

    def _queue(self, entry: Entry, page: FetchedPage, request: Request) -> tuple[int, Record]:
        url = request.url
        shown = page.links.redacted.get(url) if request.is_plain else entry.redacted
        found = Entry(request, entry.depth + 1, redacted=shown, is_detail=True)
        refusal = (
            "unsafe_link" if url in page.links.unsafe else self._state.admission.refusal(found)
        )
        self._state.frontier.add(found, refusal)
        number, refusal, part = self._database.execute(
            "SELECT id, reason, data FROM urls LEFT JOIN details ON page = id AND state = 'done'"
            " WHERE key = ?",
            (key_of(found.key),),
        ).fetchone()
        error = REFUSED.get(refusal, f"its page is not visited: {refusal}") if refusal else WAITING
        if part:
            return number, json.loads(part)
        return number, self._part(self._state.redactor.url(shown or url), error)

    def _part(self, url: str | None, error: str | None, read: Record | None = None) -> Record:
        """What a row's page adds to it."""
        under, read = self._details.under, read or {}
        values = values_of(read) or {
            name: [] if not error and field.default == [] else None
            for name, field in self._details.of_pages.model_fields.items()
        }
        audit = {name: read[name] for name in ("_confidence", "_doubts") if name in read}
        own = {under: None if error else values} if under else values
        return own | audit | {"_detail_url": url, "_detail_error": error}

    def _rewrite(self, page: int, position: int, data: str, part: Record) -> Record:
        row = json.loads(data)
        both = row | part
        values = {name: both[name] for name in self._details.whole.model_fields if name in both}
        record = values | {name: both[name] for name in ("_url", "_detail_url", "_detail_error")}
        record |= both
        if "_confidence" in row and "_confidence" in part:
            record["_confidence"] = min(row["_confidence"], part["_confidence"])
        if "_doubts" in record:
            record["_doubts"] = row.get("_doubts", []) + part.get("_doubts", [])
        self._database.execute(
            "UPDATE records SET data = ? WHERE page = ? AND position = ?",
            (json.dumps(record), page, position),
        )
        return record
