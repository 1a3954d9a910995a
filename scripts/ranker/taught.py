"""How often a selector that one example taught is right on the site's other pages."""

from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from ranker.labelled import document_in, read_json, specs_of
from ranker.labels import is_right
from yosoi_browser.discovery import teaching
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.ranking.model import Features
from yosoi_browser.extraction.reading import read_entry

PAGES_READ = 5


def taught_selectors(folder: Path) -> Iterator[tuple[Features, bool, float]]:
    """A selector's features, whether it is right, and a weight, for each page where it matches."""
    for path in sorted(folder.glob("*/truth.json")):
        truth = read_json(path)
        first, *rest = pages = truth["pages"][: 1 + PAGES_READ]
        documents = [document_in(path.parent / p["file"], p["url"]) for p in pages] if rest else []
        for name, spec in specs_of(truth["fields"]).items():
            if not rest or spec.is_list or not first["values"].get(name):
                continue
            query = FieldQuery(spec, first["values"][name][0])
            with patch.object(teaching, "selector_features", wraps=teaching.selector_features) as f:
                selectors = discover_fields(documents[0], [query])[name].selectors
            for page, document in zip(rest, documents[1:], strict=True) if selectors else ():
                reading = read_entry(document, spec, selectors.primary)
                if reading.failure is None and (labels := page["values"].get(name)):
                    right = is_right(reading.value, labels, truth["fields"][name])
                    yield teaching.selector_features(*f.call_args.args), right, len(rest) ** -0.5
