"""Cases for the weights that say which of a page's runs of rows is its list."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from ranker.labelled import document_in, read_json, specs_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.discovery.roots import ROWS, likely_runs, read_fields
from yosoi_browser.discovery.rows.run import Run
from yosoi_browser.discovery.values import fold
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import text_of

CONTRACTS = {
    "listing": {"title": "title", "url": "link"},
    "collection": {"title": "title", "price": "price"},
    "forum": {"author": "author", "date": "date_iso"},
}
SAME_ROWS = 0.9
LEAST_OF_THE_CONTENT = 0.6
WEIGHT_BY_CONTENT = 0.5
WEIGHT_OF_AN_EMPTIED_PAGE = 0.25
"""What is left of a page may well be another list that a user could mean."""
WEIGHT_OF_A_SHORT_LIST = 2.0
ROWS_OF_A_SHORT_LIST = (2, 4)


class RunCase(NamedTuple):
    site: str
    signals: list[Features]
    right: list[bool]
    weight: float


def run_cases(data: Path) -> Iterator[RunCase]:
    for folder in ("listings", "open/listings"):
        yield from _from_listings(data / folder)
    yield from _from_mixed_pages(data / "pages")


def _from_listings(folder: Path) -> Iterator[RunCase]:
    for path in sorted(folder.glob("*/truth.json")):
        truth = read_json(path)
        kinds = {name: kind.replace("url", "link") for name, kind in truth["fields"].items()}
        page = truth["pages"][0]
        document = document_in(path.parent / page["file"], page["url"])
        texts = [_texts_of(record, kinds) for record in page["records"]]
        site, fit = path.parent.name, _by_records(texts)
        yield from _shortened(site, Document(document.html, document.url), kinds, fit)
        yield from _cases(site, document, kinds, fit, SAME_ROWS, 1)


def _shortened(
    site: str, document: Document, kinds: dict[str, str], fit: Callable[[Run], float]
) -> Iterator[RunCase]:
    """Labelled lists are long, and a search may have two results."""
    best = max(_runs(document, kinds)[0], key=fit, default=None)
    if best is None or fit(best) < SAME_ROWS:
        return
    kept = best.rows[: random.Random(site).randint(*ROWS_OF_A_SHORT_LIST)]
    fit = _by_content(" ".join(text_of(part) for row in kept for part in best.parts_of(row)))
    for row in best.rows[len(kept) :]:
        for part in best.parts_of(row):
            part.clear()
    runs = _runs_with_fields(Document(_html_of(document), document.url), kinds)
    right = [fit(run) >= SAME_ROWS for run in runs]
    if any(right):
        yield _case(site, runs, right, WEIGHT_OF_A_SHORT_LIST)


def _from_mixed_pages(folder: Path) -> Iterator[RunCase]:
    """These have no labelled rows. Their list is the run that is most like their main content."""
    for file in sorted(folder.glob("*.json.gz")):
        page = read_json(file)
        if kinds := CONTRACTS.get(page["kind"]):
            document, fit = Document(page["html"], page["url"]), _by_content(page["content"])
            site = page["url"].split("/")[2]
            yield from _cases(site, document, kinds, fit, LEAST_OF_THE_CONTENT, WEIGHT_BY_CONTENT)


def _cases(
    site: str,
    document: Document,
    kinds: dict[str, str],
    fit: Callable[[Run], float],
    least_fit: float,
    weight: float,
) -> Iterator[RunCase]:
    """The page, and the page without its list. What is left then is not the answer."""
    runs = _runs_with_fields(document, kinds)
    fits = [fit(run) for run in runs]
    if max(fits, default=0) < least_fit:
        return
    right = [one >= SAME_ROWS * max(fits) for one in fits]
    yield _case(site, runs, right, weight)
    for part in runs[fits.index(max(fits))].parts:
        part.clear()
    emptied = _runs_with_fields(Document(_html_of(document), document.url), kinds)
    yield _case(site, emptied, [False] * len(emptied), weight * WEIGHT_OF_AN_EMPTIED_PAGE)


def _case(site: str, runs: list[Run], right: list[bool], weight: float) -> RunCase:
    """A run that holds no field is never the answer, whatever its weights."""
    kept = [index for index, run in enumerate(runs) if run.share]
    return RunCase(site, [runs[at].signals for at in kept], [right[at] for at in kept], weight)


def _runs(document: Document, kinds: dict[str, str]) -> tuple[list[Run], list[FieldQuery]]:
    optional = (spec.model_copy(update={"required": False}) for spec in specs_of(kinds).values())
    members = [FieldQuery(spec.model_copy(update={"within": ROWS.name})) for spec in optional]
    return likely_runs(document, FieldQuery(ROWS), members), members


def _runs_with_fields(document: Document, kinds: dict[str, str]) -> list[Run]:
    runs, members = _runs(document, kinds)
    for run in runs:
        read_fields(document, members, run)
    return runs


def _html_of(document: Document) -> str:
    return etree.tostring(document.root, encoding="unicode", method="html")


def _texts_of(record: dict[str, Any], kinds: dict[str, str]) -> list[str]:
    named = (name for name, kind in kinds.items() if kind in ("title", "text", "author"))
    return [fold(str(record[name]))[:40] for name in named if record.get(name)]


def _by_records(records: list[list[str]]) -> Callable[[Run], float]:
    def fit(run: Run) -> float:
        rows = [fold(" ".join(map(text_of, run.parts_of(row)))) for row in run.rows]
        holding = sum(any(all(text in row for text in one) for one in records) for row in rows)
        held = sum(any(all(text in row for text in one) for row in rows) for one in records)
        return 2 * min(holding, held) / (len(rows) + len(records))

    return fit


def _by_content(content: str) -> Callable[[Run], float]:
    wanted = _words(content)

    def fit(run: Run) -> float:
        words = _words(" ".join(map(text_of, run.parts)))
        return 2 * (words & wanted).total() / max(1, words.total() + wanted.total())

    return fit


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.casefold()))
