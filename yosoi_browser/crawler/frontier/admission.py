"""Which of a page's links join the frontier, and why the others do not."""

from collections.abc import Callable, Iterable

from yosoi_browser.crawler.fetched import FetchedPage, WaitReason
from yosoi_browser.crawler.frontier.queue import UNLIMITED_DEPTH, Entry, Frontier
from yosoi_browser.crawler.frontier.scope import Scope
from yosoi_browser.crawler.frontier.traps import Traps, family_of, grows_from, is_overgrown
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.history import newest_url, store_referrer
from yosoi_browser.net.request import Request
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page.unsafe_links import is_unsafe_url

MAX_REMEMBERED_LINKS = 20_000
REASONS_OF_OPTIONS = (
    "reason IN ('off_site', 'excluded', 'not_included', 'max_depth', 'robots', 'per_template',"
    " 'not_recorded') OR (reason LIKE 'trap%' AND ?)"
)


class Admission:
    def __init__(
        self,
        database: CrawlDatabase,
        frontier: Frontier,
        options: CrawlOptions,
        start_urls: Iterable[str],
        is_recorded: Callable[[str], bool] | None = None,
    ) -> None:
        self._database = database
        self._frontier = frontier
        self._options = options
        self._is_recorded = is_recorded
        self._deepest = UNLIMITED_DEPTH if options.max_depth is None else options.max_depth
        self._traps = Traps()
        self.details_may_leave_the_site = False
        self.follows_links = not options.paginate
        """A list's own links are admitted with its rows."""
        self._depths_met: dict[str, int] = {}
        self.scope = Scope(options, [*start_urls, *database.recall("redirected_sites", [])])

    def refusal(self, entry: Entry) -> str | None:
        """Why not to visit a URL. Asked when it is found, and again when its turn has come."""
        if entry.given:
            return None
        if refusal := self._out_of_scope(entry, entry.url):
            return refusal
        if is_unsafe_url(entry.url):
            return "unsafe_link"
        if entry.depth > self._deepest:
            return "max_depth"
        if self._is_recorded and not self._is_recorded(entry.url):
            return "not_recorded"
        if self._options.follow_traps:
            return None
        if is_overgrown(entry.url, entry.growth):
            return "trap_growing_path"
        return self._traps.refusal(entry.family)

    def _out_of_scope(self, entry: Entry, url: str) -> str | None:
        return self.scope.refusal(url, anywhere=entry.is_detail and self.details_may_leave_the_site)

    def refusal_after_redirect(self, entry: Entry, landed_at: str) -> Outcome | None:
        """A URL that the user gave may lead to another site, which then is part of the crawl."""
        if not entry.given:
            refusal = self._out_of_scope(entry, landed_at)
            return None if not refusal else "off_site" if refusal == "off_site" else "excluded"
        if not self.scope.is_on_site(landed_at):
            self.scope.add_site(landed_at)
            site = "/".join(landed_at.split("/")[:3])
            sites = self._database.recall("redirected_sites", [])
            self._database.remember("redirected_sites", [*sites, site])
        return None

    def is_new(self, entry: Entry, link: str) -> bool:
        """Whether the crawl would lose a page if `entry`'s page did not supply this link."""
        if link in self._depths_met or self.refusal(Entry(Request(link), entry.depth + 1)):
            return False
        return not self._frontier.knows(Request(link))

    def admit_links(self, entry: Entry, page: FetchedPage) -> None:
        if not self.follows_links:
            return
        newest = newest_url(self._database)
        self._admit_links(entry, page)
        store_referrer(self._database, page.url, since=newest)

    def _admit_links(self, entry: Entry, page: FetchedPage) -> None:
        parent, depth = page.response.landed_at or entry.url, entry.depth + 1
        repeats_its_parent = (
            page.reading.content == entry.parent_content and not self._options.follow_traps
        )
        led_elsewhere, new_routes, yields = False, [], self._frontier.yields
        for link in page.links.urls:
            # Most links are the site's navigation, met on every page.
            if self._depths_met.get(link, UNLIMITED_DEPTH) <= depth:
                continue
            grows = grows_from(link, parent)
            found = Entry(
                Request(link),
                depth,
                growth=entry.growth + 1 if grows else 0,
                family=family_of(link, parent),
                parent_content=page.reading.content if grows else None,
                redacted=page.links.redacted.get(link),
                route=yields.route_of(link),
            )
            refusal = "unsafe_link" if link in page.links.unsafe else self.refusal(found)
            if grows and repeats_its_parent and not found.family:
                refusal = refusal or "trap_growing_path"
            if self._frontier.add(found, refusal):
                led_elsewhere |= not found.family
                new_routes.append(found.route)
            if len(self._depths_met) >= MAX_REMEMBERED_LINKS:
                self._depths_met.clear()
            if not (refusal and refusal.startswith("trap")):
                self._depths_met[link] = depth
        yields.note_links(entry.route, new_routes)
        if entry.family and page.ok:
            is_promising = page.waits_for is WaitReason.SAMPLE and yields.gives_records(entry.route)
            self._traps.note(
                entry.family,
                page.reading.own_content,
                led_elsewhere=led_elsewhere,
                has_records=bool(page.records) or is_promising,
            )

    def reconsider_skips(self) -> None:
        """Under other options, what was skipped may be wanted."""
        options = self._options
        limits = [
            *(list(patterns) for patterns in (options.include, options.exclude)),
            *(options.max_depth, options.per_template, options.whole_domain),
            *(options.ignore_robots, options.follow_traps, self._is_recorded is None),
        ]
        if self._database.recall("limits", limits) != limits:
            self._frontier.requeue(
                f"state = 'skipped' AND ({REASONS_OF_OPTIONS})", options.follow_traps
            )
        self._database.remember("limits", limits)
