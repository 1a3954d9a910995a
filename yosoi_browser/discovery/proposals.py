"""Selectors that might give a candidate's value, at every level."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.labels import HAS_LETTER, HAS_WORD, HEADINGS
from yosoi_browser.discovery.locators import Locator, by_label, by_position, literal, locators_for
from yosoi_browser.discovery.names import IDENTIFIER, classes_of, is_generated, is_styling, names_of
from yosoi_browser.discovery.words import word_pattern
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.entry import SelectorEntry, css, jsonld, regex, xpath
from yosoi_browser.selectors.matching import select

DATA_QUALITY = 3.0
MOST_WRAPPERS = 3
MOST_REFINED = 6


@dataclass(frozen=True, slots=True)
class Proposal:
    entry: SelectorEntry
    quality: float
    evidence: frozenset[str]


def proposals_for(ask: Ask, candidate: Candidate) -> Iterator[Proposal]:
    element = candidate.element
    if element is None:
        yield from _for_data(candidate)
    elif candidate.is_part:
        yield from _for_part(ask, candidate, element)
    else:
        for locator in _locators(ask, candidate, element):
            if locator.css:
                yield Proposal(css(locator.css), locator.quality, locator.evidence)
            else:
                yield Proposal(xpath(f"//{locator.xpath}"), locator.quality, locator.evidence)


def _for_data(candidate: Candidate) -> Iterator[Proposal]:
    for index, path in enumerate(candidate.paths):
        if candidate.form == "script":
            yield Proposal(regex(path), 1.8, frozenset({"script"}))
        else:
            counted = len(re.findall(r"\[\d+\]", path))
            quality = DATA_QUALITY - 0.1 * index - 0.8 * counted - 0.6 * (path[0] != "$")
            yield Proposal(jsonld(path), quality, frozenset({"data"}))


def _locators(ask: Ask, candidate: Candidate, element: Element) -> Iterator[Locator]:
    """Locators for the candidate's whole text."""
    if candidate.members:
        yield from _for_run(ask, candidate, element)
        return
    told = candidate.text
    targets = [element]
    if candidate.form == "element":
        targets = ask.survey.wrappers(element, ask.scope)
        targets = [*targets[:MOST_WRAPPERS], *targets[MOST_WRAPPERS:][-1:]]
    for index, target in enumerate(targets):
        found = [
            *locators_for(ask, target, told),
            *(by_position(ask, target, told) if index == 0 else ()),
        ]
        for label in candidate.labels:
            if label.holder is not None:
                found += by_label(ask, label, target)
            elif candidate.form == "text":
                yield from by_label(ask, label, None)
        # What only wraps the value here may hold more on another page.
        listing = target.tag in ("ul", "ol", "table") or word_pattern("listings").search(
            names_of(target)
        )
        cost = 0 if target.tag in HEADINGS or not index else 0.8 if listing else 0.2 * (index - 1)
        for locator in found:
            labelled = "label" in locator.evidence
            yield from _with_ending(
                candidate,
                element,
                replace(locator, quality=locator.quality - cost * (not labelled)),
            )


def _with_ending(candidate: Candidate, element: Element, locator: Locator) -> Iterator[Locator]:
    quality, evidence = locator.quality, locator.evidence
    if candidate.form == "element":
        yield locator
    elif candidate.form == "attribute":
        name = candidate.attribute
        if name.startswith("data-") and IDENTIFIER.fullmatch(name) and locator.css == element.tag:
            yield Locator(
                f"{locator.css}[{name}]::attr({name})",
                f"{locator.xpath}/@{name}",
                2.2,
                frozenset({name}),
            )
        elif IDENTIFIER.fullmatch(name):
            yield Locator(
                locator.css and f"{locator.css}::attr({name})",
                f"{locator.xpath}/@{name}",
                quality,
                evidence,
            )
    else:
        nodes = [(None, element.text), *((child, child.tail) for child in element)]
        filled = [previous for previous, text in nodes if text and text.strip(" \t\r\n")]
        index = filled.index(candidate.previous) if candidate.previous in filled else 0
        path = f"{locator.xpath}/text()[normalize-space()][{index + 1}]"
        first = f"{locator.css}::text" if locator.css and not index else None
        yield Locator(first, path, quality - 0.1 - 0.4 * min(index, 3), evidence)


