"""Fit the ranker's parameters. Each ranking is a softmax over its candidates and "no answer"."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy import optimize, sparse

from yosoi_browser.discovery.ranking.model import Features, Tree

TABLES = tomllib.loads(Path(__file__).with_name("priors.toml").read_text("utf-8"))
PRIORS: Features = TABLES["places"]
PULL_TO_PRIORS = 12.0
PULL_OF_RUNS = 10.0
PULL_TO_ZERO = 30.0
TREES = 400
BOOSTING = {
    "learning_rate": 0.07,
    "num_leaves": 22,
    "max_depth": 7,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 8.0,
    "feature_fraction": 0.3,
    "max_bin": 31,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}
# More of these never makes a value less likely.
NEVER_AGAINST = ("place_score", "lead", "lead_over_rivals", "lead_over_its_kind", "witnesses")


@dataclass
class Rankings:
    """One row for each candidate. The rows of a ranking are together."""

    names: list[str]
    rows: sparse.csr_matrix
    preferred: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rankings: Sequence[tuple[list[Features], list[bool], float]]) -> "Rankings":
        rows = [features for candidates, _, _ in rankings for features in candidates]
        names = sorted({name for features in rows for name in features})
        return cls(
            names,
            matrix(rows, names),
            np.array([one for _, preferred, _ in rankings for one in preferred]),
            np.array([len(candidates) for candidates, _, _ in rankings]),
            np.array([weight for _, _, weight in rankings]),
        )

    def only(self, kept: np.ndarray) -> "Rankings":
        rows = np.repeat(kept, self.sizes)
        return Rankings(
            self.names, self.rows[rows], self.preferred[rows], self.sizes[kept], self.weights[kept]
        )

    def loss(self, log_odds: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Minus the log of the share that the preferred candidates get, with two derivatives."""
        ranking = np.repeat(np.arange(len(self.sizes)), self.sizes)
        odds = np.exp(np.clip(log_odds, -40, 40))
        total = 1 + np.bincount(ranking, odds, len(self.sizes))
        wanted = np.bincount(ranking, odds * self.preferred, len(self.sizes))
        wanted[wanted == 0] = 1  # "no answer" is preferred
        shares, weights = odds / total[ranking], self.weights[ranking]
        slope = weights * (shares - odds * self.preferred / wanted[ranking])
        return self.weights @ np.log(total / wanted), slope, weights * shares * (1 - shares) + 1e-6


def matrix(rows: list[Features], names: list[str]) -> sparse.csr_matrix:
    column = {name: index for index, name in enumerate(names)}
    columns = np.fromiter((column[name] for row in rows for name in row), np.int32)
    numbers = np.fromiter((x for row in rows for x in row.values()), float)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((numbers, columns, starts), (len(rows), len(names)))


def fit_places(rankings: Rankings) -> Features:
    signs = {name: np.sign(prior) for name, prior in PRIORS.items()}
    pulls = np.full(len(rankings.names), PULL_TO_PRIORS)
    return PRIORS | _linear(rankings, PRIORS, pulls, signs)


def fit_runs(rankings: Rankings) -> Features:
    priors: Features = TABLES["rows"]
    signs = {name: np.sign(prior) for name, prior in priors.items()}
    return priors | _linear(rankings, priors, np.full(len(rankings.names), PULL_OF_RUNS), signs)


def fit_values(rankings: Rankings) -> Features:
    """It starts from the best place's score, and learns what the other features add."""
    spread = np.sqrt(np.asarray(rankings.rows.power(2).mean(axis=0)).ravel())
    pulls = PULL_TO_ZERO * np.maximum(1, spread) ** 2
    signs = dict.fromkeys(NEVER_AGAINST, 1)
    return _linear(rankings, {"bias": 0, "place_score": 0.8}, pulls, signs)


def _linear(rankings: Rankings, start: Features, pulls: np.ndarray, signs: Features) -> Features:
    names, pulls = [*rankings.names, "bias"], np.append(pulls, 1)
    rows = sparse.hstack([rankings.rows, np.ones((rankings.rows.shape[0], 1))]).tocsr()
    centre, unit = np.array([start.get(name, 0) for name in names]), 1 / np.sqrt(pulls)

    def objective(step: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slope, _ = rankings.loss(rows @ (centre + unit * step))
        return loss + step @ step / 2, unit * (rows.T @ slope) + step

    limits = [
        {1: (zero, None), -1: (None, zero)}.get(signs.get(name, 0), (None, None))
        for name, zero in zip(names, -centre / unit, strict=True)
    ]
    found = optimize.minimize(
        objective, 0 * centre, jac=True, bounds=limits, method="L-BFGS-B", options={"maxiter": 120}
    )
    return dict(zip(names, (centre + unit * found.x).round(4).tolist(), strict=True))


def linear_scores(rankings: Rankings, weights: Features) -> np.ndarray:
    return rankings.rows @ np.array([weights[name] for name in rankings.names]) + weights["bias"]


def fit_trees(rankings: Rankings, linear: Features) -> lightgbm.Booster:
    """Trees for what the linear model leaves over. A signal keeps the sign of its prior."""
    signs = {name: int(np.sign(prior)) for name, prior in PRIORS.items()}
    signs |= dict.fromkeys(NEVER_AGAINST, 1)
    start = linear_scores(rankings, linear)
    settings = BOOSTING | {
        "objective": lambda scores, _: rankings.loss(start + scores)[1:],
        "monotone_constraints": [signs.get(n.removeprefix("any_"), 0) for n in rankings.names],
    }
    return lightgbm.train(settings, lightgbm.Dataset(rankings.rows, rankings.preferred), TREES)


def plain_trees(booster: lightgbm.Booster, names: list[str]) -> list[Tree]:
    def plain(node: dict[str, Any]) -> Tree:
        if "leaf_value" in node:
            return round(node["leaf_value"], 4)
        branches = plain(node["left_child"]), plain(node["right_child"])
        return [names[node["split_feature"]], round(node["threshold"], 5), *branches]

    return [plain(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def fit_chance(cases: Sequence[tuple[Features, bool, float]]) -> Features:
    """Logistic regression is a softmax over one candidate and "no answer"."""
    rankings = Rankings.of([([features], [right], weight) for features, right, weight in cases])
    signs = dict.fromkeys(rankings.names, 1)
    return _linear(rankings, {}, np.ones(len(rankings.names)), signs)
