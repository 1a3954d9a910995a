"""What is the same for every candidate: the kind of field, and the kind of page.

By these the ranker can tell that a listing, or an article that mentions a price, has none.
"""

import math
import re

from yosoi_browser.discovery.candidates.labels import label_key
from yosoi_browser.discovery.candidates.pool import pool_of
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.features.landmarks import Landmarks, distance_to
from yosoi_browser.discovery.features.measures import Measured, doublings
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import LEAST_CERTAINTY
from yosoi_browser.discovery.vocabulary.kinds import kinds_for
from yosoi_browser.discovery.vocabulary.meaning import phrase_of
from yosoi_browser.discovery.vocabulary.words import word_pattern
from yosoi_browser.page.dom import Document
from yosoi_browser.selectors.json_data.embedded import json_ld

TYPES = {
    "product": re.compile(r"Product|Offer"),
    "article": re.compile(r"Article|Posting"),
    "listing": re.compile(r"ItemList|CollectionPage|SearchResults"),
}


def facts_of(question: Question) -> dict[str, float]:
    """Zeros are left out."""
    found = list(_of_the_field(question))
    if question.scope is None and not question.is_json:
        found.append(("label_stands_alone", _has_a_label_and_no_value(question)))
        found += question.document.derived(_of_the_page)
        found += _of_the_goods(question) if question.has("money") else ()
    return {name: float(number) for name, number in found if number}


def _of_the_field(question: Question) -> Measured:
    for trait in question.concept.traits:
        yield f"is_{trait}", 1
    yield "is_unknown", question.concept.name is None
    yield "is_a_run", question.takes_a_run
    yield "is_in_a_row", question.scope is not None
    yield "is_remembered", bool(question.memory)
    yield "is_taught", bool(question.memory.taught)
    yield "had_a_label", bool(question.memory.label)
    yield "had_names", bool(question.memory.names)
    yield "is_judged", bool(question.matched)
    yield "is_qualified", question.concept.qualifier is not None
    yield "is_a_number", question.takes_a_number
    yield "is_json", question.is_json
    yield "has_others", bool(question.others)
    yield "name_words", len(question.name.words) if question.name else 0
    for kind, chance in kinds_for(question.name).items() if question.name else ():
        yield f"wants_{kind}", chance
    yield "has_choices", bool(question.field.choices)
    yield "has_lead", question.lead is not None
    yield "has_headline", question.headline is not None


def _has_a_label_and_no_value(question: Question) -> bool:
    """Whether the page shows the field's label with nothing after it."""
    own = {question.memory.label, phrase_of(question.field.leaf_name)} - {""}
    if not any(label_key(text) in own for _, text, _ in question.text_index.short_texts):
        return False
    labels = (label for candidate in pool_of(question).texts for label in candidate.labels)
    return not any(label.key in own and label.certainty >= LEAST_CERTAINTY for label in labels)


def _of_the_page(document: Document) -> list[tuple[str, float]]:
    index, landmarks, root = text_index_of(document), document.derived(Landmarks), document.root
    whole = index.extents[root]
    stated = [str(item.get("@type")) for item in json_ld(document)]
    marked = list(map(str, root.xpath("//@itemtype")))
    declared = " ".join(map(str, root.xpath("//meta[@property='og:type']/@content"))).casefold()
    path = index.addresses.partition(" ")[0].partition("?")[0]
    found = [
        ("page_links", whole.link_length / max(1, whole.length)),
        ("page_prose", doublings(landmarks.prose_before(math.inf))),
        ("page_h1s", len(landmarks.positions("h1"))),
        ("page_articles", doublings(len(landmarks.positions("article")))),
        ("url_depth", len([step for step in path.split("/") if step])),
    ]
    for kind, pattern in TYPES.items():
        found += [
            (f"states_{kind}", sum(bool(pattern.search(one)) for one in stated)),
            (f"marks_{kind}", doublings(sum(bool(pattern.search(one)) for one in marked))),
            (f"declares_{kind}", kind in declared),
            (f"url_of_{kind}", bool(word_pattern(f"{kind}_urls").search(path))),
        ]
    return found


def _of_the_goods(question: Question) -> Measured:
    landmarks, extents = question.document.derived(Landmarks), question.text_index.extents
    yield "page_prices", doublings(len(landmarks.prices))
    yield "page_buy_buttons", doublings(len(landmarks.buy_buttons))
    yield "page_listing_controls", landmarks.listing_controls
    yield "page_product_details", landmarks.product_details
    if question.headline is not None:
        position = extents[question.headline].position
        yield "headline_to_buy_button", doublings(distance_to(landmarks.buy_buttons, position))
        yield "headline_to_price", doublings(distance_to(landmarks.prices, position))
