"""Paths to an element: from a named ancestor, by counting, or from its label."""

import re
from collections.abc import Iterator
from dataclasses import replace

from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, HAS_LETTER, Label, label_key
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.rows.headings import FROM_A_ROW
from yosoi_browser.discovery.synthesis.steps import (
    ANCHOR_QUALITY,
    BY_ROLE_ATTRIBUTE,
    BY_STYLING,
    Locator,
    steps_for,
    tag_of,
)
from yosoi_browser.discovery.values import fold
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.grids import grid_of
from yosoi_browser.page.elements.text import short_text_of
from yosoi_browser.selectors.dialects.css import TRANSLATOR

BY_KNOWN_LABEL = 3.4
BY_CLEAR_LABEL = 3.2
BY_TEXT_BEFORE = 1.7
BY_CAPTION = 2.0
LONGEST_CAPTION = 24
BY_POSITION = 1.2
BY_GRID = 1.6
CELL, REST = "cell-under", "rest-of-row()"
ENDING = re.compile(r"/(?:@[\w:-]+|text\(\).*)$")
MAX_ANCHORS = 3
VAGUE_TAGS = ("div", "span", "b", "strong", "i", "em", "font", "td", "dd", "small")
LABEL = frozenset({"label"})
POSITION = frozenset({"position"})
literal = TRANSLATOR.xpath_literal


def by_names(
    question: Question, element: Element, told: str = "", within: Element | None = None
) -> Iterator[Locator]:
    """By its own names, then by those of its ancestors. For the members of a list, `within` is
    the ancestor that holds them all."""
    own = steps_for(question, element, told)
    yield from own
    path = [own[0] if own[0].quality >= BY_STYLING else own[-1]]
    anchors, reached = 0, within is None
    for above in () if question.is_row(element) else element.iterancestors():
        if question.is_row(above) or anchors == MAX_ANCHORS or above.tag == "html":
            break
        steps = steps_for(question, above, told)
        reached = reached or above is within
        anchor = max(steps, key=lambda step: step.quality)
        if _is_most_of_the_page(question, above) and not question.concept.hints.search(
            anchor.css or ""
        ):
            # `#root` narrows nothing down.
            anchor = replace(
                anchor,
                quality=min(anchor.quality, ANCHOR_QUALITY + 0.4 * reached * (within is not None)),
            )
        if anchor.quality >= (BY_STYLING if len(path) < 3 else ANCHOR_QUALITY):
            anchors += reached and anchor.quality >= ANCHOR_QUALITY
            for step in dict.fromkeys((path[-1], own[-1])):
                yield _joined([anchor, step], " ", "//", cost=0.15 * min(len(path), 6))
            depth = sum(step.css != "tbody" for step in path)  # every table has one
            if depth <= 4:
                yield _joined([anchor, *path], " > ", "/", cost=0.3 * depth - 0.2)
        path.insert(0, steps[-1])


def _joined(steps: list[Locator], css: str, xpath: str, *, cost: float) -> Locator:
    anchor, last = steps[0], steps[-1]
    # `div.buy > span` finds some other span once this one is gone.
    cost += 0.45 * (last.css in VAGUE_TAGS)
    borrowed = anchor.quality + min(last.quality, 1) * 0.3 - cost
    if last.quality > ANCHOR_QUALITY and anchor.quality <= BY_ROLE_ATTRIBUTE:
        borrowed = 0  # a good name needs no ancestor, unless that one is named for the field
    return Locator(
        css.join(step.css or "" for step in steps),
        xpath.join(step.xpath for step in steps),
        max(last.quality - 0.1, borrowed),
        anchor.evidence | last.evidence,
    )


def _is_most_of_the_page(question: Question, element: Element) -> bool:
    extent, page = (
        question.text_index.extents[element],
        question.text_index.extents[question.document.root],
    )
    return extent.length > 0.7 * page.length and extent.text_nodes > 12


