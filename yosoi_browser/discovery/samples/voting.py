"""The selector that the pages of a sample agree on: one that gives each its own likeliest value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.discovery.healing.drift import drift
from yosoi_browser.discovery.ranking.deciding import BEYOND_REVIEW
from yosoi_browser.discovery.samples.beliefs import (
    OF_A_PRIMARY,
    Chances,
    Option,
    Witness,
    chance_of,
    discounted,
    value_in,
)
from yosoi_browser.discovery.values import agree
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.extraction.reading import NO_MATCH
from yosoi_browser.extraction.verification import Scope, check_field
from yosoi_browser.selectors.entry import SLOTS, FieldSelectors, SelectorEntry
from yosoi_browser.selectors.selector_set import Evidence
from yosoi_browser.selectors.snapshot import SelectorSnapshot

Place = tuple[Witness, Scope]

ENOUGH = 0.5
ENOUGH_ON_FEW_PAGES = 0.75
"""Among many pages that lack a field, one is likely to show something that resembles it."""
PAGES_FOR_A_CONSTANT = 3
ODDS_OF_A_REPEAT = 0.85
ODDS_OF_A_REPEATED_NAME = 0.25
"""A shop may sell one brand, but not one product on every page."""
TRAITS_OF_ONE_ITEM = frozenset({"headline", "prose", "sentences", "identifier", "code", "picture"})
# Discovery misses a value more often than it makes one up, so its silence counts for less.
WEIGHT_OF_SILENCE = 0.4
COST_OF_LUCK = 0.1
WORTH_OF_QUALITY = 0.015


@dataclass(frozen=True)
class Vote:
    finding: Finding
    chrome: tuple[SelectorEntry, ...] = ()
    """The selectors that give the site's own text, for a field that must differ by page."""


@dataclass(frozen=True, eq=False)
class _Ballot:
    option: Option
    values: dict[Place, Any]
    luck: float
    """The share of pages on which it also matches something else."""


def vote(field: FieldSpec, witnesses: Sequence[Witness], in_use: Option | None = None) -> Vote:
    options = [*filter(None, [in_use]), *(o for witness in witnesses for o in witness.options)]
    best_of = {option.entry: option for option in sorted(options, key=lambda it: it.quality)}
    trials = [_tried(field, option, witnesses) for option in best_of.values()]
    constants = _constants(field, trials, witnesses)
    is_a_name = not TRAITS_OF_ONE_ITEM.isdisjoint(concept_for(field).traits) or field.is_root
    odds = (ODDS_OF_A_REPEATED_NAME if is_a_name else ODDS_OF_A_REPEAT) ** (len(witnesses) - 1)
    said = {
        (witness, scope): discounted(chances, constants, odds)
        for witness in witnesses
        for scope, chances in witness.chances.items()
    }
    trials = [trial for trial in trials if not trial.values.keys().isdisjoint(said)]
    trials.sort(key=lambda trial: -_merit(field, trial, said))
    chrome = tuple(
        it.option.entry for it in trials if is_a_name and constants.issuperset(it.values.values())
    )
    if not trials:
        return Vote(_refusal(witnesses))
    equals = [trials[0], *_variant(field, trials[0], trials[1:], said)]
    values = {place: value for trial in equals[::-1] for place, value in trial.values.items()}
    chance = _chance(values, said)
    pages = {witness for witness, _ in values}
    is_rare = 2 * len(pages) < len(witnesses)
    if chance < (ENOUGH_ON_FEW_PAGES if is_rare else ENOUGH):
        is_chrome = constants.issuperset(values.values())
        return Vote(_refusal(witnesses, is_chrome=is_chrome), chrome=chrome)
    chosen = trials[0].option
    slots = [*equals, *_spares(chosen, trials, values)][: len(SLOTS)]
    grounds = (chosen.finding.selectors and chosen.finding.reason) or "it is the likeliest value"
    finding = replace(
        chosen.finding,
        selectors=FieldSelectors.of(*(trial.option.entry for trial in slots)),
        confidence=chance,
        reason=f"{grounds}; it holds on {len(pages)} of {len(witnesses)} pages",
        memory=chosen.memory,
        variants=len(equals),
    )
    return Vote(finding)


def _tried(field: FieldSpec, option: Option, witnesses: Sequence[Witness]) -> _Ballot:
    snapshot, evidence = SelectorSnapshot(primary=option.entry), Evidence(memory=option.memory)
    values, lucky = dict[Place, Any](), 0
    for witness in witnesses:
        check = check_field(witness.document, field, snapshot, evidence, witness.scopes, drift)
        read = {scope: it for scope, it in check.readings.items() if it.failure is None}
        values |= {(witness, scope): value_in(field, it) for scope, it in read.items()}
        has_more = not field.is_list and any(it.count > len(it.matches) for it in read.values())
        lucky += has_more or check.result.attempts[0].failure not in (None, NO_MATCH)
    return _Ballot(option, values, lucky / len(witnesses))


