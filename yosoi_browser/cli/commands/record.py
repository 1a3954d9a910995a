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
    with_listed,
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

    It prints the records. Secrets are replaced by placeholders. Each page is then replayed, and has
    to show what it showed live.
    """
    import anyio

    from yosoi_browser.api.record import record
    from yosoi_browser.cli.output.records import show_records
    from yosoi_browser.replay.files.session import SessionFolder

    pages = with_listed(urls, url_file)
    if not pages and not export:
        raise InputError("no page was given; give a URL or --urls FILE")
    contract, examples = wanted.build()
    config = config_from(browser, wanted, state_dir=state_dir)
    succeeded = True
    if pages:
        result = anyio.run(
            lambda: record(
                pages,
                contract,
                config,
                session=session,
                examples=examples,
                scrub=scrub or (),
                force=wanted.force,
            )
        )
        succeeded = result.ok
        written = result.records.items()
        show_records([record | {"_url": url} for url, records in written for record in records])
        for line in result.notes:
            say(line)
    if export and (succeeded or SessionFolder(session).exists):
        count = SessionFolder(session).export(export)
        say(f"exported {count} page{'s' * (count != 1)} to {export}")
    if not succeeded:
        raise Exit(1)
