"""Committing a page: its line, records, fingerprint and done mark, all or nothing."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry, Frontier
from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.kept_pages import keep_page
from yosoi_browser.crawler.storage.keys import key_of, unique_key
from yosoi_browser.crawler.storage.markdown_files import store_markdown
from yosoi_browser.crawler.storage.packing import packed
from yosoi_browser.crawler.storage.page_lines import (
    HARMLESS,
    REFUSALS,
    counts_of,
    failure_name,
    lost_records,
    page_line,
)
from yosoi_browser.crawler.storage.views import repeats_a_page_above
from yosoi_browser.extraction.results import Extraction, values_of
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.request import Request
from yosoi_browser.net.routes import ID, Route
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.page.outcome import is_login_route

NO_EXTRACTION = Extraction()
MAX_SIBLINGS_SEARCHED = 500


class PageStore:
    def __init__(
        self,
        database: CrawlDatabase,
        frontier: Frontier,
        summary: CrawlSummary,
        unique: Sequence[str],
        *,
        is_scrape: bool = False,
    ) -> None:
        """In a scrape every page is asked for, so none is a duplicate or a harmless download."""
        self._is_scrape = is_scrape
        self._database = database
        self._frontier = frontier
        self._summary = summary
        self._unique = unique
        self._corrections: set[int] = set()
        self.recount()
        for route, *counts in database.execute(
            "SELECT route, count(*), sum(id IN (SELECT page FROM records))"
            " FROM pages JOIN urls USING (id) GROUP BY route"
        ):
            frontier.yields.note_read(route, *counts)

    def recount(self) -> None:
        summary, database = self._summary, self._database
        summary.pages = database.value("SELECT count(*) FROM pages")
        summary.records = database.value("SELECT count(*) FROM records")
        for kind in (
            "tiers",
            "skips",
            "retries",
            "dropped",
            "doubts",
            "redacted",
            "unread",
            "doubted",
        ):
            rows = database.execute("SELECT reason, count FROM counts WHERE kind = ?", (kind,))
            setattr(summary, kind, +Counter(dict(rows)))
        failures = "SELECT failure, count(*) FROM pages WHERE failure IS NOT NULL GROUP BY 1"
        summary.failures = Counter(dict(database.execute(failures)))

    def reopen_failures(self, outcome: str = "%") -> None:
        """Queue the failed pages again, and those behind a login. Call it inside a transaction."""
        self._reopen("(failure IS NOT NULL OR outcome = 'login_wall') AND outcome LIKE ?", outcome)

    def reopen_cut_lists(self) -> None:
        """Queue the pages again on which `max_next` ran out. Call it inside a transaction."""
        self._reopen("id IN (SELECT page FROM list_pages WHERE ending = 'max_next')")

    def _reopen(self, condition: str, *parameters: object) -> None:
        """With all that the pages gave: a list that broke off has rows."""
        database = self._database
        numbers = f"(SELECT id FROM pages WHERE {condition})"
        for (counted,) in database.execute(
            f"SELECT counted FROM pages WHERE counted IS NOT NULL AND ({condition})", parameters
        ).fetchall():
            for kind, reason, count in json.loads(counted):
                self.count(kind, reason, -count)
        self._frontier.requeue(f"id IN {numbers}", *parameters)
        for table in ("records", "rejected", "rows_met", "joined_rows"):
            database.execute(f"DELETE FROM {table} WHERE page IN {numbers}", parameters)
        database.execute(f"DELETE FROM pages WHERE {condition}", parameters)
        database.execute("DELETE FROM list_pages WHERE page NOT IN (SELECT id FROM pages)")
        self.recount()

    def reopen_misread(self, url: str, selector_set: str | None) -> set[str]:
        """Queue the pages again that were read as `url` was. Gives their routes.

        Call it inside a transaction.
        """
        database = self._database
        rows = database.execute(
            "SELECT id, route, counted FROM pages JOIN urls USING (id) WHERE outcome = 'ok'"
            " AND counted IS NOT NULL AND selector_set IS ?1"
            " AND id NOT IN (SELECT page FROM list_pages)"
            " AND (is_detail OR id IN (SELECT page FROM records) OR route IN"
            " (SELECT route FROM pages JOIN urls USING (id) WHERE pages.url = ?2))",
            (selector_set, url),
        ).fetchall()
        for number, _, counted in rows:
            for kind, reason, count in json.loads(counted):
                self.count(kind, reason, -count)
            for table in ("records", "rejected"):
                database.execute(f"DELETE FROM {table} WHERE page = ?", (number,))
            database.execute("DELETE FROM pages WHERE id = ?", (number,))
            self._corrections.add(number)
        database.execute("DELETE FROM pages WHERE outcome = 'no_details'")
        self._frontier.requeue("state = 'done' AND id NOT IN (SELECT id FROM pages)")
        self.count("retries", "corrected", len(rows))
        self.recount()
        return {route for _, route, _ in rows}

    def expect_corrections(self) -> None:
        """Every page that has been given out is going to be read again."""
        rows = self._database.execute("SELECT id FROM pages")
        self._corrections.update(number for (number,) in rows)

    def drop_late_repeats(self) -> None:
        """Of the pages that repeat the item above them: the record of one that was read first, and
        the loss of one that repeats only a part. Call it inside a transaction."""
        database = self._database
        for number in self._repeating_pages("records"):
            database.execute("DELETE FROM records WHERE page = ?", (number,))
            database.execute(
                "UPDATE pages SET line = json_set(line, '$.records', 0) WHERE id = ?", (number,)
            )
            self._count_for(number, "dropped", "repeated", 1)
            self._summary.records -= 1
        for number in self._repeating_pages("rejected"):
            was_counted = database.value("SELECT is_sure FROM rejected WHERE page = ?", number)
            database.execute("DELETE FROM rejected WHERE page = ?", (number,))
            self._count_for(number, "dropped", "invalid", -was_counted)
            self._count_for(number, "dropped", "repeated", 1)
        self._summary.dropped = +self._summary.dropped

    def fail_early_walls(self) -> None:
        """Of the login walls that were met before their route proved to be open. Call it inside a
        transaction."""
        database = self._database
        for number, url, route in database.execute(
            "SELECT id, urls.url, route FROM pages JOIN urls USING (id)"
            " WHERE outcome = 'login_wall' AND failure IS NULL"
        ).fetchall():
            if self._is_like_pages_that_came(url, route):
                database.execute("UPDATE pages SET failure = outcome WHERE id = ?", (number,))
                self._count_for(number, "skips", "login_wall", -1)
                self._summary.failures["login_wall"] += 1
        self._summary.skips = +self._summary.skips

    def _repeating_pages(self, table: Literal["records", "rejected"]) -> list[int]:
        rows = self._database.execute(
            f"SELECT id, urls.url, data FROM {table} JOIN urls ON id = page WHERE NOT given"
            " AND list_id IS NULL AND NOT is_detail GROUP BY id HAVING count(*) = 1"
        )
        return [
            number
            for number, url, data in rows
            if repeats_a_page_above(self._database, Entry(Request(url)), [json.loads(data)])
        ]

    def _count_for(self, page: int, kind: str, reason: str, count: int) -> None:
        """Noted with the page, so that it is taken back if the page is read again."""
        self.count(kind, reason, count)
        self._database.execute(
            "UPDATE pages SET counted = json_insert(counted, '$[#]', json(?)) WHERE id = ?",
            (json.dumps([kind, reason, count]), page),
        )

    def count(self, kind: str, reason: str, count: int = 1) -> None:
        if count:
            self._database.execute(
                "INSERT INTO counts VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET count = count + excluded.count",
                (kind, reason, count),
            )
            getattr(self._summary, kind)[reason] += count

    def add(
        self, entry: Entry, page: FetchedPage, template: str | None, is_claimed: bool = True
    ) -> CrawledPage:
        """Call it inside the transaction that also admits the page's links.

        Unless its URL `is_claimed` by the contract, a page with no record may be of another kind,
        and only the crawl's templates can tell whether anything was lost there.
        """
        outcome, reason = page.outcome, page.reason
        is_asked_for = self._is_scrape or entry.is_detail
        identity = self._identity(entry, page) if page.ok and not is_asked_for else None
        twin = identity and self._database.value(
            "SELECT url FROM pages WHERE identity = ?", identity
        )
        if twin:
            outcome, reason, identity = "duplicate", f"it leads to the same page as {twin}", None
        ok = outcome == "ok"
        extraction = page.reading.extraction if page.reading.extraction and ok else NO_EXTRACTION
        is_harmless = not is_asked_for and self._is_harmless(entry, page, outcome)
        failure = None if is_harmless else failure_name(page, outcome)
        if ok and page.links.broke_off:
            reason = f"the list broke off: {page.links.broke_off}"
        now = page.response.fetched_at or datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        crawled = CrawledPage(
            url=page.url,
            outcome=outcome,
            reason=reason or extraction.reason,
            failed=failure is not None,
            final_url=page.response.final_url,
            status=page.response.status,
            tier=page.response.tier,
            depth=entry.depth,
            template=template if ok else None,
            records=self._add_records(entry, extraction, template, now),
            fields=extraction.fields,
            heals=extraction.heals,
            fingerprint=page.reading.fingerprint if ok else None,
            endpoints=tuple(page.response.endpoints or ()),
            capture=page.capture,
            is_correction=entry.id in self._corrections,
        )
        self._corrections.discard(entry.id)
        is_sure = is_claimed or bool(extraction.records)
        lost = lost_records(entry, extraction)
        counted = counts_of(crawled, page, extraction, len(lost) if is_sure else 0)
        line = json.dumps(page_line(crawled, page, extraction))
        fingerprint = self._add_fingerprint(crawled.fingerprint) if crawled.fingerprint else None
        served = extraction.selector_set, json.dumps(counted)
        self._database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (entry.id, page.url, outcome, failure, identity, fingerprint, line, *served),
        )
        keep_page(self._database, entry.id, page, fingerprint, now)
        for position, rejected in enumerate(lost):
            self._database.execute(
                "INSERT INTO rejected VALUES (?, ?, ?, ?)",
                (entry.id, position, is_sure, json.dumps(rejected | {"_url": page.url})),
            )
        if ok and page.reading.thumbnail:
            self._database.execute(
                "INSERT OR REPLACE INTO thumbnails VALUES (?, ?)",
                (entry.id, page.reading.thumbnail),
            )
        if ok and page.reading.markdown is not None:
            store_markdown(
                self._database, entry.id, page.reading.markdown, page.reading.markdown_notes
            )
        self._frontier.finish(entry)
        self._frontier.yields.note_read(entry.route, 1, bool(crawled.records))
        self._summary.pages += 1
        self._summary.records += 0 if entry.is_detail else len(crawled.records)
        self._summary.heals += len(extraction.heals)
        self._summary.failures.update(filter(None, [failure]))
        for count in counted:
            self.count(*count)
        return crawled

    def _is_harmless(self, entry: Entry, page: FetchedPage, outcome: str) -> bool:
        """A link to the account's pages is no loss. A wall before pages like the others is one,
        and so is one before items that the user has signed in for."""
        if outcome == "login_wall" and not (entry.given or entry.list_id):
            is_in_an_account = page.response.offers_sign_out is not None
            if (
                is_in_an_account
                and ID in Route.of(entry.url).segments
                and not is_login_route(entry.url)
            ):
                return False
            return not self._is_like_pages_that_came(entry.url, entry.route)
        return outcome in HARMLESS or (outcome in REFUSALS and not entry.given)

    def _is_like_pages_that_came(self, url: str, route: str) -> bool:
        """Whether its siblings give records or, in a crawl that is after none, come through.

        The crawl's `route` is coarse, and may have the account's pages beside the items.
        """
        if is_login_route(url) or not Route.of(url).section.says_what:
            return False
        came = self._database.execute(
            "SELECT urls.url FROM pages JOIN urls USING (id) WHERE outcome = 'ok' AND route = ?"
            " AND (NOT ? OR id IN (SELECT page FROM records)) LIMIT ?",
            (route, bool(self._database.recall("contract")), MAX_SIBLINGS_SEARCHED),
        )
        return _siblings_of(url) in {_siblings_of(other) for (other,) in came}

    def _identity(self, entry: Entry, page: FetchedPage) -> bytes:
        """Where the page is, and what it gave: some applications give every page one URL."""
        true_address = page.response.true_address if page.records else None
        landed_at = true_address or page.response.landed_at or entry.url
        # A link's fragment may be a mere anchor, which the same record shows.
        is_its_own = entry.given or entry.is_detail or not page.records
        has_own_fragment = is_its_own and "#" in entry.url
        place = canonical_url(landed_at, keep_fragment=has_own_fragment)
        return key_of(place + entry.request.variant + json.dumps([*map(values_of, page.records)]))

    def _add_records(
        self, entry: Entry, extraction: Extraction, template: str | None, now: str
    ) -> list[dict[str, Any]]:
        if entry.is_detail:  # its values go into the records of its rows
            return extraction.records
        if repeats_a_page_above(self._database, entry, extraction.records):
            return []
        kept = []
        pairs = zip(extraction.records, extraction.records_as_read, strict=True)
        for position, (record, as_read) in enumerate(pairs):
            key = unique_key(as_read, self._unique)
            record = record | {"_template": template, "_fetched_at": now}
            added = self._database.execute(
                "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT (unique_key) DO NOTHING",
                (entry.id, position, key, json.dumps(record)),
            )
            if added.rowcount:
                kept.append(record)
        return kept

    def _add_fingerprint(self, fingerprint: PageFingerprint) -> int:
        """Pages of one template mostly have the very same fingerprint, which is stored once."""
        key, data = packed(fingerprint)
        number: int | None = self._database.value("SELECT id FROM fingerprints WHERE key = ?", key)
        if number is None:
            query = "INSERT INTO fingerprints (key, data) VALUES (?, ?)"
            number = self._database.execute(query, (key, data)).lastrowid or 0
        return number


def _siblings_of(url: str) -> str:
    return Route.of(url).with_slug_open.siblings.pattern
