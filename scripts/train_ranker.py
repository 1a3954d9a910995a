"""Train discovery's ranker, and score it on sites that it was not trained on.

    train_ranker.py collect DATA WORK [SOURCE...]   save every question's shortlist in WORK
    train_ranker.py fit WORK [--save]               fit five folds by site, and report on them

docs/reference/training-data.md describes DATA. `fit` leaves each fold's parameters in WORK, for
`score_discovery.py --folds`. With `--save` it also fits on all sites, for the package.
"""

import argparse
import json
import pickle
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from ranker import fitting
from ranker.fitting import Rankings
from ranker.kinds import fit_kinds
from ranker.labels import FOLDS, fold_of
from ranker.reporting import Outcome, report
from ranker.runs import RunCase, run_cases
from ranker.samples import Sample, variants_of
from ranker.sources import GENERATED, LABELLED, samples_of
from ranker.taught import taught_selectors

from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.answers import Answer, answers_among
from yosoi_browser.discovery.ranking.chances import chances_among, share_features, shares_among
from yosoi_browser.discovery.ranking.model import Features, Parameters
from yosoi_browser.discovery.ranking.value_features import describe

SOURCES = [*LABELLED, *GENERATED, "runs"]
OF_A_GENERATED_CHANCE = 0.6


def collect(data: Path, work: Path, sources: list[str]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    if not sources:  # the ranker's features rest on these
        print(fit_kinds(), flush=True)
    for source in sources or SOURCES:
        if source == "runs":
            (work / "runs.json").write_text(json.dumps(list(run_cases(data))))
            continue
        samples = samples_of(source, data)
        (work / f"{source.replace('/', '-')}.pickle").write_bytes(pickle.dumps(samples))
        print(f"{source}: {len(samples)} questions", flush=True)
    if not sources or "extract" in sources:
        (work / "taught.json").write_text(json.dumps(list(taught_selectors(data / "extract"))))


def fit_places(samples: list[Sample]) -> Features:
    """Fitted once, on all sites: it has a few dozen weights, and only feeds the ranker proper."""
    rankings = [
        ([o.place.signals for o in s.offers], s.best_of([o.value for o in s.offers]), s.weight)
        for s in samples
        if s.weight and s.offers
    ]
    weights = fitting.fit_places(Rankings.of(rankings))
    for offer in (offer for sample in samples for offer in sample.offers):
        offer.place.score = model.weighted(weights, offer.place.signals)
    return weights


def fit_runs(work: Path) -> Features:
    """Fitted once, on all sites, as the places are."""
    cases = [RunCase(*case) for case in json.loads((work / "runs.json").read_bytes())]
    rankings = [(case.signals, case.right, case.weight) for case in cases if case.signals]
    return fitting.fit_runs(Rankings.of(rankings))


def described(sample: Sample) -> list[Answer]:
    answers = answers_among(sample.offers)
    describe(answers, sample.facts)
    for answer in answers:
        answer.features = {name: x for name, x in answer.features.items() if x}
    return answers


def _weight_in_calibration(sample: Sample) -> float:
    """The labelled pages nearly always have the field. The generated ones lack it as often as an
    application's pages do."""
    return sample.weight * (OF_A_GENERATED_CHANCE if sample.is_generated else 1)


def calibrated(
    samples: list[Sample], answers: list[list[Answer]], log_odds: np.ndarray
) -> tuple[Features, list[Outcome]]:
    """The weights that make shares into chances, and what each question is then answered with."""
    pieces = np.split(log_odds, np.cumsum(list(map(len, answers)))[:-1])
    shares = [shares_among(its, piece.tolist()) for its, piece in zip(answers, pieces, strict=True)]
    cases = [
        (features, answer.value in sample.right, _weight_in_calibration(sample))
        for sample, its, their_shares in zip(samples, answers, shares, strict=True)
        if sample.variant in ("as it is", "no JSON-LD")
        for answer, features in zip(its, share_features(its, their_shares), strict=True)
        if features["share"] > -4
    ]
    weights, outcomes = fitting.fit_chance(cases), []
    for sample, its, their_shares in zip(samples, answers, shares, strict=True):
        chances = chances_among(its, their_shares, weights)
        best = max(range(len(its)), key=lambda at: (chances[at], their_shares[at]), default=None)
        outcomes.append(
            Outcome(sample, None, 0) if best is None else Outcome(sample, its[best], chances[best])
        )
    return weights, outcomes


def fitted(rankings: Rankings, start: Parameters) -> Parameters:
    values = fitting.fit_values(rankings)
    trees = fitting.plain_trees(fitting.fit_trees(rankings, values), rankings.names)
    return replace(start, values=values, trees=trees)


def write(parameters: Parameters, file: Path) -> None:
    """One line for each tree and each table."""
    tables = asdict(parameters)
    trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in tables.pop("trees"))
    lines = [f'"{name}": {json.dumps(table)},' for name, table in tables.items()]
    file.write_text("\n".join(["{", *lines, '"trees": [', trees, "]}", ""]), "utf-8")


def fit(work: Path, *, save: bool) -> list[Outcome]:
    saved = (pickle.loads(file.read_bytes()) for file in sorted(work.glob("*.pickle")))
    samples = [variant for some in saved for sample in some for variant in variants_of(sample)]
    example = fitting.fit_chance(json.loads((work / "taught.json").read_bytes()))
    start = replace(
        model.parameters(), places=fit_places(samples), example=example, rows=fit_runs(work)
    )
    answers = list(map(described, samples))
    rankings = Rankings.of(
        [
            ([a.features for a in its], sample.best_of([a.value for a in its]), sample.weight)
            for sample, its in zip(samples, answers, strict=True)
        ]
    )
    folds, counted = np.array([fold_of(sample.site) for sample in samples]), rankings.weights > 0
    log_odds, by_fold = np.zeros(len(rankings.preferred)), []
    for fold in range(FOLDS):
        training, held_out = rankings.only(counted & (folds != fold)), rankings.only(folds == fold)
        values, rows = fitting.fit_values(training), np.repeat(folds == fold, rankings.sizes)
        trees = fitting.fit_trees(training, values)
        log_odds[rows] = fitting.linear_scores(held_out, values) + trees.predict(held_out.rows)
        plain = fitting.plain_trees(trees, rankings.names)
        by_fold.append(replace(start, values=values, trees=plain))
    chance, outcomes = calibrated(samples, answers, log_odds)
    report(outcomes)
    for fold, parameters in enumerate(by_fold):
        write(replace(parameters, chance=chance), work / f"fold{fold}.json")
    if save:
        whole = fitted(rankings.only(counted), replace(start, chance=chance))
        write(whole, Path(model.__file__).with_name("parameters.json"))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    collecting, training = commands.add_parser("collect"), commands.add_parser("fit")
    collecting.add_argument("data", type=Path)
    for command in (collecting, training):
        command.add_argument("work", type=Path)
    collecting.add_argument("sources", nargs="*", metavar="|".join(SOURCES))
    training.add_argument("--save", action="store_true")
    arguments = parser.parse_args()
    if arguments.command == "collect":
        collect(arguments.data, arguments.work, arguments.sources)
    else:
        fit(arguments.work, save=arguments.save)


if __name__ == "__main__":
    main()
