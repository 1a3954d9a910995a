"""Notice a selector that still matches, and now means something else."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.cards import may_be_in_a_card
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, label_before, labels_of
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.fields import ask_for
from yosoi_browser.discovery.findings import FieldQuery, Memory
from yosoi_browser.discovery.healing.memory import memory_of, posts_around, setting_of, usable
from yosoi_browser.discovery.healing.sales import is_undercut
from yosoi_browser.discovery.posts import ON_THE_FIRST_PAGE, is_in_a_reply
from yosoi_browser.discovery.values import agree, identity
from yosoi_browser.discovery.vocabulary.concepts import Concept, concept_for
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.text_sources import source_of
from yosoi_browser.extraction.verification import Elsewhere
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry
from yosoi_browser.selectors.matching import Match

SAME_SETTING = 0.4
MOVED_INTO = {
    "card": Elsewhere("it is in a card about another page"),
    "struck": "it is now struck out",
    "unshown": "it is now hidden",
    "related": Elsewhere("it is now among related items"),
    "comments": Elsewhere("it is now among the comments"),
    "breadcrumb": "it is now in the breadcrumbs",
    "chrome": "it is now in the site's navigation",
}


def remember(
    document: Document,
    field: FieldSpec,
    selectors: FieldSelectors,
    rows: Sequence[Element] | None = None,
) -> Memory:
    """A memory for selectors that discovery did not write. Empty if they give nothing here."""
    if field.is_root:
        return {}
    for scope in [None] if rows is None else rows:
        for entry in selectors.entries:
            reading = read_entry(document, field, entry, scope)
            if reading.failure is None:
                context = ask_for(document, FieldQuery(field), scope)
                first, *rest = reading.matches
                first = replace(first, element=source_of(document, entry, first, scope))
                known = [m for m in (first, *rest) if m.element in context.text_index.extents]
                return memory_of(context, candidate_of(known or [Match(reading.matches[0].text)]))
    return {}


def drift(
    document: Document,
    field: FieldSpec,
    memory: Memory | None,
    reading: Reading,
    scope: Element | None = None,
) -> str | None:
    """Why `reading` is no longer the field that `memory` describes, or None if it still is."""
    if not memory or not reading.matches:
        return None
    memory = usable(memory, None)
    match = reading.matches[0]
    if field.is_root:
        return _moved(document, field, memory, match.element, scope)
    if scope is None and not memory.get("taught") and is_in_a_reply(document, field, match.element):
        return Elsewhere(f"finds a reply: {ON_THE_FIRST_PAGE}")
    concept = concept_for(field, memory.get("concept"))
    patterns = (memory.get("typical") and concept.must, memory.get("shaped") and concept.looks)
    if any(pattern and not pattern.search(match.text) for pattern in patterns):
        return "its text no longer has the form of such a value"
    if match.is_data and "money" in concept.traits and reading.value == 0:
        return "it states a price of zero, which shops write for no price"
    if "tag" not in memory:
        return _contradicted(document, field, memory, reading)
    if match.element is None:
        source = source_of(document, reading.entry, match, scope) if reading.entry else None
        moved = _moved(document, field, memory, source, scope)
        return moved or _contradicted(document, field, memory, reading)
    if memory.get("one_post") and len(posts_around(reading)) > 1:
        return "it was one post's text, and now runs on through the replies"
    if (
        memory.get("alone")
        and scope is None
        and is_undercut(document, field, concept, match.element)
    ):
        return "a lower price now stands beside it, and is named as the one to pay"
    return (
        _moved(document, field, memory, match.element, scope)
        or _relabelled(concept, memory, match)
        or _renamed(concept, memory, match.element)
        or _multiplied(document, field, concept, memory, reading, scope)
        or _contradicted(document, field, memory, reading)
    )


def candidate_of(matches: list[Match], *, is_run: bool = False) -> Candidate:
    """What discovery would have offered for the place that a selector reads."""
    first = matches[0]
    if first.element is None:
        return Candidate("data", first.text)
    if len(matches) > 1 or is_run:
        members = tuple(m.element for m in matches if m.element is not None)
        return Candidate(
            "group",
            first.text,
            holder_of(members),
            items=tuple(m.text for m in matches),
            members=members,
        )
    attribute = next(
        (name for name, value in first.element.items() if value.strip() == first.text), ""
    )
    if not first.is_element and attribute:
        return Candidate("attribute", first.text, first.element, attribute=attribute)
    return Candidate("element", first.text, first.element)


def holder_of(members: tuple[Element, ...]) -> Element:
    above_the_last = set(members[-1].iterancestors())
    return next((it for it in members[0].iterancestors() if it in above_the_last), members[0])


def _moved(
    document: Document,
    field: FieldSpec,
    memory: Memory,
    element: Element | None,
    scope: Element | None,
) -> str | None:
    if element is None:
        return None
    regions = regions_of(document, element).difference(memory.get("regions", ()))
    if "card" in regions and (scope is not None or may_be_in_a_card(field, memory)):
        regions -= {"card"}
    if scope is not None:
        regions -= regions_of(document, scope)
    return next((reason for region, reason in MOVED_INTO.items() if region in regions), None)


def _relabelled(concept: Concept, memory: Memory, match: Match) -> str | None:
    element = match.element
    assert element is not None
    labels = labels_of(element)
    if not match.is_element:
        previous = next(
            (c for c in element if match.text in " ".join((c.tail or "").split())), None
        )
        labels = [label] if (label := label_before(element, previous, None)) else []
    clear = [label for label in labels if label.certainty >= CLEAR_LABEL]
    old = memory.get("label")
    if not clear or any(
        label.key in concept.labels or (old and agree(label.key, old)) for label in clear
    ):
        return None
    if old or concept.against.search(clear[0].key):
        return f"it is now labelled '{clear[0].key}'"
    return None


def _contradicted(
    document: Document, field: FieldSpec, memory: Memory, reading: Reading
) -> str | None:
    if "witness" not in memory:
        return None
    witness = read_entry(document, field, SelectorEntry.parse(memory["witness"]))
    stated, shown = identity(witness.value), identity(reading.value)
    if witness.failure or stated == shown or (isinstance(stated, date) and agree(stated, shown)):
        return None
    return "the page's structured data, which agreed with it, now says otherwise"


def _renamed(concept: Concept, memory: Memory, element: Element) -> str | None:
    """`span.price` now finds `span.price.old` first."""
    found = concept.against.search(names_of(element)) if "money" in concept.traits else None
    return (
        f"it is now marked '{found[0]}'"
        if found and found[0] not in memory.get("names", "")
        else None
    )


def _multiplied(
    document: Document,
    field: FieldSpec,
    concept: Concept,
    memory: Memory,
    reading: Reading,
    scope: Element | None,
) -> str | None:
    """It singled out one value, and now finds the first of several, as on a listing."""
    match = reading.matches[0]
    element = match.element
    if reading.count == 1 or not memory.get("unique") or "label" in memory or not match.is_element:
        return None
    if element is None or len(reading.matches) > 1 or field.is_list or "several" in concept.traits:
        return None
    several = f"it now matches {reading.count} different values, and matched one"
    if not _stands_as_before(memory, element, scope):
        return several
    regions = regions_of(document, element)
    for other in (document.root if scope is None else scope).iter(str(element.tag)):
        alike = (
            other.get("class") == element.get("class") and regions_of(document, other) == regions
        )
        if alike and text_of(other) not in ("", match.text):
            return several
    return None


def drift_on_strange_page(
    document: Document,
    field: FieldSpec,
    memory: Memory | None,
    reading: Reading,
    scope: Element | None = None,
) -> str | None:
    """For a page that may be of another template: the match must also stand where it did, since
    every page has an `h1` and its <meta> tags."""
    if reason := drift(document, field, memory, reading, scope):
        return reason
    memory = usable(memory, None)
    element = reading.matches[0].element if reading.matches else None
    if element is None or "setting" not in memory:
        return None
    if element.tag == "meta":
        return (
            "only a <meta> tag has it, as on any page of the site" if memory.get("taught") else None
        )
    if "label" in memory or _stands_as_before(memory, element, scope):
        return None
    return "it stands in other surroundings than it was learnt in"


def drift_of_a_spare(
    document: Document,
    field: FieldSpec,
    memory: Memory | None,
    reading: Reading,
    scope: Element | None = None,
) -> str | None:
    """For a field that a page may lack. A spare is then read for nothing, and whatever it finds
    in another place, such as the site's logo in a <meta> tag, is not the field."""
    element = reading.matches[0].element if reading.matches else None
    if element is not None and element.tag == "meta":
        return Elsewhere("only a <meta> tag has it")
    reason = drift_on_strange_page(document, field, memory, reading, scope)
    return reason and Elsewhere(reason)


def _stands_as_before(memory: Memory, element: Element, scope: Element | None) -> bool:
    before, now = set(memory.get("setting", "").split()), set(setting_of(element, scope).split())
    return not before or len(before & now) >= SAME_SETTING * len(before | now)
