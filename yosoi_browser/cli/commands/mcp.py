"""`mcp`: the tools for an agent."""

from pathlib import Path
from typing import Annotated

from typer import Option

from yosoi_browser.cli.options import BrowserFlags, config_from
from yosoi_browser.errors import InputError, cure_for_extra


def command(
    *,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="HOST[:PORT]", help="Let the agent reach this one local host; repeat it."),
    ] = None,
    allow_private: Annotated[
        bool,
        Option("--allow-private", help="Let the agent reach every private and loopback address."),
    ] = False,
    state_dir: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep selectors here.  [default: each call learns anew]"),
    ] = None,
    browser: BrowserFlags,
) -> None:
    """Serve tools to an agent over MCP, on stdio: read, inspect, correct, scrape and crawl.

    The agent can read no local file, and reaches only public addresses unless you allow more.
    """
    import anyio

    from yosoi_browser.mcp.addresses import AddressRule

    try:
        from yosoi_browser.mcp.server import serve
    except ModuleNotFoundError:
        raise InputError(f"the server needs the MCP SDK; {cure_for_extra('mcp')}") from None
    for flag, value in (("--header", browser.header), ("--step", browser.step)):
        if value:
            raise InputError(f"{flag} would apply to any site that the agent names; leave it out")
    if browser.cdp and not allow_private:
        raise InputError(
            "a running browser cannot be kept off private addresses; add --allow-private"
        )
    rule = AddressRule(allow_private=allow_private, hosts=allow_host or ())
    anyio.run(serve, config_from(browser, state_dir=state_dir), rule)
