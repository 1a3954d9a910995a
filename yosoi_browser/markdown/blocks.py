"""A page as a flat run of blocks: paragraphs, headings, code, tables and pictures."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Literal, NamedTuple

from lxml import etree

from yosoi_browser.markdown.code_blocks import code_language, code_text, is_numbered_listing
from yosoi_browser.markdown.tables import data_rows, table_html
from yosoi_browser.page.dom import FRAME_TAG, Document, Element
from yosoi_browser.page.elements.appearance import AFTER, BEFORE, is_struck
from yosoi_browser.page.elements.images import image_address
from yosoi_browser.page.elements.text import BLOCKS, HEADINGS, squash

BREAKING = BLOCKS - {"br", "button"} | {"body", "center", "hgroup", "menu", "noscript", FRAME_TAG}
NESTING = frozenset({"ul", "ol", "li", "blockquote"})
EMPHASIS = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "em"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
}
STANDING_APART = frozenset({"a", "button", "label", "time"})
LINK_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
UNSAFE_IN_A_LINK = re.compile(r"[\s()<>\\\"|`]")
MARKUP_SIGNS = re.compile(r"[][<>*`\\]")
SPACES = re.compile(r"\s+")
MAX_NESTING = 16
MAX_ICON_SIZE = 40


@dataclass(slots=True, eq=False)
class Box:
    """An element, with the range of the blocks inside it and what it does to their text."""

    element: Element
    parent: "Box | None"
    depth: int
    first: int
    end: int = 0
    link: str | None = None
    styles: tuple[str, ...] = ()
    heading: str | None = None
    nesting: tuple[Element, ...] = ()
    """The lists, items and quotations around it, outermost first."""

    def lineage(self) -> Iterator["Box"]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Block:
    kind: Literal["text", "heading", "code", "table", "image"]
    text: str
    html: str
    """Clean markup. Of a text or a heading, only what is inside its tag."""
    box: Box
    """The smallest element that holds all of it."""
    linked: int = 0
    """How many of the characters are in links."""
    bold: int = 0
    links: tuple[str, ...] = ()


class _Piece(NamedTuple):
    text: str
    box: Box
    markup: str = ""
    """In place of a text: a picture or a line break."""


def read_blocks(
    document: Document, root: Element, is_unread: Callable[[Element], bool]
) -> list[Block]:
    """`root` itself is read even if it is hidden."""
    return _BlockReader(document, is_unread).read(root)


class _BlockReader:
    def __init__(self, document: Document, is_unread: Callable[[Element], bool]) -> None:
        self._document, self._is_unread = document, is_unread
        self._blocks: list[Block] = []
        self._run: list[_Piece] = []

    def read(self, root: Element) -> list[Block]:
        top = box = Box(root, None, 0, 0)
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                if element is not root and self._is_unread(element):
                    walk.skip_subtree()
                    continue
                box = self._open(element, box)
                if self._read_whole(box):
                    walk.skip_subtree()
                else:
                    self._add(element.get(BEFORE, "") + (element.text or ""), box)
                continue
            if box.element is element and box.parent:
                self._close(box)
                box = box.parent
            if element is not root:
                self._add(element.tail, box)
        self._end_run()
        top.end = len(self._blocks)
        return self._blocks

    def _open(self, element: Element, parent: Box) -> Box:
        tag = element.tag
        if tag in BREAKING:
            self._end_run()
        elif self._run and _stands_apart(element, self._run[-1], parent):
            self._add(" ", parent)
        box = Box(element, parent, parent.depth + 1, len(self._blocks))
        box.link, box.styles, box.nesting = parent.link, parent.styles, parent.nesting
        box.heading = str(tag) if tag in HEADINGS else parent.heading
        style = "del" if is_struck(element) else EMPHASIS.get(str(tag))
        if style and style not in box.styles and "code" not in box.styles:
            box.styles += (style,)
        if tag == "a" and (href := element.get("href")) is not None:
            box.link = self._address(href, element)
        elif tag in NESTING and len(box.nesting) < MAX_NESTING:
            box.nesting += (element,)
        return box

    def _close(self, box: Box) -> None:
        self._add(box.element.get(AFTER), box)
        if box.element.tag in BREAKING:
            self._end_run()
        box.end = len(self._blocks) + bool(self._run)

    def _read_whole(self, box: Box) -> bool:
        """Reads an element whose inside follows other rules, and says whether this was one."""
        element = box.element
        if element.tag == "img":
            self._add_image(box)
        elif element.tag == "br":
            self._add_line_break(box)
        elif element.tag == "pre" or (element.tag == "table" and is_numbered_listing(element)):
            self._add_code(box)
        elif element.tag == "table" and (rows := data_rows(element, self._is_unread)):
            self._add_table(box, rows)
        else:
            return False
        return True

    def _add(self, text: str | None, box: Box) -> None:
        if text and (self._run or not text.isspace()):
            self._run.append(_Piece(text, box))

    def _add_line_break(self, box: Box) -> None:
        last = next((it for it in reversed(self._run) if it.markup or it.text.strip()), None)
        if last and last.markup == "<br>" and not box.heading:
            self._end_run()
        elif last:
            self._run.append(_Piece(" ", box, "" if box.heading else "<br>"))

    def _add_image(self, box: Box) -> None:
        image = box.element
        alt, source = squash(MARKUP_SIGNS.sub(" ", image.get("alt", ""))), image_address(image)
        sizes = [image.get(side, "") for side in ("width", "height")]
        is_icon = any(it.isdecimal() and len(it) < 3 and int(it) <= MAX_ICON_SIZE for it in sizes)
        if is_icon or "emoji" in image.get("class", ""):
            self._add("" if re.search(r"\w", alt) else alt, box)
        elif source and (address := self._address(source, image)):
            markup = f'<img src="{escape(address)}" alt="{escape(alt)}">'
            self._run.append(_Piece(" ", box, markup))

    def _add_code(self, box: Box) -> None:
        if text := code_text(box.element, self._is_unread):
            language = code_language(box.element)
            named = f' class="language-{language}"' if language else ""
            html = f"<pre><code{named}>{escape(text)}</code></pre>"
            self._blocks.append(Block("code", text, html, box))

    def _add_table(self, box: Box, rows: list[list[Element]]) -> None:
        read = {
            cell: read_blocks(self._document, cell, self._is_unread) for row in rows for cell in row
        }
        inner = [block for blocks in read.values() for block in blocks]
        for caption in box.element.iterchildren("caption"):
            if not self._is_unread(caption):
                for block in read_blocks(self._document, caption, self._is_unread):
                    self._blocks.append(Block("text", block.text, block.html, box))
        if text := squash(" ".join(block.text for block in inner)):
            html = table_html(rows, lambda cell: "<br>".join(map(_as_a_line, read[cell])))
            linked = sum(block.linked for block in inner)
            links = tuple(link for block in inner for link in block.links)
            self._blocks.append(Block("table", text, html, box, linked, 0, links))

    def _end_run(self) -> None:
        run, self._run = self._run, []
        while run and run[-1].markup in ("", "<br>") and run[-1].text.isspace():
            run.pop()
        text = squash("".join(piece.text for piece in run))
        shown = [it for it in run if it.text.strip()] if text else [it for it in run if it.markup]
        if not shown:
            return
        box = _common(shown[0].box, shown[-1].box)
        self._blocks.append(
            Block(
                "image" if not text else "heading" if box.heading else "text",
                text,
                _inline_html(run),
                box,
                linked=sum(len(squash(it.text)) for it in shown if it.box.link is not None),
                bold=sum(len(squash(it.text)) for it in shown if "strong" in it.box.styles),
                links=tuple(dict.fromkeys(it.box.link for it in shown if it.box.link is not None)),
            )
        )

    def _address(self, written: str, element: Element) -> str:
        """Absolute and safe inside Markdown's brackets. Empty for a script or a bare `#`."""
        address = self._document.absolute(written, element)
        scheme = re.match(r"[a-z][\w+.-]*:", re.sub(r"[\x00- ]", "", address).lower())
        if written.strip() in ("", "#") or (scheme and scheme[0] not in LINK_SCHEMES):
            return ""
        return UNSAFE_IN_A_LINK.sub(lambda it: "%" + it[0].encode().hex("%").upper(), address)


