"""Selectors for a value that is only part of a text."""

import re
from collections.abc import Iterator

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import HAS_LETTER, HAS_WORD
from yosoi_browser.discovery.synthesis.locators import BY_CLEAR_LABEL, LABEL, literal, path_of
from yosoi_browser.discovery.synthesis.steps import Locator, tag_of
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.entry import SelectorEntry, regex, xpath

Cut = tuple[SelectorEntry, float, frozenset[str]]
"""A selector, its quality and its evidence."""
BY_WORD_BEFORE = 2.0
BY_SHAPE = 1.2
REGEX_COST = 0.9
"""A pattern sees all of the markup, scripts included."""
LOOSE_EDGE_COST = 1.2
"""A neighbouring word or space is as likely part of this page's content as of the template."""
SHAPE = frozenset({"shape"})


def cuts_for(part: Candidate, element: Element, locators: list[Locator]) -> Iterator[Cut]:
    """Cut at the words or marks on either side. `locators` lead to the whole text."""
    label = next((label.text.strip() for label in part.labels if label.place == "inside"), None)
    before, after = _opening(part, label), _closing(part)
    loose_end = after is not None and (after == " " or after[-1:].isalpha())
    if before and HAS_LETTER.search(before) and part.form != "attribute":
        quality = BY_CLEAR_LABEL if label else BY_WORD_BEFORE
        locators = [*_holding(before, element, locators, quality), *locators]
        value = rf"([^<]+?)\s*(?:{_escaped(after)}|<)" if after else "([^<]+)"
        quality -= REGEX_COST + LOOSE_EDGE_COST * loose_end
        yield regex(rf"{_escaped(before)}\s*{value}"), quality, LABEL
    if before is None or after is None:
        yield from _by_shape(part, before)
        return
    loose_start = before == " " or (before[-1:].isalpha() and not label)
    cost = 0.1 + LOOSE_EDGE_COST * (loose_start + loose_end + (part.form == "attribute"))
    for locator in locators:
        path = _between(path_of(locator), before, after)
        yield xpath(path), locator.quality - cost, locator.evidence


def _holding(
    words: str, element: Element, locators: list[Locator], quality: float
) -> Iterator[Locator]:
    test = f"[contains(., {literal(words)})]"
    yield Locator(None, f"{tag_of(element)}/text(){test}", quality, LABEL)
    for locator in locators:
        if locator.quality > 1.5:
            better = max(locator.quality, quality - 0.3)
            yield Locator(None, locator.xpath + test, better, locator.evidence | LABEL)


def _between(path: str, before: str, after: str) -> str:
    if before:
        path = f"substring-after({path}, {literal(before)})"
    if after and not after[-1].isalpha():  # for pages on which nothing follows the value
        path = f"concat({path}, {literal(after)})"
    return f"substring-before({path}, {literal(after)})" if after else path


def _opening(part: Candidate, label: str | None) -> str | None:
    """The end of the text before the value that marks where it starts, if any does."""
    before = part.before.rstrip()
    if not before:
        return ""
    words = re.split(r"[\d|•·,]", before)[-1].split()
    endings = [
        label or " ".join(words[-1:] if len(words) > 2 else words),
        "" if before[-1].isalnum() else before[-1],
        " " if part.before.endswith(" ") else "",
        *(before[-size:] for size in range(2, 12) if not re.search(r"\d", before[-size:])),
    ]
    for ending in filter(None, endings):
        if ending in part.before and not part.before.partition(ending)[2].strip():
            return ending
    return None


def _closing(part: Candidate) -> str | None:
    """The start of the text after the value that marks where it ends, if any does."""
    after = part.after
    if not after.strip():
        return ""
    word = after.split()[0]
    mark = word[0] if not HAS_WORD.match(word) else "" if re.search(r"\d", word) else word
    if mark and after[0] == " " and (mark in "-–/" or mark[0].isalpha()):
        mark = f" {mark}"
    for end in (mark, after[0]):
        if end and end not in part.text and not re.fullmatch(r"[A-Za-z0-9]", end):
            return end
    return None


def _by_shape(part: Candidate, before: str | None) -> Iterator[Cut]:
    """For a value with no fixed words around it: the run of digits, letters and marks it makes."""
    shape = re.sub(r"\d+|[^\W\d]+|\s+|.", _class_of, part.text)
    if before or shape.count(r"\d") > 1:
        opening = rf"{_escaped(before)}\s*" if before and before.strip() else r">[^<]*?(?<![\w.])"
        yield regex(f"{opening}({shape})"), BY_SHAPE, SHAPE
    if part.form == "attribute" and part.text.isdigit():
        pattern = rf'\b{re.escape(part.attribute)}="[^"]*?(?<!\d)({shape})(?!\d)'
        yield regex(pattern), BY_SHAPE / 2, SHAPE


def _class_of(found: re.Match[str]) -> str:
    run = found[0]
    if run.isdigit():
        return rf"\d{{{len(run)}}}"
    return r"\w+" if HAS_WORD.match(run) else r"\s*" if run.isspace() else re.escape(run)


def _escaped(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")
