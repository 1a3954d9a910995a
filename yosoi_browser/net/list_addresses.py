"""Which part of a list's URL numbers the page, and which parts say what the list holds."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias
from urllib.parse import unquote_plus

PAGE = r"page|paged|pg|seite|pagina|strona|sayfa|pn"
PAGE_NAME = re.compile(rf"(?:current|_)?_?(?:{PAGE})(?:[_\[-]?(?:no|nr|num|number|index|id)\]?)?")
POSITION_NAME = re.compile(
    r"p|o|start\w*|from|skip|first|.*(?:offset|cursor|after|before|token)\]?|since|until|max_id"
    rf"|next|marker|continue|dir|direction|\w+[_-](?:{PAGE})(?<!per.page)"
)
SKIPS_ROWS = re.compile(r"(?:start|offset|skip)=[1-9]\d{0,6}", re.IGNORECASE)
PAGE_IN_PATH = re.compile(rf"[/_,-](?:{PAGE})[/_=-]?(\d{{1,9}})(?=/?$|\.\w+$|/)", re.IGNORECASE)
PATH_ENDING = re.compile(r"(?:/index)?(?:\.(?:html?|php|aspx?))?/*$")
LAST_NUMBER = re.compile(r"[/_,-]p?\d+$")

Likeness: TypeAlias = Literal["same", "alike", "other"]
"""The same list, one whose URL differs in a number or in one parameter, or neither."""


@dataclass(frozen=True)
class ListAddress:
    path: str
    """Without the page's number."""
    filters: frozenset[str]
    """The parameters, as they are written, that are not about the position in the list."""
    number: int | None
    position: frozenset[str]

    @classmethod
    def of(cls, url: str) -> "ListAddress":
        path, pairs = _parts(url)
        found = PAGE_IN_PATH.search(path)
        number, position = int(found[1]) if found else None, set()
        for pair in pairs:
            name, value = _name_of(pair), pair.partition("=")[2]
            if PAGE_NAME.fullmatch(name) and re.fullmatch(r"\d{1,9}", value):
                number = int(value)
                position.add(pair)
            elif POSITION_NAME.fullmatch(name):
                position.add(pair)
        filters = frozenset(pair for pair in pairs if pair.partition("=")[2]) - position
        path = PATH_ENDING.sub("", PAGE_IN_PATH.sub("", path), count=1)
        return cls(path, filters, number, frozenset(position))

    @property
    def is_paged(self) -> bool:
        return self.number is not None or bool(self.position)

    @property
    def is_past_the_start(self) -> bool:
        return (self.number or 0) > 1 or any(map(SKIPS_ROWS.fullmatch, self.position))

    def likeness(self, other: "ListAddress") -> Likeness:
        ours, theirs = _decoded(self.filters), _decoded(other.filters)
        if self.path == other.path and theirs <= ours and other.is_paged:
            return "same"
        changed = {*map(_name_of, theirs - ours)}
        if self.path == other.path and len(changed) <= 1:
            return "alike"
        stems = {self.path, LAST_NUMBER.sub("", self.path)}
        return "alike" if LAST_NUMBER.sub("", other.path) in stems and not changed else "other"

    def filters_lost_in(self, other: "ListAddress") -> list[str]:
        kept = {*map(_name_of, other.filters)}
        return sorted(pair for pair in self.filters if _name_of(pair) not in kept)


def without_position(link: str, page_url: str) -> str:
    """A row's link without the parameters that only say on which page of the list it stood."""
    path, pairs = _parts(link)
    position = ListAddress.of(page_url).position
    own = (it for it in pairs if it not in position and not PAGE_NAME.fullmatch(_name_of(it)))
    return f"{path}?{'&'.join(own)}"


def _parts(url: str) -> tuple[str, list[str]]:
    """A hash route is a path and a query too."""
    pieces = [part.partition("?") for part in url.split("#", 1)]
    path = "#".join(before for before, _, _ in pieces)
    return path, [pair for _, _, query in pieces for pair in query.split("&") if pair]


def _name_of(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0]).lower()


def _decoded(pairs: frozenset[str]) -> set[str]:
    return {*map(unquote_plus, pairs)}
