"""A page as a Markdown file: its name, and front matter with its URL and title."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import TypedDict
from urllib.parse import unquote

from yosoi_browser.markdown.documents import kept_blocks, words_left_out
from yosoi_browser.markdown.passages import passages_of
from yosoi_browser.markdown.repeats import new_passages
from yosoi_browser.markdown.sections import anchor_of
from yosoi_browser.markdown.writing import lines_of, write_markdown
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import squash, text_of

END_OF_FRONT_MATTER = "\n---\n\n"
MAX_NAME_BYTES = 100
NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class MarkdownNotes(TypedDict):
    """What is known of a page's Markdown besides its text. A change here is none of the page."""

    whole_page: bool
    words_left_out: int
    anchors: dict[str, list[str]]
    """By each heading's Markdown, the anchors of the headings that read so."""


def markdown_file(screens: Sequence[Document], *, whole_page: bool = False) -> str:
    """`screens` are one page as loaded, and after each click on its "next" button."""
    first, *later = (
        write_markdown(kept_blocks(screen, whole_page=whole_page)) for screen in screens
    )
    passages, previous = [first], passages_of(first) if later else []
    seen = set(previous)
    for screen in map(passages_of, later):
        passages += new_passages(screen, previous, seen)
        seen.update(previous := screen)
    return front_matter(screens[0].url, title_of_page(screens[0])) + "\n\n".join(passages)


def markdown_notes(screens: Sequence[Document], *, whole_page: bool = False) -> MarkdownNotes:
    anchors: dict[str, list[str]] = {}
    for block in kept_blocks(screens[0], whole_page=whole_page):
        if block.kind == "heading" and not block.box.nesting:
            anchors.setdefault(lines_of(block)[0], []).append(anchor_of(block))
    left_out = 0 if whole_page else words_left_out(screens[0])
    return {"whole_page": whole_page, "words_left_out": left_out, "anchors": anchors}


def front_matter(url: str, title: str, left_out: int | None = None) -> str:
    lines = ["---", f"url: {_quoted(url)}", f"title: {_quoted(title)}"]
    if left_out is not None:
        lines.append(f"words_left_out: {left_out}")
    return "\n".join(lines) + END_OF_FRONT_MATTER


def parts_of_file(text: str) -> tuple[str, str, str]:
    """The URL, the title and the Markdown of what `markdown_file` gave."""
    front, _, body = text.partition(END_OF_FRONT_MATTER)
    url, title = (json.loads(line.partition(": ")[2]) for line in front.split("\n")[1:3])
    return url, title, body


def title_of_page(document: Document) -> str:
    stated = squash(document.root.findtext("head/title") or "")
    return stated or next(map(text_of, document.root.iter("h1")), "")


def file_name(url: str) -> str:
    """Readable, and with a digest of the whole URL, so that it is one page's on any file system."""
    place = unquote(url.partition("://")[2].partition("/")[2]).lower()
    words = re.findall(r"\w+", re.sub(r"\.(?:html?|php|aspx?)\b", "", place))
    slug = "-".join(words).encode()[:MAX_NAME_BYTES].decode(errors="ignore") or "index"
    return f"{slug}-{hashlib.sha256(url.encode()).hexdigest()[:10]}.md"


def _quoted(text: str) -> str:
    """A JSON string is a YAML string too."""
    return json.dumps(NOT_IN_YAML.sub(" ", text), ensure_ascii=False)
