"""One selector, one field, one scope: a typed value, or the reason that there is none."""

from dataclasses import dataclass
from typing import Any

import pydantic

from yosoi_browser.contract.coercion import coerce
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.contract.values.numbers import machine_number
from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.extraction.element_text import spellings
from yosoi_browser.extraction.markdown_fields import markdown_value
from yosoi_browser.extraction.shown import shown_matches
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.nested_rows import is_in_a_nested_row, without_responses
from yosoi_browser.page.elements.text import is_small_print
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.json_data.embedded import json_ld
from yosoi_browser.selectors.json_data.variants import named_prices
from yosoi_browser.selectors.matching import Match, select

NO_MATCH = "matches nothing"
REFUSED = "has a value that is refused"
EMPTY = f"{REFUSED}: empty"


@dataclass(frozen=True, slots=True)
class Reading:
    value: Any = None
    """For a root, the list of its rows."""
    matches: tuple[Match, ...] = ()
    """The matches that the value came from."""
    failure: str | None = None
    count: int = 0
    """How many things the selector matched, used or not."""
    entry: SelectorEntry | None = None
    """The selector that gave the value."""
    is_unreadable: bool = False
    """Whether what failed may well be a value, as `10 to 20` may and `Sold out` may not."""


def read_entry(
    document: Document, field: FieldSpec, entry: SelectorEntry, scope: Element | None = None
) -> Reading:
    try:
        matches = select(document, entry, scope)
        if field.is_root and entry.type == "json" and not any(one.is_element for one in matches):
            # Rows that are arrays would stand for their cells. Their table gives them whole.
            table = SelectorEntry("json", entry.value.removesuffix("[*]"))
            matches = select(document, table, scope) if matches else matches
    except InvalidSelectorError as error:
        return Reading(failure=str(error))
    if scope is not None and not field.is_root:
        matches = _own(field, matches, scope)
    if not matches:
        return Reading(failure=NO_MATCH)
    if document.has_appearance:
        matches = shown_matches(field, matches, scope)
    try:
        value, used = _value(document, field, matches)
        if field.check:
            field.check(value)
    except ValueError as error:
        why = error.errors()[0]["msg"] if isinstance(error, pydantic.ValidationError) else error
        has_digits = any(map(str.isdigit, matches[0].text))
        return Reading(failure=f"{REFUSED}: {why}", is_unreadable=has_digits)
    return Reading(value, tuple(used), count=len(matches), entry=entry)


def _own(field: FieldSpec, matches: list[Match], row: Element) -> list[Match]:
    """Without those in the replies and responses to a row, unless a pin is aimed at them."""
    elements = [match.element for match in matches if match.element is not None]
    own = [element for element in elements if not is_in_a_nested_row(element, row)]
    if field.yosoi_type in ("body_text", "author") and len(own) > 1 and not field.selector:
        own = without_responses(own, row)
    if len(own) == len(elements) or (field.selector and (field.is_list or not own)):
        return matches
    return [match for match in matches if match.element in own]


def value_of(document: Document, field: FieldSpec, match: Match) -> Any:
    """One match as one value, or None if it is blank. ValueError if it is not of the type."""
    refusal = None
    for text, is_data in spellings(field, match):
        if text:
            try:
                value = coerce(field, text, document, match.element, is_data=is_data)
                _refuse_another_variant(document, field, match, value)
                return value
            except ValueError as error:
                refusal = refusal or error
    if refusal:
        raise refusal
    return None


def _refuse_another_variant(document: Document, field: FieldSpec, match: Match, value: Any) -> None:
    """A shop's <meta> tags and scripts state the default variant's price, whichever is shown."""
    if field.yosoi_type != "price" or field.selector or field.is_list or field.within:
        return
    if field.leaf_name != "price":  # another price, such as the lowest, may well differ
        return
    if match.is_data or (match.element is not None and match.element.tag == "meta"):
        named = {
            machine_number(price) for item in json_ld(document) for price in named_prices(item)
        }
        if named - {None} and machine_number(str(value)) not in named:
            raise ValueError("not the price of the variant that the URL names")


def _value(document: Document, field: FieldSpec, matches: list[Match]) -> tuple[Any, list[Match]]:
    if field.is_root:
        rows = [match for match in matches if match.is_element]
        if not rows:
            raise ValueError("a root must match elements")
        rows = rows if field.is_list else rows[:1]
        return [row.element for row in rows], rows
    if field.as_markdown and all(match.is_element for match in matches):
        return markdown_value(document, field, _outermost(matches))
    if field.is_list:
        return _items(document, field, matches)
    if field.yosoi_type == "body_text":
        if not field.selector:
            matches = [it for it in matches if not is_small_print(it.element)] or matches
        paragraphs, used = _items(document, field, _outermost(matches))
        return "\n\n".join(paragraphs), used
    # A later match is more likely a neighbour's value than this one, so a first match that is not
    # of the type ends the search. Only the other text nodes of the same element get a turn.
    refused: tuple[Match, ValueError] | None = None
    for match in matches:
        if refused and (match.element is None or match.element is not refused[0].element):
            break
        try:
            if (value := value_of(document, field, match)) is not None:
                return value, [match]
        except ValueError as error:
            refused = refused or (match, error)
    raise refused[1] if refused else ValueError("empty")


def _items(document: Document, field: FieldSpec, matches: list[Match]) -> tuple[Any, list[Match]]:
    """Every match must be of the type: a list with rows silently left out is a wrong list."""
    values, used = [], []
    for match in matches:
        parts = [match]
        if field.is_list and field.delimiter:
            texts = match.text.split(field.delimiter)
            parts = [Match(text.strip(), match.element, is_data=match.is_data) for text in texts]
        found = [v for part in parts if (v := value_of(document, field, part)) is not None]
        values += found
        if found:
            used.append(match)
    if not values:
        raise ValueError("empty")
    return values, used


def _outermost(matches: list[Match]) -> list[Match]:
    """So that text is not read twice, once for each of two nested matches."""
    elements = {match.element for match in matches if match.is_element}
    return [
        match
        for match in matches
        if match.element is None or elements.isdisjoint(match.element.iterancestors())
    ]
