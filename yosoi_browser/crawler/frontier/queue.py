"""Every URL that the crawl has met, and what became of it. Only counters are held in memory."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from yosoi_browser.crawler.frontier.yields import Yields
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.errors import CrawlError
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import domain_of
from yosoi_browser.redaction.redactor import Redactor

UNLIMITED_DEPTH = 2**31
COLUMNS = (
    "url, request, depth, given, growth, family, parent_content, scrubbed, route,"
    " list_id, is_detail"
)
KEPT_APART = "private"
"""Stands for the request of a URL that is stored redacted."""
EARLIER = "earlier"
"""The state of a URL that was done before `extract`, and that no page has led to since."""
PLACES = ", ".join("?" for _ in COLUMNS.split(","))


class Entry(NamedTuple):
    request: Request
    depth: int = 0
    given: bool = False
    """Named by the user, and so exempt from scope and traps."""
    growth: int = 0
    """How many links in a row have extended its URL, or how many pages of its list had no row."""
    family: str | None = None
    parent_content: str | None = None
    """Names the text of the page that this URL grew from."""
    redacted: str | None = None
    """The URL as it may be shown, if it holds a secret that only its browser knew."""
    route: str = ""
    """The name under which `Yields` knows its route. The URLs that the user gave have none."""
    list_id: int | None = None
    """For a later page of a list that is followed, the id of its first page."""
    is_detail: bool = False
    """Whether it is read for the rows that link to it."""
    id: int = 0

    @property
    def key(self) -> str:
        """A row's own page may be a page of the list too, and is then read twice."""
        if self.is_a_second_look:
            return f"{self.request.key} again"
        return self.request.key + " detail" * self.is_detail

    @property
    def is_a_second_look(self) -> bool:
        """Whether it is a list's first page, to be read once more."""
        return self.list_id is not None and self.depth == 0

    @property
    def url(self) -> str:
        return self.request.url


