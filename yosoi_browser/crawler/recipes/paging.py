"""A list that is paged by a button: the call that each click makes, and the rows in its answer."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.crawler.recipes.answers import (
    Answers,
    NoRecipeError,
    RenderedPage,
    places_in,
    value_at,
)
from yosoi_browser.crawler.recipes.calls import CallRule, learn_call
from yosoi_browser.crawler.recipes.expectations import Expectations
from yosoi_browser.crawler.recipes.structures import Items, has_a_field_never_shown, learn_value
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonResponse

Records = list[dict[str, Any]]
MAX_SCREENS_LEARNT_FROM = 40


@dataclass(frozen=True)
class NextCall:
    """How the call for a screen follows from its number, or from the answer before."""

    rule: CallRule

    @classmethod
    def learnt_from(cls, calls: Sequence[JsonResponse]) -> "NextCall":
        """`calls` are those of the second screen and on. Raises `NoRecipeError`."""
        pages = [RenderedPage(call.url, (call,), []) for call in calls[1:]]
        known = [_known_before(number, call.data) for number, call in enumerate(calls[:-1], 3)]
        # The number goes first, since the last row's id may equal an offset by chance.
        for facts in ([answers[:1] for answers in known], known):
            learnt = learn_call(calls[1], pages, facts)
            if learnt and learnt[0].facts:
                return cls(learnt[0])
        raise NoRecipeError("its button's call follows from no page number and no earlier answer")

    def request_for(self, number: int, answer_before: Any) -> Request | None:
        """None if that answer has no cursor. Raises `UnexpectedAnswerError`."""
        known = _known_before(number, answer_before)
        if not any(fact.text_in(known) for fact in self.rule.facts.values()):
            return None
        return self.rule.request_for(known)


class ScreenRows:
    """How a screen's records follow from its answer. Raises `NoRecipeError` if they do not."""

    def __init__(self, screens: Sequence[tuple[Any, Records]]) -> None:
        if len({len(rows) for _, rows in screens}) > 1:
            raise NoRecipeError("its screens differ in length, so an empty one need not be its end")
        self._cases: list[tuple[Answers, Records]] = [([{}, data], rows) for data, rows in screens]
        self._unpicked = len(screens)
        self._rule, self._expectations = self._learnt(self._cases)

    def items_in(self, answer: Any) -> list[Any] | None:
        """None if it has no list in their place, as an error has none."""
        items = value_at([{}, answer], next(iter(self._rule.arrays)))
        return items if isinstance(items, list) else None

    def records_in(self, answer: Any) -> Records:
        """Raises `UnexpectedAnswerError`."""
        answers: Answers = [{}, answer]
        self._expectations.check(answers)
        records: Records = self._rule.value_in(answers)
        return records

    def add(self, answer: Any, records: Records) -> None:
        """If no rule explains this screen too, those like it stay unexpected."""
        cases = [*self._cases, ([{}, answer], records)]
        if len(cases) <= MAX_SCREENS_LEARNT_FROM:
            with contextlib.suppress(NoRecipeError):
                self._rule, self._expectations = self._learnt(cases)
                self._cases = cases

    def _learnt(self, cases: Sequence[tuple[Answers, Records]]) -> tuple[Items, Expectations]:
        rule = learn_value(cases, "its rows")
        if not isinstance(rule, Items):
            raise NoRecipeError("its screens give no record")
        return rule, Expectations(
            [answers for answers, _ in cases],
            rule.places(),
            unpicked=self._unpicked,
            has_hidden_field=has_a_field_never_shown(rule),
        )


def _known_before(number: int, answer: Any) -> Answers:
    """A screen's number, the answer before it, and the last item of that answer's longest list."""
    lists = (value for _, value in places_in([answer]) if isinstance(value, list))
    rows = max(lists, key=len, default=[])
    return [{"screen": number}, answer, rows[-1] if rows else None]
