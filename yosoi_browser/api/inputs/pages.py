"""The pages that a use case is given: URLs, saved HTML files and captures."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio

from yosoi_browser.api.inputs.saved_pages import read_page
from yosoi_browser.errors import InputError, YosoiError
from yosoi_browser.net.urls import parse_url
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import Pipeline

FILE_NAME = re.compile(r"[./~\\].*|(?:[^/]*|[^./:]+/.*)\.(?:[xm]?html?|mht|json)", re.I)


Page: TypeAlias = str | os.PathLike[str] | PageCapture
"""A URL, the name of a saved HTML file or capture, or a capture."""
PageSource: TypeAlias = str | Path | PageCapture


def is_one_page(pages: Page | Iterable[Page]) -> bool:
    return isinstance(pages, str | bytes) or not isinstance(pages, Iterable)


def page_sources(pages: Page | Iterable[Page]) -> list[PageSource]:
    """Each page as a URL, a path or a capture, all checked before any is loaded."""
    given: Any = [pages] if is_one_page(pages) else pages
    sources = [_source(page) for argument in given for page in _expanded(argument)]
    if not sources:
        raise InputError("no page was given; give a URL, a saved file or --urls FILE")
    return sources


async def load_pages(
    sources: Sequence[PageSource], pipeline: Pipeline, **how: Any
) -> list[PageCapture]:
    """All the pages in order, or the error of the first that cannot be had."""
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
    pages = [loaded[index] for index in range(len(sources))]
    for page in pages:
        if isinstance(page, YosoiError):
            raise page
    return [page for page in pages if isinstance(page, PageCapture)]


def _expanded(argument: object) -> Sequence[object]:
    """The files that a pattern such as `*.html` names, since Windows' shells leave that to us."""
    if isinstance(argument, str) and "*" in argument and FILE_NAME.fullmatch(argument):
        return sorted(glob.glob(argument)) or [argument]  # noqa: PTH207
    return [argument]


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
