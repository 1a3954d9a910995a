"""What a crawl tells its caller: each page, and the totals."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yosoi_browser.extraction.results import FieldResult, Heal
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.outcomes import CrawlStop, ListEnding, Outcome, Tier
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.report.field_summaries import FieldSummary

LOSSES = {
    "failed_pages": "{count:,} failed page(s)",
    "dropped_records": "{count:,} record(s) that could not be read whole",
    "unread_fields": "values of {fields} that could not be read",
    "cut_pages": "the end of {count:,} page(s) past the size limit",
    "cut_lists": "the rest of {count:,} list(s)",
    "unvisited_urls": "{count:,} URL(s) that were not visited",
    "no_record": "no page gave a record",
    "not_replaced": "this run, which was not fit to replace the earlier crawl",
}


@dataclass(frozen=True, kw_only=True)
class CrawledPage:
    """One URL that a crawl has finished. `template` may change until the crawl ends."""

    url: str
    outcome: Outcome
    """`ok`, or why not."""
    reason: str | None = None
    """The outcome in a sentence. For a page that is `ok`, why it has no record."""
    failed: bool = False
    """Whether it counts as a failure. A download or a duplicate is not `ok`, but is none."""
    final_url: str | None = None
    status: int | None = None
    tier: Tier = "browser"
    depth: int = 0
    template: str | None = None
    records: list[dict[str, Any]] = field(default_factory=list)
    fields: dict[str, FieldResult] = field(default_factory=dict, repr=False)
    heals: tuple[Heal, ...] = ()
    fingerprint: PageFingerprint | None = field(default=None, repr=False)
    endpoints: tuple[str, ...] = ()
    capture: PageCapture | None = field(default=None, repr=False)
    """Only with `keep_captures`."""
    is_correction: bool = False
    """The URL has come before, and later pages showed that its records must be read again."""

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"


@dataclass(frozen=True)
class ListResult:
    """One list that was followed from a start URL."""

    url: str
    pages: int
    rows: int
    stated_total: int | None
    """How many rows its first page says that there are."""
    ending: ListEnding
    states_more: bool = False
    """Whether it is `unfinished` since the site states more rows or pages than could be had."""

    @property
    def is_short(self) -> bool:
        lacks_rows = self.ending != "unfinished" and self.rows < (self.stated_total or 0)
        return self.states_more or lacks_rows


@dataclass(frozen=True)
class EmptyRoute:
    """Pages of one kind that look as if they had records, and gave none."""

    pattern: str
    pages: int
    example: str
    reason: str
    """The commonest."""


@dataclass
class CrawlSummary:
    """The totals of a crawl's folder, earlier runs included. They grow while it runs."""

    folder: Path | None = None
    pages: int = 0
    pages_before: int = 0
    """How many of `pages` earlier runs had done."""
    queued: int = 0
    records: int = 0
    templates: int = 0
    tiers: Counter[str] = field(default_factory=Counter)
    """Pages, by the way in which they were loaded."""
    failures: Counter[str] = field(default_factory=Counter)
    """Failed pages, by outcome."""
    skips: Counter[str] = field(default_factory=Counter)
    """Skipped URLs, by reason. Those never visited are added when the crawl ends."""
    retries: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    """Dropped records, by reason."""
    doubts: Counter[str] = field(default_factory=Counter)
    """Pages that were kept although something about them is in doubt."""
    redacted: Counter[str] = field(default_factory=Counter)
    """By field, the pages on which a record lost a value that looks like a secret."""
    unread: Counter[str] = field(default_factory=Counter, kw_only=True)
    """By field, the pages whose records lack it although they may show it."""
    doubted: Counter[str] = field(default_factory=Counter, kw_only=True)
    """By field, the pages on which its value is in doubt."""
    fields: dict[str, FieldSummary] = field(default_factory=dict, kw_only=True)
    """How well each field came out, once a run with records has ended."""
    empty_routes: list[EmptyRoute] = field(default_factory=list, kw_only=True)
    """The largest first, once the run has ended."""
    empty_lists: int = field(default=0, kw_only=True)
    """The pages whose list has no rows, which is an answer and no loss."""
    losses: Counter[str] = field(default_factory=Counter, kw_only=True)
    """Once the run has ended, what was asked for and not had. Any of it makes the exit code 1."""
    changes: Counter[str] = field(default_factory=Counter, kw_only=True)
    """After a refresh, how many records were `added`, `changed` and `removed`."""
    unchanged: int = field(default=0, kw_only=True)
    """The pages that this run did not load, since their validators showed them unchanged."""
    without_shortcut: dict[str, str] = field(default_factory=dict, kw_only=True)
    """With `fast`, the routes whose pages all needed a fresh load in this run, and why."""
    learnt_calls: dict[str, list[str]] = field(default_factory=dict, kw_only=True)
    """By route, the calls of the `api` tier and how each field follows from them."""
    discoveries: int = 0
    heals: int = 0
    stopped_by: CrawlStop | None = None
    """Why the crawl ended, if URLs are left."""
    lists: list[ListResult] = field(default_factory=list)
    """With `paginate`, once the crawl has ended."""
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def describe_losses(summary: CrawlSummary) -> str:
    """One line that names everything in `summary.losses`."""
    unread = ", ".join(summary.unread)
    phrases = [LOSSES[kind].format(count=n, fields=unread) for kind, n in summary.losses.items()]
    return "lost: " + "; ".join(phrases)
