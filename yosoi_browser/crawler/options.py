"""What a crawl visits, how politely, and what it writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yosoi_browser.errors import InputError
from yosoi_browser.pipeline.retries import DEFAULT_RETRIES

LEAST_NEXT_CLICKS = 50
LEAST = {
    "max_pages": 1,
    "max_depth": 0,
    "max_next": 0,
    "per_template": 1,
    "concurrency": 1,
    "per_host": 1,
    "delay": 0,
    "retries": 0,
    "workers": 1,
}


@dataclass(frozen=True, kw_only=True)
class CrawlOptions:
    """What a crawl visits, how fast, and what it writes.

    Each field is the flag of `yosoi-browser crawl` with the same name.
    """

    out: Path | str | None = None
    """The folder of the crawl. Without one nothing is kept, so nothing resumes."""
    formats: Sequence[str] = ()
    """Formats to write besides JSON Lines, such as `csv` or `markdown`."""
    whole_page: bool = False
    """Keep all of each page in its Markdown, and not only the main content."""
    unique: Sequence[str] = ()
    """Drop a record whose values in these fields repeat an earlier record's."""
    keep_pages: bool = True
    """Keep each rendered page in the folder's database, redacted and compressed, for `extract`."""
    keep_captures: bool = False
    """Save each page's capture in `captures/`."""
    record: Path | str | None = None
    """A folder in which to record the pages, for `check` and `replay`."""
    scrub: Sequence[str] = ()
    """Regular expressions for further secrets to keep out of that recording."""
    fresh: bool = False
    """Start over. The folder's crawl is replaced once the new one has something."""
    refresh: bool = False
    """Crawl the folder's site again, and write `changes.jsonl`."""
    retry_failed: bool = False
    """Visit again the pages that failed in earlier runs."""

    paginate: bool = False
    """Follow only the pages of the list at each start URL."""
    max_pages: int = 10_000
    """The most pages to visit, counting earlier runs in the folder."""
    max_depth: int | None = None
    """How many links deep to go. 0 visits only the start URLs."""
    max_next: int | None = None
    """How often to click a "next" button that has no link, for each URL. By default, as often as
    `max_pages` says, and at least 50 times."""
    per_template: int | None = None
    """Sample the site: visit about this many pages of each route."""
    include: Sequence[str] = ()
    """Follow only links that contain one of these patterns."""
    exclude: Sequence[str] = ()
    """Never follow links that contain one of these patterns."""
    records_at: Sequence[str] = ()
    """Take records only from URLs that contain one of these patterns. Other pages give links."""
    whole_domain: bool = False
    """Follow links to all subdomains of the start URLs."""
    sitemap: bool = False
    """Also visit the URLs that the site's sitemaps list."""
    follow_traps: bool = False
    """Go on where URLs look endless, as in a calendar."""

    ignore_robots: bool = False
    concurrency: int | None = None
    """The number of tabs, and the most pages at once from one host."""
    per_host: int | None = None
    """The most pages at once from one host, if that is to differ from `concurrency`."""
    delay: float | None = None
    """Load a host's pages one by one, this many seconds apart. 0 lifts the rate limit."""
    retries: int = DEFAULT_RETRIES
    """Further tries after a failure that may pass."""

    fast: bool = False
    """Use plain HTTP, the site's API or in-app moves where they give the same records."""
    cluster: str | None = None
    """The address of a Dask scheduler whose workers load the pages."""
    workers: int | None = None
    """Load pages in this many processes on this machine."""

    def __post_init__(self) -> None:
        for name in ("formats", "unique", "scrub", "include", "exclude", "records_at"):
            value = getattr(self, name) or ()
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        for name, least in LEAST.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and value >= least):
                raise InputError(f"--{name.replace('_', '-')} is {value!r}; give {least} or more")
        has_other_ways = self.sitemap or self.per_template or self.max_depth is not None
        if self.paginate and has_other_ways:
            raise InputError(
                "--paginate and --detail follow one list, so --sitemap, --per-template and"
                " --max-depth do not apply; limit it with --max-pages"
            )
        if self.paginate and self.records_at:
            raise InputError(
                "--paginate and --detail take the records of one list, so --records-at"
                " does not apply"
            )
        if self.cluster and self.workers:
            raise InputError("--cluster uses a running cluster and --workers starts one; give one")
        if self.fresh and self.retry_failed:
            raise InputError("--fresh discards the pages that --retry-failed would retry; give one")
        if self.fresh and self.refresh:
            raise InputError(
                "--fresh discards the crawl that --refresh would compare with; give one"
            )
        if self.refresh and self.out is None:
            raise InputError("refresh compares with an earlier crawl; give out= as its folder")
        if self.out is None and (self.formats or self.keep_captures):
            raise InputError("formats and keep_captures write files; give out= as their folder")

    @property
    def next_clicks(self) -> int:
        return max(self.max_pages, LEAST_NEXT_CLICKS) if self.max_next is None else self.max_next
