"""The values that a page offers for a field. They are plain data, so training needs no page."""

from dataclasses import dataclass, field
from typing import Any

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features.measures import Spot
from yosoi_browser.discovery.features.signals import TRAPS
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.scoring import Scored

MAX_ANSWERS = 14


@dataclass(slots=True, eq=False)
class Offer:
    """A place, with the value that it gives."""

    place: Scored
    value: Any
    """Its identity."""
    measures: Features
    spot: Spot | None


@dataclass(slots=True, eq=False)
class Answer:
    """One value, and every place that holds it, the best first."""

    value: Any
    offers: list[Offer]
    features: Features = field(default_factory=dict)
    share: float = 0.0
    """Of all the odds, among which those of "no answer" are."""
    chance: float = 0.0
    """Of being right."""

    @property
    def places(self) -> list[Scored]:
        return [offer.place for offer in self.offers]

    @property
    def best(self) -> Candidate:
        return self.offers[0].place.candidate

    @property
    def is_matched(self) -> bool:
        return any("is_matched" in offer.measures for offer in self.offers)

    @property
    def is_tied(self) -> bool:
        """Whether it is plainly named as the field, and so is a twin of it."""
        signals = self.offers[0].place.signals
        is_named = any(signals.get(name, 0) >= 1 for name in ("named", "labelled", "stated"))
        return is_named and bool(self.features.get("twins")) and TRAPS.keys().isdisjoint(signals)

    @property
    def score(self) -> float:
        return self.offers[0].place.score


def answers_among(offers: list[Offer]) -> list[Answer]:
    """In the order of their best places."""
    by_value: dict[Any, Answer] = {}
    for offer in sorted(offers, key=lambda offer: -offer.place.score):
        by_value.setdefault(offer.value, Answer(offer.value, [])).offers.append(offer)
    answers = list(by_value.values())
    return answers[:MAX_ANSWERS] + [one for one in answers[MAX_ANSWERS:] if one.is_matched]