def by_position(question: Question, element: Element, told: str = "") -> Iterator[Locator]:
    """Counted down from each named ancestor, for an element that nothing else singles out."""
    css: list[str] = []
    xpath: list[str] = []
    cost = 0.0
    for current in (element, *element.iterancestors()):
        steps, tag = steps_for(question, current, told), tag_of(current)
        at_the_top = question.is_row(current) or tag in ("body", "html")
        if css and (at_the_top or steps[0].quality >= ANCHOR_QUALITY):
            top = steps[-1] if at_the_top else steps[0]
            quality = BY_POSITION - cost - 0.8 * (tag in ("body", "html"))
            yield Locator(
                " > ".join([top.css or "", *css]), "/".join([top.xpath, *xpath]), quality, POSITION
            )
        if at_the_top:
            return
        before = sum(1 for _ in current.itersiblings(tag, preceding=True))
        alone = not before and next(current.itersiblings(tag), None) is None
        nth = "nth-child" if tag == "*" else "nth-of-type"
        cost += 0.2 if before else 0.05
        css.insert(0, tag if alone else f"{tag}:{nth}({before + 1})")
        xpath.insert(0, tag if alone else f"{tag}[{before + 1}]")


def by_label(
    question: Question, label: Label, target: Element | None, *, every: bool = False
) -> Iterator[Locator]:
    """From the label to `target`, or to the text node after it. `every` is for a list's members."""
    if label.place == "for" and label.element is not None and target is not None:
        text = literal(" ".join("".join(map(str, label.element.itertext())).split()))
        control = f"{tag_of(target)}[@id=//label[normalize-space()={text}]/@for]"
        yield Locator(None, control, BY_CLEAR_LABEL, LABEL)
        return
    quality, down = (
        _label_quality(question, label),
        _down(question, label.holder, target, every=every),
    )
    if quality is None or down is None:
        return
    source = "text()" if label.element is None else tag_of(label.element)
    for looseness, test in enumerate(_tests(question, label)):
        quality -= 0.3 * looseness
        if label.place == "column":
            if label.holder is not None and question.scope is None:
                yield Locator(None, _column(test, label.holder) + down, quality - 0.4, LABEL)
            elif not looseness and (path := _under_its_heading(label.holder)):
                yield Locator(None, path + down, quality - 0.4, LABEL)
            continue
        path = f"{source}[{test}]/following-sibling::{_hop(label)}{down}"
        yield Locator(None, path, quality, LABEL)
        for anchor in _anchors_above(question, label):
            yield Locator(None, f"{anchor.xpath}//{path}", quality - 0.2, LABEL)


def by_caption(question: Question, element: Element) -> Iterator[Locator]:
    """From a label that follows the value, as in a row of figures with a word under each."""
    caption = element.getnext()
    if caption is None or caption.getnext() is not None or element.getprevious() is not None:
        return
    text = short_text_of(caption, LONGEST_CAPTION) or ""
    in_other_rows = sum(fold(text) in texts for texts in question.texts_elsewhere)
    is_usual = question.scope is not None and 2 * in_other_rows > len(question.others)
    is_fixed = is_usual or label_key(text) in question.concept.labels
    if is_fixed and HAS_LETTER.search(text) and not re.search(r"\d", text):
        test = f"following-sibling::{tag_of(caption)}[1][normalize-space()={literal(text)}]"
        yield Locator(None, f"{tag_of(element)}[{test}]", BY_CAPTION, LABEL)


def _label_quality(question: Question, label: Label) -> float | None:
    """None for text that is as likely another value as a label, and must not enter a selector."""
    if label.place not in ("before", "column") or re.search(r"\d{3}", label.text):
        return None
    if label.key in question.concept.labels or question.concept.in_labels.search(label.key):
        return BY_KNOWN_LABEL
    if label.certainty >= CLEAR_LABEL:
        return BY_CLEAR_LABEL
    words = label.text.count(" ")
    if label.certainty < 0.6 or words > 3 or re.search(r"\d", label.text):
        return None
    return BY_TEXT_BEFORE - 0.3 * words


