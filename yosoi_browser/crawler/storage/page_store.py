"""Committing a page: its line, records, fingerprint and done mark, all or nothing."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from yosoi_browser.crawler.frontier.queue import Entry, Frontier
from yosoi_browser.crawler.jobs import FetchedPage
from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of, unique_key
from yosoi_browser.crawler.storage.markdown_files import store_markdown
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.urls import canonical_url

# The crawl's own rules at work. They count as skips, unless the user asked for that very URL.
REFUSALS = ("robots", "off_site", "excluded", "unsafe_link", "private_address", "not_recorded")
HARMLESS = ("ok", "not_html", "duplicate")
NO_EXTRACTION = Extraction()


class PageStore:
    def __init__(
        self,
        database: CrawlDatabase,
        frontier: Frontier,
        summary: CrawlSummary,
        unique: Sequence[str],
    ) -> None:
        self._database = database
        self._frontier = frontier
        self._summary = summary
        self._unique = unique
        self.recount()

    def recount(self) -> None:
        summary, database = self._summary, self._database
        summary.pages = database.value("SELECT count(*) FROM pages")
        summary.records = database.value("SELECT count(*) FROM records")
        for kind in ("tiers", "skips", "retries", "dropped", "doubts", "redacted"):
            rows = database.execute("SELECT reason, count FROM counts WHERE kind = ?", (kind,))
            setattr(summary, kind, Counter(dict(rows)))
        failures = "SELECT failure, count(*) FROM pages WHERE failure IS NOT NULL GROUP BY 1"
        summary.failures = Counter(dict(database.execute(failures)))

    def reopen_failures(self, failure: str = "%") -> None:
        """Queue the failed pages again. Call it inside a transaction."""
        self._frontier.requeue("id IN (SELECT id FROM pages WHERE failure LIKE ?)", failure)
        self._database.execute("DELETE FROM pages WHERE failure LIKE ?", (failure,))
        self.recount()

    def count(self, kind: str, reason: str, count: int = 1) -> None:
        if count:
            self._database.execute(
                "INSERT INTO counts VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET count = count + excluded.count",
                (kind, reason, count),
            )
            getattr(self._summary, kind)[reason] += count

    def add(self, entry: Entry, page: FetchedPage, template: str | None) -> CrawledPage:
        """Call it inside the transaction that also admits the page's links."""
        outcome, reason = page.outcome, page.reason
        identity = self._identity(entry, page) if page.ok else None
        twin = identity and self._database.value(
            "SELECT url FROM pages WHERE identity = ?", identity
        )
        if twin:
            outcome, reason, identity = "duplicate", f"it leads to the same page as {twin}", None
        ok = outcome == "ok"
        extraction = page.extraction if page.extraction and ok else NO_EXTRACTION
        failed = outcome not in HARMLESS and (entry.given or outcome not in REFUSALS)
        failure = (
            (f"http_{page.status}" if outcome == "http_error" else outcome) if failed else None
        )
        crawled = CrawledPage(
            url=page.url,
            outcome=outcome,
            reason=reason or extraction.reason,
            failed=failed,
            final_url=page.final_url,
            status=page.status,
            tier=page.tier,
            depth=entry.depth,
            template=template if ok else None,
            records=self._add_records(entry, extraction, template),
            fields=extraction.fields,
            heals=extraction.heals,
            fingerprint=page.fingerprint if ok else None,
            endpoints=tuple(page.endpoints or ()),
            capture=page.screens[0].capture if page.screens else None,
        )
        line = json.dumps(_line(crawled, page, extraction))
        fingerprint = crawled.fingerprint and self._add_fingerprint(crawled.fingerprint)
        self._database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)",
            (entry.id, page.url, outcome, failure, identity, fingerprint, line),
        )
        if ok and page.thumbnail:
            self._database.execute(
                "INSERT INTO thumbnails VALUES (?, ?)", (entry.id, page.thumbnail)
            )
        if ok and page.markdown is not None:
            store_markdown(self._database, entry.id, page.markdown)
        self._frontier.finish(entry)
        self._count_page(crawled, page, extraction, failure)
        return crawled

    def _count_page(
        self, crawled: CrawledPage, page: FetchedPage, extraction: Extraction, failure: str | None
    ) -> None:
        self._summary.pages += 1
        self._summary.records += len(crawled.records)
        self._summary.heals += len(extraction.heals)
        if failure:
            self._summary.failures[failure] += 1
        elif not crawled.ok:
            self.count("skips", crawled.outcome)
        else:
            self.count("tiers", page.tier)
            self.count("dropped", "repeated", len(extraction.records) - len(crawled.records))
            self.count("dropped", "invalid", len(extraction.errors))
            self.count("doubts", "partial", page.partial and page.stop_reason != "fields_missing")
            self.count("doubts", "truncated", page.truncated)
            self.count("doubts", "degraded", bool(extraction.doubts()))
            self.count("doubts", "max_next", page.ran_out_of_clicks)
            self.count("doubts", "unfollowed_controls", bool(page.unfollowed))
            for name in extraction.redacted:
                self.count("redacted", name)

    def _identity(self, entry: Entry, page: FetchedPage) -> bytes:
        """Where the page ended up, and what it gave: some applications rewrite every URL alike."""
        landed_at = page.landed_at or entry.url
        place = canonical_url(landed_at, keep_fragment=entry.given and "#" in entry.url)
        return key_of(
            place + entry.request.variant + json.dumps([_values(record) for record in page.records])
        )

    def _add_records(
        self, entry: Entry, extraction: Extraction, template: str | None
    ) -> list[dict[str, Any]]:
        kept = []
        pairs = zip(extraction.records, extraction.records_as_read, strict=True)
        for position, (record, as_read) in enumerate(pairs):
            key = unique_key(as_read, self._unique)
            record = record | {"_template": template}
            added = self._database.execute(
                "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT (unique_key) DO NOTHING",
                (entry.id, position, key, json.dumps(record)),
            )
            if added.rowcount:
                kept.append(record)
        return kept

    def _add_fingerprint(self, fingerprint: PageFingerprint) -> int:
        """Pages of one template mostly have the very same fingerprint, which is stored once."""
        key, data = _packed(fingerprint)
        number: int | None = self._database.value("SELECT id FROM fingerprints WHERE key = ?", key)
        if number is None:
            query = "INSERT INTO fingerprints (key, data) VALUES (?, ?)"
            number = self._database.execute(query, (key, data)).lastrowid or 0
        return number


