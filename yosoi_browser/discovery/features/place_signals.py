"""Signals of where a candidate stands, and of what stands around it."""

import math
from statistics import fmean

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.cards import may_be_in_a_card
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.features.evidence_signals import (
    could_head_it,
    labelled,
    named,
    named_nearby,
    stated,
)
from yosoi_browser.discovery.features.meaning_signals import closeness
from yosoi_browser.discovery.features.surroundings import (
    is_a_form_value,
    leads_here,
    nearby_names,
    own_elements,
    own_names,
    strange_words,
    words_around,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import share_elsewhere
from yosoi_browser.discovery.values import fold, letters_of
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import BLOCKS


def near_headline(question: Question, candidate: Candidate) -> float:
    element = candidate.members[0] if candidate.members else candidate.element
    if (
        question.headline is None
        or element is None
        or candidate.source != "page"
        or question.has("headline")
    ):
        return 0
    headline = question.text_index.extents[question.headline]
    distance = question.text_index.extents[element].position - headline.position
    nearness = math.exp(-distance / 40 if distance >= 0 else distance / 8)
    return nearness if question.has("near_headline") else nearness / 2


def in_headline(question: Question, candidate: Candidate) -> float:
    """A brand is usually part of the product's name."""
    if not question.has("in_headline") or question.headline is None:
        return 0
    text, headline = fold(candidate.text), fold(question.text_index.text(question.headline))
    return text != headline and text in headline


def in_main(question: Question, candidate: Candidate) -> float:
    return "main" in question.regions_of(candidate)


def in_chrome(question: Question, candidate: Candidate) -> float:
    regions = question.regions_of(candidate)
    return "chrome" in regions or ("breadcrumb" in regions and question.concept.name != "category")


def about_something_else(question: Question, candidate: Candidate) -> float:
    """It is among related items or comments."""
    regions = question.regions_of(candidate) & {"related", "comments"}
    return (
        bool(regions.difference(question.memory.regions)) and "comment" not in question.field.name
    )


def in_a_card(question: Question, candidate: Candidate) -> float:
    """It is in a block that shows another page of this page's kind."""
    if question.scope is not None or "card" not in question.regions_of(candidate):
        return 0
    is_what_it_shows = closeness(question, candidate, "link")  # `speakers`, in a speaker's card
    return not may_be_in_a_card(question.field, question.memory) and 1 - is_what_it_shows


def around_the_headline(question: Question, candidate: Candidate) -> float:
    """It is the page, and no text about it."""
    if question.headline is None or candidate.form != "element" or question.has("headline"):
        return 0
    holds_it = candidate.element in [*question.headline.iterancestors()]
    return holds_it and candidate.text != question.text_index.text(question.headline)


def hidden(question: Question, candidate: Candidate) -> float:
    return "hidden" in question.regions_of(candidate) and not is_a_form_value(candidate)


def in_a_control(question: Question, candidate: Candidate) -> float:
    """The words on a button say what it does."""
    is_in_one = "control" in question.regions_of(candidate) and not is_a_form_value(candidate)
    return is_in_one and not question.takes_a_number


def struck_out(question: Question, candidate: Candidate) -> float:
    if "struck" not in question.regions_of(candidate):
        return 0
    return -0.6 if question.has("struck") or "struck" in question.memory.regions else 1


def look_alike(question: Question, candidate: Candidate) -> float:
    """Its name or label marks it as a near relation of the field: `old`, `shipping`, `updated`."""
    against = question.concept.against
    if against.search(f"{question.memory.names} {question.memory.label}"):
        return 0  # the field was taught on just such an element
    labels = [
        label
        for label in candidate.labels
        if label.key not in question.concept.labels and label.certainty >= 0.5
    ]
    by_label = max((label.certainty for label in labels if against.search(label.key)), default=0)
    worded = question.has("money") or question.has("moment")
    beside = (
        share for word, share in strange_words(question, candidate).items() if against.search(word)
    )
    by_text = worded and max(
        bool(against.search(candidate.text.casefold())), max(beside, default=0)
    )
    by_name = bool(against.search(own_names(question, candidate)))
    nearby = worded and bool(against.search(nearby_names(question, candidate).partition(" | ")[0]))
    return max(by_label, by_text, 0.8 * by_name, 0.4 * nearby) * (
        1.7 if question.has("money") else 1
    )


def worded_otherwise(question: Question, candidate: Candidate) -> float:
    """Words in or beside an amount say that it is for something: `Deposit`, `a month`."""
    if not question.has("money") or question.example is not None:
        return 0
    return max(strange_words(question, candidate).values(), default=0)


def preferred_kind(question: Question, candidate: Candidate) -> float:
    keys = " ".join(label.key for label in candidate.labels)
    own = (word for word, share in words_around(question, candidate).items() if share == 1)
    words = " ".join([candidate.text[:20].casefold(), *own])
    said = f"{own_names(question, candidate)} | {keys} | {words}"
    return bool(question.concept.good.search(said))


def unqualified(question: Question, candidate: Candidate) -> float:
    """The field is `shipping_price` or `updated`, and nothing here says so."""
    was_struck = "struck" in question.memory.regions
    if question.example is not None or (question.memory.taught and not was_struck):
        return 0
    if question.has("variant") or was_struck:
        marked = (
            stated(question, candidate)
            or labelled(question, candidate)
            or named(question, candidate) > 0.5
        )
        worded = question.concept.hints.search(candidate.text.casefold()) or named_nearby(
            question, candidate
        )
        return 0 if marked or worded or "struck" in question.regions_of(candidate) else 1
    if question.concept.qualifier is None:
        return 0
    around = [
        own_names(question, candidate),
        nearby_names(question, candidate),
        candidate.text.casefold(),
    ]
    around += [
        *words_around(question, candidate),
        *candidate.keys,
        *(label.key for label in candidate.labels),
    ]
    return -0.4 if question.concept.qualifier.search(" | ".join(around)) else 1


def otherwise_labelled(question: Question, candidate: Candidate) -> float:
    """A clear label calls it something else."""
    if question.has("link") or (question.has("headline") and question.scope is not None):
        return 0  # a row is named, and links, in whichever column comes first
    if question.example is not None or question.memory.label or labelled(question, candidate):
        return 0
    is_labelled = any(label.certainty >= 0.9 for label in candidate.labels)
    return is_labelled and 1 - closeness(question, candidate, "label")


def one_of_many(question: Question, candidate: Candidate) -> float:
    """Other elements of its kind hold other such values, as in a strip of products."""
    element = candidate.element
    if (
        element is None
        or candidate.source != "page"
        or candidate.members
        or question.scope is not None
    ):
        return 0
    if question.has("self_evident") or labelled(question, candidate) > 0.5:
        return 0
    if any(label.key == question.memory.label for label in candidate.labels):
        return 0
    return min(1, max(0, question.repeat_counts[question.text_index.extents[element].kind] - 1) / 3)


def leads_away(question: Question, candidate: Candidate) -> float:
    """A title that links to another page is that page's title."""
    if (
        question.scope is not None
        or candidate.form == "attribute"
        or question.concept.links
        or candidate.members
    ):
        return 0
    if candidate.element is None or not (
        question.has("headline") or question.has("money") or question.example
    ):
        return 0
    link = next(iter(candidate.element.xpath("ancestor-or-self::a[@href]")), None)
    if link is None or link.get("href", "").startswith(("#", "javascript")):
        return 0
    return not leads_here(question.document, link)


def links_to_the_page(question: Question, candidate: Candidate) -> float:
    """A page's own title is often its permanent link."""
    if question.scope is not None or not question.has("headline") or not candidate.is_visible:
        return 0
    links = (element for element in own_elements(question, candidate) if element.tag == "a")
    link = next(links, None)
    if link is None or link.get("href", "#").startswith("#"):
        return 0
    return leads_here(question.document, link) and not in_chrome(question, candidate)


def ends_the_breadcrumb(question: Question, candidate: Candidate) -> float:
    """The last step of a breadcrumb names the page."""
    if question.scope is not None or not question.has("headline"):
        return 0
    return fold(candidate.text) == question.document.derived(_last_crumb)


def _last_crumb(document: Document) -> str | None:
    index = text_index_of(document)
    leaves = (it for it, extent in index.extents.items() if extent.length and not len(it))
    crumbs = [leaf for leaf in leaves if "breadcrumb" in regions_of(document, leaf)]
    return fold(index.text(crumbs[-1])) if len(crumbs) > 1 else None


def constant(question: Question, candidate: Candidate) -> float:
    """The other pages or rows say the same, so it is part of the template."""
    if question.others and not candidate.is_visible and question.has("headline"):
        titles = (text_index_of(other.document).page_titles for other in question.others)
        letters = letters_of(candidate.text)
        return fmean(any(letters in (whole, *parts) for whole, parts in it) for it in titles) ** 2
    if not question.others or not candidate.is_visible:
        return 0
    share = share_elsewhere(question, candidate.before + candidate.text + candidate.after)
    return share**2 * (1 if question.has("headline") or question.example is not None else 0.1)


def long_title(question: Question, candidate: Candidate) -> float:
    """Of the links in a row, the longest is most often its title."""
    if (
        question.scope is None
        or candidate.element is None
        or not could_head_it(question, candidate)
    ):
        return 0
    return min(1, question.text_index.extents[candidate.element].length / 30)


def first_in_row(question: Question, candidate: Candidate) -> float:
    if (
        question.scope is None
        or candidate.element is None
        or not could_head_it(question, candidate)
    ):
        return 0
    extents = question.text_index.extents
    return 1 / (1 + abs(extents[candidate.element].position - extents[question.scope].position))


def in_running_text(question: Question, candidate: Candidate) -> float:
    """It is a few words of a paragraph."""
    element = candidate.element
    if (
        element is None
        or not candidate.is_visible
        or candidate.members
        or question.has("sentences")
    ):
        return 0
    block = next((e for e in (element, *element.iterancestors()) if e.tag in BLOCKS), element)
    extent = question.text_index.extents[block]
    if extent.blocks or extent.link_length > extent.length / 2:
        return 0
    rest = extent.length / (1 + extent.breaks) - len(candidate.text)
    return min(1, max(0, rest - 80) / 100)
