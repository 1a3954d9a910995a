"""The templates that two crawls do not share, and what the others have lost and gained.

Templates are matched by their pages, since two crawls need not group them alike. A page is
compared with itself, so what follows its content cancels out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from yosoi_browser.differences.crawl_health import CrawlHealth
from yosoi_browser.differences.crawls import ChangeKind, Reach, SeenCrawl
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.net.routes import ID, Route

# A few pages such as /about and /login may have been grouped only for being thin.
MAX_PAGES_OF_A_LOOSE_GROUP = 12


@dataclass(frozen=True)
class TemplateChange:
    change: ChangeKind
    pattern: str
    lost: list[str]
    gained: list[str]
    pages: list[str] = field(repr=False)
    """Their paths, in the old crawl unless the template is new."""
    faults: dict[str, list[str]] = field(default_factory=dict)
    """How its health has got worse, each with the paths of the pages that show it."""

    def to_json(self) -> dict[str, Any]:
        shown = {name: getattr(self, name) for name in ("change", "pattern", "lost", "gained")}
        shown["faults"] = list(self.faults)
        return shown | {"pages": len(self.pages), "example": self.pages[0]}


def template_changes(old: SeenCrawl, new: SeenCrawl, ignored: Ignored) -> list[TemplateChange]:
    ours, theirs = _pages_by_template(old), _pages_by_template(new)
    changes, health = [], CrawlHealth(old, new)
    for template, pages in ours.items():
        for pattern, group in _routes_of(old, template, pages):
            paired = _paired(new, group, _namesakes(new, theirs, pattern, old))
            faults = health.faults(paired)
            faults = {fault: faults[fault] for fault in ignored.others(faults)}
            pairs = Counter(_comparable(old, new, paired))
            lost = ignored.others(_usually_lost(pairs))
            gained = ignored.others(
                _usually_lost(Counter({(b, a): n for (a, b), n in pairs.items()}))
            )
            if lost or gained or faults:
                changes.append(TemplateChange("changed", pattern, lost, gained, group, faults))
    for pattern, pages in _vanished(old, ours, new, theirs):
        changes.append(
            TemplateChange("removed", pattern, _own_phrases(old, pages, ours), [], pages)
        )
    for pattern, pages in _vanished(new, theirs, old, ours):
        changes.append(
            TemplateChange("added", pattern, [], _own_phrases(new, pages, theirs), pages)
        )
    return [change for change in changes if not ignored.covers_name(change.pattern)]


def _pages_by_template(crawl: SeenCrawl) -> dict[str, list[str]]:
    pages = defaultdict(list)
    for address, page in crawl.pages.items():
        if page.template:
            pages[page.template].append(address)
    return pages


def _routes_of(
    crawl: SeenCrawl, template: str, pages: list[str]
) -> Iterator[tuple[str, list[str]]]:
    patterns = crawl.patterns.get(template) or [template]
    by_depth = {_depth(pattern): pattern for pattern in reversed(patterns)}
    groups = defaultdict(list)
    for address in pages:
        pattern = by_depth.get(_depth(address), patterns[0])
        is_loose = pattern == f"/{ID}" and len(pages) <= MAX_PAGES_OF_A_LOOSE_GROUP
        controls = crawl.inventories.get(address, Inventory()).controls if is_loose else None
        groups[pattern, controls].append(address)
    for (pattern, controls), group in groups.items():
        yield group[0] if controls is not None and len(group) == 1 else pattern, group


def _depth(path: str) -> int:
    return sum(map(bool, path.partition("?")[0].split("/")))


def _namesakes(
    crawl: SeenCrawl, pages: dict[str, list[str]], pattern: str, other: SeenCrawl
) -> Iterator[str]:
    """The pages that only `crawl` has, of its templates on this pattern."""
    named = (template for template in pages if pattern in crawl.patterns.get(template, ()))
    return (it for template in named for it in pages[template] if not _is_read(other, it))


def _is_read(crawl: SeenCrawl, address: str) -> bool:
    return address in crawl.pages and crawl.pages[address].state == "ok"


def _paired(new: SeenCrawl, pages: list[str], namesakes: Iterable[str]) -> list[tuple[str, str]]:
    """Two samples of a site may share no page of a template. Then others stand for them."""
    shared = [(page, page) for page in pages if _is_read(new, page)]
    return shared or list(zip(pages, namesakes, strict=False))


def _comparable(
    old: SeenCrawl, new: SeenCrawl, pairs: Iterable[tuple[str, str]]
) -> Iterator[tuple[Inventory, Inventory]]:
    for ours, theirs in pairs:
        before, now = old.pages[ours], new.pages[theirs]
        if (
            ours in old.inventories
            and theirs in new.inventories
            and before.is_partial == now.is_partial
        ):
            one, other = old.inventories[ours], new.inventories[theirs]
            if (before.tier == "http") != (now.tier == "http"):  # scripts have run on only one
                one = one._replace(controls=None)
            yield one.as_far_as(other), other.as_far_as(one)


def _usually_lost(pairs: Counter[tuple[Inventory, Inventory]]) -> list[str]:
    """What most of the pages had, and most of those have lost. One item that is sold out is news
    about that item."""
    had, lost, known = Counter[str](), Counter[str](), Counter[int]()
    part_of: dict[str, int] = {}
    for (old, new), count in pairs.items():
        lost.update(dict.fromkeys(old.lost_in(new), count))
        for part, phrases in enumerate(old.parts):
            known[part] += count * (phrases is not None)
            had.update(dict.fromkeys(phrases or (), count))
            part_of |= dict.fromkeys(phrases or (), part)
    usual = (it for it in lost if 2 * had[it] >= known[part_of[it]] and 2 * lost[it] > had[it])
    return sorted(usual, key=lambda phrase: (part_of[phrase], phrase))


def _vanished(
    old: SeenCrawl, ours: dict[str, list[str]], new: SeenCrawl, theirs: dict[str, list[str]]
) -> Iterator[tuple[str, list[str]]]:
    reach = Reach(old, new)
    left = {pattern for template in theirs for pattern in new.patterns.get(template, ())}
    for template, pages in ours.items():
        pattern = (old.patterns.get(template) or [template])[0]
        if all(map(reach.is_gone, pages)) and not _has_a_successor(pattern, left):
            yield pattern, pages


def _has_a_successor(pattern: str, patterns: set[str]) -> bool:
    """A route with one page has that page's slug in its pattern."""
    route = Route.parse(pattern)
    others = map(Route.parse, patterns)
    return any(route.covers(it) or it.covers(route) or route.joined(it) for it in others)


def _own_phrases(crawl: SeenCrawl, pages: list[str], templates: dict[str, list[str]]) -> list[str]:
    """Of a template's first page, without what every template has."""
    firsts = (crawl.inventories.get(it[0], Inventory()).phrases for it in templates.values())
    own = crawl.inventories.get(pages[0], Inventory()).phrases
    return sorted(own - own.intersection(*firsts))
