"""Where the ranker's cases come from."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ranker import labelled
from ranker.cases import Case
from ranker.generated.activity import activity_cases
from ranker.generated.json_records import json_cases
from ranker.generated.lists import list_cases
from ranker.generated.look_alikes import look_alike_cases
from ranker.generated.records import record_cases
from ranker.generated.shops import shop_cases
from ranker.generated.threads import thread_cases
from ranker.samples import Sample, sample_of

LABELLED: dict[str, Callable[[Path], Iterator[Case]]] = {
    "extract": labelled.from_sites,
    "repair": labelled.from_redesigns,
    "pages": labelled.from_mixed_pages,
    "listings": labelled.from_listings,
    "open/extract": labelled.from_open_sites,
    "open/listings": labelled.from_listings,
}
GENERATED: dict[str, Callable[[], Iterator[Case]]] = {
    "records": record_cases,
    "lists": list_cases,
    "activity": activity_cases,
    "look-alikes": look_alike_cases,
    "json": json_cases,
    "shops": shop_cases,
    "threads": thread_cases,
}
WITHOUT_THE_ENCODER = 0.1
WITHOUT_SYNONYMS = 0.5


def samples_of(source: str, data: Path) -> list[Sample]:
    chance, is_generated = random.Random(source), source in GENERATED
    cases = GENERATED[source]() if is_generated else LABELLED[source](data / source)
    return [sample_of(_with_less_help(case, chance), is_generated=is_generated) for case in cases]


def _with_less_help(case: Case, chance: random.Random) -> Case:
    """Some runs have no encoder, and most of the world's names have no listed synonym."""
    question = case.question
    if (name := question.name) is not None:
        if chance.random() < WITHOUT_THE_ENCODER:
            name = replace(name, uses_encoder=False)
        if chance.random() < WITHOUT_SYNONYMS:
            name = replace(name, synonyms=question.concept.names)
        question.name = name
    return case
