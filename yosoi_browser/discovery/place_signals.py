"""Signals of where a candidate stands, and of what stands around it."""

import math

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.evidence_signals import (
    could_head_it,
    labelled,
    named,
    named_nearby,
    stated,
)
from yosoi_browser.discovery.surroundings import nearby_names, own_names
from yosoi_browser.discovery.values import fold
from yosoi_browser.page.text import BLOCKS


def near_headline(ask: Ask, candidate: Candidate) -> float:
    element = candidate.members[0] if candidate.members else candidate.element
    if ask.headline is None or element is None or candidate.source != "page" or ask.has("headline"):
        return 0
    headline = ask.survey.extents[ask.headline]
    distance = ask.survey.extents[element].position - headline.position
    nearness = math.exp(-distance / 40 if distance >= 0 else distance / 8)
    return nearness if ask.has("near_headline") else nearness / 2


def in_headline(ask: Ask, candidate: Candidate) -> float:
    """A brand is usually part of the product's name."""
    if not ask.has("in_headline") or ask.headline is None:
        return 0
    text, headline = fold(candidate.text), fold(ask.survey.text(ask.headline))
    return text != headline and text in headline


def in_main(ask: Ask, candidate: Candidate) -> float:
    return "main" in ask.regions_of(candidate)


def in_chrome(ask: Ask, candidate: Candidate) -> float:
    regions = ask.regions_of(candidate)
    return "chrome" in regions or ("breadcrumb" in regions and ask.concept.name != "category")


def about_something_else(ask: Ask, candidate: Candidate) -> float:
    """It is among related items or comments."""
    regions = ask.regions_of(candidate) & {"related", "comments"}
    return (
        bool(regions.difference(ask.memory.get("regions", ()))) and "comment" not in ask.field.name
    )


def hidden(ask: Ask, candidate: Candidate) -> float:
    return "hidden" in ask.regions_of(candidate)


def in_a_control(ask: Ask, candidate: Candidate) -> float:
    """The words on a button say what it does."""
    return "control" in ask.regions_of(candidate) and not ask.takes_a_number


def struck_out(ask: Ask, candidate: Candidate) -> float:
    if "struck" not in ask.regions_of(candidate):
        return 0
    return -0.6 if ask.has("struck") or "struck" in ask.memory.get("regions", ()) else 1


def look_alike(ask: Ask, candidate: Candidate) -> float:
    """Its name or label marks it as a near relation of the field: `old`, `shipping`, `updated`."""
    against = ask.concept.against
    if against.search(f"{ask.memory.get('names', '')} {ask.memory.get('label', '')}"):
        return 0  # the field was taught on just such an element
    labels = [
        label
        for label in candidate.labels
        if label.key not in ask.concept.labels and label.certainty >= 0.5
    ]
    by_label = max((label.certainty for label in labels if against.search(label.key)), default=0)
    worded = ask.has("money") or ask.has("moment")
    by_text = worded and bool(against.search(candidate.text.casefold()))
    by_name = bool(against.search(own_names(ask, candidate)))
    nearby = worded and bool(against.search(nearby_names(ask, candidate).partition(" | ")[0]))
    return max(by_label, by_text, 0.8 * by_name, 0.4 * nearby) * (1.7 if ask.has("money") else 1)


def preferred_kind(ask: Ask, candidate: Candidate) -> float:
    keys = " ".join(label.key for label in candidate.labels)
    said = f"{own_names(ask, candidate)} | {keys} | {candidate.text[:20].casefold()}"
    return bool(ask.concept.good.search(said))


def unqualified(ask: Ask, candidate: Candidate) -> float:
    """The field is `shipping_price` or `updated`, and nothing here says so."""
    if ask.example is not None or ask.memory:
        return 0
    if ask.has("variant"):
        marked = stated(ask, candidate) or labelled(ask, candidate) or named(ask, candidate) > 0.5
        worded = ask.concept.hints.search(candidate.text.casefold()) or named_nearby(ask, candidate)
        return 0 if marked or worded or "struck" in ask.regions_of(candidate) else 1
    if ask.concept.qualifier is None:
        return 0
    around = [own_names(ask, candidate), nearby_names(ask, candidate), candidate.text.casefold()]
    around += [*candidate.keys, *(label.key for label in candidate.labels)]
    return -0.4 if ask.concept.qualifier.search(" | ".join(around)) else 1


def otherwise_labelled(ask: Ask, candidate: Candidate) -> float:
    """A clear label calls it something else."""
    if ask.has("link") or (ask.has("headline") and ask.scope is not None):
        return 0  # a row is named, and links, in whichever column comes first
    if ask.example is not None or ask.memory.get("label") or labelled(ask, candidate):
        return 0
    return any(label.certainty >= 0.9 for label in candidate.labels)


def one_of_many(ask: Ask, candidate: Candidate) -> float:
    """Other elements of its kind hold other such values, as in a strip of products."""
    element = candidate.element
    if element is None or candidate.source != "page" or candidate.members or ask.scope is not None:
        return 0
    if ask.has("self_evident") or labelled(ask, candidate) > 0.5:
        return 0
    if any(label.key == ask.memory.get("label") for label in candidate.labels):
        return 0
    return min(1, max(0, ask.twins[ask.survey.extents[element].kind] - 1) / 3)


def leads_away(ask: Ask, candidate: Candidate) -> float:
    """A title that links to another page is that page's title."""
    if (
        ask.scope is not None
        or candidate.form == "attribute"
        or ask.concept.links
        or candidate.members
    ):
        return 0
    if candidate.element is None or not (ask.has("headline") or ask.has("money") or ask.example):
        return 0
    link = next(iter(candidate.element.xpath("ancestor-or-self::a[@href]")), None)
    return link is not None and not link.get("href", "").startswith(("#", "javascript"))


def constant(ask: Ask, candidate: Candidate) -> float:
    """The other pages or rows say the same, so it is part of the template."""
    if not ask.others or not candidate.is_visible:
        return 0
    text = fold(candidate.before + candidate.text + candidate.after)
    share = sum(text in texts for texts in ask.texts_elsewhere) / len(ask.others)
    return share**2 * (1 if ask.has("headline") or ask.example is not None else 0.1)


def long_title(ask: Ask, candidate: Candidate) -> float:
    """Of the links in a row, the longest is most often its title."""
    if ask.scope is None or candidate.element is None or not could_head_it(ask, candidate):
        return 0
    return min(1, ask.survey.extents[candidate.element].length / 30)


def first_in_row(ask: Ask, candidate: Candidate) -> float:
    if ask.scope is None or candidate.element is None or not could_head_it(ask, candidate):
        return 0
    extents = ask.survey.extents
    return 1 / (1 + abs(extents[candidate.element].position - extents[ask.scope].position))


def in_running_text(ask: Ask, candidate: Candidate) -> float:
    """It is a few words of a paragraph."""
    element = candidate.element
    if element is None or not candidate.is_visible or candidate.members or ask.has("sentences"):
        return 0
    block = next((e for e in (element, *element.iterancestors()) if e.tag in BLOCKS), element)
    extent = ask.survey.extents[block]
    if extent.blocks or extent.link_length > extent.length / 2:
        return 0
    rest = extent.length / (1 + extent.breaks) - len(candidate.text)
    return min(1, max(0, rest - 80) / 100)
