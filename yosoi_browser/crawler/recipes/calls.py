"""How each of a page's calls follows from its URL and from earlier answers."""

import os.path
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_plus

from yosoi_browser.browser.exploring.url_rules import UrlRule
from yosoi_browser.crawler.recipes.answers import (
    Answers,
    RenderedPage,
    UnexpectedAnswerError,
    name_of,
    scalar_at,
    scalars_in,
)
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonKeys, JsonResponse, leaves_of
from yosoi_browser.net.routes import bare_letters
from yosoi_browser.net.urls import origin_of

CACHE_BUSTER = re.compile(r"&_=\d+(?=&|$)|\?_=\d+$|(?<=\?)_=\d+&")
PAGE_SIZES = (1, 5, 10, 12, 15, 16, 20, 24, 25, 30, 36, 40, 48, 50, 60, 100)
LONGEST_KEY = 200


@dataclass(frozen=True)
class Fact:
    """A value that goes into a call. With a `page_size`, the offset of the page that it numbers."""

    place: JsonKeys
    page_size: int = 0
    first_page: int = 0

    def text_in(self, answers: Answers) -> str:
        value = scalar_at(answers, self.place)
        text = "" if value is None or isinstance(value, bool) else str(value)
        if not self.page_size:
            return text
        return str((int(text) - self.first_page) * self.page_size) if _is_number(text) else ""

    def __str__(self) -> str:
        name = name_of(self.place)
        return f"({name} - {self.first_page}) * {self.page_size}" if self.page_size else name


@dataclass(frozen=True)
class CallRule:
    method: str
    origin: str
    rule: UrlRule
    """Of the URL and the body, a line apart."""
    facts: dict[str, Fact]

    @property
    def places(self) -> list[JsonKeys]:
        return [fact.place for fact in self.facts.values()]

    def request_for(self, answers: Answers) -> Request:
        text = self.rule.url_of({name: it.text_in(answers) for name, it in self.facts.items()})
        url, _, body = (text or "").partition("\n")
        if not url.startswith(f"{self.origin}/") or re.search(r"/\.\.?(?:[/?]|$)", url):
            raise UnexpectedAnswerError("a call does not follow from the page's URL as others did")
        return Request(url, self.method, body.encode(), kind="fetch")

    def __str__(self) -> str:
        parts = (it if isinstance(it, str) else _shown(it) for it in self.rule.parts)
        return f"{self.method} {' '.join(''.join(parts).split())}"


def text_of_call(call: JsonResponse) -> str:
    return f"{CACHE_BUSTER.sub('', call.url)}\n{call.body}"


def text_of_request(request: Request) -> str:
    return f"{request.url}\n{request.body.decode()}"


def closest_call(method: str, text: str, calls: Iterable[JsonResponse]) -> JsonResponse | None:
    """The same call on another page has other ids, but begins and ends alike."""
    origin = origin_of(text.partition("\n")[0])

    def likeness(call: JsonResponse) -> int:
        other = text_of_call(call)
        ends = [text, other], [text[::-1], other[::-1]]
        return sum(len(os.path.commonprefix(pair)) for pair in ends)  # noqa: RUF071

    peers = (it for it in calls if it.method == method and origin_of(it.url) == origin)
    return max(peers, key=likeness, default=None)


def learn_call(
    call: JsonResponse, pages: Sequence[RenderedPage], known: Sequence[Answers]
) -> tuple[CallRule, list[JsonResponse]] | None:
    """The rule for one of the first page's calls, and that call on each page."""
    found = (closest_call(call.method, text_of_call(call), page.responses) for page in pages)
    peers = [it for it in found if it and it.status == 200]
    if len(peers) < len(pages):
        return None
    texts, origin = [*map(text_of_call, peers)], origin_of(call.url)
    if len(set(texts)) == 1:
        return CallRule(call.method, origin, UrlRule((texts[0],)), {}), peers
    said = bare_letters(unquote_plus(texts[0]))
    of_url = [Fact(place) for place, _ in leaves_of(known[0][:1])]
    of_answers = [Fact(place) for place in scalars_in(known[0]) if place[0]]
    offsets = [Fact(it.place, size, n) for it in of_url for size in PAGE_SIZES for n in (0, 1)]
    for facts in (of_url, of_url + of_answers, of_url + offsets):
        named = {str(it): it for it in facts if _is_in(it.text_in(known[0]), said)}
        rows = [{name: it.text_in(answers) for name, it in named.items()} for answers in known]
        if rule := UrlRule.learnt_from([*zip(rows, texts, strict=True)], fewest=2):
            used = {_fact_of(it) for part in rule.parts if not isinstance(part, str) for it in part}
            return CallRule(call.method, origin, rule, {it: named[it] for it in used}), peers
    return None


def _is_in(text: str, said: str) -> bool:
    return 0 < len(text) <= LONGEST_KEY and bare_letters(text) in said


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _fact_of(spelling: str) -> str:
    return spelling.rpartition(" ")[0]


def _shown(spellings: frozenset[str]) -> str:
    return "{" + min(map(_fact_of, spellings), key=lambda name: (len(name), name)) + "}"
