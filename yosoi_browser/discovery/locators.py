"""Ways to point at an element, each with how well it should hold on other pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.labels import Label
from yosoi_browser.discovery.names import (
    IDENTIFIER,
    ROLE_ATTRIBUTES,
    is_generated,
    is_state,
    is_styling,
    lasting_stem,
)
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.words import words_in
from yosoi_browser.fingerprint.class_names import stable_classes
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.css_dialect import TRANSLATOR

TAG_QUALITY = {
    "h1": 2.4,
    "title": 2.4,
    "main": 1.8,
    "article": 1.8,
    "time": 1.6,
    "address": 1.6,
    "h2": 1.3,
    "h3": 0.8,
    "h4": 0.7,
    "del": 1.6,
    "s": 1.6,
    "ins": 1.6,
    "header": 1.2,
    "img": 0.6,
}
PLAIN_TAG = 0.3
VAGUE_TAGS = ("div", "span", "b", "strong", "i", "em", "font", "td", "dd", "small")
ANCHOR_QUALITY = 1.8
MOST_ANCHORS = 3
BY_POSITION = 0.4
literal = TRANSLATOR.xpath_literal


@dataclass(frozen=True, slots=True)
class Locator:
    css: str | None
    xpath: str
    """Without its leading `//`."""
    quality: float
    evidence: frozenset[str]
    """What it relies on. Two that share none do not break together."""


def steps_for(ask: Ask, element: Element, told: str = "") -> list[Locator]:
    """One-step locators, the best first and the bare tag last. `told` is the value: a name that
    repeats it belongs to this page alone."""
    tag = _tag(element)
    steps = []

    def add(css: str, test: str, name: str, quality: float) -> None:
        kind = (
            "class"
            if "@class" in test
            else "id"
            if "@id" in test
            else "head"
            if tag == "meta"
            else "attribute"
        )
        spaced = " ".join(words_in(name))
        if ask.concept.hints.search(spaced):
            quality += 1.0 if quality > 1.5 else 0.5
        elif (told and set(words_in(told[:100])).issuperset(words_in(name))) or (
            len(told) > 2 and re.sub(r"\W", "", fold(told)) in spaced.replace(" ", "")
        ):
            return
        steps.append(Locator(css, f"{tag}[{test}]", quality - len(name) / 400, frozenset({kind})))

    names = ("name", *ROLE_ATTRIBUTES) if tag in ("meta", "input") else (*ROLE_ATTRIBUTES, "role")
    for attribute in names:
        value = element.get(attribute, "")
        if (
            re.fullmatch(r"[\w :./-]{2,60}", value)
            and not is_generated(value)
            and (attribute != "rel" or value in ("author", "tag", "canonical"))
        ):
            add(
                f'{tag}[{attribute}="{value}"]',
                f'@{attribute}="{value}"',
                value,
                1.5 if attribute == "role" else 2.8,
            )
    name = element.get("id", "")
    if IDENTIFIER.fullmatch(name) and not is_generated(name) and not re.search(r"[-_]\d+$", name):
        add(f"#{name}", f'@id="{name}"', name, 2.6)
    elif ending := re.fullmatch(r"\w*ctl\d\d\w*_([A-Za-z]{5,})", name):
        add(f'{tag}[id$="_{ending[1]}"]', f'contains(@id, "_{ending[1]}")', ending[1], 2.5)
    lasting = stable_classes(element.get("class", ""))
    for name in dict.fromkeys(element.get("class", "").split()[:12]):
        if (
            not IDENTIFIER.fullmatch(name)
            or is_state(name)
            or re.match(r"(?:tag|category)-.*-|.*[-_]\d{2,}$", name)
        ):
            continue
        if not is_generated(name):
            add(
                f"{tag}.{name}",
                f'contains(@class, "{name}")',
                name,
                1.0 if is_styling(name) else 2.3,
            )
        elif stem := lasting_stem(name):
            add(f'{tag}[class*="{stem}"]', f'contains(@class, "{stem}")', stem, 2.1)
    if ask.scope is None and (mark := _marked_as_current(element)):
        steps.append(Locator(f"{tag}{mark[0]}", f"{tag}[{mark[1]}]", 2.0, frozenset({"class"})))
    for piece in ask.concept.links:
        if tag == "a" and piece in element.get("href", ""):
            add(f'a[href*="{piece}"]', f'contains(@href, "{piece}")', piece, 1.9)
    steps.sort(key=lambda step: -step.quality)
    quality = TAG_QUALITY.get(tag, PLAIN_TAG)
    return [*steps[:3], Locator(tag, tag, quality, frozenset({tag} if quality > 1.5 else ()))]


def locators_for(
    ask: Ask, element: Element, told: str = "", within: Element | None = None
) -> Iterator[Locator]:
    """By its own names, then by those of its ancestors. For the members of a list, the ancestors
    start at `within`, which holds them all."""
    own = steps_for(ask, element, told)
    yield from own
    path = [own[0] if own[0].quality > 0.9 else own[-1]]
    anchors, reached = 0, within is None
    for above in element.iterancestors():
        if ask.is_row(element) or anchors == MOST_ANCHORS or above.tag == "html":
            break
        steps = steps_for(ask, above, told)
        reached = reached or above is within
        anchor = max(steps, key=lambda step: step.quality)
        if within is None and _is_most_of_the_page(ask, above):  # `#root` narrows nothing down
            anchor = replace(anchor, quality=min(anchor.quality, ANCHOR_QUALITY))
        if not ask.is_row(above) and (
            anchor.quality >= ANCHOR_QUALITY or (anchor.quality > 0.9 and len(path) < 3)
        ):
            anchors += reached and anchor.quality >= ANCHOR_QUALITY
            for step in dict.fromkeys((path[-1], own[-1])):
                yield _joined([anchor, step], " ", "//", 0.15 * min(len(path), 6))
            if len(path) <= 4:
                yield _joined([anchor, *path], " > ", "/", 0.3 * len(path) - 0.2)
        if ask.is_row(above):
            break
        path.insert(0, steps[-1])


def _joined(steps: list[Locator], css: str, xpath: str, cost: float) -> Locator:
    anchor, last = steps[0], steps[-1]
    # `div.buy > span` finds some other span once this one is gone.
    vague = 0.45 * (last.css in VAGUE_TAGS)
    quality = max(last.quality - 0.1, anchor.quality + min(last.quality, 1) * 0.3 - cost - vague)
    return Locator(
        css.join(step.css or "" for step in steps),
        xpath.join(step.xpath for step in steps),
        quality,
        anchor.evidence | last.evidence,
    )


def by_position(ask: Ask, element: Element, told: str = "") -> Iterator[Locator]:
    """Counted down from each named ancestor, for an element that nothing else singles out."""
    css: list[str] = []
    xpath: list[str] = []
    counts = 0
    for current in (element, *element.iterancestors()):
        steps = steps_for(ask, current, told)
        step, tag = steps[0], _tag(current)
        at_the_top = ask.is_row(current) or tag in ("body", "html")
        if css and (at_the_top or step.quality >= ANCHOR_QUALITY):
            top = steps[-1] if at_the_top else step
            quality = (
                BY_POSITION
                + 0.8 * (not at_the_top or ask.is_row(current))
                - 0.15 * counts
                - 0.05 * len(css)
            )
            yield Locator(
                " > ".join([top.css or "", *css]),
                "/".join([top.xpath, *xpath]),
                quality,
                frozenset({"position"}),
            )
        if at_the_top:
            return
        before = sum(1 for _ in current.itersiblings(tag, preceding=True))
        alone = not before and next(current.itersiblings(tag), None) is None
        nth = "nth-child" if tag == "*" else "nth-of-type"
        counts += bool(before)
        css.insert(0, tag if alone else f"{tag}:{nth}({before + 1})")
        xpath.insert(0, tag if alone else f"{tag}[{before + 1}]")


def by_label(
    ask: Ask, label: Label, target: Element | None, *, every: bool = False
) -> Iterator[Locator]:
    """From the label to `target`, or to the text node after it. `every` is for a list's members."""
    known = label.key in ask.concept.labels or bool(ask.concept.in_labels.search(label.key))
    if label.place not in ("before", "column") or (label.certainty < 0.6 and not known):
        return
    # Text that merely comes first is as likely another value as a label.
    doubtful = label.certainty < 0.9 and not known
    if re.search(r"\d" if doubtful else r"\d{3}", label.text) or (
        doubtful and label.text.count(" ") > 3
    ):
        return
    quality = 3.4 if known else 3.2 if label.certainty >= 0.9 else 1.7 - 0.3 * label.text.count(" ")
    down = (
        ""
        if label.holder is None or target is None
        else _down(ask, label.holder, target, every=every)
    )
    if down is None:
        return
    source = "text()" if label.element is None else _tag(label.element)
    tests = [
        f"normalize-space()={literal(label.text)}",
        f"contains(., {literal(max(label.text.split(), key=len) if len(label.text) > 30 else label.text)})",
    ]
    if (
        words := re.match(r"(\D{3,}?)\W*\d", label.text)
        if known and label.key not in ask.concept.labels
        else None
    ):
        tests = [f"starts-with(normalize-space(), {literal(words[1])})"]  # `Reviews (12)`
    for index, test in enumerate(tests):
        evidence = frozenset({"label"})
        if label.place == "column":
            if label.holder is not None and label.holder.tag == "td":
                yield Locator(
                    None,
                    _column(ask, source, test, label.holder) + down,
                    quality - 0.4 - index * 0.3,
                    evidence,
                )
            continue
        if label.holder is None:
            hop = "text()[normalize-space()][1]"
        else:
            between = list(label.holder.itersiblings(preceding=True))
            if label.element is not None:
                between = between[: between.index(label.element)]
            else:
                between = []
            hop = f"{_tag(label.holder)}[{1 + sum(e.tag == label.holder.tag for e in between)}]"
        path = f"{source}[{test}]/following-sibling::{hop}{down}"
        yield Locator(None, path, quality - index * 0.3, evidence)
        for anchor in _anchors_above(
            ask, label.element if label.element is not None else label.holder
        ):
            yield Locator(None, f"{anchor.xpath}//{path}", quality - 0.2 - index * 0.3, evidence)


