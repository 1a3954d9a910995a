"""The routes of a group of pages: how two groups are related, and the pattern that covers one."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce

from yosoi_browser.net.routes import ID, Route, Segments

# Ends a segment that was seen to vary, where `ID` stands for one that is spelt like an id.
LEARNT = "\0"
WORD_BREAK = re.compile(r"[-_:@]")
USUAL_SHARE = 0.9
MAX_PATTERNS = 5


class RouteRelation(Enum):
    SAME = auto()
    SAME_PATH = auto()
    """With other parameters, which may only filter a list or may choose another view."""
    SIBLING = auto()
    """One word apart: two items with alphabetic ids, or two routes side by side."""
    UNRELATED = auto()


@dataclass(frozen=True, slots=True)
class Routes:
    """The routes of a group of pages: for each length of path, what they have in common."""

    shapes: dict[int, Segments]
    parameters: frozenset[frozenset[str]]

    @classmethod
    def of(cls, route: Route) -> "Routes":
        return cls({len(route.segments): route.segments}, frozenset({route.parameters}))

    def joined(self, other: "Routes") -> "Routes":
        shapes = {**self.shapes, **other.shapes}
        for length in self.shapes.keys() & other.shapes.keys():
            shapes[length] = tuple(map(_covering, self.shapes[length], other.shapes[length]))
        return Routes(shapes, self.parameters | other.parameters)

    @property
    def are_one_route(self) -> bool:
        """Whether one pattern covers them, and it says more than how deep they are."""
        shape, *others = self.shapes.values()
        return not others and set(shape) != {LEARNT}

    @property
    def end_in_a_word(self) -> bool:
        """Whether they are like `/{id}/settings` or `/search`, and so not items of a category."""
        shape, *others = self.shapes.values()
        return not others and (not shape or _is_word(shape[-1]))

    def fork_after_an_id(self, other: "Routes") -> bool:
        """Whether they are like `/{id}/blame/...` and `/{id}/source/...`: two views of an item."""
        ours, theirs = self._trunk, other._trunk
        for position, (one, two) in enumerate(zip(ours, theirs, strict=False)):
            if _clash(one, two):
                return (
                    _is_word(one)
                    and _is_word(two)
                    and all(
                        any(word == ID or word[-1] == LEARNT for word in trunk[:position])
                        for trunk in (ours, theirs)
                    )
                )
        return False

    @property
    def _trunk(self) -> Segments:
        """How paths of all the lengths begin."""
        return tuple(reduce(_covering, words) for words in zip(*self.shapes.values(), strict=False))

    def relation(self, other: "Routes", *, trust_wildcards: bool = False) -> RouteRelation:
        """A word that merely fits a learnt id is a sibling, unless that id is to be trusted."""
        found = RouteRelation.UNRELATED
        for length, ours in self.shapes.items():
            theirs = other.shapes.get(length)
            if theirs is None:
                continue
            clashes = sum(map(_clash, ours, theirs))
            # Wildcards alone would match any page of that depth.
            anchored = any(a == b != LEARNT for a, b in zip(ours, theirs, strict=True))
            if not length or (anchored and not clashes and (ours == theirs or trust_wildcards)):
                return (
                    RouteRelation.SAME
                    if self.parameters & other.parameters
                    else RouteRelation.SAME_PATH
                )
            if clashes <= 1:
                found = RouteRelation.SIBLING
        return found


def covers(shape: Segments, segments: Segments) -> bool:
    return len(shape) == len(segments) and all(
        ours == theirs or (ours[-1] == LEARNT and theirs.startswith(ours[:-1]))
        for ours, theirs in zip(shape, segments, strict=True)
    )


def shape_of(paths: Iterable[Segments]) -> Segments:
    """What paths of one length have in common."""
    return tuple(map(_usual, zip(*paths, strict=True)))


def patterns_of(routes: Iterable[Segments]) -> list[str]:
    """A readable pattern for each length of path among one template's pages, commonest first."""
    by_length: dict[int, list[Segments]] = {}
    for segments in routes:
        by_length.setdefault(len(segments), []).append(segments)
    ranked = sorted(by_length.items(), key=lambda item: (-len(item[1]), item[0]))
    return [spell(shape_of(paths)) for _, paths in ranked[:MAX_PATTERNS]]


def spell(shape: Collection[str]) -> str:
    """A stem such as `index-{id}` is shown only where no whole word says what the route is."""
    has_word = any(segment not in (ID, "#") and not segment.endswith(LEARNT) for segment in shape)
    return "/" + "/".join(
        ID if has_word and segment.endswith(LEARNT) else segment.replace(LEARNT, ID)
        for segment in shape
    )


def _usual(column: Segments) -> str:
    counts = Counter(column)
    word, count = counts.most_common(1)[0]
    if count > USUAL_SHARE * len(column):
        return word  # a stray URL or two does not make an id of a word
    for other in counts:
        word = _covering(word, other)
    return word


def _covering(one: str, other: str) -> str:
    if one == other:
        return one
    stems = (one[: mark.end()] for mark in WORD_BREAK.finditer(one))
    return max(filter(other.startswith, stems), default="") + LEARNT


def _is_word(segment: str) -> bool:
    """Not an id, nor the name of a file."""
    return segment != ID and segment[-1] != LEARNT and "." not in segment


def _clash(one: str, other: str) -> bool:
    return not (
        one == other
        or (one[-1] == LEARNT and other.startswith(one[:-1]))
        or (other[-1] == LEARNT and one.startswith(other[:-1]))
    )
