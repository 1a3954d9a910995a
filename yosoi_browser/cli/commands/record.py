"""`record`: save pages with their traffic, as a session that `check` and pytest replay."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from yosoi_browser.cli.options import (
    BrowserFlags,
    ContractFlags,
    Scrub,
    StateDir,
    UrlFile,
    config_from,
)
from yosoi_browser.cli.output.terminal import say
from yosoi_browser.errors import InputError


def command(
    session: Annotated[
        Path, Option(metavar="DIR", help="The folder to write. Pages are added to those it has.")
    ],
    wanted: ContractFlags,
    browser: BrowserFlags,
    urls: Annotated[list[str] | None, Argument(metavar="URL...")] = None,
    url_file: UrlFile = None,
    scrub: Scrub = None,
    export: Annotated[
        Path | None,
        Option(
            metavar="FILE.har",
            help="Write the session as one HAR with the bodies inline. Needs no URL.",
        ),
    ] = None,
    state_dir: StateDir = None,
) -> None:
    """Record pages as HAR files, with the records and fingerprints to expect of them.

    Secrets are replaced by placeholders. Each page is then replayed once, to prove that it can be.
    """
    import anyio

    from yosoi_browser.api.url_lists import read_url_list
    from yosoi_browser.net.urls import parse_url
    from yosoi_browser.pipeline.pipeline import Pipeline
    from yosoi_browser.regression.record import record_pages
    from yosoi_browser.replay.files.session import SessionFolder

    pages = [*map(parse_url, urls or ()), *(read_url_list(url_file) if url_file else ())]
    if not pages and not export:
        raise InputError("no page was given; give a URL or --urls FILE")
    contract, examples = wanted.build()
    config = config_from(browser, wanted, state_dir=state_dir)

    async def run() -> bool:
        async with Pipeline(config, contract, wanted.force) as pipeline:
            return await record_pages(pipeline, pages, session, examples, scrub or (), say)

    succeeded = anyio.run(run) if pages else True
    if export and (succeeded or SessionFolder(session).exists):
        count = SessionFolder(session).export(export)
        say(f"exported {count} page{'s' * (count != 1)} to {export}")
    if not succeeded:
        raise Exit(1)
