"""Plain measurements of a shortlisted place. Unlike a signal, none is good or bad in itself."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple, TypeAlias

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, CONTROL_TAGS
from yosoi_browser.discovery.candidates.text_index import TITLE_SEPARATOR
from yosoi_browser.discovery.features.appearance_signals import style_of
from yosoi_browser.discovery.features.landmarks import Landmarks, distance_to
from yosoi_browser.discovery.features.meaning_signals import meaning_measures
from yosoi_browser.discovery.features.memory_signals import same_setting
from yosoi_browser.discovery.features.surroundings import (
    link_of,
    nearby_names,
    own_elements,
    own_names,
    strange_words,
    words_around,
)
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.slots import share_elsewhere
from yosoi_browser.discovery.values import fold, letters_of
from yosoi_browser.discovery.vocabulary.kinds import MOMENT, PERSONAL_NAME
from yosoi_browser.discovery.vocabulary.words import word_list, word_pattern
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.lengths import extra_letters, word_count
from yosoi_browser.page.elements.text import HEADINGS

Measured: TypeAlias = Iterator[tuple[str, float]]
LONGEST_MEASURED = 300
LONGEST_MOMENT = 40


class Spot(NamedTuple):
    """Where a place is in the page's body, counted in text nodes."""

    start: int
    end: int
    kind: int
    alike: int
    """How many different candidates stand in elements of its kind."""
    section: int
    look: int | None = None
    """Of a number: equal for two that have the same markup, words and type."""

    def holds(self, other: "Spot") -> bool:
        return self.start <= other.start and other.end <= self.end and other.start < other.end


def spot_of(question: Question, candidate: Candidate) -> Spot | None:
    if candidate.element is None or candidate.source != "page":
        return None
    extent = question.text_index.extents[candidate.element]
    section = bisect_right(question.document.derived(Landmarks).sections, extent.position)
    end, alike = extent.position + extent.text_nodes, question.repeat_counts[extent.kind]
    return Spot(extent.position, end, extent.kind, alike, section, _look(question, candidate))


def _look(question: Question, candidate: Candidate) -> int | None:
    """A number that was learnt in just this setting is told from its twin by its place."""
    if not (question.takes_a_number and candidate.is_visible):
        return None
    if same_setting(question, candidate) == 1:
        return None
    style, own = style_of(question, candidate), own_elements(question, candidate)
    markup = tuple((it.tag, *map(it.get, ("class", "id", "itemprop"))) for it in own)
    labels = tuple(label.key for label in candidate.labels if label.certainty >= CLEAR_LABEL)
    words = frozenset(
        word for word, share in words_around(question, candidate).items() if share == 1
    )
    return hash((markup, labels, words, question.regions_of(candidate), style and style[:2]))


def measures_of(question: Question, candidate: Candidate) -> dict[str, float]:
    """Zeros are left out."""
    found = [*_form(question, candidate), *_text(question, candidate)]
    found += meaning_measures(question, candidate)
    if question.others and not question.is_json:
        found += _in_the_sample(question, candidate)
    if candidate.source == "page":
        element = own_elements(question, candidate)[0]
        found += [*_markup(question, candidate), *_appearance(question, candidate)]
        found += (
            _in_page(question, element) if question.scope is None else _in_row(question, element)
        )
    return {name: float(number) for name, number in found if number}


def doublings(number: float) -> float:
    """A count or a distance, on a scale where 10 to 20 is as far as 100 to 200."""
    return round(math.copysign(math.log2(1 + abs(number)), number), 2)


def _form(question: Question, candidate: Candidate) -> Measured:
    element, keys = candidate.element, candidate.keys
    yield "in_data", candidate.source == "data"
    yield "in_head", candidate.source == "head"
    yield "shown", candidate.source == "page" and candidate.is_visible
    yield "in_attribute", candidate.source == "page" and candidate.form == "attribute"
    yield "is_matched", candidate in question.matched
    yield "text_node", candidate.form == "text"
    yield "title_tag", element is not None and element.tag == "title"
    yield "social_tag", bool(keys) and keys[0].startswith(("og", "twitter"))
    yield "first_choice_key", not question.concept.keys.isdisjoint(keys)
    yield "stated_as_headline", "headline" in keys
    yield "standing", candidate.standing if keys else 0
    yield "cut_before", doublings(len(candidate.before))
    yield "cut_after", doublings(len(candidate.after))
    yield "items", doublings(len(candidate.items))


