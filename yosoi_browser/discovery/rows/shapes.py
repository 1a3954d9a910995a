"""How each row of a list is made, and how most of them are."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from yosoi_browser.discovery.vocabulary.names import classes_of
from yosoi_browser.net.urls import is_hash_route
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.columns import cells_of
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.page.elements.text import NOT_TEXT, squash, text_of
from yosoi_browser.page.links import WEB_ADDRESS
from yosoi_browser.selectors.matching import beside_row, parts_of_row

T = TypeVar("T", bound=Hashable)
MAX_PARTS = 200
MAX_OF_A_KIND = 8
FEWEST_ROWS = 3


class Part(NamedTuple):
    """A kind of element that shows something."""

    tag: object
    name: str
    number: int
    """Among the row's others of the kind."""


class Destination(NamedTuple):
    """Where a link leads."""

    way: str
    """`down` into the site, `up` to a page that this one is under, or `away`."""
    section: str


@dataclass(frozen=True, eq=False)
class Shape:
    row: Element
    cells: tuple[str, ...]
    """The texts of its cells or its children, empty ones too."""
    parts: dict[Part, str]
    """In order, each with the text that it opens with."""
    classes: frozenset[str]
    destinations: frozenset[Destination]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))


class Usual:
    """What more than half of the rows have."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.parts = _most_have(shape.parts for shape in shapes)
        self.classes = _most_have(shape.classes for shape in shapes)
        self.destinations = _most_have(shape.destinations for shape in shapes)
        self.ways = _most_have({one.way for one in shape.destinations} for shape in shapes)
        self.numeric_cells = _most_have(map(_numeric_cells, shapes))
        self.width = Counter(len(shape.cells) for shape in shapes).most_common(1)[0][0]
        self.typical = [shape for shape in shapes if self.share_in(shape) == 1]
        self._known_parts = Counter(part for shape in self.typical for part in shape.parts)
        texts = (part for shape in self.typical for part, text in shape.parts.items() if text)
        self.first_text = next((part for part in texts if part in self.parts), None)

    def share_in(self, shape: Shape) -> float:
        """How many of the usual parts the row has."""
        return len(self.parts & shape.parts.keys()) / len(self.parts) if self.parts else 1

    def own_parts(self, shape: Shape) -> list[Part]:
        """Those that no typical row has."""
        return [part for part in shape.parts if part not in self._known_parts]


def shapes_of(document: Document, rows: Sequence[Element]) -> list[Shape]:
    others = set(rows)
    return [_shape_of(document, row, others) for row in rows]


def _shape_of(document: Document, row: Element, others: set[Element]) -> Shape:
    pieces, beside, rest = parts_of_row(row), beside_row(row), rest_of_row(row)
    if not others.isdisjoint(rest):  # it heads them
        beside, rest = [], []
    cells = [text_of(cell) for piece in pieces for cell in cells_of(piece)]
    if row.tag != "tr" and (len(cells) < 2 or _has_loose_text(row)):
        cells = [text_of(row)]
    parts, counts, anchors = dict[Part, str](), Counter[object](), [*row.iterancestors("a")]
    for piece in (*pieces, *beside):
        for element in _shown_in(piece):
            if element.tag == "a":
                anchors.append(element)
            kind = element.tag, _name_of(element)
            counts[kind] += 1
            if element is not row and counts[kind] <= MAX_OF_A_KIND and len(parts) < MAX_PARTS:
                text = squash(element.text or "")
                if text or len(element) or element.tag == "img":
                    parts[Part(*kind, counts[kind])] = text
    destinations = filter(None, (_destination(document, anchor) for anchor in anchors))
    texts = (*cells, *map(text_of, rest))
    return Shape(row, texts, parts, frozenset(classes_of(row)), frozenset(destinations))


def _most_have(sets: Iterable[Iterable[T]]) -> frozenset[T]:
    counts, total = Counter[T](), 0
    for members in sets:
        counts.update(set(members))
        total += 1
    return frozenset(member for member, count in counts.items() if count > total / 2)


def _numeric_cells(shape: Shape) -> list[int]:
    return [index for index, text in enumerate(shape.cells) if any(map(str.isdigit, text))]


def _has_loose_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _shown_in(element: Element) -> Iterator[Element]:
    waiting = [element]
    while waiting:
        yield (current := waiting.pop())
        waiting += [part for part in reversed(current) if not (part.tag in NOT_TEXT or hides(part))]


def _name_of(element: Element) -> str:
    """A cell's class may say what is in it, or which colour its row has."""
    return "" if element.tag == "td" else next(iter(classes_of(element)), "")


def _destination(document: Document, anchor: Element) -> Destination | None:
    href = anchor.get("href", "").strip()
    if not href or not WEB_ADDRESS.match(url := document.absolute(href, anchor)):
        return None
    here, there = urlsplit(document.url), urlsplit(url)
    path = there.fragment if is_hash_route(there.fragment) else there.path
    section = path.strip("#!/").rpartition("/")[0].partition("/")[0]
    if _site(there.netloc) != _site(here.netloc):
        return Destination("away", section)
    folder = there.path.rstrip("/") + "/"
    if here.path.startswith(folder) and here.path != folder and not (there.query or there.fragment):
        return Destination("up", "")
    return Destination("down", section)


def _site(host: str) -> list[str]:
    return host.split(".")[-2:]
