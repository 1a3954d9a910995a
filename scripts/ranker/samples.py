"""A question's shortlist as plain data, and the variants of it that training also sees."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ranker.cases import Case
from ranker.labels import grade, is_right
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features.page_facts import facts_of
from yosoi_browser.discovery.ranking.answers import Offer
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.ranking.shortlist import shortlist
from yosoi_browser.discovery.values import agree

# The mixed pages outnumber the rest, and have only four fields.
TASK_WEIGHTS = {
    "mixed": 0.7,
    "open names": 1.5,
    "other site": 0.4,
    "foreign": 0.4,
    "same site": 0.5,
    "judged rows": 0.5,
}
OF_A_GENERATED_CASE = 0.5
WITHOUT_THE_VALUE = 0.25


@dataclass
class Sample:
    task: str
    site: str
    name: str
    labels: list[str]
    facts: Features
    offers: list[Offer]
    grades: dict[Any, float]
    right: set[Any]
    variant: str = "as it is"
    weight: float = 1.0
    is_generated: bool = False

    def best_of(self, values: list[Any]) -> list[bool]:
        """Which of the values training should prefer. None of them means "no answer"."""
        grades = [self.grades[value] for value in values]
        return [0 < one >= max(grades) - 0.005 for one in grades]


def sample_of(case: Case, *, is_generated: bool) -> Sample:
    question, labels, kind = case.question, case.labels, case.kind
    offers = shortlist(question)
    for offer in offers:
        candidate = offer.place.candidate
        pageless = Candidate(candidate.form, candidate.text[:200])
        offer.place = replace(offer.place, candidate=pageless)
    values = {offer.value for offer in offers}
    right = {value for value in values if is_right(value, labels, kind)}
    grades = {value: grade(value, labels, kind) for value in values}
    where = (case.task, case.site, question.field.name)
    return Sample(
        *where, labels, facts_of(question), offers, grades, right, is_generated=is_generated
    )


def variants_of(sample: Sample) -> Iterator[Sample]:
    """As it is; with no structured data; and with the value taken off the page."""
    if sample.is_generated:
        yield replace(sample, weight=OF_A_GENERATED_CASE)
        return
    sample = replace(sample, weight=TASK_WEIGHTS.get(sample.task, 1))
    if sample.labels == ["?"]:
        sample.weight = 0
    elif sample.task == "mixed" and not sample.labels:
        # The labels often leave out an author or a date that the page only states.
        shown = [offer for offer in sample.offers if "stated" not in offer.place.signals]
        if len(shown) == len(sample.offers):
            yield replace(sample, variant="unlabelled", weight=0.3)
        return
    elif sample.labels and not sample.right:
        sample.weight *= 0.5  # the label may be at fault
    stripped = [offer for offer in sample.offers if "in_data" not in offer.measures]
    facts = {name: x for name, x in sample.facts.items() if not name.startswith("states_")}
    differs = len(stripped) < len(sample.offers) or (
        sample.task == "fits" and facts != sample.facts
    )
    yield replace(sample, weight=sample.weight * (0.6 if differs else 1))
    weight = sample.weight * 0.6 * differs
    yield replace(sample, offers=stripped, facts=facts, variant="no JSON-LD", weight=weight)
    has_one_answer = not any(f"is_{it}" in facts for it in ("headline", "a_run", "sentences"))
    if sample.right and has_one_answer and "is_judged" not in facts:
        yield _without_the_value(sample)


def _without_the_value(sample: Sample) -> Sample:
    def goes_with_it(offer: Offer) -> bool:
        texts = (value for value in sample.right if isinstance(value, str))
        return any(agree(offer.value, value) for value in sample.right) or any(
            str(offer.value) in text or text in str(offer.value) for text in texts
        )

    # Another statement or labelled value would be a fair answer then.
    rest = [
        offer
        for offer in sample.offers
        if not goes_with_it(offer)
        and max(offer.place.signals.get(name, 0) for name in ("stated", "labelled")) < 0.6
        and offer.measures.get("closeness", 0) < 0.8
    ]
    weight = sample.weight * WITHOUT_THE_VALUE
    return replace(sample, offers=rest, labels=[], variant="value removed", weight=weight)
