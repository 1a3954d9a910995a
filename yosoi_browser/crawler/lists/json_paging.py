"""How a list in JSON goes on, by what its answer says beside the rows. No I/O.

An address that the answer states is taken as it is. One that is built from a cursor, a page number
or an offset is a guess at the server's parameter, which holds only if it brings new rows.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit, urlunsplit

from yosoi_browser.net.urls import join_url
from yosoi_browser.page.json_pages import next_addresses
from yosoi_browser.redaction.secrets import name_words

MAX_DEPTH = 5
# These match the words of a key or of a parameter.
HAS_MORE = r"(?:has )?(?:more|next)(?: (?:page|pages|results|items))?|is truncated"
IS_LAST = r"(?:is )?last(?: page)?|done"
TOTAL = (
    r"total(?: (?:count|results|items|elements|records|entries|hits|rows|size))?|nb hits"
    r"|(?:odata )?count|num found|number matched|hydra total items"
)
LAST_PAGE = r"(?:total|num|nb|max) pages|page count|pages|last page"
PAGE = r"(?:current )?page(?: (?:number|num|no|index))?|p"
OFFSET = r"offset|skip|from|start(?: (?:at|index))?"
PAGE_SIZE = r"limit|per page|page size|size|top|max results|hits per page"
NEXT_CURSOR = (
    r"next(?: page)?(?: (?:cursor|token|marker|key))?|next cursor mark|(?:end )?cursor|after"
    r"|continuation(?: token)?|scroll id"
)
CURSOR_PARAMETER = (
    r".*(?:cursor|after|(?:page|next|pagination|continuation) token|marker)(?: mark)?"
)


class JsonPaging(NamedTuple):
    next_url: str | None = None
    is_guessed: bool = False
    states_more: bool = False
    total: int | None = None
    error: str | None = None
    """What an answer with no rows says instead."""


class _Named(NamedTuple):
    name: str
    value: Any


@dataclass
class _Answer:
    url: str
    rows: list[Any]
    facts: list[_Named]
    """The plain values beside the rows, the outermost first."""

    def fact(self, words: str, *kinds: type) -> _Named | None:
        fitting = (it for it in self.facts if type(it.value) in kinds and it.value != "")
        return next((it for it in fitting if re.fullmatch(words, name_words(it.name))), None)

    def number(self, words: str) -> _Named | None:
        found = self.fact(words, int, str)
        is_a_number = found and re.fullmatch(r"[0-9]{1,15}", str(found.value))
        return _Named(found.name, int(found.value)) if found and is_a_number else None

    def parameter(self, words: str) -> _Named | None:
        """`page[offset]` is named by its last part."""
        for name, value in parse_qsl(urlsplit(self.url).query, keep_blank_values=True):
            names = name_words(name), name_words(name.rpartition("[")[2])
            if any(re.fullmatch(words, it) for it in names):
                return _Named(name, value)
        return None

    def position(self, words: str) -> _Named | None:
        """As it was asked for, or else as the answer states it."""
        asked = self.parameter(words)
        if asked and re.fullmatch(r"[0-9]{1,15}", asked.value):
            return _Named(asked.name, int(asked.value))
        return self.number(words)


def paging_of(data: Any, url: str) -> JsonPaging:
    rows = max(_row_lists(data), key=len, default=[])
    answer = _Answer(url, rows, [*_facts(data, rows)])
    if error := _error_in(data, rows):
        return JsonPaging(error=error)
    stated = answer.number(TOTAL)
    total = stated.value if stated and not _is_a_later_page(answer) else None
    has_more = _has_more(answer)
    address = next(next_addresses(data), None)
    if address and _flag(answer) is not False:
        return JsonPaging(join_url(url, address), states_more=bool(rows), total=total)
    if has_more is False:
        return JsonPaging(total=total)
    if cursor := _next_cursor(answer):
        return JsonPaging(_with_parameter(url, cursor), True, bool(has_more or rows), total)
    if has_more is None and _has_an_empty_next(answer):
        return JsonPaging(total=total)
    step = _next_position(answer, is_sure=bool(has_more))
    return JsonPaging(step and _with_parameter(url, step), True, bool(has_more), total)


def _row_lists(data: Any, depth: int = 0) -> Iterator[list[Any]]:
    """Arrays, and objects whose members are all objects with the same keys."""
    if isinstance(data, list):
        yield data
    elif isinstance(data, dict) and depth < MAX_DEPTH:
        shapes = {tuple(it) if isinstance(it, dict) else None for it in data.values()}
        if len(data) > 1 and len(shapes) == 1 and None not in shapes:
            yield [*data.values()]
        for name, member in data.items():
            if name != "errors":
                yield from _row_lists(member, depth + 1)


def _facts(data: Any, rows: list[Any]) -> Iterator[_Named]:
    in_rows, level = set(map(id, rows)), [data]
    for _ in range(MAX_DEPTH):
        objects = [it for it in level if isinstance(it, dict) and id(it) not in in_rows]
        members = [_Named(*pair) for it in objects for pair in it.items()]
        yield from members
        level = [member.value for member in members]


def _error_in(data: Any, rows: list[Any]) -> str | None:
    said = isinstance(data, dict) and not rows and (data.get("error") or data.get("errors"))
    return f"its answer is an error: {said}" if said else None


def _flag(answer: _Answer) -> bool | None:
    if more := answer.fact(HAS_MORE, bool):
        return bool(more.value)
    last = answer.fact(IS_LAST, bool)
    return not last.value if last else None


def _has_more(answer: _Answer) -> bool | None:
    """None if the answer does not say."""
    if (flag := _flag(answer)) is not None:
        return flag
    page, offset = answer.position(PAGE), answer.position(OFFSET)
    if last := answer.number(LAST_PAGE):
        number = page.value if page else 1
        # Pages may be counted from 0, so the one that has the last number may still be to come.
        return bool(number < last.value and answer.rows)
    total, size = answer.number(TOTAL), answer.position(PAGE_SIZE)
    is_of_this_page = total and total.name == "count" and total.value == len(answer.rows)
    if total is None or is_of_this_page:
        return None
    if offset:
        return bool(offset.value + len(answer.rows) < total.value)
    if page and page.value > 1 and size:
        return bool(page.value * size.value < total.value)
    return None if _is_a_later_page(answer) else len(answer.rows) < total.value


def _has_an_empty_next(answer: _Answer) -> bool:
    return any("next" in name_words(name).split() and not value for name, value in answer.facts)


def _is_a_later_page(answer: _Answer) -> bool:
    page, offset = answer.position(PAGE), answer.position(OFFSET)
    cursor = answer.parameter(CURSOR_PARAMETER)
    return bool((page and page.value > 1) or (offset and offset.value) or (cursor and cursor.value))


def _next_cursor(answer: _Answer) -> _Named | None:
    asked = answer.parameter(CURSOR_PARAMETER)
    cursor = answer.fact(r"next(?: \w+)* (?:cursor|token)", str, int)
    cursor = cursor or answer.fact(NEXT_CURSOR, str, int)
    if cursor is None or (asked and asked.value == str(cursor.value)):
        return None
    if name_words(cursor.name) in ("next", "next page") and answer.position(PAGE):
        return None  # it is a page's number
    return _Named(asked.name if asked else _parameter_for(cursor.name), cursor.value)


def _parameter_for(key: str) -> str:
    """What servers call the parameter that takes the value of `key`."""
    usual = {"next": "cursor", "end cursor": "after", "next token": key}
    bare = re.sub(r"^(?:next|current)[_-]?", "", key, flags=re.IGNORECASE)
    return usual.get(name_words(key)) or bare[0].lower() + bare[1:]


def _next_position(answer: _Answer, *, is_sure: bool) -> _Named | None:
    """Unless the answer says that there is more, only a position that was asked for goes on."""
    size, count = answer.position(PAGE_SIZE), len(answer.rows)
    if not count or (not is_sure and size and count < size.value):
        return None
    steps = ((OFFSET, count), (PAGE, 1))
    for words, step in steps:
        if answer.parameter(words) and (asked := answer.position(words)):
            return _Named(asked.name, asked.value + step)
    for words, step in steps:
        if stated := answer.number(words):
            return _Named(_parameter_for(stated.name), stated.value + step)
    if not is_sure:
        return None
    if answer.number(LAST_PAGE):
        first = answer.number("number")
        return _Named("page", first.value + 1 if first else 2)
    last = answer.rows[-1]
    if _flag(answer) and isinstance(last, dict) and "id" in last:
        asked = answer.parameter(CURSOR_PARAMETER)
        return _Named(asked.name if asked else "starting_after", last["id"])
    return _Named("offset", count) if answer.parameter("limit") else _Named("page", 2)


def _with_parameter(url: str, parameter: _Named) -> str:
    """The others stay as they are written."""
    parts = urlsplit(url)
    pairs = [pair for pair in parts.query.split("&") if pair]
    new = f"{quote(parameter.name, '[]$')}={quote(str(parameter.value), '', errors='replace')}"
    names = [unquote_plus(pair.partition("=")[0]) for pair in pairs]
    place = names.index(parameter.name) if parameter.name in names else len(pairs)
    pairs[place : place + 1] = [new]
    return urlunsplit(parts._replace(query="&".join(pairs)))
