"""`crawl`: the main job."""

import contextlib
import dataclasses
import importlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from yosoi_browser.cli.options import (
    BrowserFlags,
    ContractFlags,
    Replay,
    StateDir,
    UrlFile,
    config_from,
    with_listed,
)

if TYPE_CHECKING:
    from yosoi_browser.crawler.stream import CrawlStream

Formats = Annotated[
    list[str] | None,
    Option(
        "--format",
        metavar="FORMAT",
        help="Also write the records as json, csv, excel.csv, exact.csv, sqlite, parquet or"
        " xlsx, or each page as markdown; repeat it.",
    ),
]
WholePage = Annotated[bool, Option("--whole-page", help="Keep all of each page in its Markdown.")]
Unique = Annotated[
    list[str] | None,
    Option(metavar="FIELD", help="Drop records that repeat this field; repeat it to combine."),
]
RecordsAt = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Take records only from URLs that contain this."),
]
Detail = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD",
        help="A field, written as for --field, to read on the page that each row links to;"
        " repeat it. Implies --paginate.",
    ),
]
Follow = Annotated[
    str | None, Option(metavar="FIELD", help="The row's link for --detail.  [default: its title's]")
]


@dataclass(frozen=True)
class CrawlFlags:
    """The fields of `CrawlOptions`."""

    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="DIR",
            help="The crawl's folder. The same command resumes it.  [default: in .yosoi/content]",
        ),
    ] = None
    formats: Formats = None
    whole_page: WholePage = False
    unique: Unique = None
    keep_pages: Annotated[
        bool,
        Option("--keep-pages/--no-keep-pages", help="Keep each page, compressed, for `extract`."),
    ] = True
    keep_captures: Annotated[
        bool, Option("--keep-captures", help="Save each page's whole evidence in DIR/captures.")
    ] = False
    record: Annotated[
        Path | None, Option(metavar="DIR", help="Also record the pages, for `check` and --replay.")
    ] = None
    scrub: Annotated[
        list[str] | None, Option(metavar="REGEX", help="A further secret to keep out of --record.")
    ] = None
    fresh: Annotated[
        bool, Option("--fresh", help="Start over, and replace the folder's crawl.")
    ] = False
    refresh: Annotated[
        bool, Option("--refresh", help="Crawl the folder's site anew, and write changes.jsonl.")
    ] = False
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Visit the pages that failed again.")
    ] = False
    paginate: Annotated[
        bool, Option("--paginate", help="Follow only this list's pages, and give each row once.")
    ] = False
    max_pages: Annotated[
        int, Option(metavar="N", help="The page budget, earlier runs in the folder included.")
    ] = 10_000
    max_depth: Annotated[
        int | None, Option(metavar="N", help="How many links deep to go; 0 is only the given URLs.")
    ] = None
    max_next: Annotated[
        int | None,
        Option(metavar="N", help='Click a page\'s "next" button that is no link at most N times.'),
    ] = None
    per_template: Annotated[
        int | None, Option(metavar="N", help="Sample the site: N pages of each URL pattern.")
    ] = None
    include: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN",
            help="Follow only links that contain this; * is anything, and a regular expression"
            " works too. Repeat it.",
        ),
    ] = None
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Never follow links that contain this.")
    ] = None
    records_at: RecordsAt = None
    whole_domain: Annotated[
        bool, Option("--whole-domain", help="Follow links to all subdomains of the start URLs.")
    ] = False
    sitemap: Annotated[bool, Option("--sitemap", help="Also visit what sitemaps list.")] = False
    follow_traps: Annotated[
        bool, Option("--follow-traps", help="Go on where URLs look endless, up to the budget.")
    ] = False
    ignore_robots: Annotated[
        bool, Option("--ignore-robots", help="Disregard robots.txt, with the owner's consent.")
    ] = False
    concurrency: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Tabs (of each worker), and the limit for one host.  [default: by cores and"
            " memory; 4 for a remote host]",
        ),
    ] = None
    per_host: Annotated[
        int | None, Option(metavar="N", help="Another limit of pages at once for one host.")
    ] = None
    delay: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="Load a host's pages one by one, with this pause; 0 for no limit.  [default: at"
            " most 4 pages a second from a remote host]",
        ),
    ] = None
    retries: Annotated[
        int, Option(metavar="N", help="Further tries after a failure that may pass.")
    ] = 2
    fast: Annotated[
        bool,
        Option(
            "--fast",
            help="Use plain HTTP, the site's API or in-app moves where they prove the same.",
        ),
    ] = False
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Load pages on this Dask cluster's workers.")
    ] = None
    workers: Annotated[
        int | None, Option(metavar="N", help="Load pages in N processes on this machine.")
    ] = None


def command(
    urls: Annotated[list[str] | None, Argument(metavar="URL...", help="Where to start.")] = None,
    *,
    wanted: ContractFlags,
    detail: Detail = None,
    follow: Follow = None,
    flags: CrawlFlags,
    explain: Annotated[
        bool,
        Option("--explain", help="Show the calls that --fast has learnt, and each field's place."),
    ] = False,
    url_file: UrlFile = None,
    browser: BrowserFlags,
    state_dir: StateDir = None,
    replay: Replay = None,
) -> None:
    """Crawl a site into records, a map of its templates and a report.

    Without a --field or --contract, it maps the site only. Ctrl-C stops it, and the same command
    resumes.
    """
    import anyio.to_thread

    from yosoi_browser.browser.process.driver import early_driver
    from yosoi_browser.cli.output.crawl_progress import watch_crawl
    from yosoi_browser.net.urls import parse_url
    from yosoi_browser.store.folder import StateFolder

    start_urls = [*map(parse_url, with_listed(urls, url_file))]

    @contextlib.asynccontextmanager
    async def opening() -> AsyncIterator["CrawlStream"]:
        async with contextlib.nullcontext() if flags.cluster or flags.workers else early_driver():
            await anyio.to_thread.run_sync(importlib.import_module, "yosoi_browser.api.crawl")
            contract, examples = wanted.build(detail or ())
            from yosoi_browser.api.crawl import crawl, refuse_as_output
            from yosoi_browser.crawler.options import CrawlOptions
            from yosoi_browser.crawler.storage.state import folder_name

            markdown = {"markdown"}.intersection(flags.formats or ())
            name = folder_name(
                start_urls,
                contract,
                flags.record,
                replay,
                flags.unique,
                *browser.what_shows(),
                *markdown,
                *(["whole page"] if flags.whole_page else []),
                *([("list", detail, follow)] if flags.paginate or detail else []),
            )
            out = flags.out or StateFolder(state_dir).content / name
            if url_file:
                refuse_as_output(url_file, out)
            async with crawl(
                start_urls,
                contract,
                config=config_from(browser, wanted, state_dir=state_dir, replay=replay),
                detail=detail,
                follow=follow,
                examples=examples,
                force=wanted.force,
                options=CrawlOptions(**dataclasses.asdict(dataclasses.replace(flags, out=out))),
            ) as pages:
                yield pages

    expects_records = bool(wanted.field or wanted.example or wanted.contract)
    raise Exit(watch_crawl(opening(), expects_records=expects_records, explain=explain))
