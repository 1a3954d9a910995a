"""What a crawl has seen, and whether a page that a later one lacks is gone or was only missed."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from sys import intern
from typing import Any, Literal, NamedTuple, TypeAlias

from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.net.routes import Route, Segments

ChangeKind: TypeAlias = Literal["added", "changed", "removed"]
GONE_STATUSES = (404, 410)
# The site has answered, and no longer has this page at this address.
GONE_OUTCOMES = ("not_found", "sent_home", "not_html", "duplicate", "reached_by_redirect")


class SeenPage(NamedTuple):
    state: Literal["ok", "gone", "failed", "skipped"]
    template: str | None = None
    tier: str = ""
    is_partial: bool = False
    faults: int = 0
    """How many of its records could not be read."""
    records: int = 0
    is_redirected: bool = False
    is_sent_home: bool = False

    @classmethod
    def of(cls, line: Mapping[str, Any]) -> "SeenPage":
        """From a line of `pages.jsonl`."""
        outcome = line["outcome"]
        if outcome != "ok":
            is_gone = outcome in GONE_OUTCOMES or line.get("status") in GONE_STATUSES
            state: Literal["gone", "failed"] = "gone" if is_gone else "failed"
            return cls(
                state, is_redirected=outcome == "duplicate", is_sent_home=outcome == "sent_home"
            )
        is_late = line.get("partial") and line.get("stop_reason") != "fields_missing"
        records, verdicts = line.get("records", 0), line.get("fields", {}).values()
        is_unread = (
            line.get("fits")
            and not records
            and any(verdict.get("verdict") == "STALE" for verdict in verdicts)
        )
        faults = len(line.get("errors", ())) or int(bool(is_unread))
        is_partial = bool(is_late or line.get("truncated"))
        return cls(
            "ok", line.get("template"), intern(line.get("tier", "")), is_partial, faults, records
        )

    @classmethod
    def skipped(cls, reason: str) -> "SeenPage":
        is_redirected = reason in GONE_OUTCOMES
        return cls("gone" if is_redirected else "skipped", is_redirected=is_redirected)


@dataclass
class SeenCrawl:
    """Pages are known by their addresses without the crawl's own host and port."""

    pages: dict[str, SeenPage] = field(default_factory=dict)
    patterns: dict[str, list[str]] = field(default_factory=dict)
    """Of each template."""
    inventories: dict[str, Inventory] = field(default_factory=dict)
    referrers: dict[str, str] = field(default_factory=dict)
    """The page on which each was first found."""
    given: set[str] = field(default_factory=set)
    is_finished: bool = True
    """False if URLs are left in its queue."""
    has_sitemaps: bool = False


class Reach:
    """What `new` can say about the pages of `old`."""

    def __init__(self, old: SeenCrawl, new: SeenCrawl) -> None:
        self._old, self._new = old, _without_ended_sessions(new)

    def is_known(self, address: str) -> bool:
        """Whether the page was read whole, or is gone: then what it no longer gives was removed."""
        page = self._new.pages.get(address)
        if page is None:
            return self._is_unlinked(address)
        before = self._old.pages.get(address, SeenPage("ok"))
        if page.state == "ok" and before.records and _section(address) in self._silent_sections:
            return False
        return self._shows_its_links(address) and page.faults <= before.faults

    def is_gone(self, address: str) -> bool:
        page = self._new.pages.get(address)
        return page.state == "gone" if page else self._is_unlinked(address)

    def may_have_moved_on(self, address: str) -> bool:
        """Whether a row of this list may now be on one of its pages that was not read."""
        return not self._new.is_finished or _section(address) in self._unread_lists

    def _shows_its_links(self, address: str) -> bool:
        page, before = self._new.pages[address], self._old.pages.get(address, SeenPage("ok"))
        return page.state == "gone" or (page.state == "ok" and page.is_partial <= before.is_partial)

    def _is_unlinked(self, address: str) -> bool:
        """Whether the way that led to a page was open, and no longer leads there."""
        old, new, met = self._old, self._new, set()
        if not new.is_finished or _section(address) in self._hidden_sections:
            return False
        while address not in new.pages and address in old.referrers and address not in met:
            met.add(address)
            address = old.referrers[address]
        if page := new.pages.get(address):  # what a broken link once led to may still be there
            return self._shows_its_links(address) and (page.state == "ok" or page.is_redirected)
        # Nothing says how it was found, so any page that was not read may lead to it.
        return (
            address not in old.given and not self._unread and new.has_sitemaps >= old.has_sitemaps
        )

    @cached_property
    def _unread(self) -> set[str]:
        old = self._old.pages
        return {
            address
            for address, page in self._new.pages.items()
            if not self._shows_its_links(address)
            and (page.state != "skipped" or old.get(address, page).state != "skipped")
        }

    @cached_property
    def _silent_sections(self) -> set[Segments]:
        """Where pages still load and none gives a record any more, a selector has broken."""
        silent, giving = Counter[Segments](), set()
        for address, page in self._new.pages.items():
            if page.records:
                giving.add(_section(address))
            elif page.state == "ok" and self._old.pages.get(address, page).records:
                silent[_section(address)] += 1
        return {section for section, count in silent.items() if count > 1} - giving

    @cached_property
    def _unread_lists(self) -> set[Segments]:
        old = self._old.pages
        return {_section(it) for it in self._unread if it not in old or old[it].records}

    @cached_property
    def _hidden_sections(self) -> set[Segments]:
        """The kinds of page that an unread page is known to list. An item may have moved there."""
        pairs = (pair for pair in self._old.referrers.items() if pair[1] in self._unread)
        return {_section(found) for found, on in pairs if _section(found) != _section(on)}


def are_many(count: int, total: int) -> bool:
    """Whether so many pages have changed at once that the site is likelier to be at fault."""
    return 0 < count == total or (count >= 2 and count >= total / 3)


def has_lost_its_template(before: Set[str], now: Set[str]) -> bool:
    """By the skeletons of one page at two times."""
    return len(before & now) < len(before) / 2


def has_been_emptied(before: Set[str], now: Set[str]) -> bool:
    """A redesign has another template too, but about as much in it."""
    return len(now) < len(before) / 2


def _without_ended_sessions(crawl: SeenCrawl) -> SeenCrawl:
    """One page that leads home has been taken off the site. Many at once have not."""
    sent_home = [address for address, page in crawl.pages.items() if page.is_sent_home]
    if not sent_home:
        return crawl
    visited = (address for address, page in crawl.pages.items() if page.state != "skipped")
    totals, counts = Counter(map(_section, visited)), Counter(map(_section, sent_home))
    failed = {
        address: SeenPage("failed")
        for address in sent_home
        if are_many(counts[_section(address)], totals[_section(address)])
    }
    return replace(crawl, pages=crawl.pages | failed)


def _section(address: str) -> Segments:
    return Route.of(address if "://" in address else f"http://site{address}").section.segments
