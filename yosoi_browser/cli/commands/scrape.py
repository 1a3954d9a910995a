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

    Records go to stdout as JSON Lines, or as a table on a terminal, once every page is read. The
    exit code is 1 if something was lost: a page, a record or a field that could not be read.
    """
    import anyio

    from yosoi_browser.api.inputs.pages import page_sources
    from yosoi_browser.api.scrape import ScrapeRun, log_pages
    from yosoi_browser.cli.output.crawl_progress import Watcher, exit_code
    from yosoi_browser.cli.output.records import explain_page, show_result, write_result
    from yosoi_browser.pipeline.pipeline import Pipeline
    from yosoi_browser.report.exports import check_export
    from yosoi_browser.store.files import refuse_to_replace

    sources = page_sources(with_listed(pages, urls))
    contract, examples = wanted.build()
    if contract is None:
        raise InputError("nothing to extract; add --field NAME or --contract FILE.py:Class")
    if output:
        check_export(output, contract)
        refuse_to_replace(output, [*sources, urls, browser.storage_state, replay])
    config = config_from(browser, wanted, state_dir=state_dir, replay=replay)
    run = ScrapeRun(Pipeline(config, contract, wanted.force), sources, examples)
    watcher = Watcher(tells_pages=False)
    anyio.run(watcher.run, run.opening())
    if watcher.summary is None:
        raise typer.Exit(exit_code(None))
    result = run.result()
    for page in result.pages if explain or browser.debug else ():
        explain_page(page)
    if result.summary.stopped_by != "interrupt":
        log_pages(result.pages)
    if output:
        write_result(result, output)
    else:
        show_result(result)
    if len(sources) == 1 and result.failures and not result.summary.stopped_by:
        raise typer.Exit(1)  # its error has said all that was lost
    raise typer.Exit(exit_code(result.summary))