@lru_cache(maxsize=64)
def _packed(fingerprint: PageFingerprint) -> tuple[bytes, bytes]:
    text = json.dumps(fingerprint.to_json())
    return key_of(text), zlib.compress(text.encode(), 1)


def stored_fingerprints(
    database: CrawlDatabase, most: int = -1
) -> Iterator[tuple[str, PageFingerprint]]:
    """The URL and fingerprint of each page that came through."""
    rows = database.execute(
        "SELECT url, data FROM pages JOIN fingerprints ON fingerprints.id = fingerprint"
        " ORDER BY pages.id LIMIT ?",
        (most,),
    )
    return ((url, _unpacked(data)) for url, data in rows)


@lru_cache(maxsize=64)
def _unpacked(data: bytes) -> PageFingerprint:
    return PageFingerprint.from_json(json.loads(zlib.decompress(data)))


def _values(record: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in ("_url", "_template")}


def _line(crawled: CrawledPage, page: FetchedPage, extraction: Extraction) -> dict[str, Any]:
    return {
        "url": crawled.url,
        "final_url": crawled.final_url,
        "status": crawled.status,
        "outcome": crawled.outcome,
        "reason": crawled.reason,
        "template": crawled.template,
        "tier": crawled.tier,
        "depth": crawled.depth,
        "layers": list(crawled.fingerprint.layers) if crawled.fingerprint else [],
        "endpoints": list(crawled.endpoints),
        "stop_reason": page.stop_reason,
        "partial": page.partial,
        "truncated": page.truncated,
        "unfollowed_controls": page.unfollowed,
        "records": len(crawled.records),
        "fits": extraction.fits and bool(extraction.fields),
        "fields": {name: _verdict(result) for name, result in extraction.fields.items()},
        "heals": [heal.model_dump() for heal in extraction.heals],
        "errors": list(extraction.errors),
        "redacted": list(extraction.redacted),
    }


def _verdict(result: FieldResult) -> dict[str, Any]:
    return result.model_dump(mode="json", exclude={"attempts", "candidates"})
