"""Rows that a script opens: which of the page's trial clicks belongs to which row."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from yosoi_browser.browser.exploring.explorer import LONGEST_NAME, ClickResult
from yosoi_browser.extraction.results import Extraction, values_of
from yosoi_browser.extraction.row_marks import plain_text

LEAST_SHARE_WITH_OWN_LINKS = 0.9


def lacks_own_links(read: Extraction) -> bool:
    """Links that several rows share may be those of a category or an author."""
    own = len({row.link for row in read.rows if row.link})
    has_linked_titles = any(row.text is None and row.link for row in read.rows)
    return not has_linked_titles and own < LEAST_SHARE_WITH_OWN_LINKS * len(read.rows)


def with_clicked_links(read: Extraction, clicks: Sequence[ClickResult]) -> Extraction:
    """Each row's link is where its control leads, of the kind that tells most rows apart."""
    if not clicks or not lacks_own_links(read):
        return read
    rows_by_text: dict[str, set[int]] = defaultdict(set)
    for index, (record, row) in enumerate(zip(read.records_as_read, read.rows, strict=True)):
        values = (plain_text(it) for it in values_of(record).values() if isinstance(it, str))
        for text in filter(None, (row.text, *values)):
            rows_by_text[text].add(index)
    texts = Counter((click.kind, click.text) for click in clicks)
    kinds: dict[str, dict[int, str]] = defaultdict(dict)
    for click in clicks:
        text = plain_text(click.text)
        rows = rows_by_text.get(text, set())
        if len(click.text) >= LONGEST_NAME - 1:
            rows = {n for n, it in enumerate(read.rows) if (it.text or "").startswith(text)}
        # Of rows that read alike, none is given a page that may be another's.
        if click.url and len(rows) == texts[click.kind, click.text] == 1:
            kinds[click.kind][min(rows)] = click.url
    urls = max(kinds.values(), key=lambda it: len({*it.values()}), default={})
    if len({*urls.values()}) < len({row.link for row in read.rows if row.link}):
        return read
    marks = (row.model_copy(update={"link": urls.get(n)}) for n, row in enumerate(read.rows))
    return read.model_copy(update={"rows": tuple(marks)})
