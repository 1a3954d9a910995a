"""Links that no word or class calls a pager, but whose address counts on from the page's own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl

from yosoi_browser.page.dom import Element

MOST_LINKS_ONWARD = 2  # the next page and the last; categories and star ratings are more


class CountingLink(NamedTuple):
    anchor: Element
    url: str
    step: int
    """By how much its number is higher than the page's."""
    is_first: bool
    """Whether the page has no such number. It then counts as 0 or as 1."""

    @property
    def may_count_pages(self) -> bool:
        return self.step == 1 or (self.is_first and self.step == 2)


def counting_links(page_url: str, links: Iterable[tuple[Element, str]]) -> Iterator[CountingLink]:
    """For each number in the address that only a pager would raise, the least step."""
    place, numbers = _parts(page_url)
    onward: dict[str, list[CountingLink]] = defaultdict(list)
    for anchor, url in links:
        its_place, its_numbers = _parts(url)
        changed = {name for name, _ in numbers.items() ^ its_numbers.items()}
        if its_place != place or len(changed) != 1:
            continue
        [name] = changed
        before, after = numbers.get(name, "0"), its_numbers.get(name, "")
        if re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{before} {after}") and int(after) > int(before):
            link = CountingLink(anchor, url, int(after) - int(before), name not in numbers)
            onward[name].append(link)
    for found in onward.values():
        # A link to "1" from a page with no number may be a link to that very page.
        later = [link for link in found if not (link.is_first and link.step == 1)]
        nearest = [link for link in later if link.may_count_pages] or found
        if len({link.url for link in later}) <= MOST_LINKS_ONWARD:
            yield min(nearest, key=lambda link: link.step)


def _parts(url: str) -> tuple[str, dict[str, str]]:
    place, _, query = url.rpartition("?") if "?" in url else (url, "", "")
    return place, dict(parse_qsl(query))
