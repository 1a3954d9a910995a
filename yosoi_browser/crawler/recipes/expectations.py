"""What the answers of the rendered pages were like. Any other answer may be shown differently."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from yosoi_browser.crawler.recipes.answers import (
    EVERY,
    WHOLE_PARTS,
    Answers,
    UnexpectedAnswerError,
    name_of,
    scalar_at,
    scalars_in,
)
from yosoi_browser.crawler.recipes.formats import ISO_DATE, NUMBER
from yosoi_browser.net.responses import JsonKeys
from yosoi_browser.net.routes import looks_like_id

MAX_CHOICES = 8
MAX_CHOICES_IF_NAMED = 30
NAME_OF_AN_ENUMERATION = re.compile(
    r"(?:status|state|type|kind|mode|currency|unit|visibility|availability|format)$", re.IGNORECASE
)
LONGEST_CHOICE = 64
SHORT_TEXT = 20
SMALL_NUMBER = 10
MAX_ITEMS_NOT_READ = 20
AGES_IN_DAYS = (1, 2, 7, 31, 365)
# An application may render these, or treat them in its own way.
SIGNS = re.compile(r"[<&*_`\[{\\\n]|://|^/|  ")


class Expectations:
    def __init__(
        self, known: Sequence[Answers], read: Iterable[JsonKeys], *, has_hidden_field: bool
    ) -> None:
        """A field that was never shown may be one such as "Only 2 left"."""
        self._read = frozenset(read)
        self._on_the_way = {place[:n] for place in self._read for n in range(1, len(place) + 1)}
        self._has_hidden_field = has_hidden_field
        self._traits: set[tuple[JsonKeys, str]] = set()
        self._keys: dict[JsonKeys, set[str]] = {}
        self._longest: dict[JsonKeys, int] = {}
        seen: dict[JsonKeys, Counter[Any]] = defaultdict(Counter)
        for answers in known:
            for step, data in enumerate(answers):
                for place, value, is_near in self._nodes((step,), data):
                    self._note(place, value)
                    if is_near and _may_be_a_choice(value):
                        seen[place][value] += 1
        self._choices = {at: set(it) for at, it in seen.items() if _is_enumeration(at, it)}
        self._twins = _twins_in(known, self._read)

    def check(self, answers: Answers) -> None:
        """Of the last of them. Raises `UnexpectedAnswerError`."""
        step = len(answers) - 1
        for place, value, _ in self._nodes((step,), answers[step]):
            if novelty := self._novelty(place, value):
                raise UnexpectedAnswerError(f"{name_of(place)} {novelty}")
        for one, other in self._twins:
            is_due = max(int(one[0]), int(other[0])) == step
            if is_due and scalar_at(answers, one) != scalar_at(answers, other):
                raise UnexpectedAnswerError(f"{name_of(one)} is not the same as {name_of(other)}")

    def _note(self, place: JsonKeys, value: Any) -> None:
        self._traits.update((place, trait) for trait in self._traits_of(place, value))
        if isinstance(value, dict):
            self._keys[place] = self._keys.get(place, set(value)) & value.keys()
        elif isinstance(value, str | list) and place in self._on_the_way:
            least = SHORT_TEXT if isinstance(value, str) else 0
            self._longest[place] = max(self._longest.get(place, least), len(value))

    def _novelty(self, place: JsonKeys, value: Any) -> str | None:
        for trait in self._traits_of(place, value):
            if (place, trait) not in self._traits:
                return f"is {trait}, as on no rendered page"
        if isinstance(value, dict):
            missing = self._keys[place] - value.keys()
            return f"lacks the key {min(missing)}" if missing else None
        if isinstance(value, str | list) and len(value) > self._longest.get(place, len(value)):
            return "is longer than on any rendered page"
        is_unseen = _is_plain(value) and value not in self._choices.get(place, (value,))
        return "has a value that no rendered page had" if is_unseen else None

    def _traits_of(self, place: JsonKeys, value: Any) -> Iterator[str]:
        is_read = place in self._read
        if isinstance(value, bool) or value is None:
            yield str(value).lower()
        elif not isinstance(value, str | int | float):
            yield f"{'a' if value else 'an empty'} {type(value).__name__}"
        elif not isinstance(value, str) or (place[0] and NUMBER.fullmatch(value)):
            yield "a number in quotes" if isinstance(value, str) else "a number"
            yield from self._traits_of_number(str(value), is_read)
        else:
            yield "a text" if value.strip() else "blank"
            yield from _traits_of_date(value, is_read)
            if is_read:
                yield from (f"a text with {sign!r}" for sign in set(SIGNS.findall(value)))

    def _traits_of_number(self, text: str, is_read: bool) -> Iterator[str]:
        number, (whole, _, fraction) = float(text), text.partition(".")
        yield "zero" if number == 0 else "negative" if number < 0 else "positive"
        if self._has_hidden_field and not fraction and 0 < number <= SMALL_NUMBER:
            yield "a small number" if is_read else text
        if is_read:
            yield (
                "one" if number == 1 else f"a number of {(len(whole) + 2) // 3 * 3} digits or less"
            )
            yield from ["a number of many places"] * (len(fraction) > 2)

    def _nodes(self, place: JsonKeys, value: Any) -> Iterator[tuple[JsonKeys, Any, bool]]:
        """A value `is_near` unless it is in a list that no field is read from."""
        if place == (0,):  # whether an id happens to end in a number says nothing
            value = {name: it for name, it in value.items() if name.startswith(WHOLE_PARTS)}
        stack = [(place, value, True)]
        while stack:
            place, value, is_near = node = stack.pop()
            yield node
            if isinstance(value, dict):
                for key, member in value.items():
                    is_id = place[0] and (*place, key) not in self._on_the_way and _is_id(key)
                    stack.append(((*place, EVERY if is_id else key), member, is_near and not is_id))
            elif isinstance(value, list):
                is_read = (*place, EVERY) in self._on_the_way
                for n, item in enumerate(value if is_read else value[:MAX_ITEMS_NOT_READ]):
                    stack.append(((*place, EVERY), item, is_near and is_read))
                    stack += [((*place, n), item, is_near)] * ((*place, n) in self._on_the_way)


def _is_id(key: str) -> bool:
    return not key.replace("_", "").isalpha() and looks_like_id(key)


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _may_be_a_choice(value: Any) -> bool:
    if isinstance(value, str):
        return not ISO_DATE.match(value)
    return _is_plain(value)


def _is_enumeration(place: JsonKeys, counts: Counter[Any]) -> bool:
    if len(counts) > 1 and any(len(str(it)) > LONGEST_CHOICE for it in counts):
        return False
    if NAME_OF_AN_ENUMERATION.search(str(place[-1])):
        return len(counts) <= MAX_CHOICES_IF_NAMED
    return len(counts) <= min(MAX_CHOICES, counts.total() - 1)


def _traits_of_date(text: str, is_read: bool) -> Iterator[str]:
    """An offer may have ended, and a recent day may be shown as "Yesterday"."""
    if ISO_DATE.match(text):
        with contextlib.suppress(ValueError, OverflowError):
            days = (datetime.now(UTC) - datetime.fromisoformat(text).astimezone(UTC)).days
            limit = next((it for it in AGES_IN_DAYS if days < it and is_read), None)
            yield "in the future" if days < 0 else f"in the last {limit} days" if limit else "past"


def _twins_in(
    known: Sequence[Answers], read: Collection[JsonKeys]
) -> list[tuple[JsonKeys, JsonKeys]]:
    """Numbers that were always equal, as a price and a list price are outside a sale."""
    columns = defaultdict(list)
    for place, value in scalars_in(known[0]).items():
        if place[0] and (place in read or NUMBER.fullmatch(str(value))):
            columns[tuple(scalar_at(answers, place) for answers in known)].append(place)
    varying = (places for column, places in columns.items() if len(set(column)) > 2)
    return [(places[0], other) for places in varying for other in places[1:]]
