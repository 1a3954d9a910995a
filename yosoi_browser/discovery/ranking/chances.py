"""From the shortlist to each value's chance of being right."""

from collections.abc import Sequence
from statistics import fmean

from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.answers import Answer, Offer, answers_among
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.rivals import are_rivals, are_twins, have_one_figure
from yosoi_browser.discovery.ranking.value_features import describe

MOST = 0.99
LEAST_OWN = -2.0
"""The log-odds below which a value is only a piece of a likelier one, and gains nothing by it."""


def ranked(offers: list[Offer], facts: Features) -> list[Answer]:
    """The likeliest first. `facts` are those of the field and the page."""
    answers, parameters = answers_among(offers), model.parameters()
    describe(answers, facts)
    shares = shares_among(answers, [parameters.log_odds(answer.features) for answer in answers])
    chances = chances_among(answers, shares, parameters.chance)
    for answer, share, chance in zip(answers, shares, chances, strict=True):
        answer.share, answer.chance = share, chance
    return sorted(answers, key=lambda answer: (-answer.chance, -answer.share))


def shares_among(answers: list[Answer], log_odds: Sequence[float]) -> list[float]:
    """Twins share their odds evenly, whichever of them comes first or was matched."""
    shares = dict(zip(answers, model.shares_of(log_odds), strict=True))
    return [
        fmean(shares[other] for other in answers if other is answer or are_twins(answer, other))
        for answer in answers
    ]


def chances_among(answers: list[Answer], shares: list[float], weights: Features) -> list[float]:
    """A figure's other wordings are never likelier than the one with most of its share."""
    described = zip(answers, share_features(answers, shares), strict=True)
    own = _exclusive(
        answers, [_chance(answer, features, weights) for answer, features in described]
    )
    rated = [*zip(answers, shares, own, strict=True)]
    return [
        min(
            chance
            for other, its_share, chance in rated
            if other is answer or (its_share > share and have_one_figure(answer, other))
        )
        for answer, share, _ in rated
    ]


def _exclusive(answers: list[Answer], chances: list[float]) -> list[float]:
    """Two rivals cannot both be right, so their chances add up to 1 at most."""
    rated = [*zip(answers, chances, strict=True)]

    def with_rival(answer: Answer, chance: float) -> float:
        likely = ((it, its) for it, its in rated if it is not answer and chance + its > 1)
        return chance + max((its for it, its in likely if are_rivals(answer, it)), default=0)

    return [chance / max(1, with_rival(answer, chance)) for answer, chance in rated]


def _chance(answer: Answer, features: Features, weights: Features) -> float:
    return min(
        model.logistic(model.weighted(weights, features)),
        1 / (1 + answer.features.get("twins", 0)),
        MOST,
    )


def share_features(answers: list[Answer], shares: list[float]) -> list[Features]:
    """Two wordings of one value split its share, and both may be right."""
    likely = [(other, share) for other, share in zip(answers, shares, strict=True) if share > 0.001]
    found = []
    for answer, share in zip(answers, shares, strict=True):
        kin = [
            (one, its) for one, its in likely if one is not answer and not are_rivals(answer, one)
        ]
        of_its_figure = sum(its for one, its in kin if have_one_figure(answer, one))
        own = model.logit(share + of_its_figure)
        with_kin = model.logit(share + sum(its for _, its in kin))
        found.append({"share": own, "share_with_kin": with_kin if own > LEAST_OWN else own})
    return found
