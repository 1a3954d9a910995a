"""What a page adds to `pages.jsonl` and to the crawl's counts. No I/O."""

from typing import Any

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.results import CrawledPage
from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.pipeline.serving.more_rows import MORE_ROWS

# The crawl's own rules at work. They count as skips, unless the user asked for that very URL.
REFUSALS = ("robots", "off_site", "excluded", "unsafe_link", "private_address", "not_recorded")
HARMLESS = ("not_html", "duplicate")


def failure_name(entry: Entry, page: FetchedPage, outcome: str) -> str | None:
    if outcome == "ok":
        return "list_broke_off" if page.links.broke_off else None
    is_harmless = outcome in HARMLESS or (outcome in REFUSALS and not entry.given)
    if is_harmless and not entry.is_detail:
        return None
    return f"http_{page.response.status}" if outcome == "http_error" else outcome


def counts_of(
    crawled: CrawledPage, page: FetchedPage, extraction: Extraction, *, is_sure: bool
) -> list[tuple[str, str, int]]:
    if not crawled.ok:
        return [] if crawled.failed else [("skips", crawled.outcome, 1)]
    counts = [
        ("tiers", page.response.tier, 1),
        ("dropped", "repeated", len(extraction.records) - len(crawled.records)),
        ("dropped", "invalid", len(extraction.errors) * is_sure),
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
        *(("redacted", name, 1) for name in extraction.redacted),
        *(("unread", name, 1) for name in extraction.unread_fields() if crawled.records),
    ]
    return [(kind, reason, int(count)) for kind, reason, count in counts if count]


def page_line(crawled: CrawledPage, page: FetchedPage, extraction: Extraction) -> dict[str, Any]:
    own = None if page.response.tier == "api" else crawled.fingerprint  # that is a rendered page's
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
        "records": len(crawled.records),
        "fits": extraction.fits and bool(extraction.fields),
        "fields": {name: _verdict(result) for name, result in extraction.fields.items()},
        "heals": [heal.model_dump() for heal in extraction.heals],
        "errors": list(extraction.errors),
        "redacted": list(extraction.redacted),
    }


def _verdict(result: FieldResult) -> dict[str, Any]:
    return result.model_dump(mode="json", exclude={"attempts", "candidates"})
