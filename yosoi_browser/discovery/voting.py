"""The selector that a sample agrees on: one that gives each item its own likeliest value."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeAlias

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.asking import value_in
from yosoi_browser.discovery.values import agree
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import EMPTY, NO_MATCH, Reading, read_entry
from yosoi_browser.selectors.entry import SelectorEntry

Chances: TypeAlias = dict[Any, float]
"""By a value's identity. What is left to 1 is the chance that there is no value."""
Options: TypeAlias = dict[SelectorEntry, float]
"""Selectors, each with its quality: how well it should hold on other pages."""

NEAR_AGREEMENT = 0.8
WEIGHT_OF_SILENCE = 0.4
"""The ranker misses a value more often than it makes one up, so its silence counts for less."""
COST_OF_LUCK = 0.1
WORTH_OF_QUALITY = 0.015
IN_USE = 6.0
"""The quality of a selector that already serves, above that of any new one."""


@dataclass(frozen=True)
class Trial:
    """One selector on all the items that were ranked."""

    entry: SelectorEntry
    readings: dict[Item, Reading]
    """Of the items in which it gives a value."""
    chances: dict[Item, float]
    """That those values are right."""
    is_loose: bool
    """Whether it also matches something else somewhere."""


def best_trial(
    field: FieldSpec, options: Options, said: Mapping[Item, Chances], *, may_lack: bool
) -> Trial:
    """`may_lack` says that to find nothing in an item may be right."""
    trials = [trial_of(field, entry, said) for entry in options]
    return max(trials, key=lambda trial: _merit(trial, options[trial.entry], said, may_lack))


def trial_of(field: FieldSpec, entry: SelectorEntry, said: Mapping[Item, Chances]) -> Trial:
    readings, chances, is_loose = {}, {}, False
    for item in said:
        reading = read_entry(item.document, field, entry, item.row)
        if reading.failure is None:
            readings[item] = reading
            chances[item] = _chance_of(value_in(item, field, reading), said[item])
        has_more = not field.is_list and reading.count > len(reading.matches)
        is_loose = is_loose or has_more or reading.failure not in (None, NO_MATCH, EMPTY)
    return Trial(entry, readings, chances, is_loose)


def pooled_chance(chances: Mapping[Item, float], said: Mapping[Item, Chances]) -> float:
    """That a value is right, over the items that have one."""
    has_one = [min(1, sum(said[item].values())) for item in chances]
    weights = [chance + WEIGHT_OF_SILENCE * (1 - chance) for chance in has_one]
    return fmean(chances.values(), weights) if chances else 0.0


def _merit(trial: Trial, quality: float, said: Mapping[Item, Chances], may_lack: bool) -> float:
    gains = []
    for item, chances in said.items():
        if item in trial.chances:
            # Below zero where the item has a likelier value, since a wrong one is worse than none.
            own = trial.chances[item]
            gains.append(2 * own - max([own, *chances.values()]))
        elif may_lack:
            gains.append(WEIGHT_OF_SILENCE * max(0, 1 - sum(chances.values())))
    support = sum(gains) / len(said)
    return support * (1 - COST_OF_LUCK * trial.is_loose + WORTH_OF_QUALITY * quality)


def _chance_of(value: Any, chances: Chances) -> float:
    if value in chances:
        return chances[value]
    near = (chance for other, chance in chances.items() if agree(value, other))
    return NEAR_AGREEMENT * max(near, default=0.0)
