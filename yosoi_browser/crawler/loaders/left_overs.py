"""Which values a move inside an application may have kept from an earlier page. No I/O."""

import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote

from yosoi_browser.contract.spec import digest
from yosoi_browser.crawler.recipes.formats import formats_of
from yosoi_browser.extraction.results import values_of
from yosoi_browser.net.responses import leaves_of, nodes_of
from yosoi_browser.page.dom import Document
from yosoi_browser.page.script_hooks import Mark

Records = Sequence[dict[str, Any]]


def left_overs(page: Document, records: Records, earlier: Records) -> frozenset[Mark]:
    """A mark for each value that this page's own answers do not contain.

    The application may have worked it out, as with "In stock". A fresh load can show that, for
    answers with the same keys, and if the page before had the value too, for that value only.
    """
    raw = {value for it in page.responses for _, value in leaves_of(it.data)}
    raw.update(re.split("[/?&=#]", unquote(page.url)))
    unsupported = [(name, value) for name, value in _values_by_field(records) if value not in raw]
    if not unsupported:
        return frozenset()
    shown = {it for value in raw for it in formats_of(value).values()}
    before, keys = _values_by_field(earlier), _keys_of(page)
    return frozenset(
        Mark(None, digest([name, keys, value if (name, value) in before else None]))
        for name, value in unsupported
        if not _is_among(value, shown)
    )


def _keys_of(page: Document) -> list[str]:
    """Those that have a value."""
    nodes = (node for it in page.responses for node in nodes_of(it.data, most_items=1))
    return sorted({str(keys) for keys, value in nodes if value not in (None, "", [], {})})


def _values_by_field(records: Iterable[dict[str, Any]]) -> set[tuple[str, Any]]:
    leaves = (leaf for record in records for leaf in leaves_of(values_of(record)))
    return {(str(keys[0]), value) for keys, value in leaves}


def _is_among(value: Any, shown: set[Any]) -> bool:
    """A sign such as a currency's may stand beside it."""
    return value in shown or (isinstance(value, str) and re.sub(r"^\W+|\W+$", "", value) in shown)
