"""How one shown value follows from the answers.

A rule keeps every explanation that the rendered pages allow. Where two of them disagree, only the
browser can tell.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

from yosoi_browser.crawler.recipes.answers import (
    Answers,
    UnexpectedAnswerError,
    name_of,
    scalar_at,
    scalars_in,
)
from yosoi_browser.crawler.recipes.formats import formats_of
from yosoi_browser.net.responses import JsonKeys

Cases: TypeAlias = Sequence[tuple[Answers, Any]]
"""Answers, each with the value that was shown for them."""

FEWEST_CASES_OF_A_LABEL = 2
LONGEST_FIXED_TEXT = 200


class ValueRule(Protocol):
    def value_in(self, answers: Answers) -> Any:
        """Raises `UnexpectedAnswerError`."""

    def places(self) -> Iterable[JsonKeys]:
        """Those that it reads."""


class Formatted(NamedTuple):
    place: JsonKeys
    format: str

    def value_in(self, answers: Answers) -> Any:
        """None for a blank value, and a value that equals no other if the format cannot apply."""
        formats = formats_of(scalar_at(answers, self.place))
        return formats.get(self.format, object()) if formats else None


@dataclass(frozen=True)
class Copied:
    sources: tuple[Formatted, ...]

    def value_in(self, answers: Answers) -> Any:
        return agreed([source.value_in(answers) for source in self.sources], self)

    def places(self) -> Iterable[JsonKeys]:
        return (source.place for source in self.sources)

    def __str__(self) -> str:
        place, format = self.sources[0]
        return name_of(place) + (f" ({format})" if format else "")


@dataclass(frozen=True)
class Composed:
    """Fixed text around one or more values."""

    parts: tuple[str | Copied, ...]

    def value_in(self, answers: Answers) -> Any:
        texts = [it if isinstance(it, str) else it.value_in(answers) for it in self.parts]
        if texts.count(None) == sum(isinstance(it, Copied) for it in self.parts):
            return None
        if None in texts:
            raise UnexpectedAnswerError(f"a part of {self} is missing")
        return "".join(map(str, texts))

    def places(self) -> Iterable[JsonKeys]:
        return (place for it in self.parts if isinstance(it, Copied) for place in it.places())

    def __str__(self) -> str:
        return '"' + "".join(it if isinstance(it, str) else f"{{{it}}}" for it in self.parts) + '"'


@dataclass(frozen=True)
class Preferred:
    """One value where there is one, such as a sale's price, and another elsewhere."""

    first: Copied | Composed
    otherwise: Copied | Composed

    def value_in(self, answers: Answers) -> Any:
        value = self.first.value_in(answers)
        return self.otherwise.value_in(answers) if value is None else value

    def places(self) -> Iterable[JsonKeys]:
        return (*self.first.places(), *self.otherwise.places())

    def __str__(self) -> str:
        return f"{self.first}, or else {self.otherwise}"


@dataclass(frozen=True)
class Labelled:
    """The application has its own word for each value of an enumeration."""

    labels: dict[JsonKeys, dict[Any, Any]]

    def value_in(self, answers: Answers) -> Any:
        found = (it.get(scalar_at(answers, place), object()) for place, it in self.labels.items())
        return agreed([*found], self)

    def places(self) -> Iterable[JsonKeys]:
        return self.labels

    def __str__(self) -> str:
        return f"the label of {name_of(next(iter(self.labels)))}"


def agreed(values: Sequence[Any], rule: object) -> Any:
    if type(values[0]) is object or not all(_is_same(values[0], it) for it in values):
        raise UnexpectedAnswerError(f"no rendered page shows what becomes of this {rule}")
    return values[0]


def learn_scalar(cases: Cases) -> ValueRule | None:
    return _plain(cases) or _preferred(cases) or _labelled(cases)


def _plain(cases: Cases) -> Copied | Composed | None:
    answers, shown = next((case for case in cases if case[1] is not None), ([], None))
    sources = (source for source, value in _readings(answers) if _is_same(value, shown))
    sound = tuple(it for it in sources if all(_is_same(it.value_in(a), b) for a, b in cases))
    return Copied(sound) if sound else _composed(cases) if isinstance(shown, str) else None


def _composed(cases: Cases) -> Composed | None:
    filled = [(answers, shown) for answers, shown in cases if isinstance(shown, str)]
    rests = [shown for _, shown in filled]
    columns: dict[tuple[str, ...], list[Formatted]] = {}
    for source, value in _readings(filled[0][0]):
        if isinstance(value, str) and value and value in rests[0]:
            column = tuple(source.value_in(answers) for answers, _ in filled)
            if len(set(column)) > 1 and all(isinstance(it, str) and it for it in column):
                columns.setdefault(column, []).append(source)
    longest_first = sorted(columns, key=lambda column: -len("".join(column)))
    parts: list[str | Copied] = []
    while columns and any(rests) and len(parts) < LONGEST_FIXED_TEXT:
        if taken := next((it for it in longest_first if all(map(str.startswith, rests, it))), ()):
            parts.append(Copied(tuple(columns[taken])))
        elif len({rest[:1] for rest in rests}) == 1:
            taken = (rests[0][0],) * len(rests)
            parts.append(taken[0])
        else:
            return None
        rests = [rest[len(text) :] for rest, text in zip(rests, taken, strict=True)]
    rule = Composed(tuple(parts))
    return rule if explains(rule, cases) else None


def _preferred(cases: Cases) -> Preferred | None:
    splits: dict[tuple[bool, ...], None] = {}
    for place in _places(cases):
        splits[tuple(bool(formats_of(scalar_at(it, place))) for it, _ in cases)] = None
    for split in (it for it in splits if FEWEST_CASES_OF_A_LABEL <= sum(it) < len(it)):
        first = _plain([(a, b if has else None) for (a, b), has in zip(cases, split, strict=True)])
        rest = first and _plain([case for case, has in zip(cases, split, strict=True) if not has])
        if first and rest and explains(rule := Preferred(first, rest), cases):
            return rule
    return None


def _labelled(cases: Cases) -> Labelled | None:
    tables = {}
    for place in _places(cases):
        pairs = Counter((scalar_at(answers, place), shown) for answers, shown in cases)
        sure = dict(pair for pair, count in pairs.items() if count >= FEWEST_CASES_OF_A_LABEL)
        if len(dict(pairs.keys())) == len(pairs) and len(set(sure.values())) > 1:
            tables[place] = dict(pairs.keys())
    return Labelled(tables) if tables else None


def explains(rule: ValueRule, cases: Cases) -> bool:
    try:
        return all(_is_same(rule.value_in(answers), shown) for answers, shown in cases)
    except UnexpectedAnswerError:
        return False


def _places(cases: Cases) -> Iterable[JsonKeys]:
    return dict.fromkeys(place for answers, _ in cases[:20] for place in scalars_in(answers))


def _readings(answers: Answers) -> Iterator[tuple[Formatted, Any]]:
    """The answers' own come before the URL's."""
    for place, raw in sorted(scalars_in(answers).items(), key=lambda pair: not pair[0][0]):
        yield from ((Formatted(place, name), value) for name, value in formats_of(raw).items())


def _is_same(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