class Frontier:
    """A URL is `queued`, `taken`, `done` or `skipped`. Callers open the transactions."""

    def __init__(
        self, database: CrawlDatabase, redactor: Redactor, *, seeks_records: bool = False
    ) -> None:
        self._database, self._redactor, self._seeks_records = database, redactor, seeks_records
        self.needs_requests = True
        """False where pages are kept, so that a URL whose secrets are gone can still be taken."""
        self.yields = Yields()
        self._routes: dict[str, dict[str, None]] = {}
        """By host, the routes that may have a queued URL."""
        self._execute = database.execute
        self.queued: Counter[str] = Counter()
        """By host, with no entry for a host that has none."""
        self.requeue("state = 'taken'")

    def requeue(self, condition: str, *parameters: object) -> None:
        self._execute(
            f"UPDATE urls SET state = 'queued', reason = NULL WHERE {condition}", parameters
        )
        counts = self._execute("SELECT host, count(*) FROM urls WHERE state = 'queued' GROUP BY 1")
        self.queued, self._routes = Counter(dict(counts)), {}

    def add_given(self, requests: Iterable[Request]) -> None:
        for request in requests:
            self.add(Entry(request, given=True))

    def add(self, entry: Entry, refusal: str | None = None) -> bool:
        """Queue a URL, or note why not. Gives whether it is newly queued."""
        key = key_of(entry.key)
        if not (entry.route or entry.given):
            entry = entry._replace(route=self.yields.route_of(entry.url))
        known = self._execute(
            "SELECT id, state, depth, reason FROM urls WHERE key = ?", (key,)
        ).fetchone()
        if known is None or entry.given:  # whose secrets the command has brought anew
            entry = self._with_secrets_apart(entry)
        if known is None:
            state = "skipped" if refusal else "queued"
            self._execute(
                f"INSERT INTO urls ({COLUMNS}, key, host, state, reason)"
                f" VALUES ({PLACES}, ?, ?, ?, ?)",
                (*_row_of(entry), key, domain_of(entry.url), state, refusal),
            )
        else:
            number, state, depth, reason = known
            # These reasons depend on the way to a URL, and this is another way.
            reopens = state == "skipped" and (entry.given or reason.startswith(("max_", "trap_")))
            reopens |= state == EARLIER
            if refusal or not (reopens or (state == "queued" and entry.depth < depth)):
                return False
            entry = self._with_secrets_apart(entry)
            self._execute(
                f"UPDATE urls SET ({COLUMNS}) = ({PLACES}), state = 'queued',"
                " reason = NULL WHERE id = ?",
                (*_row_of(entry), number),
            )
            if not reopens:
                return False
        if not refusal:
            self._count_in(entry)
        return not refusal

    def _with_secrets_apart(self, entry: Entry) -> Entry:
        """If its request may hold any, that goes to the private store, and it is `redacted`."""
        shown, more = self._redactor.url(entry.redacted or entry.url), entry.request.to_json()
        if shown == entry.url and not more:
            return entry._replace(redacted=None)
        self._database.private.put(key_of(entry.key).hex(), json.dumps([entry.url, more]).encode())
        if shown == entry.url:
            return entry._replace(redacted=shown)
        route = entry.route and self.yields.route_of(shown)
        family = entry.family and self._redactor.text(entry.family)
        return entry._replace(redacted=shown, route=route, family=family)

    def _entry_of(self, row: Any) -> Entry:
        key, url, more, *rest = row
        return Entry(self._request_of(key, url, more), *rest)

    def _request_of(self, key: bytes, url: str, more: str | None) -> Request:
        if more != KEPT_APART:
            return Request.from_json(url, json.loads(more) if more else None)
        private = self._database.private
        if (kept := private.get(key.hex())) is None:
            if not self.needs_requests:
                return Request(url)
            raise CrawlError(
                f"the token of {url} was kept in {private.path}, and is no longer there;"
                " copy that file from where the crawl began, or use --fresh"
            )
        return Request.from_json(*json.loads(kept))

    def has_lost_request(self, entry: Entry) -> bool:
        query = "SELECT key FROM urls WHERE id = ? AND request = ?"
        key = self._database.value(query, entry.id, KEPT_APART)
        return bool(key) and self._database.private.get(key.hex()) is None

    def add_second_look(self, list_id: int) -> None:
        """Only if the first page is a plain URL: a form or a token is not sent twice."""
        query = "SELECT url FROM urls WHERE id = ? AND request IS NULL"
        if url := self._database.value(query, list_id):
            self.add(Entry(Request(url), list_id=list_id))

    def free_for(self, entry: Entry) -> None:
        """Let a list have a page at an address where another list has had one."""
        self._execute(
            "UPDATE urls SET key = ? WHERE key = ? AND state = 'done' AND list_id != ?",
            (key_of(f"{entry.key} before {entry.list_id}"), key_of(entry.key), entry.list_id),
        )

    def knows(self, request: Request) -> bool:
        query = "SELECT 1 FROM urls WHERE key = ?"
        return bool(self._execute(query, (key_of(request.key),)).fetchone())

    def take(self, host: str, deepest: int = UNLIMITED_DEPTH) -> Entry | None:
        """The host's next URL. It is queued again if the crawl dies with it."""
        row = self._most_promising(host) if self._seeks_records else None
        row = row or self._first("host = ? AND depth <= ?", host, deepest)
        if row is None:
            return None
        entry = self._entry_of(row)
        self.take_this(entry)
        return entry

    def take_begun(self, host: str) -> Entry | None:
        """The host's next URL, where what has been begun is to end before another list begins."""
        row = self._first("host = ? AND NOT given", host)
        if row is None:
            return self.take(host)
        entry = self._entry_of(row)
        self.take_this(entry)
        return entry

    def take_this(self, entry: Entry) -> None:
        self._count_out(domain_of(entry.url))
        self._mark(entry.id, "taken")
        self.yields.note_taken(entry.route)

    def sorted_queue(self) -> Iterator[Entry]:
        """In an order that owes nothing to when each URL was found."""
        query = f"SELECT key, {COLUMNS}, id FROM urls WHERE state = 'queued' ORDER BY depth, url"
        return map(self._entry_of, self._execute(query).fetchall())

    def _most_promising(self, host: str) -> Any:
        if host not in self._routes:
            query = "SELECT DISTINCT route FROM urls WHERE state = 'queued' AND host = ?"
            self._routes[host] = dict.fromkeys(name for (name,) in self._execute(query, (host,)))
        routes = self._routes[host]
        while routes:
            route = "" if "" in routes else self.yields.best(routes)
            if row := self._first("host = ? AND route = ?", host, route):
                return row
            del routes[route]
        return None

    def _first(self, condition: str, *parameters: object) -> Any:
        """Breadth first."""
        return self._execute(
            f"SELECT key, {COLUMNS}, id FROM urls"
            f" WHERE state = 'queued' AND {condition} ORDER BY depth, id LIMIT 1",
            parameters,
        ).fetchone()

    def put_back(self, entry: Entry) -> None:
        self._mark(entry.id, "queued")
        self._count_in(entry)

    def skip(self, entry: Entry, reason: str) -> None:
        self._mark(entry.id, "skipped", reason)

    def finish(self, entry: Entry) -> None:
        self._mark(entry.id, "done")

    def cover(self, url: str, shown: str) -> None:
        """Note that a redirect has led to `url`, which therefore needs no visit of its own."""
        self.add(Entry(Request(url), redacted=shown), "reached_by_redirect")
        changed = self._execute(
            "UPDATE urls SET state = 'skipped', reason = 'reached_by_redirect'"
            " WHERE key = ? AND state = 'queued' AND NOT given",
            (key_of(url),),
        )
        if changed.rowcount:
            self._count_out(domain_of(url))

    def taken(self) -> int:
        return int(self._database.value("SELECT count(*) FROM urls WHERE state = 'taken'"))

    def skips(self) -> Counter[str]:
        rows = self._execute("SELECT reason, count(*) FROM urls WHERE state = 'skipped' GROUP BY 1")
        return Counter(dict(rows))

    def _mark(self, number: int, state: str, reason: str | None = None) -> None:
        self._execute("UPDATE urls SET state = ?, reason = ? WHERE id = ?", (state, reason, number))

    def _count_in(self, entry: Entry) -> None:
        host = domain_of(entry.url)
        self.queued[host] += 1
        if host in self._routes:
            self._routes[host].setdefault(entry.route)

    def _count_out(self, host: str) -> None:
        self.queued[host] -= 1
        if self.queued[host] <= 0:
            del self.queued[host]
            self._routes.pop(host, None)


def _row_of(entry: Entry) -> tuple[object, ...]:
    """The values of `COLUMNS`."""
    return entry.redacted or entry.url, entry.redacted and KEPT_APART, *entry[1:-1]
