"""Train the model that picks a page's main content for Markdown. Needs lightgbm and scikit-learn.

    train_content.py PAGES              write yosoi_browser/markdown/content/model.json
    train_content.py PAGES --folds 4    write nothing, and score the Markdown of unseen sites

PAGES is a folder of `*.json.gz` files, each with a page's `url`, `kind`, `html` and main `content`
as plain text. The shipped model comes from the development split of WCXB (Murrough Foley,
CC BY 4.0).
"""

import argparse
import dataclasses
import gzip
import json
import re
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from yosoi_browser.markdown.content import features, model, terms
from yosoi_browser.markdown.content.choosing import page_blocks
from yosoi_browser.markdown.content.outline import BlockOutline
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page.dom import Document

RUN = 4
LEAST_SITES_OF_A_TERM = 8
INNER_FOLDS = 3
MAX_BLOCKS_OF_A_PAGE = 250
TREES = {"first": 120, "second": 120}
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.08,
    "num_leaves": 24,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.3,
    "lambda_l2": 30,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


def read_pages(folder: Path) -> Iterator[dict[str, Any]]:
    for file in sorted(folder.glob("*.json.gz")):
        yield json.loads(gzip.decompress(file.read_bytes()))


def fold_of(url: str, folds: int, salt: str = "") -> int:
    """All pages of a site are in one fold."""
    return zlib.adler32(str(zlib.crc32((salt + domain_of(url)).encode())).encode()) % folds


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def labels_of(outline: BlockOutline, content: str) -> np.ndarray:
    """The share of each block that is in `content`."""
    wanted = words_of(content)
    runs = {tuple(wanted[n : n + RUN]) for n in range(len(wanted))}
    lines = {tuple(words_of(line)) for line in re.split(r"\n|: | - | \| ", content)}
    blocks = [words_of(block.text) for block in outline.blocks]
    page = [word for words in blocks for word in words]
    covered = np.zeros(len(page) + 1)
    for n in range(len(page)):
        if tuple(page[n : n + RUN]) in runs:
            covered[n : n + RUN] = 1
    labels, start = np.zeros(len(blocks)), 0
    for n, words in enumerate(blocks):
        share = covered[start : start + (len(words) or 1)].mean()
        labels[n] = 1 if words and tuple(words) in lines else np.clip(1.6 * share - 0.3, 0, 1)
        start += len(words)
    # A text that the page has more often than the content counts where its neighbours do.
    places = defaultdict(list)
    for n in np.flatnonzero(labels):
        places[" ".join(blocks[n])].append(n)
    mass, joined = labels * outline.sizes, f" {' '.join(wanted)} "
    for text, found in places.items():
        if len(found) > 1:
            found.sort(key=lambda n: -mass[max(0, n - 2) : n + 3].sum())
            labels[found[max(1, joined.count(f" {text} ")) :]] = 0
    return labels


class Example:
    """A page, with as many of its blocks as are trained on."""

    def __init__(self, row: Mapping[str, Any], document: Document, outline: BlockOutline) -> None:
        self.url, self.outline = row["url"], outline
        columns = features.page_features(document, outline)
        self.names, self.matrix = list(columns), matrix_of(columns)
        self.bags = {"names": terms.name_terms(outline), "wording": terms.word_terms(outline)}
        self.labels = labels_of(outline, row["content"])
        sizes = np.array(outline.sizes, dtype=float)
        size = len(words_of(row["content"]))
        self.is_usable = (self.labels * sizes).sum() > 0.5 * size > 0
        # Each page counts alike, and a block by its words. Long blocks are always in the sample.
        weights = np.minimum(sizes + 2, 0.2 * size + 20) / (size + 150)
        odds = np.minimum(1, MAX_BLOCKS_OF_A_PAGE * weights / weights.sum())
        self.rows = np.flatnonzero(np.random.default_rng(size).random(len(odds)) < odds)
        self.weights = 100 * np.minimum(weights / odds, 0.2)[self.rows]
        for box in outline.boxes:
            box.element, box.nesting = None, ()  # or every page's tree would stay in memory
        outline.words = outline.names = None


def matrix_of(columns: Mapping[str, features.Column]) -> np.ndarray:
    return np.array(list(columns.values()), dtype=np.float32).T


