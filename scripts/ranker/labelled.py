"""Cases from folders of labelled pages. docs/reference/training-data.md has their formats."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ranker.cases import Case, asked, judged, known_as, spec_of
from ranker.labels import STRUCTURED_DATA, contract_for
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.pool import pool_of
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.roots import ROWS, discover_root
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.discovery.values import fold
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import text_of

Labels = dict[str, list[str]]
PAGES_ASKED = 5
ROWS_ASKED = 3
STORY = {"title": "title", "author": "author", "date": "date_iso"}
# Fields that no news story or recipe has.
FOREIGN = {"price": "price", "sku": "id", "isbn": "id", "brand": "text"}
# Fields that none of the labelled sites has.
LACKED = {
    "weight_class": "text",
    "wingspan": "text",
    "assignee": "text",
    "hull_number": "text",
    "voltage": "text",
    "parish": "text",
    "tracking_code": "text",
    "wholesale_price": "price",
    "auction_price": "price",
    "cancelled_at": "date_iso",
    "hearing_date": "date_iso",
}


def specs_of(kinds: dict[str, str], *, blind: bool = False) -> dict[str, FieldSpec]:
    return dict(zip(kinds, contract_for(kinds, blind=blind).field_specs(), strict=True))


def read_json(file: Path) -> Any:
    data = file.read_bytes()
    return json.loads(gzip.decompress(data) if file.suffix == ".gz" else data)


def document_in(file: Path, url: str | None, *, blind: bool = False) -> Document:
    html = gzip.decompress(file.read_bytes()).decode()
    url = url if url and "//" in url else f"https://site.example/{file.name[:3]}"
    return Document(STRUCTURED_DATA.sub("", html) if blind else html, url)


def _by_name(
    task: str, site: str, item: Item, kinds: dict[str, str], labels: Labels, others: list[Item]
) -> Iterator[Case]:
    for name in (name for name in kinds if name in labels):
        query = FieldQuery(spec_of(name, kinds[name]))
        yield from asked(task, site, item, others, query, kinds[name], labels[name])


def _remembered(
    task: str,
    site: str,
    item: Item,
    kinds: dict[str, str],
    labels: Labels,
    known: dict[str, FieldQuery],
) -> Iterator[Case]:
    """Old selectors' matches are judged. If none holds, the field is looked for without them."""
    for name in (name for name in known if name in labels and name in kinds):
        for case in asked(task, site, item, [], known[name], kinds[name], labels[name]):
            yield case
            if case.question.matched:
                yield replace(case, question=replace(case.question, matched=[]))


def _taught(
    item: Item, kinds: dict[str, str], labels: Labels, *, blind: bool
) -> dict[str, FieldQuery]:
    """What the cache would hold after an example of each field."""
    found = {}
    for name, spec in specs_of(kinds, blind=blind).items():
        if values := labels.get(name):
            query = FieldQuery(spec, values if spec.is_list else values[0])
            finding = discover_fields(item.document, [query])[spec.name]
            if finding.selectors:
                found[name] = known_as(query, finding)
    return found


def _pages_of(path: Path) -> tuple[dict[str, str], list[tuple[Item, Labels]]]:
    truth = read_json(path)
    pages = truth["pages"][:PAGES_ASKED]
    items = (Item(document_in(path.parent / page["file"], page["url"])) for page in pages)
    return truth["fields"], [
        (item, page["values"]) for item, page in zip(items, pages, strict=True)
    ]


def _of_a_site(
    task: str, site: str, kinds: dict[str, str], pages: list[tuple[Item, Labels]]
) -> Iterator[Case]:
    """The first page alone, and the others in their sample."""
    sample, chance = Sample([item for item, _ in pages]), random.Random(site)
    for index, (item, labels) in enumerate(pages):
        yield from _by_name(task, site, item, kinds, labels, sample.others(item) if index else [])
    lacked = dict(chance.sample(sorted(LACKED.items()), 2))
    yield from _by_name("lacked", site, pages[0][0], lacked, {name: [] for name in lacked}, [])


def from_sites(folder: Path) -> Iterator[Case]:
    """Each field by name, and after an example on the first page. It is also asked with the memory
    of another site, as after a redesign that leaves nothing as it was."""
    elsewhere: dict[str, FieldQuery] = {}
    for number, path in enumerate(sorted(folder.glob("*/truth.json"))):
        (kinds, pages), (source, site, *_) = _pages_of(path), path.parent.name.split("__")
        (first, labels), *rest = pages
        yield from _of_a_site("names", site, kinds, pages)
        yield from _remembered("other site", site, first, kinds, labels, elsewhere)
        elsewhere = _taught(first, kinds, labels, blind=number % 2 == 0)
        for item, its_labels in rest:
            for name in elsewhere.keys() & its_labels.keys():
                yield from asked(
                    "same site", site, item, [], elsewhere[name], kinds[name], its_labels[name]
                )
        if source in ("fundus", "recipes"):
            yield from _by_name("foreign", site, first, FOREIGN, {name: [] for name in FOREIGN}, [])