def _constants(field: FieldSpec, trials: list[_Ballot], witnesses: Sequence[Witness]) -> set[Any]:
    """The values that some selector gives on every page."""
    if field.within or len(witnesses) < PAGES_FOR_A_CONSTANT:
        return set()
    everywhere = (set(t.values.values()) for t in trials if len(t.values) == len(witnesses))
    return {value for values in everywhere if len(values) == 1 for value in values}


def _merit(field: FieldSpec, trial: _Ballot, said: dict[Place, Chances]) -> float:
    of_silence = WEIGHT_OF_SILENCE * field.may_be_absent
    gains = [
        _gain(trial.values[place], chances)
        if place in trial.values
        else of_silence * (1 - sum(chances.values()))
        for place, chances in said.items()
    ]
    support = fmean(gains, [*map(_share_of_its_page, said)])
    luck = (1 + trial.luck) / 2 if trial.luck else 0  # once is enough to show that it is loose
    return support * (1 - COST_OF_LUCK * luck + WORTH_OF_QUALITY * trial.option.quality)


def _gain(value: Any, chances: Chances) -> float:
    """Below zero where the page has a likelier value, since a wrong one is worse than none."""
    own = chance_of(value, chances)
    rivals = (chance for other, chance in chances.items() if not agree(value, other))
    return own - max(0.0, max(rivals, default=0.0) - own)


def _chance(values: dict[Place, Any], said: dict[Place, Chances]) -> float:
    """That a value is right, on the pages that have one."""
    chances, weights = [], []
    for place in values.keys() & said.keys():
        has_a_value = sum(said[place].values())
        weight = has_a_value + WEIGHT_OF_SILENCE * (1 - has_a_value)
        chances.append(chance_of(values[place], said[place]))
        weights.append(weight * _share_of_its_page(place))
    return fmean(chances, weights)


def _share_of_its_page(place: Place) -> float:
    """Each page counts once, however many rows it has."""
    return 1 / len(place[0].scopes)


def _variant(
    field: FieldSpec, best: _Ballot, others: list[_Ballot], said: dict[Place, Chances]
) -> Iterator[_Ballot]:
    """A selector for the places that clearly have the value in other markup, as a sale's price."""
    found = []
    for trial in () if field.is_root else others:
        added = [place for place in trial.values if place not in best.values]
        is_sure = all(
            place in said and chance_of(trial.values[place], said[place]) >= ENOUGH_ON_FEW_PAGES
            for place in added
        )
        # A page that lacks the field is no reason to look for it elsewhere, unless others agree.
        is_agreed = len({witness for witness, _ in added}) > field.may_be_absent
        if is_agreed and is_sure and _never_contradicts(trial, best.values):
            found.append((len(added), trial.option.quality, trial))
    yield from (trial for *_, trial in sorted(found, key=lambda it: it[:2])[-1:])


def _spares(chosen: Option, trials: list[_Ballot], values: dict[Place, Any]) -> list[_Ballot]:
    """Those of one page's slots that give nothing but the chosen values on all pages."""
    found = chosen.finding.selectors
    entries = [entry for entry in (found.entries if found else ()) if entry != chosen.entry]
    if chosen.quality < OF_A_PRIMARY:
        entries = entries[1:]  # that page's primary has lost for a reason
    by_entry = {trial.option.entry: trial for trial in trials}
    spares = (by_entry[entry] for entry in entries if entry in by_entry)
    return [it for it in spares if it.values.items() <= values.items()]


def _never_contradicts(trial: _Ballot, values: dict[Place, Any]) -> bool:
    return all(values.get(place, value) == value for place, value in trial.values.items())


def _refusal(witnesses: Sequence[Witness], *, is_chrome: bool = False) -> Finding:
    heard = [witness.finding for witness in witnesses if witness.finding.reason] or [Finding()]
    refused = next((finding for finding in heard if not finding.selectors), None)
    sure = [it for it in heard if it.selectors and it.confidence >= BEYOND_REVIEW]
    # What several pages clearly have is not absent.
    if refused and len(sure) < 2 and not is_chrome:
        return refused
    why = "is the same on every page" if is_chrome else "does not hold on the other pages"
    return replace(
        [*sure, *heard][0], selectors=None, confidence=0.0, reason=f"its best match {why}"
    )
