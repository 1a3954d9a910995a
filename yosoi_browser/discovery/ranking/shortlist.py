"""The places that are worth a closer look, each with its value and its measures."""

from yosoi_browser.discovery.candidates.candidate import ELLIPSES, Candidate
from yosoi_browser.discovery.candidates.pool import candidates_for
from yosoi_browser.discovery.features.measures import measures_of, spot_of
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.answers import Offer
from yosoi_browser.discovery.ranking.scoring import Scored, is_machine_date, score_all, typed
from yosoi_browser.discovery.values import fold

MAX_TYPED = 40
MAX_DATES_IN_WORDS = 5
"""Each is slow to parse."""
MAX_PLAIN_PLACES = 20


def shortlist(question: Question) -> list[Offer]:
    candidates = candidates_for(question)
    candidates = [*dict.fromkeys([*candidates, *question.matched])]
    places = score_all(question, candidates)
    places = places[:MAX_TYPED] + [p for p in places[MAX_TYPED:] if p.candidate in question.matched]
    if question.takes_a_moment:
        in_words = [place for place in places if not is_machine_date(place.candidate)]
        texts = list(dict.fromkeys(place.candidate.text for place in in_words))[:MAX_DATES_IN_WORDS]
        texts += [candidate.text for candidate in question.matched]
        places = [p for p in places if p not in in_words or p.candidate.text in texts]
    offers = _offers(question, _without_cut_texts(places))
    return offers + _offers(question, _plain_places(question, offers, candidates))


def _without_cut_texts(places: list[Scored]) -> list[Scored]:
    """A teaser that breaks off is the start of a value, where the page shows the rest."""
    shown = [place.candidate for place in places if place.candidate.is_visible]
    return [place for place in places if not _is_cut(place.candidate, shown)]


def _is_cut(candidate: Candidate, shown: list[Candidate]) -> bool:
    if candidate.members or not candidate.text.endswith(ELLIPSES):
        return False
    start = fold(candidate.text).rstrip(".")
    wholes = (fold("".join(other.items) or other.text) for other in shown)
    rests = (whole.removeprefix(start) for whole in wholes if whole.startswith(start))
    return bool(start) and any(rest.strip(".") and not rest.startswith("...") for rest in rests)


def _offers(question: Question, places: list[Scored]) -> list[Offer]:
    return [
        Offer(place, value, measures_of(question, candidate), spot_of(question, candidate))
        for place in places
        if (value := typed(question, candidate := place.candidate)) is not None
    ]


def _plain_places(
    question: Question, offers: list[Offer], candidates: list[Candidate]
) -> list[Scored]:
    """An element that shows a stated value, or the best one, needs no evidence to be a place."""
    stated = [offer for offer in offers if "stated" in offer.place.signals]
    values = {offer.value for offer in (*offers[:1], *stated) if isinstance(offer.value, str)}
    have = {offer.place.candidate for offer in offers}
    same = [
        c
        for c in (candidates if values else ())
        if fold(c.text) in values and c.is_visible and c not in have and not c.members
    ]
    return score_all(question, same[:MAX_PLAIN_PLACES], known=True)
