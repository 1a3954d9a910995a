"""Dropping what every page of a template repeats, such as a promotion or a disclaimer."""

import re
from collections.abc import Iterable, Iterator, Set
from itertools import groupby

from yosoi_browser.markdown.content.features import PRICE
from yosoi_browser.markdown.passages import heading_level, passages_of
from yosoi_browser.markdown.words import count_words

LEAST_PAGES = 3
# A shorter line is as likely to be a fact that happens to hold for all, such as "In stock".
LEAST_WORDS = 12
MAX_SHARE_DROPPED = 0.5
LEAST_WORDS_SHOWN_AGAIN = 30
CODE_OR_TABLE = re.compile(r"^[ >]*(?:- |\d+[.)] )?(?:```|\| ---)", re.MULTILINE)
LINK = re.compile(r"(?<!!)(\[[^][]+\])\([^)]*\)")


def repeated_passages(pages: Iterable[str]) -> frozenset[int]:
    """The keys of those that no page lacks. Pages that are copies of each other count as one."""
    seen: set[int] = set()
    shared: set[int] | None = None
    for markdown in pages:
        seen.add(hash(markdown))
        keys = {_key(passage) for passage in passages_of(markdown) if _may_be_chrome(passage)}
        shared = keys if shared is None else shared & keys
    return frozenset(shared if shared and len(seen) >= LEAST_PAGES else ())


def without_repeats(markdown: str, repeated: frozenset[int]) -> str:
    """A heading goes with the last of its section. A page that is mostly repeats keeps them."""
    if not repeated:
        return markdown
    kept: list[str] = []
    has_lost = False
    for passage in reversed(passages_of(markdown)):
        level = heading_level(passage)
        is_emptied = has_lost and (not kept or 0 < heading_level(kept[-1]) <= level)
        if _key(passage) in repeated:
            has_lost = True
        elif not (level > 1 and is_emptied):
            kept.append(passage)
            has_lost = False
    text = "\n\n".join(reversed(kept))
    return (
        text if count_words(text) >= (1 - MAX_SHARE_DROPPED) * count_words(markdown) else markdown
    )


def new_passages(screen: list[str], previous: list[str], seen: Set[str]) -> Iterator[str]:
    """Of a page after a click on "next": without its old start, or long runs seen before.

    A short line that comes again, such as "Verified purchase", belongs to a new row.
    """
    start = 0
    while start < min(len(screen), len(previous)) and screen[start] == previous[start]:
        start += 1
    for was_seen, group in groupby(screen[start:], seen.__contains__):
        run = [*group]
        if not was_seen or sum(map(count_words, run)) < LEAST_WORDS_SHOWN_AGAIN:
            yield from run


def _may_be_chrome(passage: str) -> bool:
    if heading_level(passage) or CODE_OR_TABLE.search(passage) or PRICE.search(passage):
        return False
    return count_words(passage) >= LEAST_WORDS or _is_a_bar(passage)


def _is_a_bar(passage: str) -> bool:
    """Whether it is only links, as "Edit, Source, History" is."""
    rest, links = LINK.subn("", passage)
    return links > 1 and not count_words(rest)


def _key(passage: str) -> int:
    """A bar is the same on every page, wherever its links lead."""
    return hash(LINK.sub(r"\1", passage) if _is_a_bar(passage) else passage)
