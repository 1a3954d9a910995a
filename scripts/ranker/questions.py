"""Labelled pages as questions: one field, in one page or row, with its right values."""

import gzip
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ranker.labels import STRUCTURED_DATA, contract_for
from ranker.made_up import made_up_pages
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery import FieldQuery, discover_fields, discover_root
from yosoi_browser.discovery.candidates.pool import pool_of
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.fields import ask_for
from yosoi_browser.discovery.roots import ROWS
from yosoi_browser.discovery.values import fold
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import text_of

Labels = dict[str, list[str]]
ROWS_ASKED = 3
STORY = {"title": "title", "author": "author", "date": "date_iso"}
# Fields that no news story or recipe has.
FOREIGN = {"price": "price", "sku": "id", "isbn": "id", "brand": "text", "weight_class": "text"}


@dataclass
class Question:
    task: str
    site: str
    page: str
    context: FieldContext
    kind: str
    labels: list[str]
    """Empty if the page does not have the field."""


def specs_of(kinds: dict[str, str], *, blind: bool = False) -> dict[str, FieldSpec]:
    return dict(zip(kinds, contract_for(kinds, blind=blind).field_specs(), strict=True))


def read_json(file: Path) -> Any:
    data = file.read_bytes()
    return json.loads(gzip.decompress(data) if file.suffix == ".gz" else data)


def document_in(file: Path, url: str | None, *, blind: bool = False) -> Document:
    html = gzip.decompress(file.read_bytes()).decode()
    url = url if url and "//" in url else f"https://site.example/{file.name[:3]}"
    return Document(STRUCTURED_DATA.sub("", html) if blind else html, url)


def _asked(
    task: str,
    site: str,
    page: str,
    document: Document,
    kinds: dict[str, str],
    labels: Labels,
    taught: dict[str, FieldQuery] | None = None,
) -> Iterator[Question]:
    queries = {name: FieldQuery(spec) for name, spec in specs_of(kinds).items()}
    for name, query in (queries if taught is None else taught).items():
        if name in labels and name in kinds:
            context = ask_for(document, query, None)
            yield Question(task, site, page, context, kinds[name], labels[name])


def _taught(
    document: Document, kinds: dict[str, str], labels: Labels, *, blind: bool
) -> dict[str, FieldQuery]:
    """What the cache would hold after an example of each field."""
    found = {}
    for name, spec in specs_of(kinds, blind=blind).items():
        if values := labels.get(name):
            query = FieldQuery(spec, values if spec.is_list else values[0])
            finding = discover_fields(document, [query])[spec.name]
            if finding.selectors:
                found[name] = FieldQuery(spec, None, finding.memory, finding.selectors)
    return found


def from_sites(folder: Path) -> Iterator[Question]:
    """Each field by name. It is also asked with the memory of another site, as after a redesign
    that leaves nothing as it was."""
    elsewhere: dict[str, FieldQuery] = {}
    for number, path in enumerate(sorted(folder.glob("*/truth.json"))):
        truth, (source, site, *_) = read_json(path), path.parent.name.split("__")
        kinds = truth["fields"]
        for index, page in enumerate(truth["pages"][:5]):
            document, labels = document_in(path.parent / page["file"], page["url"]), page["values"]
            where = (site, f"{path.parent.name}/{page['file']}", document)
            yield from _asked("names", *where, kinds, labels)
            if index == 0:
                yield from _asked("other site", *where, kinds, labels, elsewhere)
                elsewhere = _taught(document, kinds, labels, blind=number % 2 == 0)
            if index == 0 and source in ("fundus", "recipes"):
                yield from _asked("foreign", *where, FOREIGN, {name: [] for name in FOREIGN})


def from_redesigns(folder: Path) -> Iterator[Question]:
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
                sides.append((f"{path.parent.name}/{side}", document, kinds, labels))
            for before, after, task in ((*sides, "heal"), (*sides[::-1], "heal back")):
                taught = _taught(*before[1:], blind=blind)
                yield from _asked(f"{task} blind" if blind else task, site, *after, taught)
                if not blind:
                    yield from _asked("names of redesigns", site, *after)


def from_mixed_pages(folder: Path) -> Iterator[Question]:
    """Pages of seven kinds. Only a product's page has a price, which is the one that it states."""
    for file in sorted(folder.glob("*.json.gz")):
        page = read_json(file)
        document = Document(page["html"], page["url"])
        where = (urlsplit(page["url"]).netloc, f"{page['kind']}/{file.name}", document)
        labels = {name: [page[name]] if page[name] else [] for name in STORY}
        yield from _asked("mixed", *where, STORY, labels)
        if page["kind"] != "service":
            question = next(_asked("fits", *where, {"price": "price"}, {"price": []}))
            if page["kind"] == "product":
                question.labels = _prices_of(question.context, page["content"]) or ["?"]
            yield question