def _anchors_above(ask: Ask, element: Element | None) -> list[Locator]:
    if element is None or ask.scope is not None:
        return []
    steps = (steps_for(ask, above)[0] for above in element.iterancestors())
    return [step for step in steps if step.quality >= ANCHOR_QUALITY][:2]


def _column(ask: Ask, header: str, test: str, cell: Element) -> str:
    if ask.scope is not None:  # counts to nothing, and so matches nothing, once the column is gone
        return f"td[count(ancestor::table[1]//{header}[(.|following-sibling::*)[{test}]])]"
    row = cell.getparent()
    assert row is not None
    column = row.index(cell) + 1
    return f"tr[*[{column}][{test}]]/following::tr[1]/*[{column}]"


def _down(ask: Ask, holder: Element, target: Element, *, every: bool) -> str | None:
    if target is holder:
        return None if every else ""
    if holder not in target.iterancestors():
        return None
    step = steps_for(ask, target)[0]
    return f"//{step.xpath if step.quality >= ANCHOR_QUALITY else _tag(target)}"


def _tag(element: Element) -> str:
    return str(element.tag) if IDENTIFIER.fullmatch(str(element.tag)) else "*"


def _marked_as_current(element: Element) -> tuple[str, str] | None:
    """In a list of pages, the one that is open is this page, whichever page that is."""
    if element.get("aria-current", "false") != "false":
        return "[aria-current]", "@aria-current"
    classes = element.get("class", "").split()
    name = next((name for name in classes if name in ("active", "selected", "current")), None)
    return (f".{name}", f'contains(@class, "{name}")') if name else None


def _is_most_of_the_page(ask: Ask, element: Element) -> bool:
    extents = ask.survey.extents
    return (
        extents[element].length > 0.7 * extents[ask.document.root].length
        and extents[element].text_nodes > 12
    )
