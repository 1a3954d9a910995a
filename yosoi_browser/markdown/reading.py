"""What a reader sees in an element, as blocks."""

import re
from collections.abc import Callable, Sequence

from lxml import etree

from yosoi_browser.markdown.blocks import Block, Box
from yosoi_browser.markdown.code_blocks import (
    code_language,
    code_text,
    is_numbered_listing,
    is_signature,
)
from yosoi_browser.markdown.inline import Span
from yosoi_browser.markdown.tables import data_grid, shown_rows, table_rows
from yosoi_browser.markdown.visibility import is_line, is_spoken
from yosoi_browser.page.dom import FRAME_TAG, Document, Element
from yosoi_browser.page.elements.appearance import AFTER, is_struck
from yosoi_browser.page.elements.formulas import math_in, tex_of
from yosoi_browser.page.elements.grids import Grid
from yosoi_browser.page.elements.icons import icon_text, is_ligature, is_small_picture, sign_of_icon
from yosoi_browser.page.elements.images import image_address
from yosoi_browser.page.elements.raised import RAISED_SIGNS, is_footnote_mark
from yosoi_browser.page.elements.text import (
    BLOCKS,
    HEADINGS,
    MAY_BE_REWRITTEN,
    opening_text,
    raw_text_of,
    rewritten,
    shown_tail,
    squash,
    text_of,
)

BREAKING = BLOCKS - {"br", "button"} | {"body", "center", "hgroup", "menu", "noscript", FRAME_TAG}
EMPHASIS = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "em"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
}
STANDING_APART = frozenset({"a", "button", "label", "time"})
LINK_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
UNSAFE_IN_A_LINK = re.compile(r"[\s()<>\\\"|`]")
MARKUP_SIGNS = re.compile(r"[][<>*`\\]")
UNSEEN_SIGNS = re.compile("[\u200b\ufeff\xad]")
MAX_NESTING = 8
BREAK = Span(" ", "break")


def read_blocks(
    document: Document, root: Element, is_unread: Callable[[Element], bool]
) -> list[Block]:
    """`root` itself is read even if it is hidden."""
    return _BlockReader(document, is_unread).read(root)