def _tests(question: Question, label: Label) -> list[str]:
    """The second is for labels with a no-break space, which XPath does not take for a space."""
    counted = re.match(r"(\D{3,}?)\W*\d", label.text)
    if counted and label.certainty < CLEAR_LABEL and label.key not in question.concept.labels:
        return [f"starts-with(normalize-space(), {literal(counted[1])})"]  # `Reviews (12)`
    pieces = dict.fromkeys((label.text, max(label.text.split(), key=len)))
    exact = f"normalize-space()={literal(label.text)}"
    return [exact, *(f"contains(., {literal(piece)})" for piece in pieces)]


def _hop(label: Label) -> str:
    holder = label.holder
    if holder is None:
        return "text()[normalize-space()][1]"
    before = list(holder.itersiblings(preceding=True))
    between = [] if label.element is None else before[: before.index(label.element)]
    return f"{tag_of(holder)}[{1 + sum(element.tag == holder.tag for element in between)}]"


def _down(
    question: Question, holder: Element | None, target: Element | None, *, every: bool
) -> str | None:
    """The rest of the path, from the label's neighbour to the target inside it."""
    if holder is None or target is None or target is holder:
        return None if every else ""
    if holder not in target.iterancestors():
        return None
    step = steps_for(question, target)[0]
    return f"//{step.xpath if step.quality >= ANCHOR_QUALITY else tag_of(target)}"


def _anchors_above(question: Question, label: Label) -> list[Locator]:
    element = label.holder if label.element is None else label.element
    if element is None or question.scope is not None:
        return []
    steps = (steps_for(question, above)[0] for above in element.iterancestors())
    return [step for step in steps if step.quality >= ANCHOR_QUALITY][:2]


def _column(test: str, cell: Element) -> str:
    column = 1 + sum(1 for _ in cell.itersiblings(preceding=True))
    return f"tr[*[{column}][{test}]]/following::tr[1]/*[{column}]"


def _under_its_heading(cell: Element | None) -> str | None:
    row = None if cell is None else cell.getparent()
    grid = None if row is None else grid_of(row)
    if grid is None or cell not in grid.column_of:
        return None
    return f"{CELL}({literal(grid.headings[grid.column_of[cell]])})"


def from_the_row(question: Question, element: Element, ways: list[Locator]) -> list[Locator]:
    """`ways` lead to an element within its part of the row. These lead there from the row."""
    scope = question.scope
    if scope is None:
        return ways
    line = [element, *element.iterancestors()]
    if headings := [heading for heading in question.headings if heading.element in line]:
        rest = _rest_of_path(question, headings[0].element, element, ways)
        return [Locator(None, one.path + rest, BY_GRID, POSITION) for one in headings]
    grid = grid_of(scope)
    cell = next((it for it in line if it in grid.column_of), None) if grid else None
    if grid and grid.has_spans and cell is not None and cell in grid.rows[scope]:
        # Where cells span, to count a row's own says nothing of their columns.
        path = f"{CELL}({grid.column_of[cell] + 1}){_rest_of_path(question, cell, element, ways)}"
        kept = [
            way
            for way in ways
            if way.xpath.startswith(CELL) or (scope in line and way.evidence != POSITION)
        ]
        return [*kept, Locator(None, path, BY_GRID, frozenset({"grid"}))]
    part = next((it for it in line if it in question.beside_the_row), None)
    if part is None:
        return ways
    alike = [it for it in question.beside_the_row if it.tag == part.tag]
    counted = f"{REST}[self::{tag_of(part)}][{alike.index(part) + 1}]"
    return [
        Locator(None, counted + _rest_of_path(question, part, element, ways), BY_POSITION, POSITION)
    ] + [
        replace(way, css=None, xpath=f"{REST}/descendant-or-self::{way.xpath}")
        for way in ways
        if way.xpath and not way.xpath.startswith(CELL)
    ]


def _rest_of_path(question: Question, part: Element, element: Element, ways: list[Locator]) -> str:
    """From a row's `part` to the element, and on to the attribute or text node that `ways` read."""
    ending = next((ENDING.search(way.xpath) for way in ways), None)
    return (_down(question, part, element, every=False) or "") + (ending[0] if ending else "")


def path_of(way: Locator) -> str:
    return way.xpath if way.xpath.startswith((CELL, REST, FROM_A_ROW, "(")) else f"//{way.xpath}"
