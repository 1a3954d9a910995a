"""Asking a site politely: robots.txt first, then in turn, and again if it may help."""

import contextlib
import dataclasses
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import Fetcher, PageJob
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.politeness import robots
from yosoi_browser.crawler.politeness.pacing import Host, Pacer
from yosoi_browser.crawler.politeness.robots import DISALLOWED, RobotsRules
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.failed_calls import LONGEST_PAUSE
from yosoi_browser.net.request import Request
from yosoi_browser.net.routes import Section, section_of
from yosoi_browser.net.urls import domain_of, origin_of
from yosoi_browser.pipeline.retries import Try, back_off
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

Result = TypeVar("Result", FetchedPage, Exchange)

LONGEST_SILENT_PAUSE = 10
LONGEST_FIRST_PAUSE = 10
MAX_PAUSES_IN_A_ROW = 10
CRASH_RETRIES = 3
MAX_FUTILE_RELOADS = 3
UNREACHABLE_ROBOTS_SECONDS = 60
MAX_REMEMBERED_ORIGINS = 1000
MAX_ORIGINS_ON_THE_WAY = 8
ENDLESS = "its redirects lead to ever new hosts"


class HostAwayError(Exception):
    """The host has asked for a longer pause than a crawl sits out."""


class PoliteFetcher:
    def __init__(
        self,
        fetcher: Fetcher,
        pacer: Pacer,
        options: CrawlOptions,
        count_retry: Callable[[str], None],
        longest_pause: float = LONGEST_PAUSE,
    ) -> None:
        self._longest_pause = longest_pause
        self._fetcher = fetcher
        self._pacer = pacer
        self._options = options
        self._count_retry = count_retry
        self._robots: dict[str, tuple[float, RobotsRules | Exchange]] = {}
        self._robots_locks: dict[str, anyio.Lock] = defaultdict(anyio.Lock)
        self._leads_to: dict[str, list[str]] = {}
        """For each origin, the last few that it has redirected to."""
        self._after_a_crash = anyio.Lock()
        self._futile_reloads: Counter[Section] = Counter()
        self.hosts_away: set[str] = set()

    async def robots_for(self, url: str) -> RobotsRules | Exchange:
        """The rules of the origin, or the answer that left them unknown."""
        origin = origin_of(url)
        if self._robots.get(origin, (0,))[0] < time.monotonic():
            async with self._robots_locks[origin]:
                if self._robots.get(origin, (0,))[0] < time.monotonic():
                    await self._read_robots(origin)
        return self._robots[origin][1]

    async def fetch(self, job: PageJob) -> FetchedPage:
        """A page that leads to an origin whose rules are new is loaded again with them."""
        if self._options.ignore_robots:
            return await self._fetch(job)
        origin = origin_of(job.url)
        known = self._fresh_rules(self._leads_to.get(origin, []))
        for _ in range(MAX_ORIGINS_ON_THE_WAY):
            page = await self._fetch(dataclasses.replace(job, robots_elsewhere=known))
            if not (target := page.response.stopped_before):
                return page
            rules = await self._rules_on_the_way(target)
            if isinstance(rules, Exchange):
                return page if page.ok else refused_page(page.url, rules)
            known[origin_of(target)] = rules
            self._leads_to[origin] = [*known][-MAX_ORIGINS_ON_THE_WAY:]
            if not rules.allows(target):
                return page
        return FetchedPage(page.url, "too_many_redirects", ENDLESS)

    async def download(self, url: str, max_bytes: int) -> Exchange:
        """A file, if robots.txt allows it and each redirect on the way to it."""
        if self._options.ignore_robots:
            return await self._download(url, max_bytes)
        known: dict[str, RobotsRules] = {}
        target = url
        for _ in range(MAX_ORIGINS_ON_THE_WAY):
            rules = await self._rules_on_the_way(target)
            if isinstance(rules, Exchange) or not rules.allows(target):
                refused = refused_page("", rules)
                return Exchange.failed(Request(url), refused.outcome, refused.reason or "")
            known[origin_of(target)] = rules
            answer = await self._download(url, max_bytes, known)
            if answer.outcome != "robots":
                return answer
            target = answer.request.url
        return Exchange.failed(Request(url), "too_many_redirects", ENDLESS)

    def _fresh_rules(self, origins: list[str]) -> dict[str, RobotsRules]:
        kept = ((origin, *self._robots[origin]) for origin in origins if origin in self._robots)
        return {
            origin: rules
            for origin, until, rules in kept
            if isinstance(rules, RobotsRules) and until > time.monotonic()
        }

    async def _rules_on_the_way(self, url: str) -> RobotsRules | Exchange:
        """A page of another host cannot stay queued for this one: it would be taken again."""
        try:
            return await self.robots_for(url)
        except HostAwayError:
            reason = f"{domain_of(url)} has asked for a long pause; try later"
            return Exchange.failed(Request(url), "robots_unreachable", reason)

    async def _fetch(self, job: PageJob) -> FetchedPage:
        # When plain HTTP fails, the fresh load that follows is the retry.
        retries = 0 if job.mode in ("http", "api", "revalidation") else self._options.retries
        page = await self._ask(job.url, lambda end: self._fetcher.fetch(job, end), retries)
        if retries and page.ok and page.response.tier == "browser" and _lacks_an_answer(page):
            return await self._reload(dataclasses.replace(job, mode="browser"), page)
        return page

    async def _download(self, url: str, max_bytes: int, *rules: robots.RulesByOrigin) -> Exchange:
        retries = self._options.retries
        return await self._ask(
            url, lambda _: self._fetcher.download(url, max_bytes, *rules), retries
        )

    async def _reload(self, job: PageJob, first: FetchedPage) -> FetchedPage:
        """Try once more for a whole page, unless that keeps coming to nothing on this route."""
        name = section_of(job.url)
        if self._futile_reloads[name] >= MAX_FUTILE_RELOADS:
            return first
        self._futile_reloads[name] += 1
        self._count_retry("request_failed")
        await anyio.sleep(back_off(0))
        second = await self._ask(job.url, lambda end: self._fetcher.fetch(job, end), 0)
        if not second.ok or _lacks_an_answer(second):
            return first
        del self._futile_reloads[name]
        return second.with_reading(thumbnail=second.reading.thumbnail or first.reading.thumbnail)

    async def _read_robots(self, origin: str) -> None:
        answer = await self._download(f"{origin}/robots.txt", robots.MAX_BYTES)
        if answer.status:
            rules = RobotsRules.from_answer(answer.status, answer.body)
        else:
            rules = RobotsRules() if answer.outcome == "too_many_redirects" else None
        host = self._pacer.host_of(origin)
        if rules and rules.delay > host.delay and not self._options.ignore_robots:
            logger.warning("%s/robots.txt asks for %g s between pages", origin, rules.delay)
            if rules.delay > LONGEST_PAUSE:
                logger.warning("that is too long to wait; see --ignore-robots and --delay")
                self.hosts_away.add(domain_of(origin))
                raise HostAwayError
            host.delay = rules.delay
            host.pause(min(rules.delay, LONGEST_FIRST_PAUSE))
        if len(self._robots) >= MAX_REMEMBERED_ORIGINS:
            del self._robots[next(iter(self._robots))]
        lasts = robots.FRESH_SECONDS if rules else UNREACHABLE_ROBOTS_SECONDS
        self._robots[origin] = time.monotonic() + lasts, rules or answer

    async def _ask(
        self, url: str, request: Callable[[Callable[[], None]], Awaitable[Result]], most: int
    ) -> Result:
        host, retries, crashes = self._pacer.host_of(url), 0, 0
        while True:
            # One suspect at a time, so that a page that kills the browser takes no other with it.
            alone = self._after_a_crash if crashes else contextlib.nullcontext()
            async with alone, self._pacer.turn(host, url) as end_turn:
                if domain_of(url) in self.hosts_away:
                    raise HostAwayError
                result = await request(end_turn)
                tried = _try_of(result)
                if tried.is_throttled:
                    self._pause(url, host, tried, retries)
                else:
                    host.pauses_in_a_row = 0
            if result.outcome == "crashed" and crashes < CRASH_RETRIES:
                crashes += 1
                self._count_retry("crashed")
                continue
            if retries >= tried.retries(most):
                return result
            self._count_retry(tried.name)
            await anyio.sleep(back_off(retries))
            retries += 1

    def _pause(self, url: str, host: Host, tried: Try, retries: int) -> None:
        seconds = tried.pause(retries)
        if (
            tried.retry_after
            and tried.outcome != "ok"
            and host.ready_at <= time.monotonic() + host.spacing
        ):
            host.pauses_in_a_row += 1
        if seconds > LONGEST_SILENT_PAUSE:
            logger.warning("%s asks for a pause of %.0f s", domain_of(url), seconds)
        if seconds > self._longest_pause or host.pauses_in_a_row > MAX_PAUSES_IN_A_ROW:
            self.hosts_away.add(domain_of(url))
            raise HostAwayError
        host.pause(seconds)


def refused_page(shown: str, rules: RobotsRules | Exchange) -> FetchedPage:
    """The result for a URL that `rules` disallow, or whose rules could not be had.

    `shown` is that URL, redacted.
    """
    if isinstance(rules, RobotsRules):
        return FetchedPage(shown, "robots", DISALLOWED)
    if not rules.status:
        return FetchedPage(shown, rules.outcome, rules.reason)
    reason = (
        f"robots.txt answered {rules.status}, which forbids the whole site for now;"
        " try later, or use --ignore-robots"
    )
    return FetchedPage(shown, "robots_unreachable", reason)


def _try_of(result: FetchedPage | Exchange) -> Try:
    if isinstance(result, Exchange):
        return Try(result.outcome, result.status, result.retry_after)
    response = result.response
    return Try(result.outcome, response.status, response.retry_after, response.is_throttled)


def _lacks_an_answer(page: FetchedPage) -> bool:
    return page.response.stop_reason == "request_failed"
