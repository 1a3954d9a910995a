"""PAGE arguments: a URL, a saved HTML file or a saved capture."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio

from yosoi_browser.errors import InputError, StoredFileError, YosoiError
from yosoi_browser.net.urls import parse_url
from yosoi_browser.page.encoding import decode_html
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.store.files import read_json_object

FILE_NAME = re.compile(r"[./~\\].*|[^/]*\.(?:x?html?|json)|[^./:]+/.*\.(?:x?html?|json)", re.I)
SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+) -->")


def page_sources(arguments: Sequence[str], url_file: Path | None = None) -> list[str | Path]:
    """Each argument as a URL or a path, all checked before any page is loaded."""
    sources = [_source(argument) for argument in arguments]
    if url_file:
        from yosoi_browser.api.url_lists import read_url_list

        sources += read_url_list(url_file)
    if not sources:
        raise InputError("no page was given; give a URL, a saved file or --urls FILE")
    return sources


async def load_pages(
    sources: Sequence[str | Path], pipeline: Pipeline, **how: bool
) -> list[PageCapture]:
    """All the pages in order, or the error of the first that cannot be had."""
    pages = []
    for page in await try_pages(sources, pipeline, **how):
        if isinstance(page, YosoiError):
            raise page
        pages.append(page)
    return pages


async def try_pages(
    sources: Sequence[str | Path], pipeline: Pipeline, **how: bool
) -> list[PageCapture | YosoiError]:
    """Each page in order, or the error that stands in its place."""
    loaded: dict[int, PageCapture | YosoiError] = {}

    async def load(index: int, source: str | Path) -> None:
        try:
            if isinstance(source, Path):
                loaded[index] = read_page(source)
            else:
                loaded[index] = await pipeline.capture(source, **how)
        except YosoiError as error:
            loaded[index] = error

    async with anyio.create_task_group() as tasks:
        for index, source in enumerate(sources):
            tasks.start_soon(load, index, source)
    return [loaded[index] for index in range(len(sources))]


def read_page(path: Path) -> PageCapture:
    data = path.read_bytes()
    text = decode_html(data)
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        stored = read_json_object(path)
        try:
            return PageCapture.from_json(stored)
        except InputError as error:
            raise StoredFileError(f"{path}: {error}") from None
    if "\0" in text[:4096] or "<" not in text:
        raise InputError(f"{path} is not HTML; give a URL, a saved .html file or a saved capture")
    origin = SAVED_FROM.search(text, 0, 2048)
    page = PageCapture(
        url=str(path), final_url=origin[1] if origin else path.resolve().as_uri(), html=text
    )
    if page.document.is_too_large:
        raise InputError(f"{path} is past the limits of a page's size or depth; give a part of it")
    return page


def _source(argument: str) -> str | Path:
    if argument.startswith("file:"):
        argument = url2pathname(urlsplit(argument).path)
    if "://" not in argument:
        path = Path(argument)
        if path.is_file():
            return path
        if path.is_dir() or FILE_NAME.fullmatch(argument):
            raise InputError(
                f"{argument} is not a file; check the path, or give a URL with https://"
            )
    return parse_url(argument)
