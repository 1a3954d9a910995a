"""The one decision about a field in an item: a value, an absence, or neither."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.extraction.verification import Outcome

THRESHOLD = 0.55
"""A wrong answer costs more than a missing one, so an even chance is not enough."""


@dataclass(frozen=True)
class Ranking:
    question: Question
    answers: list[Answer]
    """The likeliest first."""

    @property
    def chance_of_none(self) -> float:
        """The ranker's "none" also stands for "cannot tell", which a tie is."""
        if any(answer.is_tied for answer in self.answers[:1]):
            return 0.0
        return max(0.0, 1 - sum(answer.share for answer in self.answers))

    def answer_with(self, value: Any) -> Answer | None:
        return next((answer for answer in self.answers if answer.value == value), None)


def is_sure(chance: float) -> bool:
    return chance >= THRESHOLD


def decide(ranking: Ranking, matched: Sequence[Any] = ()) -> tuple[Outcome, Answer | None]:
    """`matched` are the values that known selectors give."""
    for answer in ranking.answers:
        if answer.value in matched and is_sure(answer.chance):
            return Outcome.ACCEPTED, answer
    if ranking.answers and is_sure(ranking.answers[0].chance):
        return Outcome.FOUND, ranking.answers[0]
    return Outcome.ABSENT if is_sure(ranking.chance_of_none) else Outcome.UNSURE, None