def fit_terms(examples: Sequence[Example], name: str) -> dict[str, int]:
    sites = defaultdict(set)
    for it in examples:
        sites[domain_of(it.url)].update(*set(it.bags[name]))
    counts = Counter(term for found in sites.values() for term in found)
    known = sorted(term for term, count in counts.items() if count >= LEAST_SITES_OF_A_TERM)
    bags = [it.bags[name][row] for it in examples for row in it.rows]
    fitted = LogisticRegression(C=0.02, solver="liblinear", tol=0.01, random_state=0).fit(
        CountVectorizer(analyzer=list, vocabulary=known).transform(bags),
        np.concatenate([it.labels[it.rows] for it in examples]) > 0.5,
        np.concatenate([it.weights for it in examples]),
    )
    weights = {term: round(100 * it) for term, it in zip(known, fitted.coef_[0], strict=True)}
    return {term: weight for term, weight in weights.items() if abs(weight) > 2}


def fit_trees(tables: Mapping[Example, np.ndarray], step: str) -> lightgbm.Booster:
    data = lightgbm.Dataset(
        np.concatenate([table[it.rows] for it, table in tables.items()]),
        np.concatenate([it.labels[it.rows] for it in tables]),
        weight=np.concatenate([it.weights for it in tables]),
    )
    return lightgbm.train(BOOSTING, data, TREES[step])


def fit(examples: Sequence[Example]) -> model.ContentModel:
    """Each step learns from what the step before says of sites that it was not trained on."""
    examples = [it for it in examples if it.is_usable]
    folds = [
        [it for it in examples if fold_of(it.url, INNER_FOLDS, "inner") == fold]
        for fold in range(INNER_FOLDS)
    ]
    tables, names = {it: it.matrix for it in examples}, dict.fromkeys(examples[0].names)

    def extend(example: Example, *more: features.Columns) -> None:
        columns = {name: column for each in more for name, column in each}
        tables[example] = np.hstack([tables[example], matrix_of(columns)])
        names.update(dict.fromkeys(columns))

    for name in ("names", "wording"):
        for held in folds:
            weights = fit_terms([it for it in examples if it not in held], name)
            for it in held:
                scores = terms.term_scores(it.bags[name], weights)
                extend(it, features.context_features(name, it.outline, scores))
    first, chances = fit_trees(tables, "first"), {}
    for held in folds:
        trees = fit_trees({it: table for it, table in tables.items() if it not in held}, "first")
        chances |= {it: trees.predict(tables[it], num_threads=1).tolist() for it in held}
    for it, chance in chances.items():
        around = features.context_features("chance", it.outline, chance)
        extend(it, around, features.mass_features(it.outline, chance))
    return model.ContentModel(
        names=fit_terms(examples, "names"),
        words=fit_terms(examples, "wording"),
        features=list(names),
        first=as_data(first),
        second=as_data(fit_trees(tables, "second")),
    )


def as_data(trees: lightgbm.Booster) -> list[Any]:
    def branch(node: dict[str, Any]) -> Any:
        if "leaf_value" in node:
            return round(node["leaf_value"], 3)
        sides = branch(node["left_child"]), branch(node["right_child"])
        return [node["split_feature"], float(f"{node['threshold']:.4g}"), *sides]

    return [branch(tree["tree_structure"]) for tree in trees.dump_model()["tree_info"]]


def read_examples(folder: Path) -> list[Example]:
    examples = []
    for row in read_pages(folder):
        document = Document(row["html"], row["url"])
        outline = BlockOutline(page_blocks(document))
        if outline.blocks:
            examples.append(Example(row, document, outline))
    return examples


def word_f1(markdown: str, content: str) -> float:
    ours, theirs = (
        Counter(words_of(it)) for it in (re.sub(r"\]\([^)\s]*\)", "]", markdown), content)
    )
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def score(folder: Path, models: Sequence[model.ContentModel]) -> None:
    from yosoi_browser.markdown.documents import page_markdown

    scores = defaultdict(list)
    for row in read_pages(folder):
        unseen = models[fold_of(row["url"], len(models))]
        f1 = word_f1(page_markdown(Document(row["html"], row["url"]), unseen), row["content"])
        scores[row["kind"]].append(f1)
        scores["all"].append(f1)
    for kind, found in sorted(scores.items()):
        print(f"{kind:14} {len(found):5} pages  F1 {statistics.fmean(found):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("pages", type=Path)
    parser.add_argument("--folds", type=int)
    arguments = parser.parse_args()
    examples, folds = read_examples(arguments.pages), arguments.folds
    if folds:
        parts = [[it for it in examples if fold_of(it.url, folds) != n] for n in range(folds)]
        score(arguments.pages, [*map(fit, parts)])
    else:
        text = json.dumps(dataclasses.asdict(fit(examples)), separators=(",", ":"))
        Path(model.__file__).with_name(model.FILE_NAME).write_text(text + "\n")


if __name__ == "__main__":
    main()
