"""What a crawl visits, how politely, and what it writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yosoi_browser.errors import InputError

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
    """Each field is the flag of `yosoi-browser crawl` with the same name."""

    out: Path | str | None = None
    """The folder of the crawl. Without one nothing is kept, so nothing resumes."""
    formats: Sequence[str] = ()
    unique: Sequence[str] = ()
    keep_captures: bool = False
    record: Path | str | None = None
    scrub: Sequence[str] = ()
    fresh: bool = False
    refresh: bool = False
    retry_failed: bool = False

    paginate: bool = False
    max_pages: int = 10_000
    max_depth: int | None = None
    max_next: int = 50
    per_template: int | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    whole_domain: bool = False
    sitemap: bool = False
    follow_traps: bool = False

    ignore_robots: bool = False
    concurrency: int | None = None
    per_host: int | None = None
    delay: float | None = None
    retries: int = 2

    fast: bool = False
    cluster: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        for name in ("formats", "unique", "scrub", "include", "exclude"):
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
