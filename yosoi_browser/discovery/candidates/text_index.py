"""One pass over a page, so that every element's text and place can be had at once."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from yosoi_browser.discovery.candidates.labels import LONGEST_LABEL
from yosoi_browser.discovery.values import fold, letters_of
from yosoi_browser.discovery.vocabulary.names import classes_of, names_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import AFTER, CHOSEN, hides, text_style
from yosoi_browser.page.elements.icons import icon_text
from yosoi_browser.page.elements.nested_rows import nested_rows
from yosoi_browser.page.elements.text import (
    BLOCKS,
    HEADINGS,
    MAY_BE_REWRITTEN,
    NOT_TEXT,
    is_cell,
    opening_text,
    rewritten,
    shown_tail,
    squash,
)
from yosoi_browser.selectors.matching import beside_row, parts_of_row

TITLE_SEPARATOR = re.compile(r"[|•·»]|::| [-–—/:] | \[(?=[^\[\]]+\]$)")
UNNAMED_TAGS = ("tr", "li", "body", "html")  # their classes often say what is in them
HOME = ("/", "#/", "/#/")


@dataclass(slots=True)
class Extent:
    """Where an element starts and ends, counted in several ways."""

    first_piece: int
    position: int
    """How many text nodes come before it."""
    kind: int
    """The same for elements with the same tags and classes all the way up, on any page."""
    pieces: list[str]
    """What is hidden has a list of its own, and so is no part of the text around it."""
    last_piece: int = 0
    text_nodes: int = 0
    length: int = 0
    link_length: int = 0
    blocks: int = 0
    """How many block elements inside it hold text."""
    breaks: int = 0


class TextIndex:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.extents: dict[Element, Extent] = {}
        self.short_texts: list[tuple[int, str, Element]] = []
        """Text nodes that could be labels: the position, the text and an element beside it."""
        self.rows: frozenset[object] = frozenset()
        self._texts: dict[Element, str] = {}
        self._position = 0
        self._walk()

    def text(self, element: Element) -> str:
        if (text := self._texts.get(element)) is None:
            extent = self.extents[element]
            text = squash("".join(extent.pieces[extent.first_piece : extent.last_piece]))
            self._texts[element] = text
        return text

    def inside(self, scope: Element | None) -> list[Element]:
        if scope is None:
            return list(self.extents)
        parts = [*parts_of_row(scope), *self.beside(scope)]
        nested = {e for row in nested_rows(scope) for e in (*row.iter(), *row.iterancestors())}
        nested.discard(scope)
        return [e for part in parts for e in part.iter() if e in self.extents and e not in nested]

    def beside(self, row: Element) -> list[Element]:
        """Siblings that are themselves among the `rows` in hand are no part of another."""
        parts = [part for part in beside_row(row) if part in self.extents]
        return parts if self.rows.isdisjoint(parts) else [it for it in parts if it.tag != row.tag]

    def text_nodes_of_row(self, row: Element) -> int:
        return sum(self.extents[part].text_nodes for part in (row, *self.beside(row)))

    def wrappers(self, element: Element, scope: Element | None = None) -> list[Element]:
        """`element`, then the ancestors that hold no other text."""
        chain, length = [element], self.extents[element].length
        for above in element.iterancestors():
            if hides(chain[-1]):
                break
            if chain[-1] is scope or self.extents[above].length != length or not length:
                break
            if above.tag in ("body", "head"):
                break
            chain.append(above)
        return chain

    @cached_property
    def page_titles(self) -> list[tuple[str, list[str]]]:
        """The letters of what the page calls itself in its head: in all, and segment by segment."""
        path = "(//title)[1]/text() | //meta[@property='og:title' or @name='og:title']/@content"
        titles = [squash(str(text)) for text in self.document.root.xpath(path)]
        return [(letters_of(t), [letters_of(s) for s in TITLE_SEPARATOR.split(t)]) for t in titles]

    def is_headlined(self, name: str) -> bool:
        """Whether a heading or the page's title says much the same as `name`."""
        letters = letters_of(name[:200])
        pieces = [letters[at : at + 4] for at in range(max(1, len(letters) - 3))]
        if 2 * sum(piece in self._headlines for piece in pieces) >= len(pieces):
            return True
        lesser = (e for e in self.document.root.iter("h2") if e in self.extents)
        return any(letters_of(self.text(heading)) == letters for heading in lesser)

    @cached_property
    def _headlines(self) -> str:
        headings = [e for e in self.document.root.iter("h1") if e in self.extents]
        return " ".join(
            [
                *(whole for whole, _ in self.page_titles),
                *(letters_of(self.text(e)) for e in headings),
            ]
        )

    @cached_property
    def font_sizes(self) -> tuple[int, int]:
        """That of most of the text, and the largest. Zeros if the appearance is not known."""
        lengths: Counter[int] = Counter()
        for element in self.extents if self.document.has_appearance else ():
            if style := text_style(element):
                length = 0 if element.tag in HEADINGS else len((element.text or "").strip())
                lengths[style.size] += length or 1
        return max(lengths, key=lengths.__getitem__, default=0), max(lengths, default=0)

    @cached_property
    def has_one_h1(self) -> bool:
        """Besides one that names the site."""
        headings = (self.text(h1) for h1 in self.document.root.iter("h1") if h1 in self.extents)
        return sum(1 for text in headings if text and fold(text) not in self.site_names) == 1

    @cached_property
    def site_names(self) -> frozenset[str]:
        path = "//meta[@property='og:site_name' or @name='application-name']/@content"
        host = self.document.url.partition("//")[2].partition("/")[0].removeprefix("www.")
        homes = [a for a in self.document.root.iter("a") if a in self.extents and _leads_home(a)]
        names = [*map(str, self.document.root.xpath(path)), *map(self.text, homes)]
        names += [host, host.partition(".")[0]]
        return frozenset(map(fold, names))

    @cached_property
    def addresses(self) -> str:
        """The page's URL and its canonical one, folded."""
        path = "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
        urls = [self.document.url, *map(str, self.document.root.xpath(path))]
        return unquote(
            " ".join(url.partition("//")[2].partition("/")[2] for url in urls)
        ).casefold()

    def _walk(self) -> None:
        open_extents = [Extent(0, 0, 0, [])]
        walk = etree.iterwalk(self.document.root, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if event == "start":
                if tag in NOT_TEXT:
                    walk.skip_subtree()
                    continue
                is_apart = _is_left_out(element)
                if tag in MAY_BE_REWRITTEN and tag != "select" and not is_apart:
                    text = rewritten(element)
                    self._add_after(text, open_extents[-1])
                    is_apart = text is not None
                pieces = [] if is_apart else open_extents[-1].pieces
                pieces.append(" " if tag in BLOCKS else "")
                kind = (
                    open_extents[-1].kind,
                    tag,
                    () if tag in UNNAMED_TAGS else classes_of(element)[:1],
                )
                self.extents[element] = Extent(len(pieces), self._position, hash(kind), pieces)
                open_extents.append(self.extents[element])
                self._add(opening_text(element), open_extents[-1], element)
                continue
            if tag not in NOT_TEXT:
                self._add_after(element.get(AFTER), open_extents[-1])
                if len(element) and not open_extents[-1].length and is_cell(element):
                    self._add(icon_text(element), open_extents[-1], element)
                self._close(tag, open_extents.pop(), open_extents[-1])
            self._add(element.tail and shown_tail(element), open_extents[-1], element)

    def _add(self, text: str | None, extent: Extent, owner: Element) -> None:
        if text:
            extent.pieces.append(text)
            if length := len(" ".join(text.split())):
                extent.length += length
                if length <= LONGEST_LABEL:
                    self.short_texts.append((self._position, text, owner))
                self._position += 1

    def _add_after(self, text: str | None, extent: Extent) -> None:
        """It goes on from the last text node, and is none of its own."""
        if text:
            extent.pieces.append(text)
            extent.length += len(text.strip())

    def _close(self, tag: object, extent: Extent, outer: Extent) -> None:
        extent.last_piece = len(extent.pieces)
        extent.text_nodes = self._position - extent.position
        if tag == "a":
            extent.link_length = extent.length
        outer.pieces.append(" " if tag in BLOCKS else "")
        if extent.pieces is not outer.pieces:
            return
        outer.length += extent.length
        outer.link_length += extent.link_length
        outer.blocks += extent.blocks or (tag in BLOCKS and extent.length > 0)
        outer.breaks += extent.breaks + (tag == "br" and outer.length > 0)


def _leads_home(link: Element) -> bool:
    names = (names_of(it) for it in islice((link, *link.iterancestors()), 2))
    return link.get("href") in HOME or any("logo" in its.split() for its in names)


def _is_left_out(element: Element) -> bool:
    """Of the text around it: something hidden, or an option that is not the chosen one."""
    if element.tag == "option" and element.get("selected") is None:
        return any(above.get(CHOSEN) is not None for above in element.iterancestors("select"))
    return hides(element)


def text_index_of(document: Document) -> TextIndex:
    return document.derived(TextIndex)
