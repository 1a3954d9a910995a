"""`check`: compare a recorded session with its replay, or with today's site."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from yosoi_browser.cli.gate_options import Ignore, SignedInPictures, Strict
from yosoi_browser.cli.options import BrowserFlags, Scrub, config_from
from yosoi_browser.cli.output.terminal import printable, say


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
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="Load the pages from this site instead. Implies --live."),
    ] = None,
    strict: Strict = False,
    ignore: Ignore = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the result as JUnit XML.")
    ] = None,
    report: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the causes and pictures as one HTML file."),
    ] = None,
    signed_in_pictures: SignedInPictures = False,
    scrub: Scrub = None,
    # Taken, so that a script can give every command the same options.
    state_dir: Annotated[Path | None, Option(hidden=True)] = None,
) -> None:
    """Replay a recorded session offline, and compare values, verdicts and fingerprints.

    It uses the session's own contract and selectors. It never heals one, and leaves the selector
    cache alone.
    """
    import anyio

    from yosoi_browser.api.check import check
    from yosoi_browser.regression.reports import summary_line

    result = anyio.run(
        lambda: check(
            session,
            config_from(browser),
            live=live,
            update=update,
            scrub=scrub or (),
            strict=strict,
            ignore=ignore or (),
            base_url=base_url,
            report=report,
            signed_in_pictures=signed_in_pictures,
        )
    )
    echo(json.dumps(result.to_json(), indent=2) if as_json else printable(str(result)))
    if junit:
        result.write_junit(junit)
    if report:
        say(f"report written to {report}")
    for page in result.pages:
        if page.updated and any(c.kind == "selector" and c.failed for c in page.changes):
            say(
                f"warning: {page.url} is now expected to have a broken selector;"
                " `record` the page again to heal it"
            )
    say(summary_line(result.pages))
    if not result.ok:
        raise Exit(1)
