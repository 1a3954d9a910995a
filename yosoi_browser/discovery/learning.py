"""Learn a field's selectors from a sample: rank some items, and keep what they agree on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.ambiguity import homes_of, refusal_among
from yosoi_browser.discovery.asking import ask, candidate_for, rank, value_in, with_rivals
from yosoi_browser.discovery.context import context_of, marks_of
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.memories import memory_of
from yosoi_browser.discovery.ranking.deciding import Ranking, decide, is_sure
from yosoi_browser.discovery.sample import MAX_ITEMS_SEARCHED, Sample
from yosoi_browser.discovery.synthesis.choosing import options_for
from yosoi_browser.discovery.teaching import by_example
from yosoi_browser.discovery.voting import (
    IN_USE,
    Chances,
    Options,
    Trial,
    best_trial,
    pooled_chance,
    trial_of,
)
from yosoi_browser.discovery.writing import finding_for, refusal_for
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.selectors.contexts import Context, Contexts, kind_of, kinds_of_content
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry
from yosoi_browser.selectors.memory import Memory

PAGES_RANKED = 5
ROWS_RANKED = 8
SEARCHES_FOR_EACH = 4
"""How many more items may be searched for each that is ranked, if none has the field."""
ITEMS_OF_A_GROUP = 2
"""So many in one context may have the field, though the others leave it in doubt."""
# On the scale of a selector's quality.
OF_THE_SUREST = 5.0


def learn(
    query: FieldQuery,
    sample: Sample,
    *,
    is_quick: bool = False,
    in_use: SelectorEntry | None = None,
    taken: Mapping[Item, Any] | None = None,
    likeliest: Sequence[Item] = (),
) -> Finding:
    """A quick look ranks one item. The selector `in_use` stays unless another does better.
    `taken` has the values that belong to another field, and `likeliest` the items in which to
    look for an example first."""
    size = PAGES_RANKED if sample.items[0].row is None else ROWS_RANKED
    size = 1 if is_quick else size
    if query.example is not None:
        teacher, first = _teacher(query, sample, likeliest, is_quick=is_quick)
        return _from_the_example(query, sample, size, teacher, first)
    rankings = _rankings(query, sample, size, taken or {})
    surest = max(rankings.values(), key=_best_chance)
    if not (answer := decide(surest)[1]):
        return replace(refusal_for(surest), searched=_marks_of_all(rankings))
    first = finding_for(surest, answer)
    if first.selectors is None:
        return replace(first, searched=_marks_of_all(rankings))
    said = {item: _chances(ranking) for item, ranking in rankings.items()}
    options = _options(rankings) | {first.selectors.entries[0]: OF_THE_SUREST}
    if in_use:
        options[in_use] = IN_USE
    trial = best_trial(query.field, options, said, may_lack=query.field.may_be_absent)
    alike = _by_context(query.field, trial)
    groups = [trial.chances, *(chances for chances in alike if len(chances) >= ITEMS_OF_A_GROUP)]
    pooled = [pooled_chance(chances, said) for chances in groups]
    chance = next(filter(is_sure, pooled), pooled[0])
    if not is_sure(chance):
        reason = "its best match does not hold in the other pages or rows"
        searched = _marks_of_all(rankings)
        return Finding(None, 1 - chance, reason, candidates=first.candidates, searched=searched)
    agreed = _with_primary(query, first, trial, rankings, said)
    sure = [item for chances in alike if is_sure(pooled_chance(chances, said)) for item in chances]
    sure.sort(key=lambda item: -trial.chances[item])
    contexts = Contexts.of_sample([context_of(it, query.field, trial.readings[it]) for it in sure])
    return replace(agreed, confidence=min(0.99, round(chance, 2)), contexts=contexts)


def _rankings(
    query: FieldQuery, sample: Sample, size: int, taken: Mapping[Item, Any]
) -> dict[Item, Ranking]:
    """If none of the first has the field, those that show something new are searched too."""

    def ranked(item: Item) -> Ranking:
        return rank(query, item, sample.others(item), taken=[taken.get(item)])

    rankings = {item: ranked(item) for item in sample.varied(size)}
    for item in sample.items[:MAX_ITEMS_SEARCHED]:
        if len(rankings) >= size * SEARCHES_FOR_EACH:
            break
        if any(decide(ranking)[1] for ranking in rankings.values()):
            break
        if not marks_of(item) <= _marks_of_all(rankings):
            rankings[item] = ranked(item)
    return rankings


def _marks_of_all(rankings: Mapping[Item, Ranking]) -> frozenset[str]:
    return frozenset().union(*map(marks_of, rankings))


def _best_chance(ranking: Ranking) -> float:
    return ranking.answers[0].chance if ranking.answers else 0.0


def _chances(ranking: Ranking) -> Chances:
    return {answer.value: answer.chance for answer in ranking.answers}


def _options(rankings: Mapping[Item, Ranking]) -> Options:
    """One item cannot tell which of the ways to an element will hold, so all are offered."""
    options: Options = {}
    for ranking in rankings.values() if len(rankings) > 1 else ():
        if answer := decide(ranking)[1]:
            options = options_for(ranking.question.for_selectors, answer.places) | options
    return options


def _with_primary(
    query: FieldQuery,
    first: Finding,
    trial: Trial,
    rankings: Mapping[Item, Ranking],
    said: Mapping[Item, Chances],
) -> Finding:
    """`first` was made for one item. Its spares stay if they give nothing else in the others."""
    assert first.selectors
    field, (primary, *spares) = query.field, first.selectors.entries
    values = {item: value_in(item, field, reading) for item, reading in trial.readings.items()}

    def agrees_everywhere(spare: SelectorEntry) -> bool:
        readings = trial_of(field, spare, said).readings.items()
        return all(values.get(item) == value_in(item, field, one) for item, one in readings)

    memory, item = first.memory, max(trial.chances, key=lambda item: trial.chances[item])
    if trial.entry != primary:
        question = rankings[item].question
        place = memory_of(question, candidate_for(question, trial.readings[item]))
        kept = {"concept", "taught", "unstated", "keys"}
        memory = place.changed(**{name: getattr(memory, name) for name in kept})
    memory = with_rivals(memory, item, field, trial.readings[item])
    selectors = FieldSelectors.of(trial.entry, *filter(agrees_everywhere, spares))
    return replace(first, selectors=selectors, memory=memory)


def _by_context(field: FieldSpec, trial: Trial) -> list[dict[Item, float]]:
    """Items in one context are right or wrong together, so their chances are pooled."""
    contexts = {item: context_of(item, field, one) for item, one in trial.readings.items()}
    content = kinds_of_content(list(contexts.values()))
    alike: dict[Context, dict[Item, float]] = defaultdict(dict)
    for item, context in contexts.items():
        lasting = tuple(mark for mark in context if kind_of(mark) not in content)
        alike[lasting][item] = trial.chances[item]
    return [*alike.values()]


def _from_the_example(
    query: FieldQuery, sample: Sample, size: int, teacher: Item, first: Finding
) -> Finding:
    """Only the example's own context is confirmed. The other items choose among the selectors
    that give it, and show which marks are content."""
    field = query.field
    if first.selectors is None:
        return replace(first, searched=frozenset().union(*map(marks_of, sample.items)))
    primary = first.selectors.entries[0]
    others = [item for item in sample.varied(size) if item != teacher]
    by_concept = FieldQuery(field, memory=Memory(concept=first.memory.concept))
    rankings = {item: rank(by_concept, item, sample.others(item)) for item in others}
    said = {item: _chances(ranking) for item, ranking in rankings.items()}
    taught = read_entry(teacher.document, field, primary, teacher.row)
    said[teacher] = {value_in(teacher, field, taught): 1.0}
    question = ask(by_concept, teacher, sample.others(teacher))
    usual = trial_of(field, primary, said)
    options = {
        entry: quality
        for entry, quality in _options(rankings).items()
        if _may_replace(query, teacher, trial_of(field, entry, said), usual)
    }
    trial = best_trial(field, options | {primary: IN_USE}, said, may_lack=False)
    rankings[teacher] = Ranking(question, [])
    contexts = {item: context_of(item, field, one) for item, one in trial.readings.items()}
    confirmed = Contexts.of_sample([contexts[teacher]], list(contexts.values()))
    return replace(_with_primary(query, first, trial, rankings, said), contexts=confirmed)


def _teacher(
    query: FieldQuery, sample: Sample, likeliest: Sequence[Item], *, is_quick: bool
) -> tuple[Item, Finding]:
    """The item where the example is most clearly the field, or else the refusal. A quick look only
    asks whether the items have it."""
    homes = homes_of(query, likeliest, sample) or homes_of(query, sample.items, sample)
    if not is_quick and (refusal := refusal_among(query, homes, sample)):
        return homes[0].item, refusal
    findings = {}
    for item in dict.fromkeys(home.item for home in homes) or sample.items[:1]:
        findings[item] = by_example(ask(query, item, sample.others(item)), query.example)
        if findings[item].selectors:
            return item, findings[item]
    return next(iter(findings.items()))


def _may_replace(query: FieldQuery, teacher: Item, trial: Trial, usual: Trial) -> bool:
    """Whether a selector gives the example too, and never less of another item's text."""
    taught = trial.readings.get(teacher)
    if not taught or not agrees(teacher.document, query.field, [taught.value], query.example):
        return False
    for item in usual.readings.keys() & trial.readings.keys():
        new, old = trial.readings[item].value, usual.readings[item].value
        if isinstance(new, str) and new != old and new in old:
            return False
    return len(trial.readings) >= len(usual.readings) / 2
