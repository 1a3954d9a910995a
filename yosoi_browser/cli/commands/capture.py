"""`capture`: the evidence of one page."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from yosoi_browser.cli.options import BrowserFlags, Replay
from yosoi_browser.cli.output.terminal import printable, say
from yosoi_browser.errors import InputError

if TYPE_CHECKING:
    from yosoi_browser.cli.output.saved_capture import Form
    from yosoi_browser.page_capture import PageCapture

HTML_SUFFIXES = (".html", ".htm")
MARKDOWN_SUFFIXES = (".md", ".markdown")


def command(
    url: Annotated[str, Argument(metavar="URL", help="The page; a saved file also works.")],
    browser: BrowserFlags,
    as_json: Annotated[
        bool, Option("--json", help="Print the whole capture as JSON, not a summary.")
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Save the capture; to .html, only its HTML; to .md, its content as Markdown.",
        ),
    ] = None,
    whole_page: Annotated[
        bool, Option("--whole-page", help="Keep all of the page in the Markdown.")
    ] = False,
    screenshot: Annotated[
        Path | None, Option(metavar="FILE.png", help="Also save a picture of the page.")
    ] = None,
    replay: Replay = None,
) -> None:
    """Render one page and show its evidence: HTML, roles, headers, endpoints and fingerprint."""
    import json

    import anyio

    from yosoi_browser.api.capture import capture
    from yosoi_browser.cli.output.saved_capture import is_a_notice_beside, save_capture
    from yosoi_browser.store.files import beside, refuse_to_replace, write_atomic

    for path in (output, screenshot):
        if path and path.is_dir():
            raise InputError(f"{path} is a folder; give the name of a file")
        if path:
            refuse_to_replace(path, [Path(url), browser.storage_state, replay])
    if whole_page and (as_json or not output or output.suffix.lower() not in MARKDOWN_SUFFIXES):
        raise InputError("--whole-page is for Markdown; give -o FILE.md, and no --json")
    page = anyio.run(
        lambda: capture(url, browser.options(), screenshot=bool(screenshot), replay=replay)
    )
    form = _form_of(output, as_json=as_json, whole_page=whole_page) if output else "json"
    is_a_notice = False
    if not page.ok:
        output, screenshot = _unless_there(output), _unless_there(screenshot)
    elif output and (is_a_notice := is_a_notice_beside(page, output, form)):
        say(
            f"error: {output} stays as it was, since the page now has far less and may be a notice;"
            " delete the file to replace it all the same",
            logging.ERROR,
        )
        output, screenshot = beside(output), _unless_there(screenshot)
        say(f"the page is in {output}", logging.ERROR)
    if screenshot and page.screenshot:
        write_atomic(screenshot, page.screenshot)
    if output:
        save_capture(page, output, form)
    if as_json and not output:
        typer.echo(json.dumps(page.to_json()))
    elif output:
        say(_summary(page))
    else:
        typer.echo(printable(_summary(page)))
    if page.partial:
        say(f"warning: the page may be partial ({page.stop_reason})")
    if not page.ok:
        say(
            f"error: this is not the page that was asked for ({page.outcome}, HTTP {page.status})",
            logging.ERROR,
        )
    if not page.ok or is_a_notice or (screenshot and not page.screenshot):
        raise typer.Exit(1)


def _unless_there(path: Path | None) -> Path | None:
    """An error page may be saved, but it replaces no file."""
    if path and path.exists():
        say(f"{path} stays as it was", logging.ERROR)
        return None
    return path


def _form_of(output: Path, *, as_json: bool, whole_page: bool) -> "Form":
    suffix = output.suffix.lower()
    if as_json or suffix not in (*HTML_SUFFIXES, *MARKDOWN_SUFFIXES):
        return "json"
    if suffix in HTML_SUFFIXES:
        return "html"
    return "whole_page_markdown" if whole_page else "markdown"


def _summary(page: "PageCapture") -> str:
    from yosoi_browser.page.elements.text import squash

    layers = page.fingerprint.to_json()
    rows = [
        ("url", page.final_url),
        ("title", squash(page.document.root.findtext("head/title", ""))),
        ("outcome", f"{page.outcome} (HTTP {page.status})"),
        ("stopped", page.stop_reason),
        ("size", f"{sum(1 for _ in page.document.root.iter())} elements, {len(page.links)} links"),
        (
            "features",
            ", ".join(f"{n} {len(it)}" for n, it in layers.items() if isinstance(it, list)),
        ),
        *(("endpoint", endpoint) for endpoint in page.endpoints or ()),
    ]
    return "\n".join(f"{name:9} {value}" for name, value in rows)
