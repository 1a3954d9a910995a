"""Compare a crawl's records with a job's truth, value by value."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from first_meeting.jobs import AnyOf, Job, Record

WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")  # each Chinese character is a word
LONG_TEXT_WORDS = 25
LONG_TEXT_OVERLAP = 0.9
HALF_A_CENT = 0.005


@dataclass
class Score:
    """The number of right values, and a line for each fault. `doubled` is of whole records."""

    right: int = 0
    wrong: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    doubled: list[str] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        return {
            "right": self.right,
            "wrong": len(self.wrong),
            "missing": len(self.missing),
            "doubled": len(self.doubled),
        }

    def faults(self) -> list[str]:
        return [*self.wrong, *self.missing, *self.doubled]


def score_records(records: list[Record], job: Job) -> Score:
    score = Score()
    paired, unpaired = pair_with_truth(records, job)
    for place, true_record in enumerate(job.truth):
        score_values(paired.get(place, {}), true_record, job.key, score)
    for record in unpaired:
        score_unpaired(record, job, score)
    return score


def score_values(record: Record, true_record: Record, key: str, score: Score) -> None:
    """A value that is rightly left empty is counted as neither right nor missing."""
    for name in field_names(true_record):
        value, truth = record.get(name), true_record[name]
        where = f"{name} of {true_record[key]!r}"
        if is_empty(value):
            if not may_be_empty(truth):
                score.missing.append(f"missing {where}")
        elif is_same(value, truth):
            score.right += 1
        else:
            score.wrong.append(f"wrong {where}: {value!r}, not {truth!r}")


def score_unpaired(record: Record, job: Job, score: Score) -> None:
    """A repeat is doubled. Every value of a record that should not exist is wrong."""
    source = record.get("_url")
    if any(is_same(record.get(job.key), true_record[job.key]) for true_record in job.truth):
        score.doubled.append(f"doubled {record[job.key]!r}, from {source}")
        return
    for name in field_names(job.truth[0]):
        if not is_empty(record.get(name)):
            score.wrong.append(f"wrong {name} of no true record, from {source}: {record[name]!r}")


def pair_with_truth(records: list[Record], job: Job) -> tuple[dict[int, Record], list[Record]]:
    """The record for each place in the truth, and the records that have no place.

    The surest sign goes first, so that a copy on another page cannot take a record's place.
    """
    paired: dict[int, Record] = {}
    for places_of in (places_by_page, places_by_key, places_by_likeness):
        unpaired = []
        for record in records:
            free = [place for place in places_of(record, job) if place not in paired]
            if free:
                paired[free[0]] = record
            else:
                unpaired.append(record)
        records = unpaired
    return paired, records


def places_by_page(record: Record, job: Job) -> list[int]:
    return places_with("_url", record, job.truth)


def places_by_key(record: Record, job: Job) -> list[int]:
    return places_with(job.key, record, job.truth)


def places_by_likeness(record: Record, job: Job) -> list[int]:
    """For a record whose key was not found, the true records that share most values with it."""
    if not is_empty(record.get(job.key)):
        return []
    shared: Counter[int] = Counter()
    for name in field_names(job.truth[0]):
        shared.update(places_with(name, record, job.truth))
    most = max(shared.values(), default=0)
    return [place for place, count in shared.items() if count == most]


def places_with(name: str, record: Record, truth: list[Record]) -> list[int]:
    value = record.get(name)
    if is_empty(value):
        return []
    return [place for place, true in enumerate(truth) if is_same(value, true.get(name))]


def field_names(true_record: Record) -> list[str]:
    return [name for name in true_record if name != "_url"]


def is_empty(value: object) -> bool:
    return value in (None, "", [])


def may_be_empty(truth: object) -> bool:
    if isinstance(truth, AnyOf):
        return any(map(is_empty, truth.options))
    return is_empty(truth)


def is_same(value: Any, truth: object) -> bool:
    if is_empty(value):
        return may_be_empty(truth)
    match truth:
        case AnyOf():
            return any(is_same(value, option) for option in truth.options)
        case dict():
            return isinstance(value, dict) and is_same_record(value, truth)
        case list():
            return isinstance(value, list) and is_same_list(value, truth)
        case int() | float():
            return is_same_number(value, truth)
        case date():
            return str(value).startswith(f"{truth:%Y-%m-%d}")
        case str():
            return is_same_text(str(value), truth)
    return False


def is_same_record(record: Record, truth: Record) -> bool:
    return all(is_same(record.get(name), true) for name, true in truth.items())


def is_same_list(items: list[Any], truth: list[Any]) -> bool:
    """Whether each true item is there once, in any order."""
    remaining = list(items)
    for true in truth:
        matches = [item for item in remaining if is_same(item, true)]
        if not matches:
            return False
        remaining.remove(matches[0])
    return not remaining


def is_same_number(value: Any, truth: float) -> bool:
    try:
        return abs(float(value) - truth) < HALF_A_CENT
    except (TypeError, ValueError):
        return False


def is_same_text(text: str, truth: str) -> bool:
    """Case and spacing do not count. A long text may differ a little, as at its edges."""
    text, truth = text.casefold(), truth.casefold()
    words, true_words = Counter(WORD.findall(text)), Counter(WORD.findall(truth))
    if true_words.total() <= LONG_TEXT_WORDS:
        return text.split() == truth.split()
    mean_length = (words.total() + true_words.total()) / 2
    return (words & true_words).total() >= LONG_TEXT_OVERLAP * mean_length
