"""`login`: sign in once, and keep the session for later commands."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yosoi_browser.cli.options import BrowserFlags
from yosoi_browser.cli.output.terminal import say
from yosoi_browser.errors import InputError, YosoiError


def command(
    url: Annotated[str, Argument(metavar="URL", help="The site's sign-in page.")],
    browser: BrowserFlags,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Where to save the session.")
    ] = Path("storage-state.json"),
) -> None:
    """Sign in, and save the session for --storage-state: in a window, or with --user unattended."""
    import anyio

    from yosoi_browser.browser.signing_in.by_hand import sign_in
    from yosoi_browser.net.urls import parse_url
    from yosoi_browser.store.files import json_text, write_atomic

    url = parse_url(url)
    if output.is_dir():
        raise InputError(f"{output} is a folder; give the name of a file")
    if browser.user:
        state = anyio.run(_unattended, dataclasses.replace(browser, login=url))
    else:
        options = browser.options(headed=True)
        state = anyio.run(sign_in, url, options, lambda: say("Sign in, then close the window."))
    if not (state["cookies"] or state["origins"]):
        raise YosoiError("the site set no cookie and stored nothing; sign in before closing")
    write_atomic(output, json_text(state), mode=0o600)
    say(f"Saved. Pass --storage-state {output} to other commands, and keep the file private.")


async def _unattended(flags: BrowserFlags) -> Any:
    from yosoi_browser.browser import Browser

    async with Browser(flags.options()) as browser:
        return (await browser.sign_in()).storage_state
