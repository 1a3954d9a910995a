"""The pages that a use case is given: URLs, saved HTML files and captures."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio

from yosoi_browser.errors import InputError, StoredFileError, YosoiError
from yosoi_browser.net.urls import parse_url
from yosoi_browser.page.encoding import decode_html
from yosoi_browser.page.markup import EXACT_MARK
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.store.files import read_json_object

logger = get_logger(__name__)
FILE_NAME = re.compile(r"[./~\\].*|[^/]*\.(?:x?html?|json)|[^./:]+/.*\.(?:x?html?|json)", re.I)
SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+) -->")


Page: TypeAlias = str | os.PathLike[str] | PageCapture
"""A URL, the name of a saved HTML file or capture, or a capture."""
PageSource: TypeAlias = str | Path | PageCapture


def is_one_page(pages: Page | Iterable[Page]) -> bool:
    return isinstance(pages, str | bytes) or not isinstance(pages, Iterable)


def page_sources(pages: Page | Iterable[Page]) -> list[PageSource]:
    """Each page as a URL, a path or a capture, all checked before any is loaded."""
    given: Any = [pages] if is_one_page(pages) else pages
    sources = [*map(_source, given)]
    if not sources:
        raise InputError("no page was given; give a URL, a saved file or --urls FILE")
    return sources


async def load_pages(
    sources: Sequence[PageSource], pipeline: Pipeline, **how: bool
) -> list[PageCapture]:
    """All the pages in order, or the error of the first that cannot be had."""
    pages = []
    for page in await try_pages(sources, pipeline, **how):
        if isinstance(page, YosoiError):
            raise page
        pages.append(page)
    return pages


async def try_pages(
    sources: Sequence[PageSource], pipeline: Pipeline, **how: bool
) -> list[PageCapture | YosoiError]:
    """Each page in order, or the error that stands in its place."""
    loaded: dict[int, PageCapture | YosoiError] = {}

    async def load(index: int, source: PageSource) -> None:
        try:
            if isinstance(source, PageCapture):
                loaded[index] = source
            elif isinstance(source, Path):
                loaded[index] = read_page(source)
            else:
                loaded[index] = await pipeline.capture(source, **how)
        except YosoiError as error:
            loaded[index] = error

    async with anyio.create_task_group() as tasks:
        for index, source in enumerate(sources):
            tasks.start_soon(load, index, source)
    return [loaded[index] for index in range(len(sources))]


def read_page(path: Path | str) -> PageCapture:
    """A saved HTML file, or a saved capture."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file; check the path, or give a URL with https://")
    data = path.read_bytes()
    # Our own HTML is UTF-8, whatever charset its page named.
    text = decode_html(
        data, "text/html; charset=utf-8" if data.startswith(EXACT_MARK.encode()) else None
    )
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        stored = read_json_object(path)
        try:
            return PageCapture.from_json(stored)
        except InputError as error:
            raise StoredFileError(f"{path}: {error}") from None
    if "\0" in text[:4096] or "<" not in text:
        raise InputError(
            f"{path} is not HTML in an encoding of the web; give a saved .html file or capture"
        )
    if "\ufffd" in text and "\ufffd".encode() not in data:
        logger.warning("%s is not all in the encoding that it names; save it as UTF-8", path)
    origin = SAVED_FROM.search(text, 0, 2048)
    page = PageCapture(
        url=str(path), final_url=origin[1] if origin else path.resolve().as_uri(), html=text
    )
    if page.document.is_too_large:
        raise InputError(f"{path} is past the limits of a page's size or depth; give a part of it")
    return page


def _source(argument: object) -> PageSource:
    if isinstance(argument, PageCapture):
        return argument
    if isinstance(argument, os.PathLike):
        return Path(argument)
    if not isinstance(argument, str) or argument.lstrip().startswith("<"):
        raise InputError(
            "a page is a URL, a saved file or a capture; for HTML, give PageCapture(url, html)"
        )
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
