"""The learnt parameters, and the arithmetic that applies them.

`scripts/train_ranker.py` writes parameters.json. Features are named numbers, and one that is left
out is zero.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

Features: TypeAlias = dict[str, float]
Tree: TypeAlias = Any
"""A leaf's number, or [feature, threshold, the tree for up to it, the tree for above it]."""


@dataclass(frozen=True, slots=True)
class Parameters:
    places: Features
    """Weights for one place's signals. They shortlist places, and order those of one value."""
    values: Features
    """Weights for a value's features. With the trees, they give its log-odds against no answer."""
    trees: list[Tree]
    chance: Features
    """Weights that turn a value's share of those odds into its chance of being right."""
    example: Features
    """Weights for the chance that a selector learnt from an example is right on other pages."""
    rows: Features
    """Weights for the signals of a run of rows, which give its log-odds of being the records."""

    def log_odds(self, features: Features) -> float:
        total, get = weighted(self.values, features), features.get
        for node in self.trees:
            while type(node) is list:
                node = node[2] if get(node[0], 0) <= node[1] else node[3]
            total += node
        return total


@cache
def parameters() -> Parameters:
    return Parameters(**json.loads(files(__package__).joinpath("parameters.json").read_bytes()))


def weighted(weights: Mapping[str, float], features: Features) -> float:
    return weights["bias"] + sum(weights.get(name, 0) * x for name, x in features.items())


def shares_of(log_odds: Sequence[float]) -> list[float]:
    """Softmax over the values and "no answer", whose log-odds are 0 and which has the rest."""
    top = max([0, *log_odds])
    odds = [math.exp(one - top) for one in log_odds]
    total = math.exp(-top) + sum(odds)
    return [one / total for one in odds]


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def logit(chance: float) -> float:
    chance = min(0.999, max(0.001, chance))
    return math.log(chance / (1 - chance))
