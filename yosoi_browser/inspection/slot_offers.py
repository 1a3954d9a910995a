"""A template's slots as they are shown to a person, an agent or a model: each with a selector."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.asking import ask, candidate_for
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, COLONS, HAS_WORD, Label
from yosoi_browser.discovery.candidates.pool import pool_of, runs_for
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import certainty_of, keys_of, share_elsewhere
from yosoi_browser.discovery.synthesis.choosing import LEVEL_COST
from yosoi_browser.discovery.synthesis.proposals import proposals_for
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.selectors.entry import SelectorEntry, css

MAX_SLOTS = 60
MAX_PLACES = 80
SELECTORS_TRIED = 4
MAX_ALIKE = 6
POSITION = re.compile(r":nth-of-type\(\d+\)")
ANY_TEXT = FieldSpec(name="_")
OWN_REGIONS = frozenset({"main"})
CARDS = frozenset({"card", "related"})


@dataclass(frozen=True)
class SlotOffer:
    name: str
    """What the page calls it: its label, or else its class, key or tag."""
    selector: SelectorEntry
    values: tuple[Any, ...]
    """One for each item; None where it is absent."""


def form_of(field: FieldSpec) -> FieldSpec:
    """Fields of one form have the same slots: a text or a link, one or a list."""
    link = "url" if field.yosoi_type == "url" else None
    return FieldSpec(name="_", yosoi_type=link, is_list=field.is_list)


def slot_offers(items: Sequence[Item], form: FieldSpec = ANY_TEXT) -> list[SlotOffer]:
    """Those of the first item, the telling ones first. The others show what each holds."""
    question = ask(FieldQuery(form), items[0], items[1:])
    places = _without_menus(question, [*_places(question)])
    places.sort(key=lambda place: _promise(question, place), reverse=True)
    offers: dict[SelectorEntry, SlotOffer] = {}
    telling = set()
    for place in places[:MAX_PLACES]:
        for offer in _offers(question, place, items):
            offers.setdefault(offer.selector, offer)
            if _varies(offer) or (_label_of(question, place) and _is_own(question, place)):
                telling.add(offer.selector)
    return sorted(offers.values(), key=lambda offer: offer.selector not in telling)[:MAX_SLOTS]


def name_of_match(item: Item, field: FieldSpec, reading: Reading) -> str:
    question = ask(FieldQuery(field), item)
    return _name_of(question, candidate_for(question, reading))


def _places(question: Question) -> Iterator[Candidate]:
    pool, form = pool_of(question), question.field
    if question.is_json:
        yield from (place for place in pool.data if ("[*]" in place.paths[0]) == form.is_list)
    elif form.yosoi_type == "url" and form.is_list:
        images = FieldQuery(form.model_copy(update={"name": "images"}))
        yield from runs_for(ask(images, Item(question.document, question.scope)))
        yield from runs_for(question)
    elif form.is_list:
        yield from runs_for(question)
    elif form.yosoi_type == "url":
        yield from (place for place in pool.attributes if place.attribute in ("href", "src"))
    else:
        yield from (place for place in pool.texts if _is_a_value(question, place))
        yield from (place for place in pool.data if not any("[*]" in path for path in place.paths))


def _is_a_value(question: Question, place: Candidate) -> bool:
    element = place.element
    if element is None or not place.is_visible or not HAS_WORD.search(place.text):
        return False
    if place.text.endswith(COLONS) or element.tag in ("th", "dt", "option", "button"):
        return False
    # A line's segment is worth a choice of its own only if a label names it.
    if place.is_part and not place.labels:
        return False
    return question.text_index.extents[element].blocks <= 1 or place.form == "text"


def _without_menus(question: Question, places: list[Candidate]) -> list[Candidate]:
    """Of many places that look alike and have no label, the first few stand for all."""
    seen: Counter[object] = Counter()
    kept = []
    for place in places:
        is_of_a_card = question.scope is None and not CARDS.isdisjoint(question.regions_of(place))
        if place.element is not None and (is_of_a_card or not _label_of(question, place)):
            line = (place.element, *place.element.iterancestors())[:3]
            look = place.form, *((element.tag, element.get("class")) for element in line)
            seen[look] += 1
            if seen[look] > (1 if is_of_a_card else MAX_ALIKE):
                continue
        kept.append(place)
    return kept


def _promise(question: Question, place: Candidate) -> tuple[bool, bool, bool]:
    is_new_here = share_elsewhere(question, place.text) < 1
    return _is_own(question, place), _label_of(question, place) is not None, is_new_here


def _is_own(question: Question, place: Candidate) -> bool:
    return place.element is None or question.regions_of(place) <= OWN_REGIONS


def _varies(offer: SlotOffer) -> bool:
    return any(value != offer.values[0] for value in offer.values)


def _label_of(question: Question, place: Candidate) -> Label | None:
    labels = (key.label for key in keys_of(question, place) if key.label)
    return next((one for one in labels if certainty_of(question, place, one) >= CLEAR_LABEL), None)


def _name_of(question: Question, place: Candidate) -> str:
    if label := _label_of(question, place):
        return label.text.strip(" :：")
    if place.element is not None and place.element.tag == "h1":
        return "heading"
    keys = [key.text for key in keys_of(question, place) if key.source != "label"]
    if keys:
        return keys[0]
    return "".join(place.paths[:1]) if place.element is None else f"<{place.element.tag!s}>"


def _offers(question: Question, place: Candidate, items: Sequence[Item]) -> Iterator[SlotOffer]:
    """A place that is known by its position may be the third, or the last but one."""

    def offer_of(entry: SelectorEntry) -> SlotOffer | None:
        reading = read_entry(question.document, question.field, entry, question.scope)
        if not _reads_the_place(reading, place):
            return None
        others = (read_entry(one.document, question.field, entry, one.row) for one in items[1:])
        return SlotOffer(name, entry, (reading.value, *(other.value for other in others)))

    name, proposals = _name_of(question, place), proposals_for(question, place)
    proposals = sorted(proposals, key=lambda one: LEVEL_COST[one.entry.level] - one.quality)
    by_position = [one for one in proposals[SELECTORS_TRIED:] if "position" in one.evidence]
    tried = [*proposals[:SELECTORS_TRIED], *by_position[:SELECTORS_TRIED]]
    entries = [proposal.entry for proposal in tried]
    best = next(filter(None, map(offer_of, entries)), None)
    if best is None:
        return
    yield best
    before, *after = POSITION.split(best.selector.value)
    if len(after) == 1 and best.selector.type == "css":
        from_the_end = (f"{before}:nth-last-of-type({n}){after[0]}" for n in range(1, MAX_ALIKE))
        other = next(filter(None, map(offer_of, map(css, from_the_end))), None)
        if other and other.values != best.values:
            yield replace(other, name=f"{name}, from the end")


def _reads_the_place(reading: Reading, place: Candidate) -> bool:
    if reading.failure:
        return False
    if place.members:
        return len(reading.matches) == len(place.members)
    matched = reading.matches[0].element
    if place.form == "element" and place.element is not None and not place.is_part:
        is_its_wrapper = matched in {*place.element.iterancestors()} and reading.value == place.text
        return matched is place.element or is_its_wrapper
    if place.form == "attribute":
        return matched is place.element
    return place.form == "data" or reading.value == place.text
