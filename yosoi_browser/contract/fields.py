"""The field types that contracts are written with."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

import pydantic

from yosoi_browser.errors import InputError
from yosoi_browser.selectors.entry import SLOTS, FieldSelectors, SelectorEntry
from yosoi_browser.selectors.matching import compile_selector

Pin: TypeAlias = str | SelectorEntry | Sequence[str | SelectorEntry] | FieldSelectors
HINTS_KEY = "yosoi"
BUILT_IN_TYPES = {
    "title": "the main title or name",
    "author": "who wrote or made it",
    "body_text": "the main text",
    "price": "the current price",
    "rating": "the rating or review score",
    "datetime": "the date or time",
    "url": "a link",
}
REGISTERED_TYPES: dict[str, Callable[[str], Any]] = {}


class FieldFactory(Protocol):
    def __call__(
        self,
        default: Any = ...,
        *,
        description: str | None = None,
        selector: Pin | None = None,
        frozen: bool = False,
        delimiter: str | None = None,
        **pydantic_keywords: Any,
    ) -> Any:
        """Declare a field.

        `selector` pins it, to one selector or to up to three that are tried in order. A `frozen`
        field is discovered once and never again. `delimiter` splits the text of a list field.
        """


def pinned(selector: Pin) -> FieldSelectors:
    """Slots from what a user wrote, checked now so that a typo does not wait for a page."""
    if not isinstance(selector, FieldSelectors):
        given = [selector] if isinstance(selector, str | SelectorEntry) else list(selector)
        if not 1 <= len(given) <= len(SLOTS):
            raise InputError(f"a field takes one to three selectors, not {len(given)}")
        selector = FieldSelectors.of(*map(SelectorEntry.parse, given))
    for entry in selector.entries:
        compile_selector(entry)
    return selector


def field_factory(
    yosoi_type: str | None, usual_description: str | None = None, *, as_markdown: bool = False
) -> FieldFactory:
    def declare(
        default: Any = ...,
        *,
        description: str | None = None,
        selector: Pin | None = None,
        frozen: bool = False,
        delimiter: str | None = None,
        **pydantic_keywords: Any,
    ) -> Any:
        hints = {
            "yosoi_type": yosoi_type,
            "selector": None if selector is None else pinned(selector).model_dump(),
            "frozen": frozen,
            "delimiter": delimiter,
        } | ({"as_markdown": True} if as_markdown else {})
        extra = {**pydantic_keywords.pop("json_schema_extra", {}), HINTS_KEY: hints}
        return pydantic.Field(
            default,
            description=description or usual_description,
            json_schema_extra=extra,
            **pydantic_keywords,
        )

    declare.__doc__ = FieldFactory.__call__.__doc__
    return declare


def _built_in(yosoi_type: str, summary: str, *, as_markdown: bool = False) -> FieldFactory:
    declare = field_factory(yosoi_type, as_markdown=as_markdown)
    declare.__doc__ = f"{summary} It takes the arguments of `Field`."
    return declare


def register_type(
    name: str, parse: Callable[[str], Any], *, description: str | None = None
) -> FieldFactory:
    """Add a field type. `parse` turns text into the value, or raises ValueError to refuse it."""
    if name in BUILT_IN_TYPES or name == "root":
        raise InputError(f"{name!r} is a built-in field type; choose another name")
    REGISTERED_TYPES[name] = parse
    return field_factory(name, description)


Field = field_factory(None)
Title = _built_in("title", "The main title or name of the page or row, as text.")
Author = _built_in("author", "Who wrote or made it, without a leading 'By'.")
BodyText = _built_in("body_text", "The main text: all matches, with a blank line between them.")
Markdown = _built_in(
    "body_text", "The main content, or the matches, as Markdown.", as_markdown=True
)
Price = _built_in("price", "The current price, as a number. Struck-out prices are skipped.")
Rating = _built_in("rating", "A rating, as a number on the page's own scale.")
Datetime = _built_in("datetime", "A date or time, as ISO text or as the annotated type.")
Url = _built_in("url", "A link, as an absolute URL.")
