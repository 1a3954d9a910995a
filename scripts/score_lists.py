"""Score the discovery of whole lists, on the labelled pages of docs/reference/training-data.md.

Rows are paired with the labelled ones so that most cells are right. `right` is a share of the
labelled cells, and `wrong` of the cells that were given, those of extra rows included.
With `--folds WORK`, each site is scored by the ranker that `train_ranker.py` fitted without it.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import anyio
import pydantic
from ranker.labelled import read_json
from ranker.labels import closeness, contract_for
from scipy.optimize import linear_sum_assignment
from score_discovery import Page, Record, capture_of, ranker_without

import yosoi_browser as ys

FOLDERS = ("listings", "open/listings")
TASKS = ("names", "one-example")


def is_right(value: Any, label: Any, kind: str) -> bool:
    if value is None or label is None:
        return False
    is_a_number = kind == "text" and str(label).replace(".", "").isdigit()
    return bool(closeness(value, str(label), "number" if is_a_number else kind))


def counts_of(kinds: dict[str, str], labelled: list[Record], given: list[Record]) -> Counter[str]:
    def right_cells(truth: Record, row: Record) -> int:
        return sum(is_right(row.get(name), truth.get(name), kinds[name]) for name in kinds)

    def filled(rows: list[Record]) -> int:
        return sum(row.get(name) not in (None, "") for row in rows for name in kinds)

    gains = [[right_cells(truth, row) for row in given] for truth in labelled]
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True) if given else ()
    right = sum(gains[truth][row] for truth, row in pairs)
    return Counter(right=right, labelled=filled(labelled), given=filled(given))


async def score_site(folder: Path, task: str, state: Path) -> Counter[str]:
    """The example is the fullest row of the first page."""
    truth, counts = read_json(folder / "truth.json"), Counter[str]()
    kinds = {name: kind.replace("url", "link") for name, kind in truth["fields"].items()}
    contract = pydantic.create_model("Row", __base__=contract_for(kinds))
    contract.root = ys.discover()
    for number, page in enumerate(truth["pages"]):
        cells = ({n: str(x) for n, x in row.items() if x is not None} for row in page["records"])
        example = max(cells, key=len) if task == "one-example" and not number else None
        capture = capture_of(Page(folder / page["file"], page["url"], {}))
        async with ys.Pipeline(ys.Config(state_dir=state), contract=contract) as pipeline:
            result = await pipeline.extract(capture, examples=example)
        counts.update(counts_of(kinds, page["records"], list(result.records)), pages=1)
    return counts


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", choices=TASKS, action="append")
    parser.add_argument("--folds", type=Path, metavar="WORK")
    arguments = parser.parse_args()
    sites = [
        file.parent for name in FOLDERS for file in arguments.data.glob(f"{name}/*/truth.json")
    ]
    for task in arguments.task or TASKS:
        counts = Counter[str]()
        for folder in sorted(sites):
            with (
                tempfile.TemporaryDirectory() as state,
                ranker_without(folder.name, arguments.folds),
            ):
                counts += await score_site(folder, task, Path(state))
        right, wrong = counts["right"] / counts["labelled"], 1 - counts["right"] / counts["given"]
        print(f"{task}: right {right:.1%}, wrong {wrong:.1%}, {json.dumps(counts)}")


if __name__ == "__main__":
    anyio.run(main)
