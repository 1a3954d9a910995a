"""`diff`: what differs between two crawls."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, echo

from yosoi_browser.cli.output.terminal import printable, say


def command(
    old: Annotated[Path, Argument(metavar="OLD", help="The earlier crawl's folder.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The later one's.")],
    only: Annotated[
        Literal["records", "templates"] | None, Option(help="Compare only these.")
    ] = None,
    unique: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD",
            help="Match records by this field; repeat it to combine.  [default: the crawls' own"
            " --unique, or else the URL]",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN",
            help="Excuse a field, a path, or a change whose words contain this; * is anything."
            " Repeat it.",
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the changes as JSON.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw them side by side, as one HTML file.")
    ] = None,
    # Taken, so that a script can give every command the same options.
    state_dir: Annotated[Path | None, Option(hidden=True)] = None,
) -> None:
    """Compare two crawls: their records, what each template lost and gained, and its health.

    It exits with 1 if they differ.
    """
    import anyio

    from yosoi_browser.api.diff import diff

    result = anyio.run(
        lambda: diff(old, new, only=only, unique=unique or (), ignore=ignore or (), report=report)
    )
    if as_json:
        result.write_json(sys.stdout)
    elif not result.ok:
        echo(printable(str(result)))
    for note in result.notes:
        say(f"warning: {note}", logging.WARNING)
    if report:
        say(f"report written to {report}")
    say(result.summary())
    if not result.ok:
        raise Exit(1)
