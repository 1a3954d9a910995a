"""A pytest plugin that saves what passing tests ask of discovery, and what it answers.

    RANKER_QUESTIONS=DATA/tests PYTHONPATH=scripts pytest -p ranker.recording

Run it before retraining. The next ranker is then taught the cases that the tests pin.
"""

import gzip
import hashlib
import json
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from yosoi_browser.discovery import fields
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.findings import Finding
from yosoi_browser.discovery.values import identity
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import marks_in

MAX_PER_TEST = 24
LONGEST_PAGE = 200_000


def _place(document: Document, row: Element | None) -> dict[str, Any]:
    return {
        "html": document.html,
        "url": document.url,
        "marks": marks_in(document.root),
        "row": _number(document, row),
    }


def _number(document: Document, element: Element | None) -> int | None:
    return None if element is None else list(document.root.iter()).index(element)


def _saved(context: FieldContext, finding: Finding) -> dict[str, Any]:
    document, answer = context.document, None
    if finding.selectors and finding.selectors.primary:
        reading = read_entry(document, context.field, finding.selectors.primary, context.scope)
        answer = repr(identity(reading.value))
    return _place(document, context.scope) | {
        "field": context.field.model_dump(mode="json", exclude={"selector"}),
        "others": [_place(*other) for other in context.others],
        "memory": context.memory,
        "still_matched": [_number(document, element) for element in context.still_matched],
        "answer": answer,
    }


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    asked: list[dict[str, Any]] = []
    by_evidence = fields.by_evidence

    def recorded(context: FieldContext) -> Finding:
        finding = by_evidence(context)
        if len(asked) < MAX_PER_TEST and len(context.document.html) < LONGEST_PAGE:
            asked.append(_saved(context, finding) | {"test": item.nodeid})
        return finding

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fields, "by_evidence", recorded)
        yield  # raises if the test fails
    if asked:
        folder = Path(os.environ["RANKER_QUESTIONS"])
        folder.mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(item.nodeid.encode()).hexdigest()[:12]
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(asked).encode()))