def _prices_of(context: FieldContext, content: str) -> list[str]:
    pool = pool_of(context)
    stated = [
        c.text
        for c in (*pool.data, *pool.attributes)
        if c.standing >= 1 and not context.concept.keys.isdisjoint(c.keys) and c.text.strip("0.")
    ]
    amounts = stated or re.findall(r"[$€£₹] ?(\d[\d,.]*)", content)[:2]
    return [re.sub(r",(?=\d\d\b)", ".", amount) for amount in amounts]


def from_listings(folder: Path) -> Iterator[Question]:
    """In a few of the rows that examples lead to."""
    for path in sorted(folder.glob("*/truth.json")):
        truth = read_json(path)
        kinds = {name: kind.replace("url", "link") for name, kind in truth["fields"].items()}
        specs, page = specs_of(kinds), truth["pages"][0]
        document = document_in(path.parent / page["file"], page["url"])
        fullest = max(page["records"], key=lambda r: sum(v is not None for v in r.values()))
        wanted = [FieldQuery(specs[n], str(v)) for n, v in fullest.items() if v is not None]
        root = discover_root(document, wanted).selectors
        rows = read_entry(document, ROWS, root.primary).value if root and root.primary else []
        pairs = [(row, found) for row in rows if (found := _record_in(row, page["records"], kinds))]
        for row, record in pairs[:: 1 + len(pairs) // (ROWS_ASKED + 1)][:ROWS_ASKED]:
            others = [(document, other) for other in rows if other is not row][:12]
            for name, label in record.items():
                context = ask_for(document, FieldQuery(specs[name]), row, others)
                labels, site = [] if label is None else [str(label)], path.parent.name
                yield Question("rows", site, site, context, kinds[name], labels)


def _record_in(row: Element, records: list[dict[str, Any]], kinds: dict[str, str]) -> Any:
    text = fold(text_of(row))
    texts = [name for name, kind in kinds.items() if kind in ("title", "text", "author")]
    held = [
        sum(len(str(r[n])) for n in texts if r.get(n) and fold(str(r[n])) in text) for r in records
    ]
    return records[held.index(max(held))] if max(held) and held.count(max(held)) == 1 else None


def from_applications(folder: Path) -> Iterator[Question]:
    """SITE__N.json.gz: `url`, `html`, `marks`, and `fields` with a `kind` and `values` each."""
    for file in sorted(folder.glob("*.json.gz")):
        page = read_json(file)
        kinds = {name: f["kind"].replace("url", "link") for name, f in page["fields"].items()}
        labels = {name: field["values"] for name, field in page["fields"].items()}
        document, site = _saved_place(page)[0], file.name.split("__")[0]
        yield from _asked("applications", site, file.name, document, kinds, labels)


def from_tests(folder: Path) -> Iterator[Question]:
    """What `recording.py` saved."""
    for file in sorted(folder.glob("*.json.gz")):
        for saved in read_json(file):
            document, row = _saved_place(saved)
            query, elements = FieldQuery(FieldSpec(**saved["field"])), list(document.root.iter())
            others = list(map(_saved_place, saved["others"]))
            context = ask_for(document, replace(query, memory=saved["memory"]), row, others)
            context.still_matched = frozenset(elements[n] for n in saved["still_matched"])
            labels = [saved["answer"]] if saved["answer"] else []
            yield Question("tests", saved["test"], saved["test"], context, "repr", labels)


def from_made_up_pages(_: Path) -> Iterator[Question]:
    for number, (document, fields) in enumerate(made_up_pages()):
        kinds, labels = ({name: field[side] for name, field in fields.items()} for side in (0, 1))
        yield from _asked("made up", str(number), document.url, document, kinds, labels)


def _saved_place(saved: dict[str, Any]) -> tuple[Document, Element | None]:
    document = Document(saved["html"], saved["url"], appearance=saved["marks"])
    row = saved.get("row")
    return document, None if row is None else list(document.root.iter())[row]


SOURCES: dict[str, Callable[[Path], Iterator[Question]]] = {
    "extract": from_sites,
    "repair": from_redesigns,
    "pages": from_mixed_pages,
    "listings": from_listings,
    "applications": from_applications,
    "tests": from_tests,
    "made-up": from_made_up_pages,
}
