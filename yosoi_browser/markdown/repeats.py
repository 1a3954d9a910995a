"""Dropping what every page of a template repeats, such as a promotion or a disclaimer."""

import re
from collections import Counter
from collections.abc import Iterable

from yosoi_browser.markdown.content.features import PRICE

LEAST_PAGES = 3
LEAST_SHARE = 0.9
LONGEST_LABEL = 40
# A fence, or all up to a blank line that no indented line follows.
PASSAGE = re.compile(
    r"^(`{3,}).*?\n\1$|[^\n]++(?:\n[^\n]++|\n++ [^\n]*+)*+", re.DOTALL | re.MULTILINE
)
CODE_OR_TABLE = re.compile(r"^[ >]*(?:- |\d+\. )?(?:```|\| ---)", re.MULTILINE)
LINK = re.compile(r"(?<!!)(\[[^][]+\])\([^)]*\)")
HEADING = re.compile(r"(#{1,6}) ")


def passages_of(markdown: str) -> list[str]:
    """The top-level blocks of what `write_markdown` wrote."""
    return [found[0] for found in PASSAGE.finditer(markdown)]


def repeated_passages(pages: Iterable[str]) -> frozenset[int]:
    """Their keys. Pages that are copies of each other count as one."""
    seen: set[int] = set()
    counts: Counter[int] = Counter()
    for markdown in pages:
        if hash(markdown) not in seen:
            seen.add(hash(markdown))
            counts.update(set(map(_key, passages_of(markdown))))
    least = max(LEAST_PAGES, LEAST_SHARE * len(seen))
    return frozenset(passage for passage, count in counts.items() if count >= least)


def without_repeats(markdown: str, repeated: frozenset[int]) -> str:
    """Code, tables and prices stay, and so does a heading or label over something that stays."""
    kept: list[str] = []
    follows_kept = False
    has_section = dict.fromkeys(range(1, 7), False)
    for passage in reversed(passages_of(markdown)):
        heading = HEADING.match(passage)
        if _key(passage) not in repeated or CODE_OR_TABLE.search(passage):
            stays = True
        elif heading:
            stays = has_section[len(heading[1])] and len(LINK.findall(passage)) < 2
        else:
            is_label = follows_kept and passage.rstrip("*").endswith(":")
            stays = len(passage) <= LONGEST_LABEL and bool(is_label or PRICE.search(passage))
        for level in has_section:
            is_closed = heading and level >= len(heading[1])
            has_section[level] = not is_closed and (stays or has_section[level])
        follows_kept = stays and not heading
        kept += [passage] * stays
    if all(map(HEADING.match, kept)):
        return markdown
    return "\n\n".join(reversed(kept))


def _key(passage: str) -> int:
    """A bar such as "Edit, Source, History" is the same on every page, wherever its links lead."""
    words, links = LINK.subn(r"\1", passage)
    return hash(words if links > 1 else passage)
