"""What the answers of the rendered pages were like. Any other answer may be shown differently."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from yosoi_browser.crawler.recipes.answers import (
    EVERY,
    FIRST_ITEMS,
    WHOLE_PARTS,
    Answers,
    UnexpectedAnswerError,
    name_of,
    scalar_at,
    scalars_in,
)
from yosoi_browser.crawler.recipes.categories import Value, is_a_category
from yosoi_browser.crawler.recipes.formats import ISO_DATE, NUMBER
from yosoi_browser.net.responses import JsonKeys
from yosoi_browser.net.routes import looks_like_id

SHORT_TEXT = 20
SMALL_NUMBER = 10
AGES_IN_DAYS = (1, 2, 7, 31, 365)
# An application may render these, or treat them in its own way.
SIGNS = re.compile(r"[<&*_`\[{\\\n]|://|^/|  ")


class Expectations:
    def __init__(
        self,
        known: Sequence[Answers],
        read: Iterable[JsonKeys],
        *,
        unpicked: int,
        has_hidden_field: bool,
    ) -> None:
        """The first `unpicked` pages were rendered whatever their answers were.

        A field that was never shown may be one such as "Only 2 left".
        """
        self._read = frozenset(read)
        self._on_the_way = {place[:n] for place in self._read for n in range(1, len(place) + 1)}
        self._has_hidden_field = has_hidden_field
        self._traits: dict[JsonKeys, set[str]] = defaultdict(set)
        self._keys: dict[JsonKeys, set[str]] = {}
        self._longest: dict[JsonKeys, int] = {}
        seen: dict[JsonKeys, list[Value]] = defaultdict(list)
        seen_unpicked: dict[JsonKeys, list[Value]] = defaultdict(list)
        for number, answers in enumerate(known):
            for step, data in enumerate(answers):
                for place, values in self._columns(step, data):
                    self._note(place, values)
                    labels = _possible_labels(values)
                    seen[place] += labels
                    if number < unpicked:
                        seen_unpicked[place] += labels
        names_of_pages = _names_of_pages(known)
        self._categories = {
            place: set(values)
            for place, values in seen.items()
            if values
            and [*map(str, values)] not in names_of_pages
            and is_a_category(place, values, seen_unpicked[place])
        }
        self._twins = _twins_in(known, self._read)

    def check(self, answers: Answers) -> None:
        """Of the last of them. Raises `UnexpectedAnswerError`."""
        step = len(answers) - 1
        for place, values in self._columns(step, answers[step]):
            if novelty := self._novelty(place, values):
                raise UnexpectedAnswerError(f"{name_of(place)} {novelty}")
        for one, other in self._twins:
            is_due = max(int(one[0]), int(other[0])) == step
            if is_due and scalar_at(answers, one) != scalar_at(answers, other):
                raise UnexpectedAnswerError(f"{name_of(one)} is not the same as {name_of(other)}")

    def _note(self, place: JsonKeys, values: list[Any]) -> None:
        self._traits[place] |= self._traits_in(place, values)
        for value in values:
            if isinstance(value, dict):
                self._keys[place] = self._keys.get(place, set(value)) & value.keys()
            elif isinstance(value, str | list) and place in self._on_the_way:
                least = SHORT_TEXT if isinstance(value, str) else 0
                self._longest[place] = max(self._longest.get(place, least), len(value))

    def _novelty(self, place: JsonKeys, values: list[Any]) -> str | None:
        if traits := self._traits_in(place, values).difference(self._traits.get(place, ())):
            return f"is {min(traits)}, as on no rendered page"
        if place in self._categories and _possible_labels(values) - self._categories[place]:
            return "has a value that no rendered page had"
        usual_keys, longest = self._keys.get(place), self._longest.get(place)
        for value in values if usual_keys or longest is not None else ():
            if usual_keys and isinstance(value, dict) and not usual_keys <= value.keys():
                return f"lacks the key {min(usual_keys - value.keys())}"
            if longest is not None and isinstance(value, str | list) and len(value) > longest:
                return "is longer than on any rendered page"
        return None

    def _traits_in(self, place: JsonKeys, values: list[Any]) -> set[str]:
        traits = set()
        is_read = place in self._read
        for value in values:
            if isinstance(value, str) and value[:1].isalpha() and not is_read:
                traits.add("a text")  # as most values are, and nothing more is asked of those
            else:
                traits.update(self._traits_of(place, value))
        return traits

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

    def _columns(self, step: int, data: Any) -> Iterator[tuple[JsonKeys, list[Any]]]:
        """Each place with all its values, of which a place inside a list has many."""
        if step == 0:  # whether an id happens to end in a number says nothing
            data = {name: part for name, part in data.items() if name.startswith(WHOLE_PARTS)}
        stack: list[tuple[JsonKeys, list[Any]]] = [((step,), [data])]
        while stack:
            place, values = stack.pop()
            yield place, values
            members: dict[str, list[Any]] = defaultdict(list)
            lists = [value for value in values if isinstance(value, list)]
            for value in values:
                if isinstance(value, dict):
                    for key, member in value.items():
                        members[key].append(member)
            items = [item for value in lists for item in value]
            for key, column in members.items():
                if step and (*place, key) not in self._on_the_way and _is_id(key):
                    items += column
                else:
                    stack.append(((*place, key), column))
            if items:
                stack.append(((*place, EVERY), items))
            for number in range(FIRST_ITEMS) if lists else ():
                if (*place, number) in self._on_the_way:
                    column = [value[number] for value in lists if number < len(value)]
                    stack.append(((*place, number), column))


def _is_id(key: str) -> bool:
    return not key.replace("_", "").isalpha() and looks_like_id(key)


def _possible_labels(values: list[Any]) -> set[Value]:
    plain = {value for value in values if type(value) in (str, int, float)}
    return {value for value in plain if not (isinstance(value, str) and ISO_DATE.match(value))}


def _names_of_pages(known: Sequence[Answers]) -> list[list[str]]:
    """Each part of the URL that is another on every page, with its values."""
    columns = ([answers[0].get(name) for answers in known] for name in known[0][0])
    return [column for column in columns if len(set(column)) == len(known) > 1]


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