def _text(question: Question, candidate: Candidate) -> Measured:
    text, index = candidate.text[:LONGEST_MEASURED], question.text_index
    words, letters = text.split(), letters_of(text)
    yield "characters", doublings(len(candidate.text) + extra_letters(text))
    yield "words", word_count(text) if text else 0
    yield "digits", sum(map(str.isdigit, text)) / max(1, len(text))
    yield "numbers", len(re.findall(r"\d[\d.,]*", text))
    yield "capitalised", sum(word[0].isupper() for word in words) / max(1, len(words))
    yield "upper_case", text.isupper()
    yield "separators", len(TITLE_SEPARATOR.findall(text))
    yield "commas", text.count(",")
    yield "full_stop", text.endswith((".", "!", "。", "！"))
    yield "is_a_moment", bool(MOMENT.search(text[:LONGEST_MOMENT]))
    yield "personal_name", bool(PERSONAL_NAME.fullmatch(text))
    yield "interface_words", bool(word_pattern("interface").search(text.casefold()))
    yield "qualified_amount", bool(word_pattern("about_an_amount").search(text.casefold()))
    names = [name for name in map(letters_of, index.site_names) if len(name) > 3]
    yield "is_site_name", letters in names
    yield "holds_site_name", any(name in letters for name in names)
    rest = letters_of(candidate.before + candidate.after)
    yield "cut_from_site_name", any(name in rest for name in names)
    if question.scope is not None:
        return
    long_words = re.findall(r"[^\W_]{3,}", text.casefold())
    slug = index.addresses.partition(" ")[0].rstrip("/").rpartition("/")[2]
    yield "words_in_url", _share_in(long_words, index.addresses)
    yield "covers_url", _share_in(re.findall(r"[^\W\d_]{3,}", slug), letters)
    yield "words_in_title", _share_in(long_words, " ".join(whole for whole, _ in index.page_titles))
    yield "is_title_segment", any(letters in segments for _, segments in index.page_titles)
    cut_titles = [segments for _, segments in index.page_titles if len(segments) > 1]
    yield "first_title_segment", any(letters == segments[0] for segments in cut_titles)
    yield "last_title_segment", any(letters == segments[-1] for segments in cut_titles)
    if question.headline is not None:
        yield "words_in_headline", _share_in(long_words, fold(index.text(question.headline)))


def _in_the_sample(question: Question, candidate: Candidate) -> Measured:
    """Whether the other items have its slot, its label and its value."""
    yield "same_elsewhere", share_elsewhere(question, candidate.text)
    labels = (share_elsewhere(question, label.text) for label in candidate.labels)
    yield "label_elsewhere", max(labels, default=0)
    if words := strange_words(question, candidate):
        yield "words_elsewhere", fmean(_share_with(question, word) for word in words)
    if candidate.source == "page" and candidate.element is not None:
        kind, others = question.text_index.extents[candidate.element].kind, question.kinds_elsewhere
        yield "slot_lacked_elsewhere", sum(kind not in kinds for kinds in others) / len(others)


def _share_with(question: Question, word: str) -> float:
    return fmean(any(word in text for text in texts) for texts in question.texts_elsewhere)


def _share_in(words: list[str], text: str) -> float:
    return sum(word in text for word in words) / max(1, len(words))


