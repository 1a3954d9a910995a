"""An example may stand in several places. The field's name, the other examples or the other items
say which one is meant, or else it is refused."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from yosoi_browser.discovery.asking import ask, value_in
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.explaining import quoted
from yosoi_browser.discovery.ranking.scoring import Scored
from yosoi_browser.discovery.sample import MAX_ITEMS_SEARCHED, Sample
from yosoi_browser.discovery.synthesis.choosing import quick_selector
from yosoi_browser.discovery.teaching import places_of_example
from yosoi_browser.discovery.values import agree, fold
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.extraction.results import Suggestion
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import beside_row

MAX_ITEMS_COMPARED = 12
MAX_HOMES = 6
CLEAR_LEAD = 1.0
"""In log-odds, of the best place over the next."""


class Home(NamedTuple):
    """One place that holds the example."""

    item: Item
    question: Question
    place: Scored

    @property
    def label(self) -> str:
        labels = self.place.candidate.labels
        return next((label.text for label in labels if label.certainty >= CLEAR_LABEL), "")


def rows_with_the_examples(queries: Sequence[FieldQuery], sample: Sample) -> list[Item]:
    """People copy their examples from one row, so those that have several of them come first."""
    texts = [fold(str(query.example)) for query in queries if query.example is not None]
    counts = {}
    for item in sample.items[:MAX_ITEMS_SEARCHED] if len(texts) > 1 else ():
        if item.row is not None:
            whole = fold(" ".join(map(text_of, (item.row, *beside_row(item.row)))))
            counts[item] = sum(text in whole for text in texts)
    most = max(counts.values(), default=0)
    return [item for item, count in counts.items() if count == most > 1]


def homes_of(query: FieldQuery, items: Sequence[Item], sample: Sample) -> list[Home]:
    """Those that are about as likely as the best, in the order of their items."""
    found = list(_homes(query, items, sample))
    best = max((home.place.score for home in found), default=0)
    return [home for home in found if home.place.score > best - CLEAR_LEAD][:MAX_HOMES]


def refusal_among(query: FieldQuery, homes: list[Home], sample: Sample) -> Finding | None:
    """If two of the places are different things, and nothing says which is meant."""
    shown = [home for home in homes if home.place.candidate.is_visible]
    if len(shown) < 2 or shown[0].question.takes_a_run:
        return None
    places: dict[SelectorEntry, Home] = {}
    for home in shown:
        if entry := quick_selector(home.question, home.place.candidate):
            places.setdefault(entry, home)
    others = [item for item in sample.items if item != shown[0].item][:MAX_ITEMS_COMPARED]
    values = {entry: _values(query, entry, others) for entry in places}
    rivals = [
        (first, entry)
        for first, entry in product([*places][:1], [*places][1:])
        if _are_two_things(places[first], places[entry], values[first], values[entry])
    ]
    if not rivals:
        return None
    named = {entry: places[entry].label for pair in rivals for entry in pair}
    options = (
        f"{label} --field {shlex.quote(f'{query.field.name}={entry}')}".strip()
        for entry, label in named.items()
    )
    reason = (
        f"the example {quoted(str(query.example))} stands in {len(named)} places;"
        f" give one that only the field has, or pin it: {', '.join(options)}"
    )
    text, chance = str(query.example), round(1 / len(named), 2)
    offered = (Suggestion(selector=entry, text=text, score=chance) for entry in named)
    return Finding(reason=reason, candidates=tuple(offered))


def _homes(query: FieldQuery, items: Sequence[Item], sample: Sample) -> Iterator[Home]:
    """Those of the first item that has any, and of a few after it."""
    end = MAX_ITEMS_SEARCHED
    for at, item in enumerate(items):
        if at >= end:
            return
        question, places = places_of_example(ask(query, item, sample.others(item)), query.example)
        yield from (Home(item, question, place) for place in places[:MAX_HOMES])
        end = min(end, at + MAX_ITEMS_COMPARED) if places else end


def _values(query: FieldQuery, entry: SelectorEntry, items: list[Item]) -> dict[Item, Any]:
    readings = {item: read_entry(item.document, query.field, entry, item.row) for item in items}
    return {
        item: value_in(item, query.field, reading)
        for item, reading in readings.items()
        if reading.failure is None
    }


def _are_two_things(one: Home, other: Home, ours: dict[Item, Any], theirs: dict[Item, Any]) -> bool:
    """With no item to show it, only two labels of different meaning do.
    A text that never changes is no field."""
    both = ours.keys() & theirs.keys()
    if not both:
        are_its_own = all("labelled" in home.place.signals for home in (one, other))
        return bool(one.label and other.label) and one.label != other.label and not are_its_own
    differing = sum(not agree(ours[item], theirs[item]) for item in both)
    both_vary = len(both) == 1 or all(len({*its.values()}) > 1 for its in (ours, theirs))
    return both_vary and differing > len(both) / 3