def _stands_apart(element: Element, last: _Piece, parent: Box) -> bool:
    """Whether two neighbours that only a style sheet keeps apart are two words."""
    previous = element.getprevious()
    if previous is None or previous.tail or "code" in parent.styles or not last.text[-1].isalnum():
        return False
    if element.tag in STANDING_APART or previous.tag in STANDING_APART:
        return element.tag not in ("sup", "sub")
    start = (element.text or "")[:2]
    is_a_word = len(start) > 1 and len(last.text) > 1 and not start[0].islower()
    return is_a_word and (start[0].isalnum() or start[0] in "$€£") and element.tag == "span"


def _common(one: Box, other: Box) -> Box:
    while one is not other:
        if one.depth < other.depth:
            one, other = other, one
        one = one.parent or other
    return one


def _inline_html(run: list[_Piece]) -> str:
    html = []
    for link, linked in groupby(run, lambda piece: piece.box.link):
        parts = []
        for styles, pieces in groupby(linked, lambda it: () if it.markup else it.box.styles):
            inner = "".join(it.markup or escape(it.text, quote=False) for it in pieces)
            for style in reversed(styles) if inner.strip() else ():
                inner = f"<{style}>{inner}</{style}>"
            parts.append(inner)
        inner = "".join(parts)
        html.append(f'<a href="{escape(link)}">{inner}</a>' if link and inner.strip() else inner)
    return SPACES.sub(" ", "".join(html)).strip()


def _as_a_line(block: Block) -> str:
    """A Markdown table's cell can hold no block of code."""
    if block.kind != "code":
        return block.html
    return "<br>".join(f"<code>{escape(it)}</code>" for it in block.text.split("\n") if it.strip())
