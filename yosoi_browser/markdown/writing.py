"""Blocks as Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from yosoi_browser.markdown.blocks import Block
from yosoi_browser.markdown.inline import Span, inline_markdown, longest_backticks, safe_tex
from yosoi_browser.markdown.lists import ListWriter
from yosoi_browser.markdown.words import WORD

CLOSING_SIGNS = re.compile(r"(?<![^ ])#+$")
FILE_NAME = re.compile(r"\.(?:jpe?g|png|webp|gif|svg)$|^\S*[_-]\S*[_-]\S*$", re.IGNORECASE)
FEW_PICTURES = 3
NEARBY = 4
LEAST_SHARE_REPEATED = 0.5


def write_markdown(blocks: Sequence[Block]) -> str:
    pictures = sum(span.kind == "picture" for block in blocks for span in block.spans)
    lists, written = ListWriter(), []
    for block in _without_idle_alts(blocks) if pictures > FEW_PICTURES else blocks:
        if lines := lines_of(block):
            written.append(lists.place(lines, block.box.nesting))
    return "".join(written).lstrip("\n")


def lines_of(block: Block) -> list[str]:
    if block.kind == "code":
        fence = "`" * max(3, longest_backticks(block.text) + 1)
        return [fence + block.language, *block.text.split("\n"), fence]
    if block.kind == "table":
        head, *body = (f"| {' | '.join(map(_cell, row))} |" for row in block.rows)
        return [head, "|" + " --- |" * len(block.rows[0]), *body]
    if block.kind == "heading":
        text = " ".join(inline_markdown(block.spans, starts_lines=False))
        return ["#" * block.box.heading + " " + CLOSING_SIGNS.sub(r"\\\g<0>", text)]
    if [span.kind for span in block.spans] == ["formula"]:
        return [f"$${safe_tex(block.spans[0].text)}$$"]
    return _paragraph(block.spans)


def _paragraph(spans: Sequence[Span]) -> list[str]:
    has_checkbox = spans[0].kind == "checkbox"
    lines = inline_markdown(spans[1:] if has_checkbox else spans)
    if lines and has_checkbox:
        lines[0] = f"[{spans[0].text}] {lines[0]}"
    return [f"{line}  " for line in lines[:-1]] + lines[-1:]


def _cell(spans: Sequence[Span]) -> str:
    return "<br>".join(inline_markdown(spans, starts_lines=False)).replace("|", "\\|")


def _without_idle_alts(blocks: Sequence[Block]) -> Iterator[Block]:
    """In a listing or a gallery, an `alt` mostly repeats the text beside it or another `alt`."""
    said: list[set[str]] = []
    titled = {span.link for block in blocks for span in block.spans if _is_a_title(span)}
    for number, block in enumerate(blocks):
        near = blocks[max(0, number - NEARBY) : number + NEARBY + 1]
        spans = [*block.spans]
        for place, span in enumerate(spans):
            if span.kind == "picture" and span.text:
                if span.link in titled or _is_idle(span, near, said[-NEARBY:]):
                    spans[place] = span._replace(text="")
                said.append(_words(span.text))
        yield replace(block, spans=spans)


def _is_a_title(span: Span) -> bool:
    """Whether it is the text of a link, so that a picture with the same link is its thumbnail."""
    return bool(span.link) and span.kind == "text" and not span.text.isspace()


def _is_idle(picture: Span, near: Sequence[Block], said: list[set[str]]) -> bool:
    if FILE_NAME.search(picture.text):
        return True
    words = _words(picture.text)
    known = set[str]().union(*said, *(_words(other.text) for other in near))
    return len(words & known) >= LEAST_SHARE_REPEATED * len(words)


def _words(text: str) -> set[str]:
    return set(WORD.findall(text[:300].lower()))
