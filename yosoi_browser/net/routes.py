"""A URL's route: its path with the parts that name one item left open, as in `/view/{id}`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias
from urllib.parse import parse_qsl, unquote, urlsplit

from yosoi_browser.net.urls import is_hash_route, origin_of

Segments: TypeAlias = tuple[str, ...]
ID = "{id}"
API_PREFIX = re.compile(r"api|v\d+|rest")
BUILD_FOLDER = re.compile(r"(?<=/_next/data/)[^/]+")
PAGE_SUFFIX = re.compile(r"\.(?:html?|php|aspx?|jsp)$", re.IGNORECASE)
PARAMETER_NAME = re.compile(r"[?&]([^=&#]+)=")
ROUTING_NAME = re.compile(
    r"route|controller|dispatch|main_page|option|view|action|module|mod|page|r|cl|post_type", re.I
)
WORDS = re.compile(r"[A-Za-z][A-Za-z_./|-]{1,40}")


class Route(NamedTuple):
    """Fingerprints, selector sets and the crawl all tell pages apart by this."""

    segments: Segments
    parameters: frozenset[str] = frozenset()
    action: str = ""
    """On a site that routes by its query, the part that does so: `route=product`."""

    @classmethod
    def of(cls, url: str) -> "Route":
        return cls._spelt(url, route_segments(url))

    @classmethod
    def of_visit(cls, url: str) -> "Route":
        """For grouping pages that were loaded: an anchor may be a route, and a folder is none."""
        if url.startswith("file:"):
            return cls((url.rpartition("/")[2] or ".",))
        return cls._spelt(url, segments_with_anchor(url))

    @classmethod
    def parse(cls, pattern: str) -> "Route":
        """The route that has this `pattern`."""
        path, _, action = pattern.partition("?")
        return cls(tuple(filter(None, path.split("/"))), action=action)

    @classmethod
    def shared_by(cls, urls: Sequence[str]) -> "Route":
        """The narrowest route of URLs that have equally many segments."""
        columns = zip(*map(route_segments, urls), strict=False)
        segments = [column[0] if len(set(column)) == 1 else ID for column in columns]
        return cls(tuple(segments), action=_action_of(urls[0]))

    @classmethod
    def _spelt(cls, url: str, segments: list[str]) -> "Route":
        action = _action_of(url)
        parameters = _one_copy(frozenset(filter(None, [*PARAMETER_NAME.findall(url), action])))
        return cls(tuple(map(_open_if_an_id, segments)), parameters, action)

    @property
    def pattern(self) -> str:
        return "/" + "/".join(self.segments) + (f"?{self.action}" if self.action else "")

    @property
    def name(self) -> str:
        """`pattern`, and the names of the query's parameters."""
        return " ".join([self.pattern, *sorted(self.parameters)])

    @property
    def siblings(self) -> "Route":
        """With its last segment open, unless an id or the query already names the item."""
        if not self.segments or ID in self.segments or self.parameters:
            return self
        return self._replace(segments=(*self.segments[:-1], ID))

    @property
    def with_slug_open(self) -> "Route":
        """With its last segment open, if that is spelt like a slug: `/shop/blue-kettle`."""
        if len(self.segments) < 2 or not re.search(r"\w[-_]\w", self.segments[-1]):
            return self
        return self._replace(segments=(*self.segments[:-1], ID))

    @property
    def section(self) -> "Route":
        """A coarse route, good before anything is known of the site: only the first word stays."""
        segments = [segment for segment in self.segments if segment != "#"]
        first = segments[:1] if len(segments) > 1 else []
        return self._replace(segments=(*first, *[ID] * (len(segments) - len(first))))

    @property
    def says_what(self) -> bool:
        """False for `/{id}`, which on many sites is every kind of page."""
        return bool(self.action) or set(self.segments) - {"#"} != {ID}

    def with_slugs_open(self, values: Iterable[object]) -> "Route":
        """With any segment that echoes one of a page's `values` as an id.

        That finds slugs from a single page, and keeps extracted values out of what is stored.
        """
        texts = [text for value in values if (text := bare_letters(str(value)[:200]))]
        segments = list(self.with_slug_open.segments)
        for index, segment in enumerate(segments):
            word = bare_letters(re.sub(r"\.\w{2,5}$", "", unquote(segment)))
            last = index == len(segments) - 1
            echoes = any(
                word == text or (last and len(word) > 2 and word in text) for text in texts
            )
            if echoes:
                segments[index] = ID
        return self._replace(segments=tuple(segments))

    def covers(self, other: "Route") -> bool:
        """Whether every path of `other` is one of this route."""
        if self.action != other.action:
            return False
        if set(self.segments) <= {ID, "#"}:
            return self.segments == other.segments  # `/{id}` must not claim `/about`
        return len(self.segments) == len(other.segments) and all(
            ours in (theirs, ID) for ours, theirs in zip(self.segments, other.segments, strict=True)
        )

    def joined(self, other: "Route") -> "Route | None":
        """One route for the two, if they differ in a single segment that is not the first."""
        ours, theirs = list(self.segments), other.segments
        if len(ours) == len(theirs) > 1 and ours[0] == theirs[0] and self.action == other.action:
            differing = [i for i in range(len(ours)) if ours[i] not in (theirs[i], ID)]
            if len(differing) == 1:
                ours[differing[0]] = ID
                return self._replace(segments=tuple(ours))
        return None


