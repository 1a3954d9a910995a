"""Signs that a candidate is the field. One with none of them is not considered.

Each signal, here and in the other files of signals, says from 0 to about 1 how far one thing is
true of a candidate. signals.py lists them, and their weights are learnt.
"""

import re

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import (
    CONTROL_TAGS,
    LABEL_ATTRIBUTES,
    label_key,
)
from yosoi_browser.discovery.features.surroundings import (
    link_of,
    nearby_names,
    own_elements,
    own_names,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import certainty_of
from yosoi_browser.discovery.values import letters_of
from yosoi_browser.discovery.vocabulary.kinds import PERSONAL_NAME
from yosoi_browser.discovery.vocabulary.words import word_list
from yosoi_browser.page.elements.lengths import word_count

HEADING_RANK = {"h1": 1.0, "h2": 0.4, "h3": 0.25, "h4": 0.15, "h5": 0.1, "h6": 0.1}
WORDS_BEFORE_A_NUMBER = re.compile(r"\D{2,30}(?=\d)")
CODED = re.compile(r"https?://schema\.org/|PT?\d+[DHMS]")
BYLINE_REACH = range(-8, 30)
"""Text nodes from the headline."""
NAME_WORDS = ("name", "title")


def stated(question: Question, candidate: Candidate) -> float:
    """Structured data gives it under one of the field's keys."""
    for key in candidate.keys:
        if key in question.concept.keys:
            # `In stock` says it better than `https://schema.org/InStock`.
            return candidate.standing * (0.55 if CODED.match(candidate.text) else 1)
        if key in question.concept.weak_keys or (
            key[:1] == "~" and key[1:] in question.concept.keys
        ):
            return candidate.standing * 0.65
    return 0


def named(question: Question, candidate: Candidate) -> float:
    if not (names := own_names(question, candidate)):
        return 0
    if candidate.form == "attribute" and candidate.attribute not in (
        "href",
        "src",
        "data-src",
        "datetime",
    ):
        return 0
    share = 0.6 if candidate.form == "text" and candidate.previous is not None else 1
    # `author-name` names the author, and `author-photo-caption` something of the author's.
    if ends := [found.end() for found in question.concept.hints.finditer(names)]:
        rests = (names[end:].partition("|")[0].split() for end in ends)
        heads = any(all(w in word_list("wrappings") or len(w) < 3 for w in rest) for rest in rests)
        return share if heads or question.takes_a_run else share * 0.75
    return share * 0.45 * bool(question.concept.weak_hints.search(names))


def named_nearby(question: Question, candidate: Candidate) -> float:
    if candidate.source != "page" or not question.concept.hints.search(
        nearby_names(question, candidate)
    ):
        return 0
    return 1 - 0.75 * named(question, candidate)


def labelled(question: Question, candidate: Candidate) -> float:
    if candidate.form == "attribute" and candidate.attribute not in ("href", "datetime", "value"):
        return 0
    if not _may_be_labelled(question, candidate):
        return 0
    best = max(
        (
            fit * certainty_of(question, candidate, label)
            for label in candidate.labels
            if (fit := _label_fit(question, label.key))
        ),
        default=0,
    )
    return best * (0.75 if question.has("headline") and question.scope is None else 1)


def _may_be_labelled(question: Question, candidate: Candidate) -> bool:
    if (
        candidate.known_labels is not None
        or candidate.form == "text"
        or question.after_a_label is None
    ):
        return True
    return any(
        question.text_index.extents[element].position in question.after_a_label
        or element.tag in CONTROL_TAGS
        or not LABEL_ATTRIBUTES.isdisjoint(element.keys())
        for element in own_elements(question, candidate)[:1]
    )


def _label_fit(question: Question, key: str) -> float:
    concept = question.concept
    if key in concept.labels:
        return 1
    if key in concept.weak_labels:
        return 0.6
    if question.scope is not None and key.rpartition(" ")[2] in (
        question.field.leaf_name,
        *NAME_WORDS * question.has("headline"),
    ):
        return 0.9  # the column `Run name`
    if concept.in_labels.search(key) and not question.has("headline"):
        return (0.55 if concept.name else 0.8) if key.count(" ") < 3 else 0.4
    if concept.described and (words := set(key.split()) - word_list("filler")):
        return 0.8 * len(words & concept.described) / len(words)
    return 0


def shaped(question: Question, candidate: Candidate) -> float:
    """It has a shape that few other texts have."""
    looks = question.concept.looks
    return looks is not None and not question.takes_a_run and bool(looks.search(candidate.text))


def self_evident(question: Question, candidate: Candidate) -> float:
    if question.has("self_evident") or question.has("worded"):
        return shaped(question, candidate)
    # A row says so little that a price or a date in it is its own.
    share = 0.3 if question.scope is None else 1
    return (
        share * shaped(question, candidate)
        if question.has("moment") or question.has("money")
        else 0
    )


def linked(question: Question, candidate: Candidate) -> float:
    """It links to the kind of page that such values have."""
    if not question.concept.links:
        return 0
    address = link_of(question, candidate).lower()
    return any(piece in address for piece in question.concept.links)


def like_a_name(question: Question, candidate: Candidate) -> float:
    """A few capitalised words, close to the headline."""
    if not question.has("person") or question.headline is None or not candidate.is_visible:
        return 0
    assert candidate.element is not None
    extents = question.text_index.extents
    distance = extents[candidate.element].position - extents[question.headline].position
    return distance in BYLINE_REACH and bool(PERSONAL_NAME.fullmatch(candidate.text))


def timestamped(question: Question, candidate: Candidate) -> float:
    if not question.has("moment") or (
        candidate.form == "attribute" and candidate.attribute != "datetime"
    ):
        return 0
    return any(e.tag == "time" or e.get("datetime") for e in own_elements(question, candidate))


def heading(question: Question, candidate: Candidate) -> float:
    if not could_head_it(question, candidate):
        return 0
    own = own_elements(question, candidate)
    rank = max(HEADING_RANK.get(str(e.tag), 0.4 * (e.get("role") == "heading")) for e in own)
    if question.scope is not None:
        link = next(iter(own[0].xpath("ancestor-or-self::a")), None)
        if rank or link is None:
            return 1.3 * bool(rank)
        # A link around a whole card holds its title, and more.
        several = question.text_index.extents[link].text_nodes > 1 and not question.has("link")
        return 0.75 if not several else 0.3 if link in own else 0.6
    if candidate.form != "element" or candidate.is_part:
        return rank * 0.6
    if rank == 1 and question.text_index.has_one_h1:
        return 1.2
    parent = own[-1].getparent()
    return rank or 0.6 * (0 if parent is None else HEADING_RANK.get(str(parent.tag), 0))


def could_head_it(question: Question, candidate: Candidate) -> bool:
    """A title is shown; the link that goes with it is an attribute of the same element."""
    return candidate.source == "page" and (
        question.has("link")
        or (question.has("headline") and (candidate.is_visible or candidate.attribute == "title"))
    )


def in_page_title(question: Question, candidate: Candidate) -> float:
    """The page's <title> says the same."""
    if not question.has("headline") or question.scope is not None or candidate.source == "data":
        return 0
    if candidate.source == "head":
        is_title = candidate.element is not None and candidate.element.tag == "title"
        opens_it = candidate.is_part and not candidate.before and not candidate.keys
        return 0.5 if opens_it else 0.2 * is_title
    text, best = letters_of(candidate.text), 0.0
    for whole, segments in question.text_index.page_titles if len(text) > 2 else ():
        if text in whole:
            share = len(text) / max(map(len, segments)) + 0.3 * whole.startswith(text)
            best = max(best, min(1, share + 0.3 * (text in segments)))
    return best


def in_address(question: Question, candidate: Candidate) -> float:
    """An identifier that is part of the page's URL."""
    text = candidate.text.casefold()
    if not question.has("identifier") or question.scope is not None or len(text) < 4 or "/" in text:
        return 0
    found = text in question.text_index.addresses
    return found and bool(
        re.search(rf"(?<!\d){re.escape(text)}(?!\d)", question.text_index.addresses)
    )


def sentences(question: Question, candidate: Candidate) -> float:
    """A description is running text. In a row, little else is."""
    if not question.has("sentences") or candidate.element is None or not candidate.is_visible:
        return 0
    own = own_elements(question, candidate)
    extent, words = question.text_index.extents[own[0]], word_count(candidate.text)
    if question.scope is None:
        is_running = own[0].find(".//table") is None and 2 * extent.link_length < extent.length
        return 0.25 * (words > 6 * max(1, extent.blocks) and is_running)
    plain = not extent.blocks and not extent.link_length and candidate.form == "element"
    plain = (
        plain
        and not any(e.get("datetime") for e in own[0].iter())
        and not any(e.tag in HEADING_RANK or e.tag == "a" for e in own if e is not question.scope)
    )
    return (
        (
            1.05
            + min(0.3, words / 40)
            - 0.1 * extent.text_nodes
            - 0.3 * bool(re.search(r"\d", candidate.text) and words < 7)
        )
        if plain and words > 2 and not candidate.is_part
        else 0
    )


def picture(question: Question, candidate: Candidate) -> float:
    element = candidate.members[0] if candidate.members else candidate.element
    if not question.has("picture") or element is None or element.tag != "img":
        return 0
    return 1 if question.scope is not None else 0.4


def opens_with_label(question: Question, candidate: Candidate) -> float:
    """`Published 5 March`: a number or a date sheds such words when it is typed."""
    if not (question.takes_a_number or question.takes_a_moment) or not candidate.is_visible:
        return 0
    opening = WORDS_BEFORE_A_NUMBER.match(candidate.text)
    words = label_key(opening[0]).split() if opening else []
    return any(
        " ".join(words[:count]) in question.concept.labels for count in range(1, len(words) + 1)
    )
