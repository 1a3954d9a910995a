"""Each field on a sample of pages: where it stands, why, and what else it could be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.results import FieldResult
from yosoi_browser.inspection.slot_offers import SlotOffer, form_of, name_of_match, slot_offers
from yosoi_browser.page.elements.appearance import Box, box_around
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.report.corrections import Correction, Corrections
from yosoi_browser.report.field_summaries import FieldSummary

ITEMS_SHOWN = 5
ROWS_OUTLINED = 12
LONGEST_VALUE = 80
CLAUSES_OF_A_REASON = 2
"""The rest names other slots, which are listed anyway."""
WHY_BY_ORIGIN = {
    "pinned": "you pinned it",
    "override": "you set it in the selector cache",
    "cache": "it was learnt earlier, and still holds",
}


class SamplePage(NamedTuple):
    capture: PageCapture
    results: Mapping[str, FieldResult]


@dataclass(frozen=True)
class SlotChoice:
    name: str
    selector: str
    values: list[str]
    correction: Correction


@dataclass
class FieldView:
    name: str
    summary: FieldSummary
    selector: str = ""
    why: str = ""
    values: list[str] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    choices: list[SlotChoice] = field(default_factory=list)

    @property
    def needs_a_look(self) -> bool:
        return self.summary.never_found or bool(self.summary.unread or self.summary.doubted)


@dataclass
class FieldSample:
    """Pages of one template, the pictured one first."""

    pages: Sequence[SamplePage]
    specs: Mapping[str, FieldSpec]
    """By the names that the pages' results have. Each spec has the name that records have."""
    picture: bytes | None = None
    page_width: int = 0
    is_private: bool = False
    """Of an account's pages, nothing is shown that was not asked for."""
    views: list[FieldView] = field(default_factory=list)
    _offers: dict[object, list[SlotOffer]] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return self.pages[0].capture.url

    def add_views(self, summaries: Mapping[str, FieldSummary], corrections: Corrections) -> None:
        for name, spec in self.specs.items():
            if spec.is_root:
                continue
            view = FieldView(spec.name, summaries.get(spec.name, FieldSummary()))
            self._describe(view, name)
            view.choices = self._choices(view, name, corrections)
            self.views.append(view)

    def _describe(self, view: FieldView, name: str) -> None:
        results = [page.results[name] for page in self.pages if name in page.results]
        served = next((result for result in results if result.selector), None)
        reason = next((result.reason for result in results), "")
        view.why = "; ".join(reason.split("; ")[:CLAUSES_OF_A_REASON])
        read = [
            (item, self._reading(page, name, item))
            for page in self.pages
            for item in self._items(page, name)
        ]
        found = [(item, reading) for item, reading in read if not reading.failure]
        if not (served and found):
            return
        view.selector = str(served.entry)
        view.why = WHY_BY_ORIGIN.get(served.origin or "", served.reason)
        if served.origin == "cache":
            item, reading = found[0]
            view.why += f"; the page calls it {name_of_match(item, self.specs[name], reading)}"
        view.values = [_shown(reading.value) for _, reading in read[:ITEMS_SHOWN]]
        pictured = self.pages[0].capture.source
        for item, reading in found[:ROWS_OUTLINED]:
            elements = [match.element for match in reading.matches if match.element is not None]
            if item.document is pictured and (box := box_around(elements)):
                view.boxes.append(box)

    def _choices(self, view: FieldView, name: str, corrections: Corrections) -> list[SlotChoice]:
        spec, form = self.specs[name], form_of(self.specs[name])
        scopes = [item for page in self.pages for item in self._items(page, name)][:ITEMS_SHOWN]
        key = form.yosoi_type, form.is_list, self._root_of(name)
        if key not in self._offers:
            self._offers[key] = slot_offers(scopes, form) if scopes else []
        choices = []
        for offer in self._offers[key]:
            first = read_entry(scopes[0].document, spec, offer.selector, scopes[0].row)
            if first.failure or str(offer.selector) == view.selector:
                continue
            is_everywhere = None not in offer.values and view.summary.share_filled == 1
            example = None if self.is_private else offer.values[0]
            correction = corrections.of(spec, offer.selector, example, is_sure=is_everywhere)
            values = [] if self.is_private else [*map(_shown, offer.values)]
            if correction:
                choices.append(SlotChoice(offer.name, str(offer.selector), values, correction))
        return choices

    def _items(self, page: SamplePage, name: str) -> list[Item]:
        """The page, or the first rows that the field is read in."""
        document, root = page.capture.source, self._root_of(name)
        if root is None:
            return [Item(document)]
        readings = (self._reading(page, root, outer) for outer in self._items(page, root))
        rows = [row for reading in readings for row in reading.value or ()]
        return [Item(document, row) for row in rows[:ROWS_OUTLINED]]

    def _root_of(self, name: str) -> str | None:
        steps = name.split(".")[: -2 if self.specs[name].is_root else -1]
        around = (".".join([*steps[:end], ROOT]) for end in range(len(steps), -1, -1))
        return next((root for root in around if root in self.specs and root != name), None)

    def _reading(self, page: SamplePage, name: str, item: Item) -> Reading:
        result = page.results.get(name)
        if not (result and result.entry):
            return Reading(failure="it was not read")
        return read_entry(item.document, self.specs[name], result.entry, item.row)


def _shown(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return "–" if value is None else text[:LONGEST_VALUE] + ("…" if text[LONGEST_VALUE:] else "")
