"""The contexts in which a selector's match is known to be the field's value.

A context has one mark of each kind, such as `label:3fa9`: a checksum of what stands around a match.
It is confirmed when all of its marks are.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import pydantic

Context: TypeAlias = tuple[str, ...]

ITEMS_THAT_CONFIRM = 3
USUAL_IN_A_SAMPLE = 2
"""Fewer will do there, since the items have also been weighed against each other."""
MARKS_OF_A_KIND = 8
"""A kind with as many different marks on accepted values holds content, and says nothing."""
NEAR = "neighbour"
"""The kind for a neighbour's text, which is taken for content until a sample shows it to stay."""
ANY = "*"
AT_FIRST = frozenset({f"{NEAR}:{ANY}"})


class Contexts(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True)

    confirmed: frozenset[str] = frozenset()
    accepted: dict[str, int] = {}
    """For each mark that is not confirmed yet, the number of items that it was accepted on."""

    @pydantic.field_validator("confirmed", mode="before")
    @classmethod
    def _from_one_line(cls, marks: Any) -> Any:
        return marks.split() if isinstance(marks, str) else marks

    @pydantic.field_serializer("confirmed")
    def _as_one_line(self, marks: frozenset[str]) -> str:
        return " ".join(sorted(marks))

    @classmethod
    def of_sample(cls, accepted: Sequence[Context], sample: Sequence[Context] = ()) -> "Contexts":
        """The marks that are usual among the `accepted` contexts, the surest of which comes first.
        All of the `sample` that they are taken from shows which kinds hold content."""
        confirmed = {f"{kind}:{ANY}" for kind in kinds_of_content(sample or accepted)}
        first = accepted[0] if 0 < len(accepted) <= USUAL_IN_A_SAMPLE else ()
        for mark, items in Counter(mark for context in accepted for mark in context).items():
            is_usual = items >= USUAL_IN_A_SAMPLE or mark in first
            if is_usual and f"{kind_of(mark)}:{ANY}" not in confirmed:
                confirmed.add(mark)
        return cls(confirmed=frozenset(confirmed))

    @property
    def is_empty(self) -> bool:
        return self.confirmed <= AT_FIRST

    def new_marks(self, context: Context) -> list[str]:
        known = self.confirmed or AT_FIRST
        return [m for m in context if m not in known and f"{kind_of(m)}:{ANY}" not in known]

    def confirms(self, context: Context) -> bool:
        return not self.new_marks(context)

    def with_accepted(self, context: Context, items: int = 1) -> "Contexts":
        confirmed, accepted = set(self.confirmed or AT_FIRST), Counter(self.accepted)
        for mark in self.new_marks(context):
            accepted[mark] += items
            kind = kind_of(mark)
            of_its_kind = {other for other in (*confirmed, *accepted) if kind_of(other) == kind}
            if len(of_its_kind) >= MARKS_OF_A_KIND:
                confirmed = (confirmed - of_its_kind) | {f"{kind}:{ANY}"}
                accepted -= Counter(dict.fromkeys(of_its_kind, ITEMS_THAT_CONFIRM + items))
            elif accepted[mark] >= ITEMS_THAT_CONFIRM:
                confirmed.add(mark)
                del accepted[mark]
        return Contexts(confirmed=frozenset(confirmed), accepted=dict(sorted(accepted.items())))


NO_CONTEXTS = Contexts()


def kind_of(mark: str) -> str:
    return mark.partition(":")[0]


def kinds_of_content(sample: Sequence[Context]) -> set[str]:
    """The kinds whose marks differ from item to item, as values do."""
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for context in sample:
        for mark in context:
            by_kind[kind_of(mark)][mark] += 1
    kinds = set()
    for kind, marks in by_kind.items():
        usual_share = max(marks.values()) / marks.total()
        is_unproven = marks.total() < ITEMS_THAT_CONFIRM or usual_share <= 0.5 or len(marks) > 2
        if usual_share <= 1 / ITEMS_THAT_CONFIRM or (kind == NEAR and is_unproven):
            kinds.add(kind)
    return kinds
