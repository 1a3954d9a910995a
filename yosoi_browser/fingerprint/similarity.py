"""The evidence and the verdict of comparing two fingerprints."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from yosoi_browser.fingerprint.weights import LAYERS, Layer

FEWEST_FEATURES_TO_VOTE = 3
FEATURES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class LayerSimilarity:
    """One layer's scores. `weighted` decides; the other two explain."""

    jaccard: float
    weighted: float
    containment: float
    threshold: float
    _layer: Layer = field(repr=False, compare=False)
    _left: frozenset[str] = field(repr=False)
    _right: frozenset[str] = field(repr=False)

    @property
    def passed(self) -> bool:
        return self.weighted >= self.threshold

    @property
    def only_left(self) -> tuple[str, ...]:
        """The heaviest features that only the first page has."""
        return self._heaviest(self._left - self._right)

    @property
    def only_right(self) -> tuple[str, ...]:
        """The heaviest features that only the second page has."""
        return self._heaviest(self._right - self._left)

    def _heaviest(self, features: frozenset[str]) -> tuple[str, ...]:
        weights = self._layer.weights
        return tuple(heapq.nsmallest(FEATURES_SHOWN, features, key=lambda f: (-weights[f], f)))

    def to_json(self) -> dict[str, Any]:
        return {
            "jaccard": self.jaccard,
            "weighted": self.weighted,
            "containment": self.containment,
            "threshold": self.threshold,
            "passed": self.passed,
            "only_left": list(self.only_left),
            "only_right": list(self.only_right),
        }


@dataclass(frozen=True, slots=True)
class PageSimilarity:
    """Two pages, layer by layer. An optional layer is `None` when it abstains."""

    skeleton: LayerSimilarity
    semantic: LayerSimilarity
    identity: LayerSimilarity | None
    ax: LayerSimilarity | None
    network: LayerSimilarity | None
    endpoint: LayerSimilarity | None
    degenerate: bool
    """One page has too little structure to be compared, so no layer votes."""

    @property
    def layers(self) -> dict[str, LayerSimilarity | None]:
        return {layer.name: getattr(self, layer.name) for layer in LAYERS}

    @property
    def voted(self) -> tuple[str, ...]:
        return tuple(self._votes)

    @property
    def abstained(self) -> tuple[str, ...]:
        votes = self._votes
        return tuple(layer.name for layer in LAYERS if layer.name not in votes)

    @property
    def vetoed(self) -> tuple[str, ...]:
        return tuple(name for name, vote in self._votes.items() if not vote.passed)

    @property
    def same_shape(self) -> bool:
        return not self.degenerate and not self.vetoed

    @property
    def score(self) -> float:
        """The mean weighted score of the layers that voted."""
        return _mean([vote.weighted for vote in self._votes.values()])

    @property
    def containment_score(self) -> float:
        return _mean([vote.containment for vote in self._votes.values()])

    @property
    def _votes(self) -> dict[str, LayerSimilarity]:
        if self.degenerate:
            return {}
        return {name: vote for name, vote in self.layers.items() if vote is not None}

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: vote and vote.to_json() for name, vote in self.layers.items()},
            "score": self.score,
            "containment_score": self.containment_score,
            "same_shape": self.same_shape,
            "degenerate": self.degenerate,
            "voted": list(self.voted),
            "abstained": list(self.abstained),
            "vetoed": list(self.vetoed),
        }


def compare_layer(
    layer: Layer, left: frozenset[str], right: frozenset[str], both_totals: int, threshold: float
) -> LayerSimilarity | None:
    """`both_totals` is the weight of `left` plus that of `right`, which callers keep."""
    smaller = min(len(left), len(right))
    if layer.optional and smaller < FEWEST_FEATURES_TO_VOTE:
        return None
    if not smaller:
        score = float(left == right)
        return LayerSimilarity(score, score, score, threshold, layer, left, right)
    shared = left & right
    weight = layer.weights.total(shared)
    jaccard = len(shared) / (len(left) + len(right) - len(shared))
    weighted = weight / (both_totals - weight)
    return LayerSimilarity(jaccard, weighted, len(shared) / smaller, threshold, layer, left, right)


def _mean(scores: Sequence[float]) -> float:
    return sum(scores) / len(scores) if scores else 0.0