def _for_run(ask: Ask, candidate: Candidate, holder: Element) -> Iterator[Locator]:
    members = candidate.members
    for member in dict.fromkeys((members[len(members) // 2], members[0])):
        yield from locators_for(ask, member, within=holder)
    yield from _excluding_others(ask, candidate, holder)
    # The last resort. The next build will break it, and the field is then healed.
    for name in filter(
        IDENTIFIER.fullmatch, filter(is_generated, members[0].get("class", "").split())
    ):
        yield Locator(f"{members[0].tag}.{name}", "", -1, frozenset({"position"}))
    for label in candidate.labels:
        yield from by_label(ask, label, members[0], every=True)
    above = [members[0], *members[0].iterancestors()]
    down = [str(element.tag) for element in reversed(above[: above.index(holder)])]
    if all(map(IDENTIFIER.fullmatch, down)):
        last = next(locators_for(ask, members[-1]))
        for locator in by_position(ask, holder):
            for ending in dict.fromkeys((down[-1], last.css)):
                path = " > ".join([locator.css or "", *down[:-1], ending or ""])
                yield Locator(path, "", locator.quality, locator.evidence)


def _for_part(ask: Ask, candidate: Candidate, element: Element) -> Iterator[Proposal]:
    """Cut the value out of its text at the words or marks on either side of it."""
    before, after = _opening(candidate), _closing(candidate)
    labelled = bool(before and HAS_LETTER.search(before))
    clear = any(label.place == "inside" for label in candidate.labels)
    locators = list(_locators(ask, candidate, element))
    if labelled and candidate.form != "attribute" and IDENTIFIER.fullmatch(str(element.tag)):
        test, clear = (
            f"contains(., {literal(before)})",
            any(label.place == "inside" for label in candidate.labels),
        )
        quality, evidence = 3.2 if clear else 2.0, frozenset({"label"})
        locators = [
            Locator(
                None,
                f"{locator.xpath}[{test}]",
                max(locator.quality, quality - 0.3),
                locator.evidence | evidence,
            )
            for locator in locators
            if locator.quality > 1.5
        ] + locators
        locators.insert(0, Locator(None, f"{element.tag}/text()[{test}]", quality, evidence))
        end = re.escape(after) if after else "<"
        pattern = (
            rf"{_escaped(before or '')}\s*([^<]+?)\s*(?:{end}|<)"
            if after
            else rf"{_escaped(before or '')}\s*([^<]+)"
        )
        yield Proposal(
            regex(pattern),
            quality - 0.9 - 1.2 * (after == " " or (after or "")[-1:].isalpha()),
            evidence,
        )
    if before is None or after is None:
        yield from _by_shape(ask, candidate, before)
        return
    for locator in locators:
        if ask.scope is not None and len(locator.xpath) > 200:
            continue
        path = f"//{locator.xpath}"
        if before:
            path = f"substring-after({path}, {literal(before)})"
        if after[-1:].isalpha():
            path = f"substring-before({path}, {literal(after)})"
        elif after:  # the mark is added, for pages on which nothing follows the value
            path = f"substring-before(concat({path}, {literal(after)}), {literal(after)})"
        # A neighbouring word or space is as likely part of this page's content as of the template.
        loose = 1.2 * (before == " " or (before[-1:].isalpha() and not clear))
        loose += 1.2 * (after == " " or after[-1:].isalpha()) + 1.2 * (
            candidate.form == "attribute"
        )
        yield Proposal(xpath(path), locator.quality - 0.1 - loose, locator.evidence)


def _opening(candidate: Candidate) -> str | None:
    """The shortest end of the text before the value that marks where it starts."""
    before = candidate.before.rstrip()
    if not before:
        return ""
    fixed = re.split(r"[\d|•·,]", before)[-1].strip()
    if any(label.place == "inside" for label in candidate.labels):
        fixed = next(label.text for label in candidate.labels).strip()
    elif len(fixed.split()) > 2:
        fixed = fixed.split()[-1]
    endings = [fixed, before[-1] * (not before[-1].isalnum()), " " * candidate.before.endswith(" ")]
    endings += [before[-size:] for size in range(2, 12) if not re.search(r"\d", before[-size:])]
    for ending in filter(None, endings):
        if not candidate.before.partition(ending)[2].strip() and ending in candidate.before:
            return ending
    return None


def _closing(candidate: Candidate) -> str | None:
    after = candidate.after
    if not after.strip():
        return ""
    first = after.split()[0]
    mark = first[0] if not HAS_WORD.match(first) else "" if re.search(r"\d", first) else first
    spaced = f" {mark}" if after.startswith(" ") and (mark in "-–/" or mark.isalpha()) else mark
    return next(
        (
            end
            for end in (spaced.rstrip(), after[0])
            if end
            and end not in candidate.text
            and not (len(end) == 1 and end.isalnum() and end.isascii())
        ),
        None,
    )


def _by_shape(ask: Ask, candidate: Candidate, before: str | None) -> Iterator[Proposal]:
    """For a value with no fixed words around it: the run of digits, letters and marks it makes."""
    shape = re.sub(r"\d+|[^\W\d]+|\s+|.", _class_of, candidate.text)
    if before or len(re.findall(r"\\d", shape)) > 1:
        opening = rf"{_escaped(before)}\s*" if before and before.strip() else r">[^<]*?(?<![\w.])"
        yield Proposal(regex(f"{opening}({shape})"), 1.2, frozenset({"shape"}))
    if candidate.form == "attribute" and candidate.text.isdigit():
        pattern = rf'\b{candidate.attribute}="[^"]*?(?<!\d)(\d{{{len(candidate.text)}}})(?!\d)'
        yield Proposal(regex(pattern), 0.6, frozenset({"shape"}))


def _class_of(found: re.Match[str]) -> str:
    run = found[0]
    if run.isdigit():
        return rf"\d{{{len(run)}}}"
    return r"\w+" if HAS_WORD.match(run) else r"\s*" if run.isspace() else re.escape(run)


def _escaped(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def _excluding_others(ask: Ask, candidate: Candidate, holder: Element) -> Iterator[Locator]:
    """`p:not(.caption)` or `tr:has(td)`, where a plain locator finds the members and a few more."""
    members = set(candidate.members)
    plain = sorted(locators_for(ask, candidate.members[0], within=holder), key=lambda x: -x.quality)
    for locator in plain[:MOST_REFINED]:
        found = {
            m.element for m in select(ask.document, css(locator.css or ""), ask.scope) if m.text
        }
        others = [element for element in found - members if element is not None]
        if not others or len(others) > len(members) + 3 or not members <= found:
            continue
        for ending in _telling_apart(candidate.members, others):
            yield Locator(
                f"{locator.css}{ending}",
                "",
                locator.quality - 0.3 * ending.count(":"),
                locator.evidence,
            )


def _telling_apart(members: tuple[Element, ...], others: list[Element]) -> Iterator[str]:
    def lasting(element: Element) -> list[str]:
        return [n for n in classes_of(element) if IDENTIFIER.fullmatch(n) and not is_generated(n)]

    own = {name for member in members for name in lasting(member)}
    marks = [
        sorted(set(lasting(other)) - own, key=lambda n: (is_styling(n), n)) for other in others
    ]
    if all(marks) and len(names := sorted({mark[0] for mark in marks})) <= 3:
        yield "".join(f":not(.{name})" for name in names)
    if not any(member.get("class") is not None for member in members):
        yield ":not([class])"
    for inner in ("td", '[role="cell"]', '[role="gridcell"]'):
        if members[0].tag == "tr" if inner == "td" else members[0].get("role") == "row":
            yield f":has({inner})"
