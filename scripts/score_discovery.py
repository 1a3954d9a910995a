"""Score discovery through the pipeline, on the labelled pages of docs/reference/discovery.md.

With `--folds WORK`, each site is scored by the ranker that `train_ranker.py` fitted without it.
Otherwise the package's own ranker is used, which has seen these sites.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

import anyio
from ranker.labels import STRUCTURED_DATA, contract_for, fold_of, is_right, list_f1

import yosoi_browser as ys
from yosoi_browser.discovery.ranking import model

TASKS = ("zero-shot", "one-example", "heal", "heal-blind")
Labels = dict[str, list[str]]


@dataclass
class Page:
    file: Path
    url: str
    labels: Labels
    teaches: bool = False


@dataclass
class Score:
    verdicts: Counter[str] = field(default_factory=Counter)
    lists: list[float] = field(default_factory=list)
    milliseconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def __str__(self) -> str:
        count = sum(self.verdicts[verdict] for verdict in ("right", "wrong", "none"))
        parts = [f"{count} values"]
        parts += [f"{name} {n / count:.1%}" for name, n in sorted(self.verdicts.items())]
        parts += [f"list F1 {fmean(self.lists):.3f}"] if self.lists else []
        parts += [f"{name} {median(ms):.0f} ms" for name, ms in sorted(self.milliseconds.items())]
        return ", ".join(parts)


@cache
def _parameters_in(file: Path) -> model.Parameters:
    return model.Parameters(**json.loads(file.read_bytes()))


def ranker_without(site: str, folds: Path | None) -> AbstractContextManager[object]:
    if folds is None:
        return nullcontext()
    held_out = _parameters_in(folds / f"fold{fold_of(site)}.json")
    return patch.object(model, "parameters", lambda: held_out)


def site_of(folder: Path, task: str) -> tuple[dict[str, str], list[Page]]:
    """The kind of each field, and the pages in the order that they are met."""
    truth = json.loads((folder / "truth.json").read_text("utf-8"))
    if task.startswith("heal"):
        fields = truth["fields"].items()
        old, new = ({name: f[key] for name, f in fields} for key in ("old_values", "new_values"))
        item = "https://site.example/item/"
        return {name: f["type"] for name, f in fields}, [
            Page(folder / "old.html.gz", f"{item}1", old, teaches=True),
            Page(folder / "new.html.gz", f"{item}{2 - truth['same_content']}", new),
        ]
    kinds, pages = truth["fields"], []
    for number, page in enumerate(truth["pages"]):
        url = page["url"] if "//" in (page["url"] or "") else f"https://site.example/{number}"
        pages.append(Page(folder / page["file"], url, page["values"]))
    if task == "one-example":
        pages[0].teaches = True
        kinds = {n: k for n, k in kinds.items() if pages[0].labels.get(n) and "list" not in k}
    return kinds, pages if kinds and len(pages) > pages[0].teaches else []


def judge(score: Score, value: Any, labels: list[str], kind: str) -> bool:
    """A list is right by its first item, and its F1 counts them all."""
    items = value if isinstance(value, list) else [] if value in (None, "") else [value]
    if kind.startswith("list"):
        score.lists.append(list_f1(items, labels, kind))
    verdict = "none" if not items else "right" if is_right(items, labels, kind) else "wrong"
    score.verdicts[verdict] += 1
    return verdict == "right"


async def run_site(folder: Path, task: str, score: Score, state: Path) -> list[str]:
    """Returns a line for each miss."""
    (kinds, pages), blind, misses = site_of(folder, task), task == "heal-blind", []
    names = {name: f"f{index}" if blind else name for index, name in enumerate(kinds)}
    for page in pages:
        contract = contract_for(kinds, blind=blind)
        markup = gzip.decompress(page.file.read_bytes()).decode()
        capture = ys.PageCapture(
            url=page.url, html=STRUCTURED_DATA.sub("", markup) if blind else markup
        )
        examples = {
            names[name]: page.labels[name] if "list" in kind else page.labels[name][0]
            for name, kind in kinds.items()
            if page.teaches
        }
        started = time.process_time()
        async with ys.Pipeline(ys.Config(state_dir=state), contract=contract) as pipeline:
            result = await pipeline.extract(capture, examples=examples or None)
        cached = all(one.origin == "cache" for one in result.fields.values())
        spent = 1000 * (time.process_time() - started)
        score.milliseconds["from the cache" if cached else "discovering"].append(spent)
        for name in () if page.teaches else (name for name in kinds if page.labels.get(name)):
            value = result.records[0].get(names[name]) if result.records else None
            if not judge(score, value, page.labels[name], kinds[name]):
                where = f"{folder.name}/{page.file.name} {name}"
                misses.append(f"{where}: {value!r:.80} / {page.labels[name]!r:.80}")
    return misses


def folders_for(data: Path, task: str, only: str) -> Iterator[Path]:
    parent = data / ("repair" if task.startswith("heal") else "extract")
    return (
        folder for folder in sorted(parent.iterdir()) if folder.is_dir() and only in folder.name
    )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", choices=TASKS, action="append")
    parser.add_argument("--only", default="", help="only the folders whose name holds this")
    parser.add_argument("--folds", type=Path, metavar="WORK")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    for task in arguments.task or TASKS:
        score = Score()
        for folder in folders_for(arguments.data, task, arguments.only):
            site = folder.name.split("__")[1]
            with tempfile.TemporaryDirectory() as state, ranker_without(site, arguments.folds):
                misses = await run_site(folder, task, score, Path(state))
            for miss in misses if arguments.misses else ():
                print(miss)
        print(f"{task}: {score}")


if __name__ == "__main__":
    anyio.run(main)
