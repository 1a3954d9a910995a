"""An id that the application looks up in another answer, such as a list of all categories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.crawler.recipes.answers import (
    Answers,
    UnexpectedAnswerError,
    name_of,
    places_in,
    scalar_at,
    scalars_in,
    value_at,
)
from yosoi_browser.net.responses import JsonKeys

ID_KEYS = ("id", "_id", "ID", "pk", "uuid", "key", "slug", "code", "sku", "handle")


@dataclass(frozen=True)
class LookUp:
    table: JsonKeys
    id_key: str | None
    """None if the table is an object whose keys are the ids."""
    wanted: JsonKeys

    @property
    def places(self) -> list[JsonKeys]:
        return [self.table, self.wanted]

    def found_in(self, answers: Answers) -> Any:
        found = self._matches(answers)
        if len(found) != 1:
            raise UnexpectedAnswerError(f"{name_of(self.table)} lacks the item that is looked up")
        return found[0]

    def always_finds(self, known: Sequence[Answers]) -> bool:
        varies = len({scalar_at(answers, self.wanted) for answers in known}) > 1
        return varies and all(len(self._matches(answers)) == 1 for answers in known)

    def _matches(self, answers: Answers) -> list[Any]:
        wanted = scalar_at(answers, self.wanted)
        pairs = _by_id(value_at(answers, self.table), self.id_key)
        return [] if wanted is None else [item for key, item in pairs if key == str(wanted)]

    def __str__(self) -> str:
        key = self.id_key or "key"
        return f"the item of {name_of(self.table)} whose {key} is {name_of(self.wanted)}"


def learn_look_ups(known: Sequence[Answers]) -> Iterator[LookUp]:
    scalars = scalars_in(known[0])
    for table, data in places_in(known[0]):
        if not isinstance(data, list | dict) or len(data) < 2 or _is_in_a_list(table):
            continue
        for id_key in ID_KEYS if isinstance(data, list) else (None,):
            ids = {key for key, _ in _by_id(data, id_key)}
            for wanted, value in scalars.items() if ids else ():
                if str(value) in ids and not _is_in_a_list(wanted):
                    look_up = LookUp(table, id_key, wanted)
                    yield from [look_up] * look_up.always_finds(known)


def _by_id(table: Any, id_key: str | None) -> list[tuple[str, Any]]:
    if id_key is None:
        return [*table.items()] if isinstance(table, dict) else []
    items = table if isinstance(table, list) else []
    return [(str(it[id_key]), it) for it in items if isinstance(it, dict) and id_key in it]


def _is_in_a_list(place: JsonKeys) -> bool:
    return any(isinstance(key, int) for key in place[1:])
