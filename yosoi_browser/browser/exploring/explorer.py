"""Where a page's rows, cards and buttons lead: a few are clicked, and the rest are derived."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import anyio

from yosoi_browser.browser.exploring.url_rules import Facts, UrlRule
from yosoi_browser.browser.exploring.words import CONTROL_WORDS
from yosoi_browser.browser.steps.controls import script
from yosoi_browser.browser.tab import Tab
from yosoi_browser.errors import BrowserCrashedError, CaptureError
from yosoi_browser.net.request import Request
from yosoi_browser.net.routes import section_of
from yosoi_browser.net.steps import Step
from yosoi_browser.net.urls import origin_of
from yosoi_browser.page.links import ITEM_ROUTE, WEB_ADDRESS, canonical_links
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

MAX_CLICKED_ONE_BY_ONE = 6
"""A larger group is sampled first."""
MAX_SAMPLES = 6
PAGES_TO_GIVE_UP = 2
PAGES_TO_TRUST = 3
TIMEOUTS_FOR_A_PAGE = 10
TELLING_GROWTH = 40  # characters
MAX_REMEMBERED = 20_000
LONGEST_NAME = 200
"""Where script_links.js cuts the text that names an element."""


class ScriptLink(NamedTuple):
    """An element that may lead somewhere, as script_links.js lists it."""

    kind: str
    name: str
    is_in_menu: bool
    reads_as_change: bool
    facts: Facts
    screen: int
    """How many clicks on "next" come before it."""


class Destination(NamedTuple):
    url: str | None = None
    is_unknown: bool = False
    """Whether there is more behind the control, with no URL to be had for it."""


class ClickResult(NamedTuple):
    kind: str
    text: str
    """Of the element, or of the row that it is a button of."""
    url: str | None


@dataclass
class KindMemory:
    samples: list[tuple[Facts, str]] = field(default_factory=list)
    barren_pages: int = 0
    is_unknown: bool = False


@dataclass
class LinkMemory:
    """What the pages so far have taught, so that a site's menu is not clicked on every page."""

    kinds: dict[object, KindMemory] = field(default_factory=lambda: defaultdict(KindMemory))
    seen: dict[str, Counter[Destination]] = field(default_factory=lambda: defaultdict(Counter))


