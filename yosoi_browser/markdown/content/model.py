"""The chance that each block is main content. `scripts/train_content.py` makes the parameters.

Three steps: weights of terms, boosted trees over the features, and more trees that also see how
the first trees judged the block's surroundings.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from yosoi_browser.markdown.content.features import (
    Column,
    context_features,
    mass_features,
    page_features,
)
from yosoi_browser.markdown.content.outline import BlockOutline
from yosoi_browser.markdown.content.terms import name_terms, term_scores, word_terms
from yosoi_browser.page.dom import Document

FILE_NAME = "model.json"


class Judgement(NamedTuple):
    """One number for each block."""

    chances: Column
    names: Column
    """What the tags, classes and ids around it say alone, as the log of the odds."""


@dataclass(frozen=True)
class ContentModel:
    """A tree is a leaf's value, or `[feature, threshold, tree if at most that, tree otherwise]`."""

    names: Mapping[str, int]
    words: Mapping[str, int]
    features: Sequence[str]
    first: Sequence[Any]
    second: Sequence[Any]

    def judge(self, document: Document, outline: BlockOutline) -> Judgement:
        columns = page_features(document, outline)
        for name, bags, weights in (
            ("names", name_terms(outline), self.names),
            ("wording", word_terms(outline), self.words),
        ):
            columns.update(context_features(name, outline, term_scores(bags, weights)))
        chances = self._predict(self.first, columns)
        columns.update(context_features("chance", outline, chances))
        columns.update(mass_features(outline, chances))
        return Judgement(self._predict(self.second, columns), columns["names"])

    def _predict(self, trees: Sequence[Any], columns: Mapping[str, Column]) -> list[float]:
        """All blocks go down a tree together, which is several times quicker than one by one."""
        numbered = [columns.get(name, ()) for name in self.features]
        sums = [0.0] * len(columns["words"])
        everything = list(range(len(sums)))
        pending = [(tree, everything) for tree in trees]
        while pending:
            tree, rows = pending.pop()
            if isinstance(tree, list):
                column, threshold = numbered[tree[0]], tree[1]
                low = [row for row in rows if column[row] <= threshold]
                if low:
                    pending.append((tree[2], low))
                if len(low) < len(rows):
                    high = [row for row in rows if column[row] > threshold] if low else rows
                    pending.append((tree[3], high))
            else:
                for row in rows:
                    sums[row] += tree
        return [1 / (1 + math.exp(-total)) for total in sums]


@cache
def trained_model() -> ContentModel:
    return ContentModel(**json.loads(files(__package__).joinpath(FILE_NAME).read_bytes()))