def _markup(question: Question, candidate: Candidate) -> Measured:
    own = own_elements(question, candidate)
    tags, link = {element.tag for element in own}, link_of(question, candidate)
    yield "h1", "h1" in tags
    yield "inside_h1", "h1" not in tags and next(own[-1].iterancestors("h1"), None) is not None
    yield "lesser_heading", not tags.isdisjoint(HEADINGS[1:])
    yield "in_a_link", next(own[0].iterancestors("a"), None) is not None or own[0].tag == "a"
    host, name = question.document.url.split("/")[2:3], letters_of(candidate.text)
    yield "links_elsewhere", "//" in link and link.split("/")[2:3] != host
    yield "links_to_its_name", len(name) > 3 and name in letters_of(link)
    yield "rel_author", any("author" in element.get("rel", "") for element in own)
    yield "emphasised", not tags.isdisjoint(("b", "strong"))
    yield "is_a_control", not tags.isdisjoint(CONTROL_TAGS)
    yield "in_a_cell", not tags.isdisjoint(("td", "dd"))
    yield "in_a_list", next(own[0].iterancestors("li"), None) is not None or "li" in tags
    for tag in ("article", "header", "form", "table", "aside"):
        yield f"in_{tag}", next(own[0].iterancestors(tag), None) is not None
    yield "text_nodes", doublings(question.text_index.extents[own[0]].text_nodes)
    yield "label_certainty", max((label.certainty for label in candidate.labels), default=0)
    bylines = word_list("bylines")
    yield (
        "after_byline",
        any(label.key in bylines or label.key.endswith(" by") for label in candidate.labels),
    )
    names = f"{own_names(question, candidate)} | {nearby_names(question, candidate)}"
    around = words_around(question, candidate)
    yield "words_around", len(around)
    yield "qualified_around", bool(word_pattern("about_an_amount").search(" ".join(around)))
    yield "named_as_subject", bool(word_pattern("subjects").search(names))
    yield "named_as_details", bool(word_pattern("details").search(names))
    yield "named_as_person", bool(word_pattern("people").search(names))
    yield "named_as_record", bool(word_pattern("records").search(names))
    yield "named_against", bool(question.concept.against.search(names))


def _appearance(question: Question, candidate: Candidate) -> Measured:
    if style := style_of(question, candidate):
        usual, largest = question.text_index.font_sizes
        yield "font_size", style.size / max(1, usual)
        yield "font_size_of_largest", style.size / max(1, largest)


def _in_page(question: Question, element: Element) -> Measured:
    extents, landmarks = question.text_index.extents, question.document.derived(Landmarks)
    position = extents[element].position
    of_its_kind = landmarks.by_kind.get(extents[element].kind, [])
    yield "down_the_page", position / max(1, extents[question.document.root].text_nodes)
    yield "of_its_kind", doublings(len(of_its_kind))
    yield "of_its_kind_before", doublings(bisect_left(of_its_kind, position))
    yield "prose_before", doublings(landmarks.prose_before(position))
    yield "to_picture", doublings(distance_to(landmarks.pictures, position))
    if question.has("money"):
        yield "to_buy_button", doublings(distance_to(landmarks.buy_buttons, position))
        yield "prices_before", doublings(bisect_left(landmarks.prices, position))
    if question.has("headline"):
        yield "to_price", doublings(distance_to(landmarks.prices, position))
        yield "to_buy_button", doublings(distance_to(landmarks.buy_buttons, position))
    if question.has("person") or question.has("moment") or question.has("headline"):
        yield "to_date", doublings(distance_to(landmarks.dates, position))
        yield "dates_before", doublings(bisect_left(landmarks.dates, position))
    if (headline := question.headline) is not None:
        start = extents[headline].position
        yield "after_headline", doublings(position - start)
        yield (
            "sections_from_headline",
            doublings(
                bisect_right(landmarks.sections, position) - bisect_right(landmarks.sections, start)
            ),
        )
        around = {headline, *headline.iterancestors()}
        line = [element, *element.iterancestors()]
        shared = next(above for above in line if above in around)
        yield "levels_to_headline", line.index(shared)
        yield "shared_with_headline", doublings(extents[shared].text_nodes)


def _in_row(question: Question, element: Element) -> Measured:
    assert question.scope is not None
    extent, row = question.text_index.extents[element], question.text_index.extents[question.scope]
    yield "into_row", doublings(extent.position - row.position)
    yield "share_of_row", extent.length / max(1, row.length)
