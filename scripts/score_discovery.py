"""Score discovery on labelled pages, for the sites it was tuned on and for a third put aside.

DATA holds `extract/SOURCE__SITE/` and `repair/SOURCE__SITE__N/`, each with a `truth.json` and
gzipped pages; docs/discovery.md names their sources. A site is put aside by a hash of its name,
so it is on the same side in both folders. Misses are shown for the tuning sites only.
"""

import argparse
import gzip
import hashlib
import html
import json
import re
import tempfile
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from statistics import fmean, harmonic_mean, median
from typing import Any

import anyio
import pydantic

import yosoi_browser as ys

TASKS = ("zero-shot", "one-example", "heal", "heal-blind")
SPARE_CHARACTERS = 15
STRUCTURED_DATA = re.compile(r"(?is)<script\b[^>]*ld\+json.*?</script>|<meta\b[^>]*>")
TYPOGRAPHY = {
    0x2018: "'",
    0x2019: "'",
    0x201C: '"',
    0x201D: '"',
    0x2013: "-",
    0x2014: "-",
    0x2044: "/",
}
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


def is_put_aside(folder: Path) -> bool:
    site = folder.name.split("__")[1]
    return int(hashlib.sha256(site.encode()).hexdigest(), 16) % 3 == 0


def comparable(text: object) -> str:
    plain = unicodedata.normalize("NFKC", html.unescape(str(text))).translate(TYPOGRAPHY)
    return re.sub(r"[\s\u200b\xad\ufeff]", "", plain.casefold())


def matches(value: Any, label: str, kind: str) -> bool:
    if kind.startswith("price"):
        amounts = re.findall(r"\d+(?:\.\d+)?", label.replace(",", ""))
        return any(round(float(amount) - value, 2) == 0 for amount in amounts)
    if kind == "date_iso":
        with suppress(ValueError):
            if datetime.fromisoformat(value) == datetime.fromisoformat(label):
                return True
        return value[:10] == label[:10]
    got, wanted = comparable(value), comparable(label)
    return bool(wanted) and wanted in got and len(got) <= len(wanted) + SPARE_CHARACTERS


def contract_for(kinds: dict[str, str], names: dict[str, str], *, blind: bool) -> type[ys.Contract]:
    by_kind = {
        "price": (float, ys.Price),
        "price_number": (float, ys.Price),
        "date_iso": (str, ys.Datetime),
    }
    by_kind["list[text]"] = (list[str], ys.Field)
    if not blind:
        by_kind |= {"title": (str, ys.Title), "author": (str, ys.Author)}
    fields = {}
    for name, kind in kinds.items():
        annotation, factory = by_kind.get(kind, (str, ys.Field))
        fields[names[name]] = (annotation | None, factory(default=None))
    return pydantic.create_model("Item", __base__=ys.Contract, **fields)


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
    hits = [[matches(item, label, kind) for label in labels] for item in items]
    if kind.startswith("list"):
        precision = sum(map(any, hits)) / max(1, len(items))
        recall = sum(map(any, zip(*hits, strict=True))) / len(labels)
        score.lists.append(harmonic_mean([precision, recall]))
    verdict = "none" if not items else "right" if any(hits[0]) else "wrong"
    score.verdicts[verdict] += 1
    # Some labels keep the marks around a value, as in ": Avon Books".
    if verdict == "wrong" and any(matches(items[0], x.strip(" :|,;"), kind) for x in labels):
        score.verdicts["wrong only by the label's punctuation"] += 1
    return verdict == "right"


async def run_site(folder: Path, task: str, score: Score, state: Path) -> list[str]:
    """Returns a line for each miss."""
    (kinds, pages), blind, misses = site_of(folder, task), task == "heal-blind", []
    names = {name: f"f{index}" if blind else name for index, name in enumerate(kinds)}
    for page in pages:
        contract = contract_for(kinds, names, blind=blind)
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
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    for task in arguments.task or TASKS:
        scores: dict[str, Score] = defaultdict(Score)
        for folder in folders_for(arguments.data, task, arguments.only):
            side = "put aside" if is_put_aside(folder) else "tuning"
            with tempfile.TemporaryDirectory() as state:
                misses = await run_site(folder, task, scores[side], Path(state))
            for miss in misses if arguments.misses and side == "tuning" else ():
                print(miss)
        for side, score in sorted(scores.items(), reverse=True):
            if score.verdicts:
                print(f"{task}, {side}: {score}")


if __name__ == "__main__":
    anyio.run(main)
