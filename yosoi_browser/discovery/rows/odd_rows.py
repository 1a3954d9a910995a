"""The matches of a root that are no records, told by how they differ from their siblings.

To differ is not enough: a product that is sold out lacks half of what the others have. So each
kind of odd row also has a mark of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from yosoi_browser.discovery.candidates.labels import LONGEST_LABEL, label_key
from yosoi_browser.discovery.rows.headings import groups_of
from yosoi_browser.discovery.rows.shapes import FEWEST_ROWS, Shape, Usual, shapes_of
from yosoi_browser.discovery.rows.totals import totals_among
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.discovery.vocabulary.words import word_pattern
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.columns import cells_of, head_of
from yosoi_browser.page.elements.text import text_of

SIGNS_OF_A_HEAD = 2
LONGEST_BADGE = 30


def odd_rows(
    document: Document, rows: Sequence[Element], names: Collection[str] = ()
) -> dict[Element, str]:
    """Each with what it is instead. `names` are those of the fields that are read in the rows."""
    if len(rows) < FEWEST_ROWS:
        return {}
    shapes = shapes_of(document, rows)
    odd = dict.fromkeys(_copies(shapes), "a second copy")
    shapes = [shape for shape in shapes if shape not in odd]
    usual = Usual(shapes)
    odd |= dict.fromkeys(_heads(shapes, usual, names), "column headings")
    odd |= dict.fromkeys(totals_among(shapes, usual), "a total")
    for shape in shapes:
        if _is_an_advertisement(shape, usual):
            odd.setdefault(shape, "an advertisement")
        elif _is_of_another_make(shape, usual):
            odd.setdefault(shape, "unlike the other rows")
    return {shape.row: kind for shape, kind in odd.items()}


def _copies(shapes: list[Shape]) -> list[Shape]:
    """Of a second layout, or of a strip that shows some of the rows again. Under headings of their
    own, equal rows are of two groups, as on two days of a timetable."""
    copies = _second_layout(shapes) or _shown_again(shapes)
    return [] if copies and groups_of([shape.row for shape in shapes]) else copies


def _second_layout(shapes: list[Shape]) -> list[Shape]:
    """The half that says less. It follows the other, or each row follows its twin."""
    half = len(shapes) // 2
    for first, second in ((shapes[:half], shapes[half:]), (shapes[::2], shapes[1::2])):
        is_apart = first[-1].row.getparent() is not second[0].row.getparent()
        if len(first) == len(second) and (is_apart or first[0].classes != second[0].classes):
            fuller, copy = sorted((first, second), key=_length, reverse=True)
            if all(map(_repeats, copy, fuller)):
                return copy
    return []


def _shown_again(shapes: list[Shape]) -> list[Shape]:
    by_holder = defaultdict(list)
    for shape in shapes:
        by_holder[shape.row.getparent()].append(shape)
    longest = max(by_holder.values(), key=len)
    by_link = {link: shape for shape in longest if (link := _first_link(shape))}

    def is_among_them(shape: Shape) -> bool:
        original = by_link.get(_first_link(shape))
        return original is not None and _repeats(shape, original)

    strips = (some for some in by_holder.values() if some is not longest and len(some) > 1)
    return [shape for strip in strips if all(map(is_among_them, strip)) for shape in strip]


def _length(shapes: list[Shape]) -> int:
    return sum(len(shape.text) for shape in shapes)


def _first_link(shape: Shape) -> str:
    return next((anchor.get("href", "") for anchor in shape.row.iter("a")), "")


def _repeats(copy: Shape, original: Shape) -> bool:
    links = {anchor.get("href") for anchor in copy.row.iter("a")}
    has_its_links = links <= {anchor.get("href") for anchor in original.row.iter("a")}
    return has_its_links and set(copy.text.split()) <= set(original.text.split())


def _heads(shapes: list[Shape], usual: Usual, names: Collection[str]) -> Iterator[Shape]:
    """The row that names the columns, wherever it is repeated."""
    if usual.width < 2:
        return
    head = head_of(shapes[1].row)
    if head is not None and head is not shapes[0].row:
        headings = tuple(map(text_of, cells_of(head)))
    elif _signs_of_a_head(shapes[0], shapes[1:], usual, names) >= SIGNS_OF_A_HEAD:
        headings = shapes[0].cells
    else:
        return
    yield from (shape for shape in shapes if shape.cells == headings)


def _signs_of_a_head(
    first: Shape, others: list[Shape], usual: Usual, names: Collection[str]
) -> int:
    filled = {index: text for index, text in enumerate(first.cells) if text}
    if len(filled) < 2 or any(len(text) > LONGEST_LABEL for text in filled.values()):
        return 0
    above_numbers = [filled[index] for index in usual.numeric_cells & filled.keys()]
    if any(character.isdigit() for text in above_numbers for character in text):
        return 0
    elsewhere = {text for shape in others if shape.cells != first.cells for text in shape.cells}
    keys = set(map(label_key, names))
    signs = [
        *(label_key(text) in keys for text in filled.values()),
        len(usual.own_parts(first)) >= len(filled),
        bool(usual.ways) and not first.destinations,
    ]
    if not (usual.destinations & first.destinations):
        signs += [text not in elsewhere for text in above_numbers]
    return sum(signs)


def _is_an_advertisement(shape: Shape, usual: Usual) -> bool:
    """It leads elsewhere than the rows do, and is set apart from them. One of the list's own items
    that has been paid for is still an item."""
    if not (usual.destinations and shape.destinations) or usual.destinations & shape.destinations:
        return False
    sections = {one.section for one in usual.destinations if one.section}
    if any(one.section in sections for one in shape.destinations):
        return False  # a site may have a host for each country
    badges = [
        text
        for part, text in shape.parts.items()
        if part not in usual.parts and 0 < len(text) <= LONGEST_BADGE
    ]
    relations = (anchor.get("rel", "") for anchor in shape.row.iter("a"))
    said = " | ".join([*badges, names_of(shape.row), *relations]).casefold()
    if word_pattern("advertisements").search(said):
        return True
    leads_away = all(one.way == "away" for one in shape.destinations)
    has_no_numbers = bool(usual.numeric_cells) and not any(map(str.isdigit, shape.text))
    return leads_away and bool(badges) and has_no_numbers


def _is_of_another_make(shape: Shape, usual: Usual) -> bool:
    """A heading, a notice or a way back: it lacks much of what the rows have, and what leads a
    row, and has something else in its place."""
    if shape.row.tag == "tr" and len(shape.cells) == 1 < usual.width:
        return True  # it spans the table
    ways = {one.way for one in shape.destinations}
    if ways == {"up"} and usual.ways == {"down"}:
        return True
    leads = (
        usual.ways & ways if usual.ways else usual.first_text and shape.parts.get(usual.first_text)
    )
    if leads or usual.share_in(shape) > 1 / 2:
        return False
    return bool(usual.own_parts(shape) or shape.classes - usual.classes)
