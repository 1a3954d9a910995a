"""Which of a selector's matches count, when the browser hides some of them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.page.appearance import is_hidden
from yosoi_browser.page.dom import Element
from yosoi_browser.selectors.matching import Match

if TYPE_CHECKING:
    from yosoi_browser.extraction.reading import Reading


def shown_matches(field: FieldSpec, matches: list[Match], scope: Element | None) -> list[Match]:
    """A selector that finds nothing but hidden things was aimed at them, and gets them."""
    if len(matches) == 1:
        return matches
    shown = [match for match in matches if not _is_hidden(match, scope)]
    if len(shown) in (0, len(matches)):
        return matches
    if not field.is_list:
        return shown
    # What "show more" uncovers is part of the list. A lone template or a second layout is not.
    rest = [*takewhile(lambda match: _is_hidden(match, scope), reversed(matches))][::-1]
    texts = {match.text for match in rest}
    goes_on = len(texts) == len(rest) > 1 and texts.isdisjoint(match.text for match in shown)
    return shown + rest if goes_on else shown


def without_hidden_rows(
    readings: Mapping[Element | None, "Reading"],
) -> dict[Element | None, "Reading"]:
    """A badge that some rows show and others hide is absent from those that hide it."""
    read = {row: reading for row, reading in readings.items() if reading.matches}
    hiding = {row for row, it in read.items() if all(_is_hidden(m, row) for m in it.matches)}
    if len(hiding) == len(read):
        return dict(readings)
    return {
        row: replace(it, value=None, matches=(), failure="is hidden") if row in hiding else it
        for row, it in readings.items()
    }


def _is_hidden(match: Match, scope: Element | None) -> bool:
    return match.element is not None and is_hidden(match.element, within=scope)
