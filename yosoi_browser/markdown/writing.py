"""Blocks as Markdown. They become small, clean HTML, which html-to-markdown converts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import unescape

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from yosoi_browser.markdown.blocks import Block
from yosoi_browser.markdown.content.outline import WORD
from yosoi_browser.page.dom import Element

OPTIONS = ConversionOptions(
    escape_asterisks=True,
    escape_underscores=True,
    escape_misc=True,
    autolinks=False,
    extract_metadata=False,
    compact_tables=True,
    br_in_tables=True,
    bullets="-",
    preprocessing=PreprocessingOptions(enabled=False),
)
CODE_OR_ESCAPE = re.compile(r"\\(.)|(`++).+?(?<!`)\2(?!`)", re.DOTALL)
ONLY_MARKERS = re.compile(r"[\s>+=#\d.)\\-]*")
ENTITY_REST = re.compile(r"\\?#?\w+;")
LONGEST_MARKERS = 120
ALT = re.compile(r'(<img src="[^"]*" alt=)"([^"]+)">')
FILE_NAME = re.compile(r"\.(?:jpe?g|png|webp|gif|svg)$|^\S*[_-]\S*[_-]\S*$", re.IGNORECASE)
FEW_PICTURES = 3
NEARBY = 4
LEAST_LIKENESS = 0.35


def write_markdown(blocks: Sequence[Block]) -> str:
    has_many_pictures = sum(block.html.count("<img ") for block in blocks) > FEW_PICTURES
    html = "".join(_markup(_without_idle_alts(blocks) if has_many_pictures else blocks))
    converted = convert(html, OPTIONS).content or ""
    return CODE_OR_ESCAPE.sub(_needed_escape, converted).strip()


def _markup(blocks: Iterable[Block]) -> Iterator[str]:
    opened: tuple[Element, ...] = ()
    for block in blocks:
        nesting = _well_nested(block.box.nesting)
        shared = next(
            (n for n, (a, b) in enumerate(zip(opened, nesting, strict=False)) if a is not b),
            min(len(opened), len(nesting)),
        )
        yield from (f"</{it.tag!s}>" for it in reversed(opened[shared:]))
        yield from map(_start_tag, nesting[shared:])
        starts_an_item = len(nesting) > shared and nesting[-1].tag == "li"
        opened = nesting
        if block.kind == "heading":
            yield f"<{block.box.heading}>{block.html}</{block.box.heading}>"
        elif block.kind in ("code", "table") or starts_an_item:
            yield block.html
        else:
            yield f"<p>{block.html}</p>"
    yield from (f"</{it.tag!s}>" for it in reversed(opened))


def _without_idle_alts(blocks: Sequence[Block]) -> Iterator[Block]:
    """In a listing or a gallery, an `alt` mostly repeats a title or another `alt`."""
    said: list[set[str]] = []
    for number, block in enumerate(blocks):
        near = blocks[max(0, number - NEARBY) : number + NEARBY + 1]

        is_a_thumbnail = not block.text and any(
            set(block.links) & set(it.links) for it in near if it.text
        )

        def shortened(found: re.Match[str], near: Sequence[Block] = near) -> str:
            words = _words(unescape(found[2]))
            others = [*said[-NEARBY:], *(_words(it.text) for it in near)]
            said.append(words)
            repeats = any(len(words & it) >= LEAST_LIKENESS * len(words | it) for it in others)
            return f'{found[1]}"">' if repeats or FILE_NAME.search(found[2]) else found[0]

        html = ALT.sub(r'\1"">' if is_a_thumbnail else shortened, block.html)
        yield block if html == block.html else replace(block, html=html)


def _words(text: str) -> set[str]:
    return set(WORD.findall(text[:300].lower()))


def _well_nested(nesting: tuple[Element, ...]) -> tuple[Element, ...]:
    """Without a list that holds the block outside any item."""
    return tuple(
        element
        for element, inner in zip(nesting, (*nesting[1:], None), strict=False)
        if element.tag not in ("ul", "ol") or (inner is not None and inner.tag != "blockquote")
    )


def _start_tag(element: Element) -> str:
    start = element.get("start", "")
    is_numbered = element.tag == "ol" and re.fullmatch(r"[0-9]{1,8}", start)
    return f'<ol start="{start}">' if is_numbered else f"<{element.tag!s}>"


def _needed_escape(found: re.Match[str]) -> str:
    """The converter escapes a sign wherever it stands, which spoils `$3.50` and `snake_case`."""
    sign, text, start, end = found[1], found.string, found.start(), found.end()
    if sign == "_":
        is_idle = text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()
    elif sign == "&":
        is_idle = not ENTITY_REST.match(text, end)
    elif sign in (".", ")") and text[end : end + 1].isdigit():
        is_idle = True
    elif sign in (".", ")", "-", "+", "=", "#", ">"):
        before = text[max(0, start - LONGEST_MARKERS) : start].rpartition("\n")[2]
        ends_a_heading = sign == "#" and text[end : end + 1] in ("", "\n", "\\")
        is_idle = not ONLY_MARKERS.fullmatch(before) and not ends_a_heading
    else:
        is_idle = False
    return sign if is_idle else found[0]
