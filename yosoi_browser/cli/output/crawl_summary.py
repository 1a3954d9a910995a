"""The lines that end a run at the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from yosoi_browser.errors import LOOK_FIRST

if TYPE_CHECKING:
    from yosoi_browser.crawler.results import CrawlSummary

MAX_LINES_OF_A_KIND = 3
MAX_ROUTES_NAMED = 5
STOPS = {
    "max_pages": "the page budget was hit; a higher --max-pages goes on from here",
    "interrupt": "interrupted; the same command resumes",
}


def summary_lines(
    summary: CrawlSummary, seconds: float, expects_records: bool, *, explain: bool
) -> Iterator[str]:
    earlier = f" ({summary.pages_before:,} from earlier runs)" if summary.pages_before else ""
    records = f" {some(summary.records, 'record')}," if expects_records else ""
    yield (
        f"{some(summary.pages, 'page')}{earlier},{records}"
        f" {some(summary.templates, 'template')}, {summary.failures.total():,} failed,"
        f" in {seconds:.1f} s"
    )
    yield from field_lines(summary)
    parts = (
        _route_lines(summary),
        _count_lines(summary),
        _shortcut_lines(summary, explain=explain),
        _doubt_lines(summary),
        summary.notes,
        _closing_lines(summary),
    )
    yield from (f"  {line}" for part in parts for line in part)


def field_lines(summary: CrawlSummary) -> Iterator[str]:
    width = max(map(len, summary.fields), default=0)
    for name, of_field in summary.fields.items():
        yield f"  {name:{width}}  {of_field}"


def _route_lines(summary: CrawlSummary) -> Iterator[str]:
    for route in summary.empty_routes[:MAX_ROUTES_NAMED]:
        yield f"no record on {some(route.pages, 'page')} of {route.pattern}: {route.reason}"
    if further := summary.empty_routes[MAX_ROUTES_NAMED:]:
        yield f"no record on {some(len(further), 'further route')}; report.html names them"
    if summary.empty_lists:
        yield f"the list has no rows on {some(summary.empty_lists, 'page')}"
    if summary.losses["no_record"]:
        yield LOOK_FIRST
    elif summary.unread:
        yield "pages.jsonl says why a field was not read, and an --example helps"


def _count_lines(summary: CrawlSummary) -> Iterator[str]:
    counts = {
        "failed": summary.failures,
        "skipped": summary.skips,
        "retried": summary.retries,
        "records dropped": summary.dropped,
        "in doubt": summary.doubts,
        "tiers": summary.tiers if summary.tiers.keys() - {"browser"} else Counter(),
    }
    for title, counter in counts.items():
        if counter:
            yield f"{title}: " + ", ".join(f"{name} {n:,}" for name, n in counter.most_common())
    if summary.discoveries or summary.heals:
        yield f"selectors: {summary.discoveries} discovered, {summary.heals} healed"
    elif summary.records:
        yield "selectors: all were known"


def _shortcut_lines(summary: CrawlSummary, *, explain: bool) -> Iterator[str]:
    reasons = [*summary.without_shortcut.items()]
    shown = reasons if explain else reasons[:MAX_LINES_OF_A_KIND]
    yield from (f"no shortcut for {route}: {why}" for route, why in shown)
    if more := len(reasons) - len(shown):
        yield f"no shortcut for {some(more, 'further route')}; --explain says why"
    for route, lines in summary.learnt_calls.items() if explain else ():
        yield f"api for {route}:"
        yield from (f"  {line}" for line in lines)


def _doubt_lines(summary: CrawlSummary) -> Iterator[str]:
    from yosoi_browser.pipeline.serving.more_rows import MORE_ROWS
    from yosoi_browser.pipeline.serving.redacting import loss_warning

    if pages := summary.doubts["unfollowed_controls"]:
        yield (
            f"not followed: on {some(pages, 'page')}, rows or buttons show more by a script"
            " and give no URL for it; pages.jsonl names the pages, and --step can click them"
        )
    if pages := summary.doubts["load_more"]:
        yield f"on {some(pages, 'page')}, {MORE_ROWS}"
    for name, pages in summary.redacted.items():
        yield f"redacted: on {some(pages, 'page')}, {loss_warning(name)}"


def _closing_lines(summary: CrawlSummary) -> Iterator[str]:
    if summary.stopped_by in STOPS:
        yield f"{some(summary.queued, 'URL')} left: {STOPS[summary.stopped_by]}"
    elif summary.pages == summary.pages_before and not summary.stopped_by:
        yield "this crawl was already complete; --refresh or --fresh crawls it again"
    if summary.failures:
        yield "pages.jsonl says why each page failed; --retry-failed tries them again"
    if summary.files:
        yield f"files: {summary.folder}: " + ", ".join(path.name for path in summary.files)


def some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
