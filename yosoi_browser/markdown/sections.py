"""A page by its headings: their anchors, the section that one names, and a table of contents."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from urllib.parse import quote, unquote

from yosoi_browser.markdown.blocks import Block
from yosoi_browser.markdown.documents import kept_blocks
from yosoi_browser.markdown.writing import write_markdown
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import HEADINGS

MOST_PARTS_OF_A_HEADING = 20
LEVELS_OF_WRAPPERS = 3
FEWEST_LEVELS = 2
LONGEST_CONTENTS = 5000
# Forges put this before an author's anchors, and a script finds them without it.
AUTHORS_PREFIX = "user-content-"


def anchor_of(heading: Block) -> str:
    """The fragment that leads to it, as in a URL. Empty if it has none."""
    names = (element.get("id") or element.get("name") for element in _named_places(heading))
    return quote(next(filter(None, names), ""), safe="/:@!$&'*+,;=")


def section_markdown(document: Document, anchor: str) -> str | None:
    """What the anchor names: a heading's section, a term with its definition, or an element.

    None if the page has no such place.
    """
    path = "//*[@id=$name or @id=$prefixed] | //a[@name=$name]"
    name = unquote(anchor)
    targets = document.root.xpath(path, name=name, prefixed=AUTHORS_PREFIX + name)
    if not targets:
        return None
    target = targets[0]
    order = {element: number for number, element in enumerate(document.root.iter())}
    blocks = kept_blocks(document, whole_page=True)
    start = order[_start_of(target)]
    onward = [block for block in blocks if order[block.box.element] >= start]
    inside = set(_parts_of(target))
    own = [*takewhile(lambda block: block.box.element in inside, onward)]
    if len(own) > 1 or not onward:
        return write_markdown(own) or None
    first, main = onward[0], set(kept_blocks(document))
    rest = [block for block in onward[1:] if block in main or first not in main]
    level = first.box.heading or 6
    section = takewhile(lambda block: not 0 < block.box.heading <= level, rest)
    return write_markdown([first, *section])


def table_of_contents(blocks: Sequence[Block]) -> str:
    """The headings with their anchors, to as many levels as stay short."""
    headings = [block for block in blocks if block.kind == "heading"]
    levels = sorted({heading.box.heading for heading in headings})
    lines: list[str] = []
    for count in range(max(len(levels), FEWEST_LEVELS), FEWEST_LEVELS - 1, -1):
        lines = [
            "  " * levels.index(heading.box.heading) + _entry(heading)
            for heading in headings
            if heading.box.heading in levels[:count]
        ]
        if sum(map(len, lines)) <= LONGEST_CONTENTS:
            break
    text = "\n".join(lines)
    if len(text) > LONGEST_CONTENTS:
        return text[:LONGEST_CONTENTS].rpartition("\n")[0] + "\n- …"
    return text


def _entry(heading: Block) -> str:
    anchor = anchor_of(heading)
    return f"- {heading.text} (#{anchor})" if anchor else f"- {heading.text}"


def _named_places(heading: Block) -> Iterator[Element]:
    box = next(box for box in heading.box.lineage() if not (box.parent and box.parent.heading))
    yield from islice(box.element.iter(), MOST_PARTS_OF_A_HEADING)
    for outer in islice(box.lineage(), 1, 1 + LEVELS_OF_WRAPPERS):
        if outer.first == box.first and outer.element.tag in ("section", "div", "header", "a"):
            yield outer.element
    previous = box.element.getprevious()
    if previous is not None and not len(previous) and not previous.text:
        yield previous


def _start_of(target: Element) -> Element:
    """An anchor inside a heading or a paragraph stands for that."""
    return next(target.iterancestors(*HEADINGS, "p", "dt", "table", "pre"), target)


def _parts_of(target: Element) -> Iterator[Element]:
    yield from target.iter()
    if target.tag == "dt":
        for sibling in target.itersiblings():
            yield from sibling.iter()
            if sibling.tag == "dd":
                break
