"""Whether a new crawl shows a site that is out of order, although it answers with status 200."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.packing import unpacked_fingerprint
from yosoi_browser.differences.crawls import are_many, has_been_emptied, has_lost_its_template
from yosoi_browser.net.routes import route_segments

PAGES = (
    "SELECT urls.key, given, pages.url, line, data FROM pages JOIN urls USING (id)"
    " LEFT JOIN fingerprints ON fingerprints.id = fingerprint"
)


class _Visit(NamedTuple):
    key: bytes
    is_given: bool
    url: str
    line: str
    fingerprint: bytes | None

    def fact(self, name: str) -> str:
        return json.loads(self.line).get(name) or ""

    @property
    def skeleton(self) -> frozenset[str]:
        return unpacked_fingerprint(self.fingerprint).skeleton if self.fingerprint else frozenset()

    @property
    def went_home(self) -> bool:
        return bool(route_segments(self.url)) and not route_segments(self.fact("final_url"))


def outage_of(old: CrawlDatabase, new: CrawlDatabase) -> str | None:
    """The evidence in a phrase, or None if `new` may be taken for the site as it is."""
    pages = sent_home = start_pages = emptied = 0
    texts_before: dict[str, set[str]] = defaultdict(set)
    for before, now in _pairs(old, new):
        pages += 1
        start_pages += now.is_given
        if now.fact("outcome") not in ("ok", "duplicate"):
            continue
        if now.went_home and not before.went_home:
            sent_home += 1
        elif now.fingerprint:
            is_lost = has_lost_its_template(before.skeleton, now.skeleton)
            lost = "template" if is_lost else "headline" if _has_new_headline(before, now) else None
            if now.is_given and lost and not _leads_on(new, now.url):
                if _leads_on(old, before.url):
                    return f"{now.url} has lost its {lost} and all its links"
                if is_lost and has_been_emptied(before.skeleton, now.skeleton):
                    emptied += 1
            text, text_before = now.fact("text_digest"), before.fact("text_digest")
            if text and text != text_before and (text_before or is_lost):
                texts_before[text].add(text_before or before.url)
    alike = max(map(len, texts_before.values()), default=0)
    if are_many(emptied, start_pages):
        return f"{emptied:,} start page(s) have lost their template and most of their content"
    if are_many(sent_home, pages):
        return f"{sent_home:,} of {pages:,} page(s) now lead to the home page"
    if alike > 1 and are_many(alike, pages):
        return f"{alike:,} of {pages:,} pages now show one and the same text"
    return None


def _has_new_headline(before: _Visit, now: _Visit) -> bool:
    """A notice may stand in the site's own frame. A list that has become empty keeps its name."""
    old, new = before.fact("headline_digest"), now.fact("headline_digest")
    return bool(old and new) and old != new


def _pairs(old: CrawlDatabase, new: CrawlDatabase) -> Iterator[tuple[_Visit, _Visit]]:
    """The pages that came through before, each with what came now."""
    for now in map(_Visit._make, new.execute(PAGES)):
        query = f"{PAGES} WHERE urls.key = ? AND outcome = 'ok'"
        if before := old.execute(query, (now.key,)).fetchone():
            yield _Visit._make(before), now


def _leads_on(database: CrawlDatabase, url: str) -> bool:
    """Whether a page that came through was found on this one. The first release did not note."""
    if not database.value("SELECT 1 FROM sqlite_master WHERE name = 'referrers'"):
        return False
    query = "SELECT 1 FROM pages JOIN referrers USING (url) WHERE referrer = ? AND outcome = 'ok'"
    return bool(database.value(query, url))
