"""How records, their lists and their nested parts follow from the answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from yosoi_browser.crawler.recipes.answers import (
    EVERY,
    Answers,
    NoRecipeError,
    UnexpectedAnswerError,
    name_of,
    places_in,
    value_at,
)
from yosoi_browser.crawler.recipes.scalars import Cases, ValueRule, agreed, learn_scalar
from yosoi_browser.net.responses import JsonKeys


@dataclass(frozen=True)
class NeverShown:
    """A field that no rendered page had."""

    empty: list[Any] | None

    def value_in(self, answers: Answers) -> Any:
        return None if self.empty is None else []

    def places(self) -> Iterable[JsonKeys]:
        return ()

    def __str__(self) -> str:
        return "absent"


@dataclass(frozen=True)
class Members:
    rules: dict[str, ValueRule]

    def value_in(self, answers: Answers) -> Any:
        values = {name: rule.value_in(answers) for name, rule in self.rules.items()}
        return values if any(it not in (None, []) for it in values.values()) else None

    def places(self) -> Iterable[JsonKeys]:
        return (place for rule in self.rules.values() for place in rule.places())

    def __str__(self) -> str:
        return "; ".join(f"{name} = {rule}" for name, rule in self.rules.items())


@dataclass(frozen=True)
class Items:
    """One value for each item of an array. To its rule, the item is one more answer."""

    arrays: dict[JsonKeys, ValueRule]
    item: int
    """The index of that answer."""
    empties: tuple[list[Any] | None, ...]
    """What an empty array has given."""

    def value_in(self, answers: Answers) -> Any:
        lists = [
            [rule.value_in([*answers, item]) for item in _array_at(answers, place)]
            for place, rule in self.arrays.items()
        ]
        values = agreed(lists, "list")
        if None in values or not (values or self.empties):
            raise UnexpectedAnswerError(f"{name_of(next(iter(self.arrays)))} is or has a blank")
        return values or self.empties[0]

    def places(self) -> Iterable[JsonKeys]:
        for array, rule in self.arrays.items():
            yield array
            for place in rule.places():
                yield (*array, EVERY, *place[1:]) if place[0] == self.item else place

    def __str__(self) -> str:
        array, rule = next(iter(self.arrays.items()))
        return f"for each item of {name_of(array)} ({rule})".replace(f"answer {self.item} ", "its ")


def learn_value(cases: Cases, name: str) -> ValueRule:
    """Raises `NoRecipeError`, which calls the value `name`."""
    example = next((shown for _, shown in cases if shown not in (None, [])), None)
    rule: ValueRule | None
    if example is None:
        rule = NeverShown(cases[0][1]) if all(it == cases[0][1] for _, it in cases) else None
    elif isinstance(example, dict):
        members = {key: [(a, (shown or {}).get(key)) for a, shown in cases] for key in example}
        rule = Members({key: learn_value(its, key) for key, its in members.items()})
    else:
        rule = _items(cases, name) if isinstance(example, list) else learn_scalar(cases)
    if rule is None:
        raise NoRecipeError(f"no call's answer explains {name}")
    return rule


def has_a_field_never_shown(rule: ValueRule) -> bool:
    return any(isinstance(it, NeverShown) for it in _rules_in(rule))


def _rules_in(rule: ValueRule) -> Iterator[ValueRule]:
    yield rule
    if isinstance(rule, Members | Items):
        for inner in rule.rules.values() if isinstance(rule, Members) else rule.arrays.values():
            yield from _rules_in(inner)


def _items(cases: Cases, name: str) -> Items | None:
    first = next(answers for answers, shown in cases if shown)
    arrays, failure = {}, None
    for place in (place for place, it in places_in(first) if isinstance(it, list)):
        if all(len(_array_at(answers, place)) == len(shown or ()) for answers, shown in cases):
            pooled = [
                ([*answers, item], value)
                for answers, shown in cases
                for item, value in zip(_array_at(answers, place), shown or (), strict=True)
            ]
            try:
                rule = learn_value(pooled, name)
            except NoRecipeError as error:
                failure = error
                continue
            if any(read[0] == len(first) for read in rule.places()):
                arrays[place] = rule
    if failure and not arrays:
        raise failure
    empties = tuple(shown for _, shown in cases if not shown)[:1]
    return Items(arrays, len(first), empties) if arrays else None


def _array_at(answers: Answers, place: JsonKeys) -> list[Any]:
    array = value_at(answers, place)
    return array if isinstance(array, list) else []
