"""Which of a page's links follow from its answers, such as those to related items."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from yosoi_browser.crawler.recipes.answers import (
    EVERY,
    Answers,
    RenderedPage,
    name_of,
    scalars_in,
    values_at,
)
from yosoi_browser.net.responses import JsonKeys
from yosoi_browser.page.links import canonical_links

TOKEN = re.compile(r"[^/?&=#]+")
MAX_LINKS_OF_A_PAGE = 200


class LinkRule(NamedTuple):
    before: str
    place: JsonKeys
    after: str

    def links_in(self, answers: Answers) -> list[str]:
        values = (it for it in values_at(answers, self.place) if isinstance(it, str | int) and it)
        texts = (quote(str(it), "/:?=&#%@+,;!$'()*", errors="replace") for it in values)
        return canonical_links(self.before + text + self.after for text in texts)

    def __str__(self) -> str:
        return f"{self.before}{{{name_of(self.place)}}}{self.after}"


def links_on_all(pages: Sequence[RenderedPage]) -> frozenset[str]:
    return frozenset.intersection(*(page.links for page in pages))


def learn_links(pages: Sequence[RenderedPage], known: Sequence[Answers]) -> list[LinkRule]:
    """The rules that never give a link which the page lacks."""
    common, both = links_on_all(pages), [*zip(pages, known, strict=True)]
    guesses = (it for page, answers in both for it in _guesses(page.links - common, answers))
    return [
        rule
        for rule in dict.fromkeys(guesses)
        if all(page.links.issuperset(rule.links_in(answers)) for page, answers in both)
    ]


def _guesses(links: frozenset[str], answers: Answers) -> Iterator[LinkRule]:
    places = defaultdict(list)
    for (step, *keys), value in scalars_in(answers).items() if links else ():
        places[str(value)].append((step, *(EVERY if isinstance(it, int) else it for it in keys)))
    for link in sorted(links)[:MAX_LINKS_OF_A_PAGE]:
        tokens = [token.span() for token in TOKEN.finditer(link)][2:]
        rests = [(start - n, len(link)) for start, _ in tokens for n in (0, 1)]
        for start, end in (*tokens, *rests, (0, len(link))):
            for place in places.get(unquote(link[start:end]), ()):
                yield LinkRule(link[:start], place, link[end:])
