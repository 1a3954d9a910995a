"""From the shortlist to each value's chance of being right."""

from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.answers import Answer, Offer, answers_among
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.rivals import are_rivals
from yosoi_browser.discovery.ranking.value_features import describe


def ranked(offers: list[Offer], facts: Features) -> list[Answer]:
    """The likeliest first. `facts` are those of the field and the page."""
    answers, parameters = answers_among(offers), model.parameters()
    describe(answers, facts)
    shares = model.shares_of([parameters.log_odds(answer.features) for answer in answers])
    for answer, features in zip(answers, share_features(answers, shares), strict=True):
        answer.chance = model.logistic(model.weighted(parameters.chance, features))
    return sorted(answers, key=lambda answer: -answer.chance)


def share_features(answers: list[Answer], shares: list[float]) -> list[Features]:
    """Two wordings of one value split its share, and both may be right."""
    found = []
    for answer, share in zip(answers, shares, strict=True):
        with_kin = sum(
            its_share
            for other, its_share in zip(answers, shares, strict=True)
            if other is answer or (its_share > 0.001 and not are_rivals(answer, other))
        )
        found.append({"share": model.logit(share), "share_with_kin": model.logit(with_kin)})
    return found
