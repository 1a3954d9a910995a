"""Where a route's pages end up, when an application adds a tab or a filter to their address.

A shortcut does not run the script that does so. Its page is given the address that fresh loads
have taught, so that it counts as the same page as a fresh load would. No I/O.
"""

from dataclasses import dataclass

from yosoi_browser.browser.exploring.url_rules import UrlRule
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.recipes.answers import parts_of_url
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import canonical_url, origin_of
from yosoi_browser.redaction.redactor import Redactor

MAX_ROUTES = 1000


@dataclass
class _Habit:
    first: tuple[str, str]
    """The first URL that was loaded, and where it ended."""
    rule: UrlRule | None = None
    """Of a URL and where it ends, a line apart. None if the pages stay where they are."""
    surprise: tuple[str, str] | None = None
    """The latest load, if the rule did not foresee it."""

    def address_of(self, url: str) -> str:
        text = self.rule.url_of(parts_of_url(url)) if self.rule else None
        asked, _, settled = (text or "").partition("\n")
        return settled if asked == url else url


class SettledAddresses:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._routes: dict[tuple[str, str], _Habit] = {}

    def note(self, url: str, fresh: FetchedPage) -> None:
        """Two loads in a row that end alike make the rule. One is only a page that has moved."""
        if not (fresh.ok and fresh.response.landed_at):
            return
        asked, settled = load = canonical_url(url), canonical_url(fresh.response.landed_at)
        if len(self._routes) >= MAX_ROUTES and _route_of(asked) not in self._routes:
            return
        habit = self._routes.setdefault(_route_of(asked), _Habit(load))
        if habit.address_of(asked) == settled:
            habit.surprise = None
        elif habit.surprise and (rule := _rule_of([habit.surprise, load])):
            habit.rule, habit.surprise = rule, None
        else:
            habit.surprise = load

    def expected(self, url: str) -> str:
        asked = canonical_url(url)
        habit = self._routes.get(_route_of(asked))
        if habit is None:
            return asked
        return habit.first[1] if asked == habit.first[0] else habit.address_of(asked)

    def is_as_expected(self, url: str, page: FetchedPage) -> bool:
        return canonical_url(page.response.landed_at or url) == self.expected(url)

    def settled(self, url: str, quick: FetchedPage) -> FetchedPage:
        """A page that the shortcut itself has taken somewhere else stays there."""
        expected, reached = self.expected(url), canonical_url(quick.response.landed_at or url)
        is_on_its_way = reached == canonical_url(url) or expected.startswith(reached)
        if reached == expected or not is_on_its_way:
            return quick
        return quick.with_response(landed_at=expected, final_url=self._redactor.url(expected))


def _route_of(url: str) -> tuple[str, str]:
    return origin_of(url), Route.of(url).siblings.name


def _rule_of(loads: list[tuple[str, str]]) -> UrlRule | None:
    """None if they end at one address, as pages that are gone do."""
    if len({settled for _, settled in loads}) < len(loads):
        return None
    samples = [(parts_of_url(asked), f"{asked}\n{settled}") for asked, settled in loads]
    return UrlRule.learnt_from(samples, fewest=len(loads))