class _BlockReader:
    def __init__(self, document: Document, is_unread: Callable[[Element], bool]) -> None:
        self._document, self._is_unread = document, is_unread
        self._blocks: list[Block] = []
        self._run: list[tuple[Span, Box]] = []
        self._has_broken = False
        """Whether the run ends in a `<br>`, so that another would end the paragraph."""

    def read(self, root: Element) -> list[Block]:
        top = box = Box(root, None, 0, 0)
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                if element is not root and self._is_unread(element):
                    walk.skip_subtree()
                    continue
                box = self._open(element, box)
                if self._read_whole(box, is_alone=element is root):
                    walk.skip_subtree()
                else:
                    self._add(opening_text(element), box)
                continue
            if box.element is element and box.parent:
                self._close(box)
                box = box.parent
            if element is not root:
                self._add(shown_tail(element), box)
        self._end_run()
        top.end = len(self._blocks)
        return self._blocks

    def _open(self, element: Element, parent: Box) -> Box:
        tag = str(element.tag)
        if tag in BREAKING:
            self._end_run()
        elif self._run and is_line(element):
            self._run.append((BREAK, parent))
        elif self._run and _stands_apart(element, self._run[-1][0], parent):
            self._add(" ", parent)
        box = Box(element, parent, parent.depth + 1, len(self._blocks))
        box.link, box.styles, box.nesting = parent.link, parent.styles, parent.nesting
        box.heading = int(tag[1]) if tag in HEADINGS else parent.heading
        if style := "del" if is_struck(element) else EMPHASIS.get(tag):
            box.styles |= {style}
        if tag == "a" and (href := element.get("href")) is not None:
            box.link = self._address(href, element)
        elif tag in ("li", "blockquote") and len(box.nesting) < MAX_NESTING:
            box.nesting += (element,)
        return box

    def _close(self, box: Box) -> None:
        self._add(box.element.get(AFTER, ""), box)
        if box.element.tag in BREAKING:
            self._end_run()
        elif self._run and is_line(box.element):
            self._run.append((BREAK, box))
        box.end = len(self._blocks) + bool(self._run)

    def _read_whole(self, box: Box, *, is_alone: bool) -> bool:
        """Reads an element whose inside follows other rules, and says whether this was one."""
        element, tag = box.element, box.element.tag
        if _is_icon(element):
            self._add_icon(box)
        elif tag == "img":
            self._add_picture(box)
        elif tag == "br":
            self._add_line_break(box)
        elif tag == "pre" or (tag == "table" and is_numbered_listing(element)):
            self._add_code(box)
        elif tag == "table" and (grid := data_grid(element)):
            self._add_table(box, grid)
        elif tag == "dt" and is_signature(element):
            box.styles |= {"code"}
            self._add(code_text(element, self._is_unread), box)
        else:
            return tag in MAY_BE_REWRITTEN and self._add_rewritten(box, is_alone)
        return True

    def _add(self, text: str, box: Box) -> None:
        if not text.isascii():
            text = UNSEEN_SIGNS.sub("", text)
        if text and not text.isspace():
            self._add_span(Span(text, "text", box.styles, box.link), box)
        elif text and self._run:
            self._run.append((Span(" ", "text", box.styles, box.link), box))

    def _add_span(self, span: Span, box: Box) -> None:
        self._run.append((span, box))
        self._has_broken = False

    def _add_rewritten(self, box: Box, is_alone: bool) -> bool:
        element = box.element
        if (math := math_in(element)) is not None:
            if tex := tex_of(math):
                self._add_span(Span(tex, "formula"), box)
        elif is_footnote_mark(element):
            for link in element.iterfind(".//a[@href]"):
                box.link = self._address(link.get("href", ""), link)
            mark = squash(raw_text_of(element))
            number = mark.strip("[]")
            self._add(number.translate(RAISED_SIGNS) if number.isdecimal() else mark, box)
        elif (text := rewritten(element, is_alone)) is not None:
            self._add(text, box)
        else:
            return False
        return True

    def _add_line_break(self, box: Box) -> None:
        if self._has_broken and not box.heading:
            self._end_run()
        elif self._run:
            self._run.append((BREAK, box))
            self._has_broken = True

    def _add_icon(self, box: Box) -> None:
        """Outside a control it stands for its name, and at an item's start also for a tick."""
        icon = box.element
        opens_an_item = not self._run and bool(box.nesting) and box.nesting[-1].tag == "li"
        if icon.tag == "input":
            if opens_an_item and icon.get("type") == "checkbox":
                self._add_span(Span(" " if icon.get("checked") is None else "x", "checkbox"), box)
        elif icon.tag == "img" and not re.search(r"\w", icon.get("alt", "")):
            self._add(icon.get("alt", ""), box)  # an emoji
        elif box.link is None and next(icon.iterancestors("button"), None) is None:
            name = icon_text(icon)
            if name and (opens_an_item or name != sign_of_icon(icon)):
                self._add_span(Span(f" {name} "), box)

    def _add_picture(self, box: Box) -> None:
        image = box.element
        alt, source = squash(MARKUP_SIGNS.sub(" ", image.get("alt", ""))), image_address(image)
        if source and (address := self._address(source, image)):
            self._add_span(Span(alt, "picture", link=box.link, source=address), box)

    def _add_code(self, box: Box) -> None:
        if text := code_text(box.element, self._is_unread):
            self._blocks.append(Block("code", text, box, language=code_language(box.element)))

    def _add_table(self, box: Box, grid: Grid) -> None:
        for caption in box.element.iterchildren("caption"):
            if not self._is_unread(caption):
                for block in read_blocks(self._document, caption, self._is_unread):
                    self._blocks.append(Block("text", block.text, box, _as_spans(block)))
        rows = shown_rows(grid, self._is_unread)
        cells = dict.fromkeys(cell for row in rows for cell in grid.rows[row])
        read = {cell: self._read_cell(cell) for cell in cells}
        spans = [span for cell in read.values() for span in (*cell, BREAK)]
        if _text_of(spans):
            self._blocks.append(table := _block_of(spans, box))
            table.kind, table.spans, table.rows = "table", (), table_rows(grid, rows, read)

    def _read_cell(self, cell: Element) -> list[Span]:
        """One that shows no text has what a screen reader is told, or the name of its icon."""
        if self._is_unread(cell) and not is_spoken(cell):
            return []
        blocks = read_blocks(self._document, cell, self._is_unread)
        if not any(block.text for block in blocks):
            spoken = " ".join(text_of(part) for part in cell.iter() if is_spoken(part))
            if name := squash(spoken) or icon_text(cell):
                return [Span(name)]
        return [span for block in blocks for span in (BREAK, *_as_spans(block))][1:]

    def _end_run(self) -> None:
        run, self._run, self._has_broken = self._run, [], False
        while run and run[-1][0].kind != "picture" and run[-1][0].text.isspace():
            run.pop()
        written = [box for span, box in run if _text_of([span])]
        if shown := written or [box for span, box in run if span.kind == "picture"]:
            self._blocks.append(_block_of([span for span, _ in run], _common(shown[0], shown[-1])))

    def _address(self, written: str, element: Element) -> str:
        """Absolute and safe inside Markdown's brackets. Empty for a script or a bare `#`."""
        address = self._document.absolute(written, element)
        scheme = re.match(r"[a-z][\w+.-]*:", re.sub(r"[\x00- ]", "", address).lower())
        if written.strip() in ("", "#") or (scheme and scheme[0] not in LINK_SCHEMES):
            return ""
        return UNSAFE_IN_A_LINK.sub(lambda sign: "%" + sign[0].encode().hex("%").upper(), address)


def _block_of(spans: list[Span], box: Box) -> Block:
    text = _text_of(spans)
    linked = [span for span in spans if span.link is not None]
    return Block(
        ("heading" if box.heading else "text") if text else "image",
        text,
        box,
        spans,
        linked=len(_text_of(linked)),
        bold=len(_text_of([span for span in spans if "strong" in span.styles])),
        links=tuple(dict.fromkeys(span.link or "" for span in linked)),
    )


def _text_of(spans: Sequence[Span]) -> str:
    texts = (" " if span.kind in ("picture", "checkbox") else span.text for span in spans)
    return " ".join("".join(texts).split())


def _as_spans(block: Block) -> list[Span]:
    """For a table's cell, which can hold no block of code and no list."""
    if block.kind != "code":
        return [span for span in block.spans if span.kind != "checkbox"]
    lines = (Span(line, styles=frozenset({"code"})) for line in block.text.split("\n"))
    return [span for line in lines for span in (line, BREAK)]


def _is_icon(element: Element) -> bool:
    if element.tag == "img":
        return is_small_picture(element) or "emoji" in element.get("class", "")
    if element.tag in ("i", "span"):
        is_empty = not len(element) and not opening_text(element) and element.get(AFTER) is None
        return is_empty or is_ligature(element)
    return element.tag in ("svg", "input")


def _stands_apart(element: Element, last: Span, parent: Box) -> bool:
    """Whether two neighbours that only a style sheet keeps apart are two words."""
    previous = element.getprevious()
    if previous is None or previous.tail or "code" in parent.styles or not last.text[-1:].isalnum():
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
