"""The entry point: the list of commands, and how an error reaches the terminal."""

import gc
import importlib
import logging
import sys
from typing import Annotated

import typer

from yosoi_browser import __version__
from yosoi_browser.cli.groups import expand_groups
from yosoi_browser.cli.help import GroupedCommand
from yosoi_browser.cli.output.streams import guard_streams
from yosoi_browser.cli.output.terminal import package_logger, say, show_logs
from yosoi_browser.errors import YosoiError, first_error

COMMANDS = (
    "inspect",
    "crawl",
    "extract",
    "scrape",
    "capture",
    "compare",
    "diff",
    "record",
    "check",
    "selectors",
    "login",
    "mcp",
    "doctor",
    "demo",
)
INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for name in COMMANDS:
    app.command(name, cls=GroupedCommand)(
        expand_groups(importlib.import_module(f"yosoi_browser.cli.commands.{name}").command)
    )


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"yosoi-browser {__version__}")
        raise typer.Exit


@app.callback()
@expand_groups
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Crawl JavaScript-heavy sites into verified records, compare their templates, and record
    them as offline tests.

    Data goes to stdout and messages to stderr. Exit code 0: done. 1: ran, but something was lost
    or differs. 2: bad input or set-up.
    """


def main() -> None:
    # Each page makes thousands of short-lived objects, and Python's default has the collector
    # walk all that is imported several times a second for them. It must not wait long either,
    # since it cannot see the size of the parsed pages that it would free.
    gc.set_threshold(10_000, 3, 100)
    debug = "--debug" in sys.argv
    guard_streams()
    show_logs()
    if debug:
        package_logger.setLevel(logging.DEBUG)
    try:
        # On Windows, Typer would take the `*` of a pattern and the `%` of a URL for a shell's.
        app(prog_name="yosoi-browser", windows_expand_args=False)
    except BaseException as raised:
        if isinstance(raised, SystemExit):
            raise
        sys.exit(_report(raised, debug=debug))
    finally:
        gc.freeze()  # or Python would walk it all again on the way out


def _report(error: BaseException, *, debug: bool) -> int:
    """Say what went wrong, and give the exit code."""
    if debug:
        import traceback

        say("".join(traceback.format_exception(error)), logging.ERROR)
    error = first_error(error)
    if isinstance(error, typer.Exit):
        return error.exit_code
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(error, YosoiError):
        say(f"error: {error}", logging.ERROR)
        return error.exit_code
    if isinstance(error, OSError) and error.filename:
        say(
            f"error: {error.filename}: {error.strerror}; check the path and its permissions",
            logging.ERROR,
        )
        return 2
    cause = str(error).partition("\n")[0]
    say(
        f"error: {type(error).__name__}: {cause}; run again with --debug for the traceback",
        logging.ERROR,
    )
    return 1
