"""`doctor`: check the set-up."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from yosoi_browser import __version__
from yosoi_browser.cli.options import Debug
from yosoi_browser.errors import BrowserUnavailableError, cure_for_extra

if TYPE_CHECKING:
    from yosoi_browser.browser.options import BrowserOptions

# What each is for, and the modules that show it to be installed.
EXTRAS = {
    "tables": ("Parquet, XLSX and data frames", ["openpyxl", "pandas", "pyarrow"]),
    "cluster": ("--workers and --cluster", ["distributed"]),
    "llm": ("--model", ["pydantic_ai"]),
    "mcp": ("the mcp command", ["mcp"]),
    "train": ("contributors who train the ranker", ["lightgbm", "scipy"]),
    "dev": ("contributors who run the tests", ["mypy", "pytest", "ruff"]),
}


def command(
    browser_arg: Annotated[
        list[str] | None, Option(metavar="ARG", help="A flag for the browser; repeat it.")
    ] = None,
    debug: Debug = False,
) -> None:
    """Report the versions, the extras, the encoder, the browser and whether it starts."""
    import platform
    from importlib.metadata import version
    from importlib.util import find_spec

    import anyio

    from yosoi_browser.browser.options import BrowserOptions, default_concurrency
    from yosoi_browser.browser.process.locate import how_to_install, installed_browser

    _show("yosoi-browser", __version__)
    _show("python", platform.python_version())
    _show("playwright", version("playwright"))
    for extra, (purpose, modules) in EXTRAS.items():
        missing = f"not installed (for {purpose}); {cure_for_extra(extra)}"
        _show(f"extra {extra}", "installed" if all(map(find_spec, modules)) else missing)
    _show("concurrency", f"{default_concurrency()} tabs by default")
    _show("encoder", _encoder_state())
    found = installed_browser()
    if found is None:
        raise BrowserUnavailableError(f"no browser was found; {how_to_install()}")
    _show("browser", f"{found.path} (from {found.source})")
    anyio.run(_try_browser, BrowserOptions(args=browser_arg or ()))
    windowed = installed_browser(headed=True)
    _show("window", str(windowed.path) if windowed else "none: --headed and login would get one")


def _encoder_state() -> str:
    """It is fetched if it is missing. A run can do without it, so its lack is no failure."""
    from yosoi_browser.encoder.files import MODEL, WITHOUT_ENCODER, EncoderError, encoder_files

    try:
        return str(encoder_files()[MODEL])
    except EncoderError as error:
        return f"none: {error}. Until then, {WITHOUT_ENCODER}"


async def _try_browser(options: "BrowserOptions") -> None:
    from yosoi_browser.browser.process.session import Session

    session = await Session.start(options, {})
    try:
        page = await session.context.new_page()
        quick = await page.evaluate("'computedRole' in document.body")
        _show("starts", f"yes, Chromium {session.browser.version}")
        _show("sandbox", "on" if session.sandboxed else "off")
        _show("roles", "read in the page" if quick else "read from the full tree, which is slower")
    finally:
        await session.close()


def _show(name: str, value: str) -> None:
    typer.echo(f"{name:14} {value}")
