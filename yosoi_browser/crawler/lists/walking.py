"""Committing a list's page: its new rows, and the step to its next page."""

import dataclasses
import json
from collections import Counter

from yosoi_browser.contract.following import Details
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import EARLIER, Entry
from yosoi_browser.crawler.lists.clicked_rows import with_clicked_links
from yosoi_browser.crawler.lists.endings import NOT_THE_NEXT_PAGE, STATES_MORE
from yosoi_browser.crawler.lists.joining import Join
from yosoi_browser.crawler.lists.next_links import ranked_links
from yosoi_browser.crawler.lists.shifts import Shifts
from yosoi_browser.crawler.lists.trials import Trials
from yosoi_browser.crawler.lists.turns import Turns
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.crawler.storage.history import newest_url, store_referrer
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.extraction.results import Extraction, values_of
from yosoi_browser.net.list_addresses import without_position
from yosoi_browser.net.request import Request
from yosoi_browser.outcomes import ListEnding

# One page may have lost all its rows to a filter or a deletion, in the middle of the list.
MAX_BARREN_PAGES = 2


class ListWalk:
    def __init__(self, state: CrawlState, details: Details | None) -> None:
        self._state, self._database = state, state.database
        self._join = Join(state, details) if details else None
        self._trials = Trials(state.database)
        self._shifts = Shifts(state.database)
        self.turns = Turns(state.database)

    def add(self, entry: Entry, page: FetchedPage, template: str | None) -> CrawledPage:
        """Call it inside the page's transaction."""
        if entry.is_detail and self._join:
            return self._join.add_page(entry, page, template)
        store, newest = self._state.page_store, newest_url(self._database)
        if self._trials.has_failed(entry, page):
            self._state.frontier.skip(entry, NOT_THE_NEXT_PAGE)
            if spare := self._trials.spare_for(entry):
                self._queue_spare(entry, spare)
            return CrawledPage(url=page.url, outcome="duplicate", reason="it brought no new rows")
        if error := page.links.way_on.error:
            page = page.with_links(broke_off=error)
        if not page.ok:
            return store.add(entry, page, template)
        read = page.reading.extraction and with_clicked_links(
            page.reading.extraction, page.links.trial_clicks
        )
        new = read and self._new_rows(entry, page, read)
        crawled = store.add(entry, page.with_reading(extraction=new), template)
        if read and new and not entry.is_a_second_look:
            store.count("dropped", "repeated", len(read.records) - len(new.records))
        ending = self._ending(entry, page, is_barren=bool(new and not new.records))
        rows = len(new.records) + len(new.errors) if new else 0
        total = page.links.way_on.total if read and ROOT in read.fields else None
        self._database.execute(
            "INSERT OR REPLACE INTO list_pages VALUES (?, ?, ?, ?)", (entry.id, rows, total, ending)
        )
        if self._join and new:
            crawled = dataclasses.replace(crawled, records=self._join.add_rows(entry, page, new))
        store_referrer(self._database, page.url, since=newest)
        return crawled

    def _ending(self, entry: Entry, page: FetchedPage, *, is_barren: bool) -> str | None:
        """None if the list goes on, with a page that is now queued."""
        if entry.is_a_second_look:
            return "last_page"
        ending = self._lead_on(entry, page, is_barren=is_barren)
        if page.links.way_on.states_more and ending not in ("failed", "max_next"):
            return STATES_MORE
        if ending == "last_page" and entry.list_id and self._shifts.has_shifted(entry):
            self._state.frontier.add_second_look(entry.list_id)
        return ending

    def _queue_spare(self, failed: Entry, url: str) -> None:
        found = failed._replace(request=Request(url), redacted=None, route="", id=0)
        if self._state.frontier.add(found, self._state.admission.refusal(found)):
            self._trials.go_on_with(found)

    def _new_rows(self, entry: Entry, page: FetchedPage, read: Extraction) -> Extraction:
        """Rows that one page shows twice are two rows. On a later page they are the same again."""
        new, times = [], Counter[str]()
        here = page.response.landed_at or entry.url
        links = [mark.link and without_position(mark.link, here) for mark in read.rows]
        has_a_new_link = self._shifts.note(entry, links)
        rows = zip(read.records_as_read, read.rows, links, strict=True)
        for index, (record, mark, link) in enumerate(rows):
            if entry.is_a_second_look and not has_a_new_link[index]:
                continue
            text = mark.text and mark.text.removeprefix(mark.position)
            row = json.dumps([entry.list_id or entry.id, values_of(record), link, text])
            times[row] += 1
            key = key_of(f"{row} {times[row]}")
            note = "INSERT OR IGNORE INTO rows_met VALUES (?, ?)"
            if self._database.execute(note, (key, entry.id)).rowcount:
                new.append(index)
        is_all_old = read.records and not new
        return read.with_records(
            [read.records[index] for index in new],
            [read.records_as_read[index] for index in new],
            rows=tuple(read.rows[index] for index in new),
            reason="its rows were all on earlier pages" if is_all_old else read.reason,
        )

    def _has_led_on_before(self, entry: Entry) -> bool:
        """Then the page that it led to is the next again. A kept link may have lost its token."""
        following = "id > ? AND list_id = ? AND depth = ?"  # pages that were only tried, too
        place = entry.id, entry.list_id or entry.id, entry.depth + 1
        self._state.frontier.requeue(f"{following} AND state = ?", *place, EARLIER)
        return bool(self._database.value(f"SELECT 1 FROM urls WHERE {following}", *place))

    def _lead_on(self, entry: Entry, page: FetchedPage, *, is_barren: bool) -> ListEnding | None:
        if self._state.is_read_again and self._has_led_on_before(entry):
            return None
        rows = page.reading.extraction.rows if page.reading.extraction else ()
        links = [it for it in page.links.way_on.links if not (is_barren and it.aside)]
        if not self._trials.may_begin(entry, page):
            links = [link for link in links if not link.is_trial]
        ranked = [] if page.links.clicked_to else ranked_links(links, rows)
        link = next(iter(ranked), None)
        url = link.url if link else page.links.clicked_to
        if not entry.list_id:
            self.turns.note_list(entry, link)
        if is_barren and page.reading.extraction and page.reading.extraction.errors:
            is_barren = page.reading.content == entry.parent_content
        barren = entry.growth + 1 if is_barren else 0
        if url is None and (page.links.broke_off or page.links.ran_out_of_clicks):
            return "failed" if page.links.broke_off else "max_next"
        if url is None:
            return "no_new_rows" if barren else "last_page"
        if barren >= MAX_BARREN_PAGES:
            return "no_new_rows"
        found = Entry(
            Request(url),
            entry.depth + 1,
            growth=barren,
            parent_content=page.reading.content,
            redacted=page.links.redacted.get(url),
            list_id=entry.list_id or entry.id,
        )
        refusal = (
            "unsafe_link" if url in page.links.unsafe else self._state.admission.refusal(found)
        )
        if self.turns.shares_a_pager(entry):
            self._state.frontier.free_for(found)
        is_new = self._state.frontier.add(found, refusal)
        if is_new and link and link.is_trial:
            spares = [other.url for other in ranked[1:] if self._may_be_stored(other.url, page)]
            self._trials.begin(found, page, spares)
        return None if is_new or refusal else "known_page"

    def _may_be_stored(self, url: str, page: FetchedPage) -> bool:
        has_a_secret = url in page.links.redacted or self._state.redactor.url(url) != url
        return not (has_a_secret or url in page.links.unsafe)
