"""Signals of where a candidate stands, and of what stands around it."""

import math

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features.evidence_signals import (
    could_head_it,
    labelled,
    named,
    named_nearby,
    stated,
)
from yosoi_browser.discovery.features.surroundings import nearby_names, own_names
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.values import fold
from yosoi_browser.page.elements.text import BLOCKS


def near_headline(context: FieldContext, candidate: Candidate) -> float:
    element = candidate.members[0] if candidate.members else candidate.element
    if (
        context.headline is None
        or element is None
        or candidate.source != "page"
        or context.has("headline")
    ):
        return 0
    headline = context.text_index.extents[context.headline]
    distance = context.text_index.extents[element].position - headline.position
    nearness = math.exp(-distance / 40 if distance >= 0 else distance / 8)
    return nearness if context.has("near_headline") else nearness / 2


def in_headline(context: FieldContext, candidate: Candidate) -> float:
    """A brand is usually part of the product's name."""
    if not context.has("in_headline") or context.headline is None:
        return 0
    text, headline = fold(candidate.text), fold(context.text_index.text(context.headline))
    return text != headline and text in headline


def in_main(context: FieldContext, candidate: Candidate) -> float:
    return "main" in context.regions_of(candidate)


def in_chrome(context: FieldContext, candidate: Candidate) -> float:
    regions = context.regions_of(candidate)
    return "chrome" in regions or ("breadcrumb" in regions and context.concept.name != "category")


def about_something_else(context: FieldContext, candidate: Candidate) -> float:
    """It is among related items or comments."""
    regions = context.regions_of(candidate) & {"related", "comments"}
    return (
        bool(regions.difference(context.memory.get("regions", ())))
        and "comment" not in context.field.name
    )


def hidden(context: FieldContext, candidate: Candidate) -> float:
    return "hidden" in context.regions_of(candidate)


def in_a_control(context: FieldContext, candidate: Candidate) -> float:
    """The words on a button say what it does."""
    return "control" in context.regions_of(candidate) and not context.takes_a_number


def struck_out(context: FieldContext, candidate: Candidate) -> float:
    if "struck" not in context.regions_of(candidate):
        return 0
    return -0.6 if context.has("struck") or "struck" in context.memory.get("regions", ()) else 1


def look_alike(context: FieldContext, candidate: Candidate) -> float:
    """Its name or label marks it as a near relation of the field: `old`, `shipping`, `updated`."""
    against = context.concept.against
    if against.search(f"{context.memory.get('names', '')} {context.memory.get('label', '')}"):
        return 0  # the field was taught on just such an element
    labels = [
        label
        for label in candidate.labels
        if label.key not in context.concept.labels and label.certainty >= 0.5
    ]
    by_label = max((label.certainty for label in labels if against.search(label.key)), default=0)
    worded = context.has("money") or context.has("moment")
    by_text = worded and bool(against.search(candidate.text.casefold()))
    by_name = bool(against.search(own_names(context, candidate)))
    nearby = worded and bool(against.search(nearby_names(context, candidate).partition(" | ")[0]))
    return max(by_label, by_text, 0.8 * by_name, 0.4 * nearby) * (
        1.7 if context.has("money") else 1
    )


def preferred_kind(context: FieldContext, candidate: Candidate) -> float:
    keys = " ".join(label.key for label in candidate.labels)
    said = f"{own_names(context, candidate)} | {keys} | {candidate.text[:20].casefold()}"
    return bool(context.concept.good.search(said))


def unqualified(context: FieldContext, candidate: Candidate) -> float:
    """The field is `shipping_price` or `updated`, and nothing here says so."""
    was_struck = "struck" in context.memory.get("regions", ())
    if context.example is not None or (context.memory.get("taught") and not was_struck):
        return 0
    if context.has("variant") or was_struck:
        marked = (
            stated(context, candidate)
            or labelled(context, candidate)
            or named(context, candidate) > 0.5
        )
        worded = context.concept.hints.search(candidate.text.casefold()) or named_nearby(
            context, candidate
        )
        return 0 if marked or worded or "struck" in context.regions_of(candidate) else 1
    if context.concept.qualifier is None:
        return 0
    around = [
        own_names(context, candidate),
        nearby_names(context, candidate),
        candidate.text.casefold(),
    ]
    around += [*candidate.keys, *(label.key for label in candidate.labels)]
    return -0.4 if context.concept.qualifier.search(" | ".join(around)) else 1


def otherwise_labelled(context: FieldContext, candidate: Candidate) -> float:
    """A clear label calls it something else."""
    if context.has("link") or (context.has("headline") and context.scope is not None):
        return 0  # a row is named, and links, in whichever column comes first
    if context.example is not None or context.memory.get("label") or labelled(context, candidate):
        return 0
    return any(label.certainty >= 0.9 for label in candidate.labels)


def one_of_many(context: FieldContext, candidate: Candidate) -> float:
    """Other elements of its kind hold other such values, as in a strip of products."""
    element = candidate.element
    if (
        element is None
        or candidate.source != "page"
        or candidate.members
        or context.scope is not None
    ):
        return 0
    if context.has("self_evident") or labelled(context, candidate) > 0.5:
        return 0
    if any(label.key == context.memory.get("label") for label in candidate.labels):
        return 0
    return min(1, max(0, context.repeat_counts[context.text_index.extents[element].kind] - 1) / 3)


def leads_away(context: FieldContext, candidate: Candidate) -> float:
    """A title that links to another page is that page's title."""
    if (
        context.scope is not None
        or candidate.form == "attribute"
        or context.concept.links
        or candidate.members
    ):
        return 0
    if candidate.element is None or not (
        context.has("headline") or context.has("money") or context.example
    ):
        return 0
    link = next(iter(candidate.element.xpath("ancestor-or-self::a[@href]")), None)
    return link is not None and not link.get("href", "").startswith(("#", "javascript"))


def constant(context: FieldContext, candidate: Candidate) -> float:
    """The other pages or rows say the same, so it is part of the template."""
    if not context.others or not candidate.is_visible:
        return 0
    text = fold(candidate.before + candidate.text + candidate.after)
    share = sum(text in texts for texts in context.texts_elsewhere) / len(context.others)
    return share**2 * (1 if context.has("headline") or context.example is not None else 0.1)


def long_title(context: FieldContext, candidate: Candidate) -> float:
    """Of the links in a row, the longest is most often its title."""
    if context.scope is None or candidate.element is None or not could_head_it(context, candidate):
        return 0
    return min(1, context.text_index.extents[candidate.element].length / 30)


def first_in_row(context: FieldContext, candidate: Candidate) -> float:
    if context.scope is None or candidate.element is None or not could_head_it(context, candidate):
        return 0
    extents = context.text_index.extents
    return 1 / (1 + abs(extents[candidate.element].position - extents[context.scope].position))


def in_running_text(context: FieldContext, candidate: Candidate) -> float:
    """It is a few words of a paragraph."""
    element = candidate.element
    if element is None or not candidate.is_visible or candidate.members or context.has("sentences"):
        return 0
    block = next((e for e in (element, *element.iterancestors()) if e.tag in BLOCKS), element)
    extent = context.text_index.extents[block]
    if extent.blocks or extent.link_length > extent.length / 2:
        return 0
    rest = extent.length / (1 + extent.breaks) - len(candidate.text)
    return min(1, max(0, rest - 80) / 100)
