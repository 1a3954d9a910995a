"""Whether a shortcut gave what a fresh load gives. `--debug` shows each answer."""

from collections.abc import Set
from typing import Any

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.extraction.results import values_of
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

LEAST_SHARED_STRUCTURE = 0.7
STRAYS = "a fresh load ends at an address that its route does not predict"


def difference(
    quick: FetchedPage, fresh: FetchedPage, spare_links: Set[str] = frozenset()
) -> str | None:
    found = _difference(quick, fresh, spare_links)
    logger.debug(
        "%s by %s: %s", fresh.url, quick.response.tier, found or "the same as a fresh load"
    )
    return found


def _difference(quick: FetchedPage, fresh: FetchedPage, spare_links: Set[str]) -> str | None:
    if quick.outcome == "did_not_move":
        return "the application keeps the page before"
    if not fresh.ok or not quick.reading.fingerprint or not fresh.reading.fingerprint:
        return f"it is {quick.outcome}, and a fresh load is {fresh.outcome}"
    if len(fresh.reading.screens) > 1:
        return "a button pages through more of it"
    if _values(quick) != _values(fresh):
        return f"a fresh load gives {_what_differs(quick, fresh)}"
    if quick.reading.markdown != fresh.reading.markdown:
        return "a fresh load gives other Markdown"
    here = canonical_url(fresh.response.landed_at or fresh.url)
    if canonical_url(quick.response.landed_at or quick.url) != here:
        return STRAYS
    itself = {here, canonical_url(fresh.url)}
    if links := ({*quick.links.urls} ^ {*fresh.links.urls}) - itself - spare_links:
        return f"{len(links)} links are on one side only"
    ours, theirs = quick.reading.fingerprint.skeleton, fresh.reading.fingerprint.skeleton
    # Without records, little else shows that a page is more than its empty shell.
    if not fresh.records and len(ours & theirs) < LEAST_SHARED_STRUCTURE * len(theirs):
        return "a fresh load has more structure"
    return None


def _values(page: FetchedPage) -> list[dict[str, Any]]:
    return [*map(values_of, page.records)]


def _what_differs(quick: FetchedPage, fresh: FetchedPage) -> str:
    if len(quick.records) == len(fresh.records):
        for ours, theirs in zip(quick.records, fresh.records, strict=True):
            if name := next((it for it in values_of(theirs) if ours.get(it) != theirs[it]), None):
                return f"another {name}"
    return "other records"
