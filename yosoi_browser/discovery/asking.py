"""Put one field of one item to the ranker. Discovery, healing and judging are all this call."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.pool import candidates_for
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.context import holder_of
from yosoi_browser.discovery.dialogs import open_record
from yosoi_browser.discovery.features.page_facts import facts_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.headline import headline_of, lead_of
from yosoi_browser.discovery.memories import memory_from, memory_of, slot_of
from yosoi_browser.discovery.posts import is_continued, is_of_a_post, posts_of
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.chances import ranked
from yosoi_browser.discovery.ranking.deciding import Ranking, decide
from yosoi_browser.discovery.ranking.scoring import score_all
from yosoi_browser.discovery.ranking.shortlist import shortlist
from yosoi_browser.discovery.rows.headings import FROM_A_ROW, Heading, groups_of
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.discovery.values import fold, identity, is_much_the_same
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.text_sources import source_of
from yosoi_browser.selectors.json_data.sources import is_json
from yosoi_browser.selectors.matching import select
from yosoi_browser.selectors.memory import Memory

OF_ONE_ROW = frozenset({"headline", "prose", "money", "link", "picture"})
"""What a group's heading does not say of all its rows."""
MAX_PLACES_NOTED = 30
MAX_RIVALS = 10


def rank(
    query: FieldQuery,
    item: Item,
    others: Sequence[Item] = (),
    readings: Sequence[Reading] = (),
    taken: Collection[Any] = (),
) -> Ranking:
    """`others` are items of the same template, `readings` what known selectors match in this one,
    and `taken` the values that other fields have."""
    ranking = None
    for question in questions_for(query, item, others, readings):
        offers = [
            offer
            for offer in shortlist(question)
            if not any(is_much_the_same(offer.value, value) for value in taken)
        ]
        ranking = Ranking(question, ranked(offers, facts_of(question)))
        if decide(ranking)[1]:
            break
    return ranking or Ranking(ask(query, item), [])


def questions_for(
    query: FieldQuery, item: Item, others: Sequence[Item] = (), readings: Sequence[Reading] = ()
) -> Iterator[Question]:
    """In the order to ask them, each with the places that the `readings` have in its scope."""
    for question in _where_to_look(query, item, others):
        matched = (candidate_for(question, reading) for reading in readings)
        question.matched = [place for place in matched if _is_in_reach(question, place)]
        yield question


def ask(query: FieldQuery, item: Item, others: Sequence[Item] = ()) -> Question:
    (document, row), field = item, plain(query.field)
    memory = Memory() if query.example is not None else query.memory or memory_from(query.old)
    in_json = is_json(document, row)
    in_a_comment = row is not None and not in_json and "comments" in regions_of(document, row)
    concept = concept_for(field, memory.concept, in_a_comment=in_a_comment)
    headline = headline_of(document) if row is None and not in_json else None
    question = Question(document, field, concept, row, tuple(others), memory, headline)
    if query.example is not None and not concept.traits & OF_ONE_ROW:
        question.headings = _headings_over(item)
    if row is not None and not in_json and not question.has("headline") and not field.is_root:
        question.lead = lead_of(item, others)
    if memory and query.old and query.old.primary:
        with suppress(InvalidSelectorError):
            matches = select(document, query.old.primary, row)
            question.still_matched = frozenset(m.element for m in matches if m.is_element)
    return question


def plain(field: FieldSpec) -> FieldSpec:
    """Values are compared as plain text, whatever they are written as in the end."""
    return field.model_copy(update={"as_markdown": False}) if field.as_markdown else field


def value_in(item: Item, field: FieldSpec, reading: Reading) -> Any:
    """As the ranker knows it. An element and its wrapper are the same row, so rows are texts."""
    if field.is_root:
        return identity([match.text for match in reading.matches])
    if field.as_markdown and reading.entry:
        reading = read_entry(item.document, plain(field), reading.entry, item.row)
    return identity(reading.value)


def remember(item: Item, field: FieldSpec, reading: Reading) -> Memory:
    """A memory of a place that a person or a model chose."""
    question = ask(FieldQuery(field, None, Memory(taught=True)), item)  # which needs no encoder
    return memory_of(question, candidate_for(question, reading))


