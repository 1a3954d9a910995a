"""The file of `capture -o`, and whether a page is fit to replace what that holds."""

import json
from pathlib import Path
from typing import Literal, TypeAlias

from yosoi_browser.api.inputs.saved_pages import read_page
from yosoi_browser.cli.output.terminal import say
from yosoi_browser.differences.crawls import has_been_emptied
from yosoi_browser.errors import YosoiError
from yosoi_browser.markdown.documents import words_left_out
from yosoi_browser.markdown.words import count_words
from yosoi_browser.page.stand_ins.outline import outline_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.store.files import write_atomic

Form: TypeAlias = Literal["json", "html", "markdown", "whole_page_markdown"]


def save_capture(page: PageCapture, path: Path, form: Form) -> None:
    if form == "json":
        write_atomic(path, json.dumps(page.to_json(), ensure_ascii=False) + "\n")
    elif form == "html":
        write_atomic(path, page.html)
    elif page.ok:  # an error page is no document
        _save_markdown(page, path, form)


def is_a_notice_beside(page: PageCapture, path: Path, form: Form) -> bool:
    """Whether the page says no more than a notice does, and has lost half of what `path` holds.

    One page has no others of its route to be compared with, so its earlier self has to do.
    """
    outline = page.document.derived(outline_of)
    if not (path.exists() and outline.is_brief):
        return False
    if form not in ("json", "html"):
        words_before = count_words(path.read_text("utf-8", errors="replace"))
        return count_words(_markdown_of(page, form)) < words_before / 2
    try:
        before = read_page(path)
    except YosoiError:
        return False
    if form == "json" and before.url != page.url:
        return False
    if len(outline.text) < len(before.document.derived(outline_of).text) / 2:
        return True
    return has_been_emptied(before.fingerprint.skeleton, page.fingerprint.skeleton)


def _markdown_of(page: PageCapture, form: Form) -> str:
    return page.markdown if form == "markdown" else page.whole_page_markdown


def _save_markdown(page: PageCapture, path: Path, form: Form) -> None:
    text = _markdown_of(page, form)
    write_atomic(path, text + "\n")
    if not text:
        say(f"warning: the page shows no text, so {path} is empty")
    elif form == "markdown" and (left_out := words_left_out(page.document)):
        say(
            f"{count_words(text):,} words kept, and {left_out:,} left out, which --whole-page keeps"
        )