class Explorer:
    """For one page, with the screens that its "next" button shows."""

    _tab: Tab

    def __init__(
        self, request: Request, memory: LinkMemory, delay: float, timeout: float, menus: bool = True
    ) -> None:
        self._wants_menus = menus
        self._request, self._memory, self._delay = request, memory, delay
        self._give_up_at = anyio.current_time() + TIMEOUTS_FOR_A_PAGE * timeout
        self._met: set[tuple[str, str]] = set()
        self._out_of_reach: set[tuple[str, str]] = set()
        """What a fresh load does not show, such as the rows that scrolling added."""
        self._is_covered = False
        """Whether a click has opened something that the browser's history cannot close."""
        self._plain_links: list[str] = []
        self.waiting: list[ScriptLink] = []
        self.urls: list[str] = []
        self.results: list[ClickResult] = []
        self.unfollowed = 0

    async def look(self, tab: Tab, page: PageCapture, screen: int = 0) -> None:
        """Note what could be clicked on `page`, which is showing. This only reads."""
        links = [ScriptLink(**it, screen=screen) for it in await tab.evaluate(_call("list")) or ()]
        links = [link for link in links if self._wants_menus or not link.is_in_menu]
        self.waiting += [link for link in links if link[:2] not in self._met]
        self._met.update(link[:2] for link in links)
        self._is_covered = False
        self._plain_links += page.links if links else ()

    async def follow(self, tab: Tab) -> None:
        """After a click, the tab's page can no longer write, and has to be loaded again."""
        for remembered in (self._memory.kinds, self._memory.seen):
            if len(remembered) > MAX_REMEMBERED:
                remembered.clear()
        groups = defaultdict(list)
        for link in self.waiting:
            groups[link.kind].append(link)
        self._tab, self.waiting = tab, []
        known = set(canonical_links(self._plain_links)) if groups else set()
        found = [it for group in groups.values() for it in await self._follow_kind(group, known)]
        urls = [one.url for one in found if one.url and WEB_ADDRESS.match(one.url)]
        self.urls += canonical_links(urls)
        self.urls += (url for url in urls if ITEM_ROUTE.fullmatch(f"#{url.partition('#')[2]}"))
        self.unfollowed += sum(it.is_unknown for it in found)

    async def _follow_kind(self, group: list[ScriptLink], known: set[str]) -> list[Destination]:
        memory = self._memory.kinds[section_of(self._request.url), group[0].kind]
        if memory.barren_pages >= PAGES_TO_GIVE_UP and not memory.samples:
            return [Destination(is_unknown=memory.is_unknown)] * len(group)
        rule = UrlRule.learnt_from(memory.samples)
        derived = [(rule and rule.url_of(link.facts)) or "" for link in group]
        if all(derived) and set(canonical_links(derived)) <= known:
            return []  # the rows have links of their own
        is_sampled = not group[0].is_in_menu and len(group) > MAX_CLICKED_ONE_BY_ONE
        clickable = [place for place, link in enumerate(group) if not link.reads_as_change]
        first = clickable and (
            _samples_of(group, clickable, has_rule=bool(rule)) if is_sampled else clickable
        )
        found = {place: await self._destination(group[place]) for place in first}
        samples = [(group[place].facts, it.url) for place, it in found.items() if it.url]
        if not samples:
            memory.barren_pages += 1
            memory.is_unknown = any(it.is_unknown for it in found.values())
            return [found.get(n, Destination(None, memory.is_unknown)) for n in range(len(group))]
        rule = UrlRule.learnt_from([*memory.samples, *samples])
        memory.samples = [*(memory.samples if rule else ()), *samples][-MAX_SAMPLES:]
        for place, link in enumerate(group):
            if place not in found:
                rule = rule or UrlRule.learnt_from(samples[-MAX_SAMPLES:])
                url = rule and rule.url_of(link.facts)
                is_new = url and Destination(url) not in found.values()
                found[place] = Destination(url) if is_new else await self._destination(link)
                if not is_new and (url := found[place].url):
                    samples.append((link.facts, url))
                    rule = None
        rule = rule or UrlRule.learnt_from(samples[-MAX_SAMPLES:])
        for place, link in enumerate(group):
            url = rule.url_of(link.facts) if rule and link[:2] in self._out_of_reach else None
            if url and Destination(url) not in found.values():
                found[place] = Destination(url)
        self.results += (
            ClickResult(group[place].kind, group[place].name.rpartition(" ")[0], it.url)
            for place, it in found.items()
        )
        return [*found.values()]

    async def _destination(self, link: ScriptLink) -> Destination:
        if link.reads_as_change:
            return Destination(is_unknown=True)
        key = json.dumps([origin_of(self._request.url), link.kind, link.name, link.facts])
        seen = self._memory.seen[key]
        if len(seen) == 1 and seen.total() >= (PAGES_TO_TRUST - link.is_in_menu):
            return next(iter(seen))
        if anyio.current_time() > self._give_up_at:
            return Destination(is_unknown=True)
        try:
            destination = await self._click(link)
        except BrowserCrashedError:
            raise
        except CaptureError as error:
            logger.debug("a trial click failed: %s", error)
            return Destination(is_unknown=True)
        logger.debug("%r leads to %s", link.name, destination.url or "no URL")
        # A menu's entry for the page that is showing leads nowhere, but only here.
        if destination.url or not link.is_in_menu:
            seen[destination] += 1
        return destination

    async def _click(self, link: ScriptLink) -> Destination:
        await anyio.sleep(self._delay)
        if self._is_covered or not await self._try_click(link):
            if not self._request.is_plain:  # its form or its steps may change something
                return Destination(is_unknown=True)
            await self._tab.load(replace(self._request, steps=(Step("next"),) * link.screen))
            self._is_covered = False
            if not await self._try_click(link):
                self._out_of_reach.add(link[:2])
                return Destination(is_unknown=True)
        await self._tab.settle()
        refusals = self._tab.refused_writes
        result = await self._tab.evaluate(_call("undo"))
        if result is None:
            return Destination(is_unknown=True)
        if result["has_moved"]:
            await self._tab.settle()
        did_more = result["was_refused"] or refusals or result["growth"] > TELLING_GROWTH
        # A row that opens over its list may only rewrite the address, as a filter does. That is
        # the row's own page, but to a crawl of the whole site it is the same list once more.
        has_opened = not self._wants_menus and result["growth"] > TELLING_GROWTH
        if has_opened and result["rewritten"] and not result["url"]:
            self._is_covered = True
            return Destination(result["rewritten"])
        return Destination(result["url"], not result["url"] and bool(did_more))

    async def _try_click(self, link: ScriptLink) -> bool:
        return await self._tab.forbid_writes() and bool(
            await self._tab.evaluate(_call("click", [link.kind, link.name]))
        )


def _samples_of(group: list[ScriptLink], places: list[int], *, has_rule: bool) -> list[int]:
    """The first, the last, and the one whose name is hardest to spell in a URL."""
    shown = [n for n in places if group[n].screen == group[places[0]].screen]
    oddest = max(shown[1:-1] or shown, key=lambda n: sum(not c.isalnum() for c in group[n].name))
    return shown[-1:] if has_rule else [*dict.fromkeys([shown[0], oddest, shown[-1]])]


def _call(function: str, argument: Any = None) -> str:
    return f"{_script()}.{function}({json.dumps(argument)})"


@cache
def _script() -> str:
    source = files(__package__).joinpath("script_links.js").read_text("utf-8")
    return f"(\n{source})({script('controls')}, {json.dumps(CONTROL_WORDS)}, getEventListeners)"
