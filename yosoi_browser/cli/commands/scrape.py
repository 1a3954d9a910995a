"""`scrape`: the records of the pages given."""

from pathlib import Path
from typing import Annotated

import typer

from yosoi_browser.cli.options import (
    BrowserFlags,
    ContractFlags,
    Replay,
    StateDir,
    UrlFile,
    config_from,
)
from yosoi_browser.errors import InputError


def command(
    *,
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="PAGE...", help="URLs, saved .html files or saved captures."),
    ] = None,
    wanted: ContractFlags,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .jsonl, .json, .csv, .sqlite, .parquet or .xlsx, by extension.",
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each field's verdict and every selector tried.")
    ] = False,
    urls: UrlFile = None,
    state_dir: StateDir = None,
    replay: Replay = None,
    browser: BrowserFlags,
) -> None:
    """Extract records from pages, without following links.

    Records go to stdout as JSON Lines, or as a table on a terminal. The exit code is 1 if a page
    gave no record or a record was dropped.
    """
    import anyio

    from yosoi_browser.api.pages import page_sources
    from yosoi_browser.cli.output.records import Scraping, record_sink
    from yosoi_browser.pipeline.pipeline import Pipeline

    sources = page_sources(pages or [], urls)
    contract, examples = wanted.build()
    if contract is None:
        raise InputError("nothing to extract; add --field NAME or --contract FILE.py:Class")
    config = config_from(browser, wanted, state_dir=state_dir, replay=replay)
    with record_sink(output) as emit:
        scraping = Scraping(
            Pipeline(config, contract, wanted.force), emit, explain or browser.debug
        )
        anyio.run(scraping.run, sources, examples)
    raise typer.Exit(int(scraping.failed))
