"""Paths to all the members of a run, and to nothing else."""

from collections.abc import Iterator
from itertools import islice

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.groups import is_emphasised
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.synthesis.locators import POSITION, by_label, by_names, by_position
from yosoi_browser.discovery.synthesis.steps import Locator, steps_for, tag_of
from yosoi_browser.discovery.vocabulary.names import (
    IDENTIFIER,
    classes_of,
    is_generated,
    is_styling,
    lasting_classes,
)
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.selectors.entry import css
from yosoi_browser.selectors.matching import select

# More than one character, since editors leave paragraphs of one no-break space.
PAST_THE_SUMMARY = (
    "[not(strong|b|em) or (.|preceding-sibling::p)/text()[string-length(normalize-space())>1]]"
)
FIRST_OF_MANY = 0.5
MAX_REFINED = 6
MAX_EXCLUSIONS = 3
MAX_ELEMENTS_COMPARED = 60
BY_GENERATED_CLASS = -1.0


def run_locators(question: Question, run: Candidate, holder: Element) -> Iterator[Locator]:
    first, middle = run.members[0], run.members[len(run.members) // 2]
    for member in dict.fromkeys((middle, first)):
        yield from by_names(question, member, within=holder)
    if question.scope is None and not question.field.is_list:
        yield from _in_the_first(question, run, holder)
    yield from _excluding_others(question, run, holder)
    if any(map(is_emphasised, first.itersiblings("p", preceding=True))):
        for locator in by_names(question, first, within=holder):
            yield Locator(None, locator.xpath + PAST_THE_SUMMARY, locator.quality, locator.evidence)
    for label in run.labels:
        yield from by_label(question, label, first, every=True)
    yield from _below_a_position(question, run, holder)
    # The last resort. The site's next build will break it, and the field is then healed.
    for name in classes_of(first):
        if IDENTIFIER.fullmatch(name) and is_generated(name):
            yield Locator(f"{tag_of(first)}.{name}", "", BY_GENERATED_CLASS, POSITION)


def _in_the_first(question: Question, run: Candidate, holder: Element) -> Iterator[Locator]:
    """A text in the first of several like elements, as a thread's opening post is."""
    parent = run.members[0].getparent()
    ways = [(way, "/*") for way in by_names(question, holder if parent is None else parent)]
    ways += [(way, "") for way in by_names(question, run.members[0]) if len(run.members) == 1]
    for way, below in ways:
        if len(select(question.document, css(way.css or ""))) > 1:
            quality = way.quality - FIRST_OF_MANY * (1 if below else 1.5)
            yield Locator(None, f"(//{way.xpath})[1]{below}", quality, way.evidence)


def _below_a_position(question: Question, run: Candidate, holder: Element) -> Iterator[Locator]:
    above = list(run.members[0].iterancestors())
    between = [tag_of(element) for element in reversed(above[: above.index(holder)])]
    steps = steps_for(question, run.members[-1])
    for locator in by_position(question, holder):
        for step in dict.fromkeys((steps[-1], steps[0])):
            path = " > ".join([locator.css or "", *between, step.css or ""])
            yield Locator(path, "", locator.quality, locator.evidence)


def _excluding_others(question: Question, run: Candidate, holder: Element) -> Iterator[Locator]:
    """`p:not(.caption)` or `tr:has(td)`, where a plain locator finds the members and a few more."""
    members, first = set(run.members), run.members[0]
    width = 1 + len(rest_of_row(first)) if first.tag == "td" else 1
    plain = sorted(by_names(question, run.members[0], within=holder), key=lambda x: -x.quality)
    counted = islice(_below_a_position(question, run, holder), 2 if question.field.is_root else 0)
    for locator in (*plain[:MAX_REFINED], *counted):
        matches = select(question.document, css(locator.css or ""), question.scope)
        found = {match.element for match in matches if match.text and match.element is not None}
        if members < found and len(found) <= (width + 1) * len(members) + 2 * width + 1:
            others = found - members
            for ending in (*_telling_apart(run.members, others), *_holding(question, run, others)):
                quality = locator.quality - 0.3 * ending.count(":")
                yield Locator(f"{locator.css}{ending}", "", quality, locator.evidence)


def _holding(question: Question, run: Candidate, others: set[Element]) -> Iterator[str]:
    """`:has(a.title)`, for something that every row holds and none of the others does."""

    def marks(row: Element) -> set[str]:
        inside = list(row.iterdescendants())[:MAX_ELEMENTS_COMPARED]
        named = {f"{tag_of(it)}.{name}" for it in inside for name in lasting_classes(it)}
        counted = {f"td:nth-child({n + 1})" for n in range(min(len(row), 9)) if row.tag == "tr"}
        return named | counted | set(map(tag_of, inside))

    if question.field.is_root:
        shared = set.intersection(*map(marks, run.members))
        own = shared.difference(*map(marks, others))
        for mark in sorted(own, key=lambda mark: ("." not in mark, ":" in mark, mark))[:2]:
            yield f":has({mark})"


def _telling_apart(members: tuple[Element, ...], others: set[Element]) -> Iterator[str]:
    own = {name for member in members for name in lasting_classes(member)}
    marks = [lasting_classes(other) - own for other in others]
    if all(marks):
        names = {min(mark, key=lambda name: (is_styling(name), name)) for mark in marks}
        if len(names) <= MAX_EXCLUSIONS:
            yield "".join(f":not(.{name})" for name in sorted(names))
    if all(member.get("class") is None for member in members):
        yield ":not([class])"
    if members[0].tag in ("td", "th") and (rest := rest_of_row(members[0])):
        yield f":nth-child({len(rest) + 1}n+1)"
    if members[0].tag == "tr":
        yield ":has(td)"
    elif members[0].get("role") == "row":
        yield from (':has([role="cell"])', ':has([role="gridcell"])')
