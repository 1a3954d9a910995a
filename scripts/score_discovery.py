"""Score discovery through the pipeline, on the labelled pages of docs/reference/training-data.md.

With `--folds WORK`, each site is scored by the ranker that `train_ranker.py` fitted without it,
and open names are also taken out of the synonyms.
Otherwise the package's own ranker is used, which has seen these sites.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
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
from yosoi_browser.discovery.vocabulary import meaning
from yosoi_browser.discovery.vocabulary.meaning import phrase_of

FOLDERS = {
    "zero-shot": "extract",
    "open-names": "open/extract",
    "one-example": "extract",
    "heal": "repair",
    "heal-blind": "repair",
}
Labels = dict[str, list[str]]
Record = dict[str, Any]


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
    absences: list[bool] = field(default_factory=list)
    """For each field that a page is labelled to lack, whether it got a value."""
    seconds: list[float] = field(default_factory=list)

    def __str__(self) -> str:
        count = sum(self.verdicts[verdict] for verdict in ("right", "wrong", "none"))
        parts = [f"{count} values"]
        parts += [f"{name} {n / count:.1%}" for name, n in sorted(self.verdicts.items())]
        parts += [f"list F1 {fmean(self.lists):.3f}"] if self.lists else []
        parts += [f"a value for {sum(self.absences)} of {len(self.absences)} absent fields"]
        parts += [f"CPU for a site {median(self.seconds):.2f} s (most {max(self.seconds):.1f} s)"]
        return ", ".join(parts)


@cache
def _parameters_in(file: Path) -> model.Parameters:
    return model.Parameters(**json.loads(file.read_bytes()))


def ranker_without(site: str, folds: Path | None) -> AbstractContextManager[object]:
    if folds is None:
        return nullcontext()
    fold = _parameters_in(folds / f"fold{fold_of(site)}.json")
    return patch.object(model, "parameters", lambda: fold)


@contextmanager
def left_out(folder: Path, task: str, folds: Path | None) -> Iterator[None]:
    """The sites of one source share their open names, so the whole source is left out."""
    source, site, *_ = folder.name.split("__")
    is_open = task == "open-names"
    with ExitStack() as patches:
        patches.enter_context(ranker_without(source if is_open else site, folds))
        if folds and is_open:
            names = {phrase_of(name).removesuffix("s") for name in site_of(folder, task)[0]}
            rest = {name: its for name, its in meaning._synonyms().items() if name not in names}
            patches.enter_context(patch.object(meaning, "_synonyms", lambda: rest))
        yield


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
    if not labels:
        score.absences.append(bool(items))
        return not items
    if kind.startswith("list"):
        score.lists.append(list_f1(items, labels, kind))
    verdict = "none" if not items else "right" if is_right(items, labels, kind) else "wrong"
    score.verdicts[verdict] += 1
    return verdict == "right"


def capture_of(page: Page, *, blind: bool = False) -> ys.PageCapture:
    markup = gzip.decompress(page.file.read_bytes()).decode()
    return ys.PageCapture(url=page.url, html=STRUCTURED_DATA.sub("", markup) if blind else markup)


async def by_name(kinds: dict[str, str], pages: list[Page], state: Path) -> list[Record]:
    """All of a site's pages together, as a crawl has them."""
    result = await ys.scrape([*map(capture_of, pages)], contract_for(kinds), state_dir=state)
    return [page.records[0] if page.records else {} for page in result.pages]


async def by_example(
    kinds: dict[str, str], pages: list[Page], state: Path, *, blind: bool
) -> list[Record]:
    """Each page in a run of its own, with the cache that those before it have left."""
    names = {name: f"f{index}" if blind else name for index, name in enumerate(kinds)}
    contract, records = contract_for(kinds, blind=blind), []
    for page in pages:
        examples = {
            names[name]: page.labels[name] if "list" in kind else page.labels[name][0]
            for name, kind in kinds.items()
            if page.teaches
        }
        async with ys.Pipeline(ys.Config(state_dir=state), contract=contract) as pipeline:
            result = await pipeline.extract(
                capture_of(page, blind=blind), examples=examples or None
            )
        record = result.records[0] if result.records else {}
        records.append({name: record.get(alias) for name, alias in names.items()})
    return records


async def run_site(folder: Path, task: str, score: Score, state: Path) -> list[str]:
    """Returns a line for each miss."""
    (kinds, pages), misses, started = site_of(folder, task), [], time.process_time()
    if not pages:
        return []
    if pages[0].teaches:
        records = await by_example(kinds, pages, state, blind=task == "heal-blind")
    else:
        records = await by_name(kinds, pages, state)
    score.seconds.append(time.process_time() - started)
    for page, record in zip(pages, records, strict=True):
        for name in () if page.teaches else (name for name in kinds if name in page.labels):
            if not judge(score, value := record.get(name), page.labels[name], kinds[name]):
                where = f"{folder.name}/{page.file.name} {name}"
                misses.append(f"{where}: {value!r:.80} / {page.labels[name]!r:.80}")
    return misses


def folders_for(data: Path, task: str, only: str) -> list[Path]:
    folders = sorted((data / FOLDERS[task]).iterdir())
    return [folder for folder in folders if folder.is_dir() and only in folder.name]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", choices=FOLDERS, action="append")
    parser.add_argument("--only", default="", help="only the folders whose name holds this")
    parser.add_argument("--folds", type=Path, metavar="WORK")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    for task in arguments.task or FOLDERS:
        score = Score()
        for folder in folders_for(arguments.data, task, arguments.only):
            with tempfile.TemporaryDirectory() as state, left_out(folder, task, arguments.folds):
                misses = await run_site(folder, task, score, Path(state))
            for miss in misses if arguments.misses else ():
                print(miss)
        print(f"{task}: {score}")


if __name__ == "__main__":
    anyio.run(main)