def from_open_sites(folder: Path) -> Iterator[Case]:
    """A source's sites share their names, so a whole source is in one fold."""
    for path in sorted(folder.glob("*/truth.json")):
        source, site, *_ = path.parent.name.split("__")
        for case in _of_a_site("open names", site, *_pages_of(path)):
            yield replace(case, site=source)


def from_redesigns(folder: Path) -> Iterator[Case]:
    """Old to new and new to old, with and without names and structured data."""
    for path in sorted(folder.glob("*/truth.json")):
        truth, site = read_json(path), path.parent.name.split("__")[1]
        kinds = {name: field["type"] for name, field in truth["fields"].items()}
        for blind in (False, True):
            sides = []
            for side, number in (("old", 1), ("new", 2 - truth["same_content"])):
                url = f"https://site.example/item/{number}"
                document = document_in(path.parent / f"{side}.html.gz", url, blind=blind)
                labels = {name: f[f"{side}_values"] for name, f in truth["fields"].items()}
                sides.append((Item(document), kinds, labels))
            for before, after, task in ((*sides, "heal"), (*sides[::-1], "heal back")):
                known = _taught(*before, blind=blind)
                yield from _remembered(f"{task} blind" if blind else task, site, *after, known)
                if not blind:
                    yield from _by_name("names of redesigns", site, *after, [])


def from_mixed_pages(folder: Path) -> Iterator[Case]:
    """Pages of seven kinds. Only a product's page has a price, which is the one that it states."""
    for file in sorted(folder.glob("*.json.gz")):
        page = read_json(file)
        where = urlsplit(page["url"]).netloc, Item(Document(page["html"], page["url"]))
        labels = {name: [page[name]] if page[name] else [] for name in STORY}
        yield from _by_name("mixed", *where, STORY, labels, [])
        if page["kind"] != "service":
            case = next(_by_name("fits", *where, {"price": "price"}, {"price": []}, []))
            if page["kind"] == "product":
                case.labels = _prices_of(case.question, page["content"]) or ["?"]
            yield case


def _prices_of(question: Question, content: str) -> list[str]:
    pool = pool_of(question)
    stated = [
        c.text
        for c in (*pool.data, *pool.attributes)
        if c.standing >= 1 and not question.concept.keys.isdisjoint(c.keys) and c.text.strip("0.")
    ]
    amounts = stated or re.findall(r"[$€£₹] ?(\d[\d,.]*)", content)[:2]
    return [re.sub(r",(?=\d\d\b)", ".", amount) for amount in amounts]


def from_listings(folder: Path) -> Iterator[Case]:
    """In a few of the rows that examples lead to: by name, and after an example in another row."""
    for path in sorted(folder.glob("*/truth.json")):
        truth, site = read_json(path), path.parent.name
        kinds = {name: kind.replace("url", "link") for name, kind in truth["fields"].items()}
        specs, page, chance = specs_of(kinds), truth["pages"][0], random.Random(site)
        document = document_in(path.parent / page["file"], page["url"])
        fullest = max(page["records"], key=lambda r: sum(v is not None for v in r.values()))
        examples = {n: FieldQuery(specs[n], str(v)) for n, v in fullest.items() if v is not None}
        root = discover_root(Item(document), FieldQuery(ROWS), list(examples.values())).primary
        rows = read_entry(document, ROWS, root).value if root else []
        sample = Sample([Item(document, row) for row in rows])
        records = ((item, _record_in(item.row, page["records"], kinds)) for item in sample.items)
        pairs = [(item, _as_labels(record)) for item, record in records if record]
        pairs = pairs[:: 1 + len(pairs) // (ROWS_ASKED + 1)][:ROWS_ASKED]
        for item, labels in pairs:
            yield from _by_name("rows", site, item, kinds, labels, sample.others(item))
        for name, query in examples.items() if pairs else ():
            truths = [(item, labels[name]) for item, labels in pairs[1:] if name in labels]
            others = sample.others(pairs[-1][0])
            yield from judged(
                "judged rows", site, query, sample.items, truths, kinds[name], chance, others
            )


def _as_labels(record: dict[str, Any]) -> Labels:
    return {name: [] if value is None else [str(value)] for name, value in record.items()}


def _record_in(row: Element, records: list[dict[str, Any]], kinds: dict[str, str]) -> Any:
    text = fold(text_of(row))
    texts = [name for name, kind in kinds.items() if kind in ("title", "text", "author")]
    held = [
        sum(len(str(r[n])) for n in texts if r.get(n) and fold(str(r[n])) in text) for r in records
    ]
    return records[held.index(max(held))] if max(held) and held.count(max(held)) == 1 else None
