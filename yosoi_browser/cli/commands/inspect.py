"""`inspect`: what can be extracted from a page."""

import dataclasses
import logging
from typing import Annotated

import typer
from typer import Argument, Option

from yosoi_browser.cli.options import BrowserFlags, Replay
from yosoi_browser.cli.output.terminal import say

# These may hold a password or a key, and so are named but never printed.
PRIVATE_FLAGS = ("header", "proxy", "cdp", "browser_arg")


def command(
    url: Annotated[str, Argument(metavar="URL", help="The page; a saved file also works.")],
    browser: BrowserFlags,
    as_json: Annotated[bool, Option("--json", help="Print everything, as JSON.")] = False,
    replay: Replay = None,
) -> None:
    """Show a page's fields, lists and JSON calls, and a command that extracts them."""
    import json

    import anyio

    from yosoi_browser.api.capture import capture
    from yosoi_browser.api.inspect import InspectResult, inspect_page
    from yosoi_browser.cli.output.inspection import show_inspection

    flags, left_out = _repeated(browser)

    async def look() -> InspectResult:
        page = await capture(url, browser.options(), replay=replay)
        given = [*flags, *(("--replay", str(replay)) if replay else ())]
        return await inspect_page(page, url, [*map(page.redaction.text, given)])

    result = anyio.run(look)
    if as_json:
        typer.echo(json.dumps(result.to_json()))
    elif result.ok:
        show_inspection(result)
    for line in result.warnings:
        say(f"warning: {line}", logging.WARNING)
    if left_out and result.command:
        say(f"add your {' and '.join(left_out)} to the command")
    if not result.ok:
        say(
            f"error: this is not the page that was asked for ({result.outcome}): {result.reason}",
            logging.ERROR,
        )
        raise typer.Exit(1)


def _repeated(browser: BrowserFlags) -> tuple[list[str], list[str]]:
    """The words that load the page in the same way again, and the flags that are left out."""
    words, left_out = [], []
    for option in dataclasses.fields(browser):
        value, flag = getattr(browser, option.name), "--" + option.name.replace("_", "-")
        if not value or value == option.default or option.name in ("debug", "headed"):
            continue
        if option.name in PRIVATE_FLAGS:
            left_out.append(flag)
        elif value is True:
            words.append(flag)
        else:
            for item in value if isinstance(value, list) else [value]:
                words += [flag, str(item)]
    return words, left_out
