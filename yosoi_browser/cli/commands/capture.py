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
    from yosoi_browser.store.files import refuse_to_replace, write_atomic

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
    if not page.ok:
        output, screenshot = _unless_there(output), _unless_there(screenshot)
    if screenshot and page.screenshot:
        write_atomic(screenshot, page.screenshot)
    if output and output.suffix.lower() in HTML_SUFFIXES and not as_json:
        write_atomic(output, page.html)
    elif output and output.suffix.lower() in MARKDOWN_SUFFIXES and not as_json:
        _save_markdown(page, output, whole_page)
    elif output:
        write_atomic(output, json.dumps(page.to_json(), ensure_ascii=False) + "\n")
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
    if not page.ok or (screenshot and not page.screenshot):
        raise typer.Exit(1)


def _unless_there(path: Path | None) -> Path | None:
    """An error page may be saved, but it replaces no file."""
    if path and path.exists():
        say(f"{path} stays as it was", logging.ERROR)
        return None
    return path


def _save_markdown(page: "PageCapture", path: Path, whole_page: bool) -> None:
    """An error page is no document."""
    from yosoi_browser.markdown.documents import words_left_out
    from yosoi_browser.markdown.words import count_words
    from yosoi_browser.store.files import write_atomic

    if not page.ok:
        return
    text = page.whole_page_markdown if whole_page else page.markdown
    write_atomic(path, text + "\n")
    if not text:
        say(f"warning: the page shows no text, so {path} is empty")
    elif not whole_page and (left_out := words_left_out(page.document)):
        say(
            f"{count_words(text):,} words kept, and {left_out:,} left out, which --whole-page keeps"
        )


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
