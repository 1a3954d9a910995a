"""Selectors that might give a candidate's value, at every level."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.synthesis.cutting import cuts_for
from yosoi_browser.discovery.synthesis.locators import (
    by_caption,
    by_label,
    by_names,
    by_position,
    from_the_row,
    path_of,
)
from yosoi_browser.discovery.synthesis.run_locators import run_locators
from yosoi_browser.discovery.synthesis.steps import Locator
from yosoi_browser.discovery.vocabulary.names import IDENTIFIER, names_of
from yosoi_browser.discovery.vocabulary.words import word_pattern
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.passages import is_plain_prose
from yosoi_browser.page.elements.text import BLOCKS, HEADINGS
from yosoi_browser.selectors.dialects.css import css_to_xpath
from yosoi_browser.selectors.entry import SelectorEntry, css, jsonld, regex, xpath

BY_DATA_PATH = 3.0
BY_DATA_ATTRIBUTE = 2.2
BY_SCRIPT_PATTERN = 1.8
FOR_THE_WHOLE_PASSAGE = 0.3
TO_A_PARAGRAPH = re.compile(r"(?:^|/|::)p(?:\[\d+\])?$")
MAX_WRAPPERS = 3
COST_OF_A_CHARACTER = 1 / 400
"""Of two selectors that hold equally well, the shorter is easier to review."""


@dataclass(frozen=True, slots=True)
class Proposal:
    entry: SelectorEntry
    quality: float
    evidence: frozenset[str]


def proposals_for(question: Question, candidate: Candidate) -> list[Proposal]:
    """The best first."""
    element = candidate.element
    if element is None:
        return best_first(_for_data(candidate))
    if candidate.is_listed_in_one_text:
        ways = from_the_row(question, element, list(_for_text(question, candidate, element)))
        return best_first(
            Proposal(xpath(f"items({path_of(way)})"), way.quality, way.evidence) for way in ways
        )
    if candidate.members:
        locators = list(run_locators(question, candidate, element))
    else:
        locators = list(_for_text(question, candidate, element))
    locators = from_the_row(question, element, locators)
    if candidate.is_part:
        return best_first(Proposal(*cut) for cut in cuts_for(candidate, element, locators))
    if len(candidate.members) > 1 and question.is_a_pages_text:
        return best_first(_as_one_text(locators))
    plain = [
        Proposal(css(way.css) if way.css else xpath(path_of(way)), way.quality, way.evidence)
        for way in locators
    ]
    return best_first([*plain, *_for_a_passage(question, candidate, locators)])


def _as_one_text(locators: list[Locator]) -> Iterator[Proposal]:
    for way in locators:
        path = path_of(way) if way.xpath else css_to_xpath(way.css or "")
        yield Proposal(xpath(f"joined({path})"), way.quality, way.evidence)


def _for_a_passage(
    question: Question, candidate: Candidate, locators: list[Locator]
) -> Iterator[Proposal]:
    """What is one paragraph here may be several on the next page."""
    element = candidate.element
    is_text = question.field.kind == "str" and not (question.takes_a_run or question.takes_a_moment)
    if element is None or candidate.form not in ("element", "passage") or not is_text:
        return
    for way in locators if is_plain_prose(element) else ():
        if TO_A_PARAGRAPH.search(way.xpath):
            entry = xpath(f"passage({path_of(way)})")
            yield Proposal(entry, way.quality + FOR_THE_WHOLE_PASSAGE, way.evidence)


def best_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Each selector once."""
    best: dict[SelectorEntry, Proposal] = {}
    for one in sorted(
        proposals, key=lambda p: len(p.entry.value) * COST_OF_A_CHARACTER - p.quality
    ):
        best.setdefault(one.entry, one)
    return list(best.values())


def _for_data(candidate: Candidate) -> Iterator[Proposal]:
    for index, path in enumerate(candidate.paths):
        if candidate.form == "script":
            yield Proposal(regex(path), BY_SCRIPT_PATTERN, frozenset({"script"}))
        elif path.startswith("json:"):
            yield Proposal(SelectorEntry.parse(path), BY_DATA_PATH, frozenset({"data"}))
        else:
            counted, in_a_script = len(re.findall(r"\[\d+\]", path)), path[0] != "$"
            quality = BY_DATA_PATH - 0.2 * index - 0.8 * counted - 0.6 * in_a_script
            yield Proposal(jsonld(path), quality, frozenset({"data"}))


def _for_text(question: Question, candidate: Candidate, element: Element) -> Iterator[Locator]:
    """Locators for the candidate's whole text, through its element or one that only wraps it."""
    wrappers = (
        question.text_index.wrappers(element, question.scope)
        if candidate.form == "element"
        else [element]
    )
    found = list(by_position(question, element, candidate.text))
    for level, target in enumerate(dict.fromkeys([*wrappers[:MAX_WRAPPERS], wrappers[-1]])):
        cost = _wrapping_cost(element, target, level)
        named = by_names(question, target, candidate.text)
        found += [replace(locator, quality=locator.quality - cost) for locator in named]
        found += by_caption(question, target)
        for label in candidate.labels:
            if label.holder is not None:
                found += by_label(question, label, target)
            elif candidate.form == "text":
                yield from by_label(question, label, None)
    if candidate.is_image and question.field.yosoi_type == "url":
        yield from found
    elif candidate.form == "attribute":
        yield from _to_attribute(candidate.attribute, element, found)
    else:
        yield from (_to_text_node(candidate, element, found) if candidate.form == "text" else found)


def _wrapping_cost(element: Element, wrapper: Element, level: int) -> float:
    """What only wraps the value here may hold more on another page."""
    if not level or wrapper.tag in HEADINGS:
        return 0
    if wrapper.tag in ("ul", "ol", "table") or word_pattern("listings").search(names_of(wrapper)):
        return 0.8
    return 0.2 * (level - 1) + 0.5 * (element.tag in BLOCKS)


def _to_attribute(name: str, element: Element, locators: list[Locator]) -> Iterator[Locator]:
    for way in locators if IDENTIFIER.fullmatch(name) else ():
        if name.startswith("data-") and way.css == element.tag:
            way = Locator(
                f"{way.css}[{name}]", way.xpath, BY_DATA_ATTRIBUTE, frozenset({"attribute"})
            )
        yield replace(way, css=way.css and f"{way.css}::attr({name})", xpath=f"{way.xpath}/@{name}")


def _to_text_node(node: Candidate, element: Element, locators: list[Locator]) -> Iterator[Locator]:
    texts = [(None, element.text), *((child, child.tail) for child in element)]
    filled = [previous for previous, text in texts if text and text.strip(" \t\r\n")]
    index = filled.index(node.previous)
    for way in locators:
        yield Locator(
            f"{way.css}::text" if way.css and not index else None,
            f"{way.xpath}/text()[normalize-space()][{index + 1}]",
            way.quality - 0.1 - 0.4 * min(index, 3),
            way.evidence,
        )
