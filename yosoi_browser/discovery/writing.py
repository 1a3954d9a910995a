"""From the ranker's answer to verified selectors, or to a refusal with its reason."""

from dataclasses import replace

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.discovery.memories import memory_of
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.discovery.ranking.deciding import Ranking, is_sure
from yosoi_browser.discovery.ranking.explaining import grounds, quoted, suggestions, why_not
from yosoi_browser.discovery.ranking.rivals import are_rivals
from yosoi_browser.discovery.ranking.scoring import Scored
from yosoi_browser.discovery.synthesis.choosing import Selection, choose_selectors

MAX_RUNS_TRIED = 4


def finding_for(ranking: Ranking, best: Answer) -> Finding:
    question = ranking.question
    # A run that no selector picks out exactly gives way to another cut of it.
    cuts = [
        other
        for other in ranking.answers[:MAX_RUNS_TRIED]
        if question.takes_a_run and is_sure(2 * other.chance) and not are_rivals(best, other)
    ]
    for answer in dict.fromkeys((best, *cuts)):
        if (selection := choose_selectors(question.for_selectors, answer.places)).chosen:
            break
    finding = written(question, answer.places, selection, answer.chance, grounds(answer.places))
    return replace(finding, candidates=suggestions(question, _chances(ranking)))


def refusal_for(ranking: Ranking) -> Finding:
    candidates = suggestions(ranking.question, _chances(ranking))
    return Finding(None, ranking.chance_of_none, why_not(ranking), candidates=candidates)


def written(
    question: Question, places: list[Scored], selection: Selection, chance: float, reason: str
) -> Finding:
    attempts = tuple(selection.attempts)
    if not selection.chosen:
        text = quoted(places[0].candidate.text)
        return Finding(reason=f"found {text}, but no selector for it verifies", attempts=attempts)
    primary = selection.chosen[0].place.candidate
    memory = memory_of(question, primary, (place.candidate for place in places))
    return Finding(selection.selectors, min(0.99, round(chance, 2)), reason, memory, attempts)


def _chances(ranking: Ranking) -> list[tuple[Candidate, float]]:
    return [(answer.best, answer.chance) for answer in ranking.answers]
