"""What a recipe works on: a page's URL, the answers to its calls, and places in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, unquote

from yosoi_browser.net.responses import JsonKeys, JsonResponse, nodes_of
from yosoi_browser.net.routes import segments_with_anchor

Answers: TypeAlias = Sequence[Any]
"""The parts of the URL, and then each step's JSON. A place in it starts with the index."""

EVERY = "*"
"""In a place, each item of a list."""
FIRST_ITEMS = 3
MAX_PLACES = 2000
WHOLE_PARTS = ("segment", "parameter")
ID_IN_A_SEGMENT = {
    "stem": re.compile(r"(.+)\.\w{2,5}$"),
    "first number": re.compile(r"^(\d+)[-_]"),
    "last number": re.compile(r"[-_a-z](\d+)(?:\.\w{2,5})?$"),
}


class UnexpectedAnswerError(Exception):
    """The rendered pages do not show what the application makes of this answer."""


class NoRecipeError(Exception):
    """The calls do not explain the pages."""


@dataclass(frozen=True, eq=False)
class RenderedPage:
    """A page to learn from. Nothing in it is redacted."""

    url: str
    responses: tuple[JsonResponse, ...]
    records: list[dict[str, Any]]
    links: frozenset[str] = frozenset()
    new_links: frozenset[str] = frozenset()
    """Those that the crawl would not have had without this page."""
    is_picked: bool = False
    """Whether it was rendered for something new in its answers, while others were not."""
    fault: str | None = None
    """Why it has no records to learn from."""


def parts_of_url(url: str) -> dict[str, str]:
    parts = dict(pair for query in re.findall(r"\?([^#]*)", url) for pair in parse_qsl(query))
    parts = {f"parameter {name}": value for name, value in parts.items()}
    for number, segment in enumerate(map(unquote, segments_with_anchor(url)), 1):
        parts[f"segment {number}"] = segment
        for name, pattern in ID_IN_A_SEGMENT.items():
            if found := pattern.search(segment):
                parts[f"{name} of segment {number}"] = found[1]
    return parts


def value_at(data: Any, place: JsonKeys) -> Any:
    """None if there is no such place."""
    for key in place:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return None
    return data


def values_at(data: Any, place: JsonKeys) -> list[Any]:
    """For a place that may have `EVERY` in it."""
    if EVERY not in place:
        return [value_at(data, place)]
    at = place.index(EVERY)
    items = value_at(data, place[:at])
    items = items if isinstance(items, list) else []
    return [value for item in items for value in values_at(item, place[at + 1 :])]


def scalar_at(data: Any, place: JsonKeys) -> str | int | float | None:
    value = value_at(data, place)
    return value if isinstance(value, str | int | float) else None


def places_in(answers: Answers) -> Iterator[tuple[JsonKeys, Any]]:
    """With only the first items of each list: a later one is no fixed place for anything."""
    for step, data in enumerate(answers):
        nodes = islice(nodes_of(data, FIRST_ITEMS), MAX_PLACES)
        yield from (((step, *keys), value) for keys, value in nodes)


def scalars_in(answers: Answers) -> dict[JsonKeys, str | int | float]:
    return {place: it for place, it in places_in(answers) if isinstance(it, str | int | float)}


def name_of(place: JsonKeys) -> str:
    """For a person: `answer 2 $[0].name`."""
    step, *keys = place
    if step == 0:
        return f"the URL's {keys[0]}" if keys else "the URL"
    path = "".join(f"[{it}]" if isinstance(it, int) or it == EVERY else f".{it}" for it in keys)
    return f"answer {step} ${path}"
