"""`check`: compare a recorded session with its replay, or with today's site."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from yosoi_browser.cli.options import BrowserFlags, Scrub
from yosoi_browser.cli.output.terminal import printable, say

if TYPE_CHECKING:
    from yosoi_browser.regression.comparison import PageReport


def command(
    session: Annotated[Path, Argument(metavar="DIR", help="A folder written by `record`.")],
    browser: BrowserFlags,
    live: Annotated[
        bool,
        Option("--live", help="Load today's site instead. A change of content is no failure."),
    ] = False,
    update: Annotated[
        bool, Option("--update", help="Accept the changes. With --live, record the pages again.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the result as JUnit XML.")
    ] = None,
    scrub: Scrub = None,
    # Taken, so that a script can give every command the same options.
    state_dir: Annotated[Path | None, Option(hidden=True)] = None,
) -> None:
    """Replay a recorded session offline, and compare values, verdicts and fingerprints.

    It uses the session's own contract and selectors. It never heals one, and leaves the selector
    cache alone.
    """
    import anyio

    from yosoi_browser.regression import reports as reporting
    from yosoi_browser.regression.check import SessionCheck
    from yosoi_browser.store.files import write_atomic

    async def run() -> "list[PageReport]":
        async with SessionCheck(
            session, browser.options(), live=live, update=update, secret_patterns=scrub or ()
        ) as check:
            return await check.pages()

    reports = anyio.run(run)
    if as_json:
        echo(json.dumps(reporting.as_json(reports, live=live), indent=2))
    else:
        for report in reports:
            echo(printable("\n".join(reporting.page_lines(report))))
    if junit:
        write_atomic(junit, reporting.as_junit(reports, str(session)))
    for report in reports:
        if report.updated and any(c.kind == "selector" and c.failed for c in report.changes):
            say(
                f"warning: {report.url} is now expected to have a broken selector;"
                " `record` the page again to heal it"
            )
    say(reporting.summary_line(reports))
    if not reporting.passed(reports):
        raise Exit(1)
