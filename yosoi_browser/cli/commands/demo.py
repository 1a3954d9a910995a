"""`demo`: see it work, on the bundled shop or on a site of your own."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from yosoi_browser.cli.commands import crawl
from yosoi_browser.cli.options import BrowserFlags, ContractFlags, StateDir
from yosoi_browser.errors import InputError

DEFAULT_PORT = 8000
PAGES_OF_ANOTHER_SITE = 30


def command(
    url: Annotated[
        str | None,
        Argument(metavar="[URL]", help="Crawl the first pages of this site instead of the shop."),
    ] = None,
    *,
    serve: Annotated[bool, Option("--serve", help="Only serve the shop, until Ctrl-C.")] = False,
    port: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            max=65535,
            help=f"The shop's port.  [default: {DEFAULT_PORT} with --serve, else any]",
        ),
    ] = None,
    redesigned: Annotated[
        bool, Option("--redesigned", help="With --serve, serve the second design and its sale.")
    ] = False,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="DIR", help="Where files go.  [default: in .yosoi/content]"),
    ] = None,
    wanted: ContractFlags,
    browser: BrowserFlags,
    state_dir: StateDir = None,
) -> None:
    """Crawl the bundled shop, redesign it, and see what heals and what changed."""
    from yosoi_browser.cli.output import demo_story
    from yosoi_browser.store.folder import StateFolder

    if url and (serve or port is not None):
        raise InputError("--serve and --port are for the bundled shop; leave out the URL")
    if redesigned and not serve:
        raise InputError("--redesigned chooses what --serve serves; add --serve")
    if not url and wanted != ContractFlags():
        raise InputError("the shop's fields are fixed; give a URL, or use --serve and `crawl`")
    if serve:
        demo_story.serve_shop(DEFAULT_PORT if port is None else port, redesigned=redesigned)
        return
    folder = out or StateFolder(state_dir).content / ("demo-site" if url else "demo")
    if url:
        # Only the demo's own folder is started afresh: one that was named may hold a real crawl.
        flags = crawl.CrawlFlags(out=folder, fresh=out is None, max_pages=PAGES_OF_ANOTHER_SITE)
        crawl.command([url], wanted=wanted, flags=flags, browser=browser, state_dir=state_dir)
    raise Exit(demo_story.tell(port or 0, folder, browser))
