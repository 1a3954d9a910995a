"""A server may remember its visitor's current item or search, and show that at one address.

Such pages are only right if they are loaded one after another. So a host's first details and
searches go in turn, until their addresses show that each says for itself what is meant.
"""

from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.lists.next_links import NextLink
from yosoi_browser.crawler.policy.page_loads import has_moved
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.net.urls import canonical_url, domain_of

SEARCHES_WITH_NO_PAGER = 3
"""After so many, the others are taken to have none that they share."""


class Turns:
    def __init__(self, database: CrawlDatabase) -> None:
        self._database = database
        self._landings: dict[str, set[str]] = defaultdict(set)
        self._has_own_details: set[str] = set()
        self._searches_to_see: dict[str, int] = {}
        self._shares_a_pager: set[str] = set()

    def go_one_at_a_time(self, host: str) -> bool:
        if host in self._shares_a_pager or self._unseen_searches(host):
            return True
        waiting = "SELECT 1 FROM urls WHERE state IN ('queued', 'taken') AND host = ? AND is_detail"
        return host not in self._has_own_details and bool(self._database.value(waiting, host))

    def note_detail(self, entry: Entry, page: FetchedPage) -> None:
        host, landed_at = domain_of(entry.url), page.response.landed_at
        if host in self._has_own_details:
            return
        landings = self._landings[host]
        if page.ok and landed_at and has_moved(entry, page):
            landings.add(canonical_url(landed_at))
            if len(landings) == 1:
                return
        if page.ok or not landings:
            self._has_own_details.add(host)

    def note_list(self, entry: Entry, link: NextLink | None) -> None:
        """`link` leads on from the list's first page."""
        host = domain_of(entry.url)
        if not self._unseen_searches(host):
            return
        if link is None:
            self._searches_to_see[host] -= 1
        elif _says_which_search(link, entry):
            self._searches_to_see[host] = 0
        else:
            self._shares_a_pager.add(host)

    def shares_a_pager(self, entry: Entry) -> bool:
        return domain_of(entry.url) in self._shares_a_pager

    def _unseen_searches(self, host: str) -> int:
        if host not in self._searches_to_see:
            count = self._database.value(
                "SELECT count(*) FROM urls WHERE given AND state != 'done' AND host = ?"
                " AND (instr(url, '?') OR request IS NOT NULL)",
                host,
            )
            self._searches_to_see[host] = SEARCHES_WITH_NO_PAGER if count > 1 else 0
        return self._searches_to_see[host]


def _says_which_search(link: NextLink, first: Entry) -> bool:
    asked = [value for _, value in parse_qsl(urlsplit(first.url).query) if not value.isdecimal()]
    kept = {value for _, value in parse_qsl(urlsplit(link.url).query)}
    if link.is_mended:
        return False
    if asked:
        return kept.issuperset(asked)
    return first.request.is_plain or not all(map(str.isdecimal, kept))
