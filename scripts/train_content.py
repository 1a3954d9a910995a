"""Train the model that picks a page's main content for Markdown. Needs the `train` extra.

    train_content.py PAGES

This writes model.json in yosoi_browser/markdown/content/. Beside it, scores.json has a hash of the
pages, and the word F1 and recall of each kind of page under models that have not seen its site.

PAGES is a folder of `*.json.gz` files, each with a page's `url`, `kind`, `html` and main `content`
as plain text. The shipped model comes from the development split of WCXB (Murrough Foley,
CC BY 4.0), at commit c039d5ee of Murrough-Foley/web-content-extraction-benchmark.
"""

import argparse
import dataclasses
import gzip
import hashlib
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
from scipy import optimize, sparse, special

from yosoi_browser.markdown.content import features, model, terms
from yosoi_browser.markdown.content.choosing import page_blocks
from yosoi_browser.markdown.content.outline import BlockOutline
from yosoi_browser.markdown.documents import page_markdown
from yosoi_browser.markdown.words import LINK_TARGET
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page.dom import Document

RUN = 4
LEAST_SITES_OF_A_TERM = 8
TERM_PENALTY = 50
FOLDS = 4
INNER_FOLDS = 3
MAX_BLOCKS_OF_A_PAGE = 250
TREES = {"first": 160, "second": 160}
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.1,
    "num_leaves": 28,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.2,
    "extra_trees": True,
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
        for block in outline.blocks:
            block.spans = block.rows = ()
        outline.words = outline.names = None


def matrix_of(columns: Mapping[str, features.Column]) -> np.ndarray:
    return np.array(list(columns.values()), dtype=np.float32).T


def logistic_weights(
    inputs: sparse.csr_array, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    def loss(guess: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, scores = guess[1:], inputs @ guess[1:] + guess[0]
        errors = weights * (special.expit(scores) - labels)
        misfit = weights @ (np.logaddexp(0, scores) - labels * scores)
        gradient = np.append(errors.sum(), inputs.T @ errors + TERM_PENALTY * slopes)
        return misfit + TERM_PENALTY * slopes @ slopes / 2, gradient

    start = np.zeros(inputs.shape[1] + 1)
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x[
        1:
    ]


def fit_terms(examples: Sequence[Example], name: str) -> dict[str, int]:
    sites = defaultdict(set)
    for it in examples:
        sites[domain_of(it.url)].update(*set(it.bags[name]))
    counts = Counter(term for found in sites.values() for term in found)
    known = sorted(term for term, count in counts.items() if count >= LEAST_SITES_OF_A_TERM)
    numbers = {term: number for number, term in enumerate(known)}
    bags = [
        sorted(numbers[term] for term in it.bags[name][row] if term in numbers)
        for it in examples
        for row in it.rows
    ]
    starts = np.cumsum([0, *map(len, bags)])
    terms_held = sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate(bags).astype(int), starts), (len(bags), len(known))
    )
    fitted = logistic_weights(
        terms_held,
        np.concatenate([it.labels[it.rows] for it in examples]),
        np.concatenate([it.weights for it in examples]),
    )
    weights = {term: round(100 * weight) for term, weight in zip(known, fitted, strict=True)}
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


def word_scores(markdown: str, content: str) -> dict[str, float]:
    ours, theirs = Counter(words_of(LINK_TARGET.sub("]", markdown))), Counter(words_of(content))
    both, size = (ours & theirs).total(), ours.total() + theirs.total()
    return {"f1": 2 * both / size if size else 1, "recall": both / theirs.total() if theirs else 1}


def scores_out_of_fold(folder: Path, examples: Sequence[Example]) -> dict[str, Any]:
    models = [
        fit([example for example in examples if fold_of(example.url, FOLDS) != fold])
        for fold in range(FOLDS)
    ]
    by_kind = defaultdict(list)
    for row in read_pages(folder):
        unseen = models[fold_of(row["url"], FOLDS)]
        markdown = page_markdown(Document(row["html"], row["url"]), unseen)
        scores = word_scores(markdown, row["content"])
        by_kind[row["kind"]].append(scores)
        by_kind["all"].append(scores)
    return {kind: means_of(by_kind[kind]) for kind in sorted(by_kind)}


def means_of(pages: Sequence[dict[str, float]]) -> dict[str, float]:
    means = {name: round(statistics.fmean(page[name] for page in pages), 3) for name in pages[0]}
    return {"pages": len(pages)} | means


def hash_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(folder.glob("*.json.gz")):
        digest.update(gzip.decompress(file.read_bytes()))
    return digest.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("pages", type=Path)
    folder = parser.parse_args().pages
    examples = read_examples(folder)
    if not examples:
        parser.error(f"{folder} has no *.json.gz file of a page with text")
    model_file = Path(model.__file__).with_name(model.FILE_NAME)
    parameters = json.dumps(dataclasses.asdict(fit(examples)), separators=(",", ":"))
    model_file.write_text(parameters + "\n")
    card = {"pages_sha256": hash_of(folder), "out_of_fold": scores_out_of_fold(folder, examples)}
    model_file.with_name("scores.json").write_text(json.dumps(card, indent=2) + "\n")
    print(json.dumps(card["out_of_fold"]))


if __name__ == "__main__":
    main()
