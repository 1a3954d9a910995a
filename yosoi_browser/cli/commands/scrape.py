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
    with_listed,
)
from yosoi_browser.errors import InputError


def command(
    *,
    pages: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PAGE...", help="URLs, saved .html or .mhtml files or saved captures."
        ),
    ] = None,
    wanted: ContractFlags,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .jsonl, .json, .csv, .sqlite, .parquet or .xlsx, by extension."
            " .excel.csv opens in Excel with its accents; .exact.csv guards against no formula.",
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
    failed, a record was dropped, or a page of the wanted kind gave no record.
    """
    import anyio

    from yosoi_browser.api.inputs.pages import page_sources
    from yosoi_browser.api.scrape import ScrapedPage, scrape_each
    from yosoi_browser.cli.output.records import explain_page, record_sink
    from yosoi_browser.pipeline.pipeline import Pipeline

    sources = page_sources(with_listed(pages, urls))
    contract, examples = wanted.build()
    if contract is None:
        raise InputError("nothing to extract; add --field NAME or --contract FILE.py:Class")
    config = config_from(browser, wanted, state_dir=state_dir, replay=replay)
    pipeline, failed = Pipeline(config, contract, wanted.force), False

    def take(page: ScrapedPage, _: object) -> None:
        nonlocal failed
        if explain or browser.debug:
            explain_page(page)
        for record in page.records:
            emit(record)
        failed |= page.failed

    with record_sink(output, contract) as emit:
        anyio.run(
            lambda: scrape_each(pipeline, sources, examples, take, must_load=len(sources) == 1)
        )
    raise typer.Exit(int(failed))
