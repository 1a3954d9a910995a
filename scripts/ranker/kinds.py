"""Fit the weights that tell from a name's vector what kind of value it asks for."""

import json
import tomllib
from pathlib import Path

import numpy as np
from scipy import optimize, special

from ranker.labels import FOLDS, fold_of
from yosoi_browser.discovery.vocabulary import kinds
from yosoi_browser.discovery.vocabulary.words import listed

NAMES = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text("utf-8"))
PULL_TO_ZERO = 0.06


def fit_kinds() -> str:
    """Writes them into the package, and returns their score on names that were left out."""
    pairs = [(name, kind) for kind, names in enumerate(NAMES.values()) for name in listed(names)]
    vectors = np.array([kinds.vector_of(name) for name, _ in pairs], float)
    wanted, folds = np.array([[kind, fold_of(name)] for name, kind in pairs]).T
    is_right = np.zeros(len(pairs), bool)
    for held_out in (folds == fold for fold in range(FOLDS)):
        weights = _fitted(vectors[~held_out], wanted[~held_out])
        is_right[held_out] = (vectors[held_out] @ weights.T).argmax(axis=1) == wanted[held_out]
    table = zip(NAMES, _fitted(vectors, wanted).round(2).tolist(), strict=True)
    lines = (f'"{kind}": {json.dumps(its, separators=(",", ":"))}' for kind, its in table)
    Path(kinds.__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return f"kinds of name: {len(pairs)} names, right {is_right.mean():.3f}"


def _fitted(vectors: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Logistic regression, with a row of weights for each kind."""
    truth = np.eye(len(NAMES))[wanted]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(vectors @ flat.reshape(len(NAMES), -1).T, axis=1)
        slope = ((np.exp(logs) - truth).T @ vectors).ravel() + PULL_TO_ZERO * flat
        return PULL_TO_ZERO * flat @ flat / 2 - (logs * truth).sum(), slope

    start = np.zeros(len(NAMES) * vectors.shape[1])
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B").x.reshape(
        len(NAMES), -1
    )
