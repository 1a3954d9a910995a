"""Which kept page an example describes. The user may have taken each from any."""

import heapq
import html
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.kept_pages import kept_page
from yosoi_browser.discovery.asking import ask
from yosoi_browser.discovery.candidates.examples import example_identity, places_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.ranking.scoring import score_all
from yosoi_browser.errors import ExampleNotFoundError
from yosoi_browser.extraction.items import Item
from yosoi_browser.page_capture import PageCapture

PAGES_COMPARED = 3
MAX_PAGES_PARSED = 200
"""For a value that pages spell otherwise, as they do dates, which only parsing them can find."""
NEARLY_AS_GOOD = 0.5
"""In the ranker's log-odds."""


class ExampleSearch:
    """It blocks."""

    def __init__(
        self, database: CrawlDatabase, fields: Sequence[FieldSpec], *, of_details: bool
    ) -> None:
        self._database, self._fields = database, {field.name: field for field in fields}
        self._had_records: dict[int, bool] = dict(
            database.execute(
                "SELECT id, coalesce(had_records, 0) FROM kept_pages JOIN urls ON id = page"
                " LEFT JOIN earlier_pages USING (id) WHERE is_detail = ? ORDER BY 2 DESC, id",
                (of_details,),
            )
        )
        self._parsed = lru_cache(maxsize=4 * PAGES_COMPARED)(self._capture)

    def pages_for(self, examples: Mapping[str, Any]) -> list[tuple[PageCapture, dict[str, Any]]]:
        """Each page with its examples. Those that suit one page alike are taken to be of it."""
        times = {number: self._times_written(number, examples) for number in self._had_records}
        suitable = {name: self._suitable(name, value, times) for name, value in examples.items()}
        votes = Counter(number for numbers in suitable.values() for number in numbers)
        pages: dict[int, dict[str, Any]] = defaultdict(dict)
        for name, numbers in suitable.items():
            if numbers:
                pages[max(numbers, key=votes.__getitem__)][name] = examples[name]
        by_size = sorted(pages, key=lambda number: -len(pages[number]))
        return [(self._parsed(number), pages[number]) for number in by_size]

    def _suitable(self, name: str, example: Any, times: dict[int, Counter[str]]) -> list[int]:
        """A menu may have the value on every page, so it must also stand where its field would."""

        def with_the_others(number: int) -> tuple[bool, bool, int]:
            return name in times[number], self._had_records[number], len(times[number])

        def most_often(number: int) -> tuple[bool, bool, int]:
            return name in times[number], self._had_records[number], times[number][name]

        likeliest = [
            number
            for order in (with_the_others, most_often)
            for number in heapq.nlargest(PAGES_COMPARED, times, key=order)
        ]
        scores = self._scores(name, example, likeliest)
        others = iter([*times][:MAX_PAGES_PARSED])
        while not scores and (number := next(others, None)) is not None:
            scores = self._scores(name, example, [number])
        scores = {n: score for n, score in scores.items() if self._had_records[n]} or scores
        least = max(scores.values(), default=0) - NEARLY_AS_GOOD
        return [number for number, score in scores.items() if score >= least]

    def _scores(self, name: str, example: Any, numbers: Sequence[int]) -> dict[int, float]:
        """Of the example's best place, on the pages that have one."""
        scores = {}
        for number in dict.fromkeys(numbers):
            item = Item(self._parsed(number).source)
            question = ask(FieldQuery(self._fields[name], example), item)
            try:
                question.example = example_identity(question, example)
            except ValueError as error:
                raise ExampleNotFoundError(
                    f"example {name}: {example!r} is no value of this field: {error}"
                ) from None
            if places := places_of(question):
                scores[number] = score_all(question, places, known=True)[0].score
        return scores

    def _times_written(self, number: int, examples: Mapping[str, Any]) -> Counter[str]:
        """By the markup alone, which is quick."""
        text, times = _plain(self._capture(number).html), Counter[str]()
        for name, example in examples.items():
            values = example if isinstance(example, list | tuple) else [example]
            times[name] = min(text.count(_plain(str(value))) for value in values)
        return +times

    def _capture(self, number: int) -> PageCapture:
        kept = kept_page(self._database, number)
        return kept.captures[0] if kept else PageCapture("", "")


def _plain(text: str) -> str:
    return " ".join(html.unescape(text).casefold().split())
