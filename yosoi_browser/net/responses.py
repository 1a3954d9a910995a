"""The JSON with which a site answered one of a page's own calls."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from yosoi_browser.net.headers import HeaderPairs

MAX_RESPONSES = 50
MAX_RESPONSE_BYTES = 2_000_000
MAX_BYTES_OF_A_PAGE = 5_000_000
JSON_TYPE = re.compile(r"\s*(?:application|text)/(?:[\w.-]+\+)?json\b", re.IGNORECASE)
# JSON is often served as one of these, or with no type.
LOOSE_TYPE = re.compile(r"\s*(?:text/(?:plain|html)|\w+/(?:x-)?javascript|$)", re.IGNORECASE)
# Some servers put this in front, so that another site cannot run the answer as a script.
GUARD = re.compile(r"\ufeff?(?:\)\]\}',?|while\(1\);|for ?\(;;\);)?")

JsonKeys: TypeAlias = tuple[str | int, ...]


@dataclass(frozen=True)
class JsonResponse:
    """One call of a page, and its answer. `body` is what the call sent, if anything."""

    url: str
    text: str = field(repr=False)
    method: str = "GET"
    body: str = field(default="", repr=False)
    status: int = 200
    sent_headers: HeaderPairs = field(default=(), repr=False, compare=False)
    """Only in a capture's `source`, and never stored."""

    @cached_property
    def data(self) -> Any:
        """The decoded answer. None if it is no valid JSON."""
        return decoded(self.text)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("url", "method", "body", "status", "text")}

    @classmethod
    def from_json(cls, data: Any) -> "JsonResponse":
        """Raises TypeError for what `to_json` cannot have given."""
        response = cls(**data)
        texts = response.url, response.text, response.method, response.body
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("a response is not text")
        return response


class WrittenNumber(float):
    """A JSON number that keeps its digits, which a float would round or strip of their zeros."""

    def __init__(self, text: str) -> None:
        self.text = text


def scalar_text(value: object) -> str:
    """A number or a truth value, as the JSON that it came from wrote it."""
    return value.text if isinstance(value, WrittenNumber) else str(value).lower()


def encoded(data: Any) -> str:
    """JSON from which `decoded` gives the same again, with each number's digits."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {encoded(data[key])}" for key in data) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(encoded, data)) + "]"
    return data.text if isinstance(data, WrittenNumber) else json.dumps(data)


def is_json_type(content_type: str | None) -> bool:
    return bool(JSON_TYPE.match(content_type or ""))


def may_be_json_type(content_type: str | None) -> bool:
    return is_json_type(content_type) or bool(LOOSE_TYPE.match(content_type or ""))


def starts_as_json(text: str) -> bool:
    return GUARD.sub("", text[:200], count=1).lstrip().startswith(("{", "["))


def decoded(text: str) -> Any:
    try:
        return json.loads(
            GUARD.sub("", text, count=1), parse_constant=str, parse_float=WrittenNumber
        )
    except (ValueError, RecursionError):
        return None


def nodes_of(data: Any, most_items: int | None = None) -> Iterator[tuple[JsonKeys, Any]]:
    """Every value with the keys that lead to it, containers included, in document order."""
    stack: list[tuple[JsonKeys, Any]] = [((), data)]
    while stack:
        keys, value = stack.pop()
        yield keys, value
        if isinstance(value, dict):
            stack += [((*keys, key), member) for key, member in reversed(value.items())]
        elif isinstance(value, list):
            stack += reversed([((*keys, n), item) for n, item in enumerate(value[:most_items])])


def leaves_of(data: Any, most_items: int | None = None) -> Iterator[tuple[JsonKeys, Any]]:
    """The texts, numbers and truth values."""
    for keys, value in nodes_of(data, most_items):
        if isinstance(value, str | int | float):
            yield keys, value