def with_rivals(memory: Memory, item: Item, field: FieldSpec, reading: Reading) -> Memory:
    """Noting the places that would be taken for the field, were its own not there."""
    question = ask(FieldQuery(field, memory=memory.changed(rivals="")), item)
    own = candidate_for(question, reading)
    text, slots, its_slots = fold("".join(own.items) or own.text), [], {slot_of(own)}
    for place in score_all(question, candidates_for(question))[:MAX_PLACES_NOTED]:
        other = fold(place.candidate.text)
        if other in text or text in other:
            its_slots.add(slot_of(place.candidate))
        else:
            slots.append(slot_of(place.candidate))
    rivals = [slot for slot in dict.fromkeys(slots) if slot not in its_slots]
    return memory.changed(rivals=" ".join(sorted(rivals[:MAX_RIVALS])))


def candidate_for(question: Question, reading: Reading) -> Candidate:
    """The place that a selector reads, as one of the page's candidates if it is one."""
    made = _as_a_candidate(question, reading)
    for known in candidates_for(question):
        if _is_one_place(known, made):
            return known
    return made


def _is_one_place(one: Candidate, other: Candidate) -> bool:
    if one.text != other.text or one.element is not other.element:
        return False
    if one.element is None:
        return not set(one.paths).isdisjoint(other.paths)
    return one.members == other.members and one.attribute == other.attribute


def _where_to_look(query: FieldQuery, item: Item, others: Sequence[Item]) -> Iterator[Question]:
    """A page with an open record is about that. A thread's own fields are its opening post's, which
    a later page does not have."""
    document = item.document
    may_be_about_a_part = item.row is None and not query.is_taught and not is_json(*item)
    if may_be_about_a_part and (dialog := open_record(document)) is not None:
        yield _within(query, Item(document, dialog), ())
        return
    if may_be_about_a_part and is_of_a_post(query.field) and (posts := posts_of(document)):
        if is_continued(document):
            return
        sample = Sample([Item(document, post) for post in posts])
        yield _within(query, sample.items[0], sample.others(sample.items[0]))
    yield (question := ask(query, item, others))
    is_known_in_the_row = query.old and not str(query.old.primary).count(FROM_A_ROW)
    may_be_shared = not (is_known_in_the_row or question.concept.traits & OF_ONE_ROW)
    if may_be_shared and (headings := _headings_over(item)):
        yield replace(question, headings=headings)


def _headings_over(item: Item) -> tuple[Heading, ...]:
    if item.row is None or is_json(*item):
        return ()
    index = text_index_of(item.document)
    rows = [row for row in index.extents if row in index.rows]
    return tuple(groups_of(rows).get(item.row, ()))


def _within(query: FieldQuery, part: Item, others: Sequence[Item]) -> Question:
    """A page's field, looked for in the one part that the page is about."""
    nested = query.field.model_copy(update={"name": f"part.{query.field.leaf_name}"})
    return replace(ask(replace(query, field=nested), part, others), is_for_the_page=True)


def _is_in_reach(question: Question, place: Candidate) -> bool:
    if not question.is_for_the_page:
        return True
    element = place.element
    return element is not None and question.scope in (element, *element.iterancestors())


def _as_a_candidate(question: Question, reading: Reading) -> Candidate:
    first, entry, index = reading.matches[0], reading.entry, question.text_index
    texts = tuple(match.text for match in reading.matches)
    element = source_of(question.document, entry, first, question.scope)
    if element is None or element not in index.extents:
        paths = (str(entry).removeprefix("jsonld:"),)
        return Candidate("data", first.text, items=texts, paths=paths)
    members = tuple(m.element for m in reading.matches if m.element is not None and m.is_element)
    if question.takes_a_run and len(members) == len(texts) and index.extents.keys() >= {*members}:
        return Candidate("group", first.text, holder_of(members), items=texts, members=members)
    whole = Candidate("element", index.text(element), element)
    if first.is_element:
        is_a_passage = str(entry).startswith("xpath:passage(") and first.text != whole.text
        return Candidate("passage", first.text, element) if is_a_passage else whole
    for name, value in element.items():
        if value.strip() == first.text:
            return Candidate("attribute", first.text, element, attribute=name)
    if (start := whole.text.find(first.text)) >= 0:
        return whole.part(start, start + len(first.text))
    return Candidate("attribute", first.text, element)
