"""What a page adds to `pages.jsonl` and to the crawl's counts. No I/O."""

from typing import Any

from yosoi_browser.contract.spec import ROOT
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.differences.health import faults_of
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.pipeline.serving.more_rows import MORE_ROWS
from yosoi_browser.selectors.snapshot import CacheVerdict

# The crawl's own rules at work. They count as skips, unless the user asked for that very URL.
REFUSALS = ("robots", "off_site", "excluded", "unsafe_link", "private_address", "not_recorded")
HARMLESS = ("not_html", "duplicate")


def failure_name(page: FetchedPage, outcome: str) -> str | None:
    if outcome == "ok":
        return "list_broke_off" if page.links.broke_off else None
    return f"http_{page.response.status}" if outcome == "http_error" else outcome


def lost_records(entry: Entry, extraction: Extraction) -> list[dict[str, Any]]:
    """Those that broke the contract. A page that could not be read at all has lost one."""
    unread = extraction.unread_fields()
    is_an_empty_list = ROOT in extraction.fields and ROOT not in unread
    is_unread = extraction.fits and unread and not (extraction.records or is_an_empty_list)
    # A list may end with a page past its rows, and a row's own page fails under its own name.
    if extraction.errors or not is_unread or entry.list_id or entry.is_detail:
        return extraction.dropped_records()
    return [{"_error": extraction.reason}]


def counts_of(
    crawled: CrawledPage, page: FetchedPage, extraction: Extraction, lost: int
) -> list[tuple[str, str, int]]:
    if not crawled.ok:
        return [] if crawled.failed else [("skips", crawled.outcome, 1)]
    counts = [
        ("tiers", page.response.tier, 1),
        ("dropped", "repeated", len(extraction.records) - len(crawled.records)),
        ("dropped", "invalid", lost),
        ("dropped", "not_a_record", extraction.left_out),
        (
            "doubts",
            "partial",
            page.response.partial and page.response.stop_reason != "fields_missing",
        ),
        ("doubts", "truncated", page.response.truncated),
        ("doubts", "degraded", bool(extraction.doubts())),
        ("doubts", "max_next", page.links.ran_out_of_clicks),
        ("doubts", "load_more", MORE_ROWS in extraction.warnings),
        ("doubts", "unfollowed_controls", bool(page.links.unfollowed)),
        ("doubts", "scroll_limit", page.response.stop_reason == "scroll_limit"),
        *(("doubted", name, 1) for name in _doubted_fields(extraction) if crawled.records),
        *(("redacted", name, 1) for name in extraction.redacted),
        *(("unread", name, 1) for name in extraction.unread_fields() if crawled.records),
    ]
    return [(kind, reason, int(count)) for kind, reason, count in counts if count]


def _doubted_fields(extraction: Extraction) -> list[str]:
    return [
        name
        for name, result in extraction.fields.items()
        if result.quarantined or result.verdict is CacheVerdict.DEGRADED
    ]


def page_line(crawled: CrawledPage, page: FetchedPage, extraction: Extraction) -> dict[str, Any]:
    own = None if page.response.tier == "api" else crawled.fingerprint  # that is a rendered page's
    health = page.reading.inventory.health if page.reading.inventory else None
    return {
        "url": crawled.url,
        "final_url": crawled.final_url,
        "status": crawled.status,
        "outcome": crawled.outcome,
        "reason": crawled.reason,
        "template": crawled.template,
        "tier": crawled.tier,
        "depth": crawled.depth,
        "layers": list(own.layers) if own else [],
        "endpoints": list(crawled.endpoints),
        "stop_reason": page.response.stop_reason,
        "partial": page.response.partial,
        "truncated": page.response.truncated,
        "unfollowed_controls": page.links.unfollowed,
        "text_digest": page.reading.content or None,
        "headline_digest": page.reading.headline or None,
        "records": len(crawled.records),
        "fits": extraction.fits and bool(extraction.fields),
        "fields": {name: _verdict(result) for name, result in extraction.fields.items()},
        "heals": [heal.model_dump() for heal in extraction.heals],
        "errors": list(extraction.errors),
        "redacted": list(extraction.redacted),
        "faults": faults_of(health) if health else [],
    }


def _verdict(result: FieldResult) -> dict[str, Any]:
    return result.model_dump(mode="json", exclude={"attempts", "candidates"})
