"""An item is what one record is read from: a page, or a row of it."""

from typing import NamedTuple, TypeAlias

from yosoi_browser.page.dom import Document, Element

Scope: TypeAlias = Element | None
"""A row, or None for the whole page."""


class Item(NamedTuple):
    document: Document
    row: Scope = None
