"""The output of `compare`."""

import logging

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer import echo

from yosoi_browser.api.compare import CompareResult
from yosoi_browser.cli.output.terminal import printable, say
from yosoi_browser.fingerprint import LAYERS, PageSimilarity
from yosoi_browser.fingerprint.comparison import Comparison
from yosoi_browser.regression.changes import causes_of
from yosoi_browser.regression.reports import cause_lines

VOTE_STYLES = {"pass": "green", "veto": "bold red", "abstain": "dim"}
FEATURES_OF_A_PASSING_LAYER = 3
WIDEST_MATRIX = 24


def show(comparison: Comparison, *, with_layers: bool) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if len(comparison.urls) > 2:
        _show_groups(console, comparison)
        return
    for letter, url in zip("AB", comparison.urls, strict=True):
        console.print(printable(f"{letter}  {url}"))
    if with_layers:
        _show_layers(console, comparison)
    console.print(_verdict(comparison.similarity(0, 1), comparison.same_template(0, 1)))


def _show_layers(console: Console, comparison: Comparison) -> None:
    similarity = comparison.similarity(0, 1)
    scores = (Column(name, justify="right") for name in ("raw", "weighted", "containment"))
    table = Table("layer", *scores, Column("threshold", justify="right"), "vote", box=box.SIMPLE)
    for layer in LAYERS:
        found = similarity.layers[layer.name]
        given = comparison.thresholds.get(f"{layer.name}_threshold")
        shown = (found.jaccard, found.weighted, found.containment) if found else (None,) * 3
        vote = _vote(similarity, layer.name)
        table.add_row(
            layer.name,
            *("-" if score is None else f"{score:.2f}" for score in shown),
            f"{layer.threshold if given is None else given:.2f}",
            Text(vote, VOTE_STYLES[vote]),
        )
    console.print(table, soft_wrap=False)
    for name, found in similarity.layers.items():
        if found and found.jaccard < 1:
            most = FEATURES_OF_A_PASSING_LAYER if found.passed else None
            console.print(name, style="bold")
            for letter, features in zip("AB", (found.only_left, found.only_right), strict=True):
                for feature in features[:most]:
                    console.print(printable(f"  only in {letter}  {feature}"))
            console.print()


def _vote(similarity: PageSimilarity, layer: str) -> str:
    if layer in similarity.abstained:
        return "abstain"
    return "veto" if layer in similarity.vetoed else "pass"


def _verdict(similarity: PageSimilarity, same_template: bool) -> str:
    vetoes = ", ".join(similarity.vetoed)
    if similarity.degenerate:
        sentence = "A page has too little structure to match any other"
    elif similarity.same_shape and same_template:
        sentence = "The pages have the same shape and are the same template"
    elif similarity.same_shape:
        sentence = "The pages have the same shape, but are different templates in one frame"
    elif same_template:
        sentence = f"The pages are the same template, but differ in shape, vetoed by {vetoes}"
    else:
        sentence = f"The pages are different templates and differ in shape, vetoed by {vetoes}"
    answers = ["yes" if answer else "no" for answer in (similarity.same_shape, same_template)]
    return f"{sentence} (same_shape: {answers[0]}, same_template: {answers[1]})."


def _show_groups(console: Console, comparison: Comparison) -> None:
    positions = range(len(comparison.urls))
    for template in comparison.templates:
        console.print(printable(f"{template.pattern}  ({template.id})"), style="bold")
        for position in positions:
            if comparison.template_of[position] is template:
                console.print(printable(f"{position + 1:>4}  {comparison.urls[position]}"))
    shown = positions[:WIDEST_MATRIX]
    console.print("\n    " + "".join(f"{column + 1:>6} " for column in shown), style="bold")
    for row in shown:
        line = Text(f"{row + 1:>4}")
        for cell in (comparison.similarity(row, column) for column in shown):
            mark, style = ("*", "green") if cell.same_shape else (" ", "")
            line.append(f"{cell.score:>6.2f}{mark}", style)
        console.print(line)
    rest = f" These are the first {len(shown)}; --json has all." * (len(shown) < len(positions))
    console.print(f"\nMean weighted scores; * is the same shape.{rest}")


def show_changes(result: CompareResult) -> None:
    first, *others = result.comparison.urls
    changes = ((url, result.changes(position)) for position, url in enumerate(others, 1))
    if lines := [*cause_lines(causes_of(changes), others)]:
        echo(printable("\n".join([f"\nBeside the first page, {first}:", *lines])))


def check_expectation(result: CompareResult, expected: str) -> bool:
    """`same` holds if every pair has one shape and one template, and `different` if not."""
    pair = result.first_difference()
    if pair and expected == "same":
        urls = (result.comparison.urls[position] for position in pair)
        say("expected the same, but {} and {} differ".format(*urls), logging.ERROR)
    elif not pair and expected == "different":
        say("expected a difference, but the pages have one shape and one template", logging.ERROR)
    return (pair is None) == (expected == "same")
