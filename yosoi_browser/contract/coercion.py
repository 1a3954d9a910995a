"""Text from a page, as a value of a field's type. A ValueError says why it is not one."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from yosoi_browser.contract.fields import REGISTERED_TYPES
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.dates.parsing import parse_date
from yosoi_browser.contract.values.notation import language_at, order_among_peers, point_among_peers
from yosoi_browser.contract.values.numbers import machine_number, parse_quantity
from yosoi_browser.contract.values.prices import parse_price
from yosoi_browser.contract.values.ratings import parse_rating
from yosoi_browser.page.dom import Document, Element

NUMBER_KINDS = ("int", "float", "decimal")
BYLINE_PREFIX = re.compile(r"^(?:written |posted )?by:? +(?=\S)", re.IGNORECASE)
# What a template prints when its data has not come.
PLACEHOLDER = re.compile(r"undefined|NaN|\[object Object\]|\{\{.*\}\}|(?i:loading ?(?:\.\.\.|…))")
# What a table prints in a cell that has no value.
NO_VALUE = re.compile(r"n/a|n\.a\.|null|\((?:none|empty|not set)\)|[-–—]+", re.IGNORECASE)


def coerce(
    field: FieldSpec,
    text: str,
    document: Document | None = None,
    element: Element | None = None,
    *,
    is_data: bool = False,
) -> Any:
    """One value, or one item of a list. `is_data` marks text that was written for programs."""
    text = text.strip()
    if not text:
        raise ValueError("empty")
    if PLACEHOLDER.fullmatch(text):
        raise ValueError("a placeholder for a value that has not loaded")
    if field.yosoi_type in REGISTERED_TYPES:
        return REGISTERED_TYPES[field.yosoi_type](text)
    if field.yosoi_type == "url":
        return _url(text, document, element)
    if field.yosoi_type == "datetime" or field.kind in ("datetime", "date"):
        order = order_among_peers(text, document, element)
        return _as_moment(field, parse_date(text, language_at(document, element), order))
    if field.yosoi_type in ("price", "rating") or field.kind in NUMBER_KINDS:
        number = machine_number(text) if is_data else None
        if number is None:
            number = _number(field, text, document, element)
        return _as_number(field, text, number)
    if field.kind == "bool":
        return _truth(field, text)
    return _author(text) if field.yosoi_type == "author" else choice_for(field, text) or text


def choice_for(field: FieldSpec, text: str) -> str | None:
    """`in_progress` for `In progress`."""
    if text in field.choices:
        return text
    alike = [choice for choice in field.choices if _words(choice) == _words(text)]
    return alike[0] if len(alike) == 1 else None


def _words(text: str) -> str:
    return " ".join(re.split(r"[\s_-]+", text.casefold()))


def _author(text: str) -> str:
    name = BYLINE_PREFIX.sub("", text)
    if NO_VALUE.fullmatch(name):
        raise ValueError("a sign that there is no author")
    return name


def _number(
    field: FieldSpec, text: str, document: Document | None, element: Element | None
) -> Decimal:
    if field.yosoi_type == "rating":
        return parse_rating(text)
    parse = parse_price if field.yosoi_type == "price" else parse_quantity
    return parse(text, language_at(document, element), point_among_peers(text, document, element))


def _as_number(field: FieldSpec, text: str, number: Decimal) -> Any:
    if field.kind == "int":
        if number != number.to_integral_value():
            raise ValueError("not a whole number")
        return int(number)
    return {"str": text, "decimal": number}.get(field.kind, float(number))


def _as_moment(field: FieldSpec, moment: date) -> Any:
    if field.kind == "date":
        return moment.date() if isinstance(moment, datetime) else moment
    if field.kind == "datetime":
        return moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return moment.isoformat()


def _url(text: str, document: Document | None, element: Element | None) -> str:
    url = document.absolute(text, element) if document else text
    worded = " " in text and "/" not in text and not re.search(r"\.\w{2,5}$", text)
    if text == "#" or worded or urlsplit(url).scheme in ("javascript", "data", "about", "blob"):
        raise ValueError("not a link")
    return url


def _truth(field: FieldSpec, text: str) -> bool:
    """A state is read against the field's name: `Sold out` is true of `sold_out`."""
    word = text.casefold().rpartition("schema.org/")[2].strip(" .!\ufe0f")
    name = _words(field.leaf_name).removeprefix("is ")
    if _words(word) in (name, f"not {name}", f"no {name}", f"un{name}", f"in{name}"):
        return _words(word) == name
    if word in words.YES | words.NO:
        return word in words.YES
    if word in words.ON | words.OFF:
        return (word in words.ON) != (name in words.OFF)
    raise ValueError("neither yes nor no")
