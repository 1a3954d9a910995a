"""A case is one field, in one page or row, with its right values."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ranker.labels import contract_for
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.asking import questions_for
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.learning import learn
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry


@dataclass
class Case:
    task: str
    site: str
    """Cases of one site are in one fold."""
    question: Question
    kind: str
    labels: list[str]
    """Empty if the item does not have the field."""


@cache
def spec_of(name: str, kind: str) -> FieldSpec:
    return contract_for({name: kind}).field_specs()[0]


def asked(
    task: str,
    site: str,
    item: Item,
    others: Sequence[Item],
    query: FieldQuery,
    kind: str,
    labels: list[str],
) -> Iterator[Case]:
    """As the product asks it. A query with old selectors has their matches judged."""
    entries = query.old.entries if query.old else ()
    readings = (read_entry(item.document, query.field, entry, item.row) for entry in entries)
    matches = [reading for reading in readings if reading.failure is None]
    for question in questions_for(query, item, others, matches):
        yield Case(task, site, question, kind, labels)
        return


def known_as(query: FieldQuery, finding: Finding) -> FieldQuery:
    """What the cache would hold after this finding."""
    return FieldQuery(query.field, None, finding.memory, finding.selectors)


def judged(
    task: str,
    site: str,
    query: FieldQuery,
    teachers: Sequence[Item],
    truths: Sequence[tuple[Item, list[str]]],
    kind: str,
    chance: random.Random,
    others: Sequence[Item] = (),
) -> Iterator[Case]:
    """Learnt on the `teachers`, and asked again on other items. Some memories are of the first
    format, which has no words."""
    finding = learn(query, Sample(teachers), is_quick=True)
    if finding.selectors is None:
        return
    known = known_as(query, finding)
    if chance.random() < 0.2:
        known = replace(known, memory=known.memory.changed(words=None))
    for item, labels in truths:
        yield from asked(task, site, item, others, known, kind, labels)