Section: TypeAlias = tuple[str, Route]


def section_of(url: str) -> Section:
    """The origin and the coarse route, for what a crawl remembers of a part of a site."""
    return origin_of(url), Route.of(url).section


def siblings_of(url: str) -> str:
    """The origin and the route, for what holds of the pages of one kind."""
    return origin_of(url) + Route.of(url).siblings.pattern


def are_siblings(url: str, other: str) -> bool:
    """Whether two URLs look like those of two items of one kind."""
    if origin_of(url) != origin_of(other) or _action_of(url) != _action_of(other):
        return False
    ours, theirs = route_segments(url), route_segments(other)
    if ours == theirs:
        one, two = (_ids_in_query(it) for it in (url, other))
        return any(one[name] != two[name] for name in one.keys() & two.keys())
    if len(theirs) > 1 and theirs[-2] in ours[:-1] and not looks_like_id(theirs[-2]):
        # `/product/2` is a sibling of `/sale/product/1` and of `/product/1/reviews` too.
        at = len(ours) - 2 - ours[-2::-1].index(theirs[-2])
        ours, theirs = ours[at : at + 2], theirs[-2:]
    numbers = [re.findall(r"\d+", segments[-1]) for segments in (ours, theirs) if segments]
    if ours == theirs or len(ours) != len(theirs) or (numbers[0] and numbers[0] == numbers[1]):
        return False  # one item may have several spellings of its slug
    return len(ours) == 1 or _open_if_an_id(ours[0]) == _open_if_an_id(theirs[0])


def _ids_in_query(url: str) -> dict[str, str]:
    pairs = parse_qsl(urlsplit(url).query)
    return {name: value for name, value in pairs if name.lower().endswith("id") or name == "p"}


def route_segments(url: str) -> list[str]:
    """The path's segments, followed by `#` and those of the hash route if there is one."""
    parts = urlsplit(url)
    segments = parts.path.split("/")
    if is_hash_route(parts.fragment):
        segments += ["#", *parts.fragment.lstrip("!").partition("?")[0].split("/")]
    return [segment for segment in segments if segment]


def segments_with_anchor(url: str) -> list[str]:
    """With any fragment: some applications route by one that looks like a plain anchor."""
    try:
        segments, fragment = route_segments(url), urlsplit(url).fragment
    except ValueError:
        return [url]
    if fragment and not is_hash_route(fragment):
        segments += filter(None, f"#{fragment}".partition("?")[0].split("/"))
    return segments


def looks_like_id(segment: str) -> bool:
    """Whether one path segment names an item, as far as its spelling alone can tell."""
    word = PAGE_SUFFIX.sub("", unquote(segment))
    digits = sum(character.isdigit() for character in word)
    if digits >= 3 or (digits and digits * 2 > len(word)):
        return True
    if len(word) >= 8 and digits and re.fullmatch(r"[0-9a-f]+", word):
        return True
    return len(word) >= 12 and word.isalnum() and case_changes(word) >= 3 + (digits == 0)


def case_changes(word: str) -> int:
    """Random base62 changes case far more often than camelCase does."""
    return len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Za-z]|[A-Z]{2}[a-z]", word))


def looks_like_token(text: str) -> bool:
    """Whether `text` is so long and so unlike words that it has no place in a route."""
    if len(text) < 16 or not re.fullmatch(r"[\w.~+=:%|-]+", text):
        return False
    return any(
        len(piece) >= 8 and not piece.isdigit() and looks_like_id(piece)
        for piece in re.split(r"[\W_]", text)
    ) or (len(text) >= 20 and sum(map(str.isdigit, text)) >= 4)


def _action_of(url: str) -> str:
    """One script that serves every kind of page is told which by a word in the query."""
    path, _, query = url.partition("#")[0].partition("?")
    if not query or not (path.count("/") < 3 or path.endswith("/") or PAGE_SUFFIX.search(path)):
        return ""
    pairs = parse_qsl(query)
    words = [(name, value) for name, value in pairs if WORDS.fullmatch(value)]
    named = [pair for pair in words if ROUTING_NAME.fullmatch(pair[0])]
    # Under any other name, it is the word that comes before the item's id.
    has_an_id = any(name.lower().endswith("id") for name, _ in pairs[1:])
    routing = named or (words[:1] if has_an_id and words[:1] == pairs[:1] else [])
    return "&".join(f"{name}={value}" for name, value in sorted(routing))


@lru_cache(maxsize=4096)
def _open_if_an_id(segment: str) -> str:
    return ID if looks_like_id(segment) or segment.count("-") >= 3 else segment


@lru_cache(maxsize=256)
def _one_copy(names: frozenset[str]) -> frozenset[str]:
    return names


def bare_letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
