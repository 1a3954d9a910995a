"""A record that is open in a dialog, as a filled form over the list that it is a row of."""

import re

from lxml import etree

from yosoi_browser.discovery.candidates.labels import label_for, label_key
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import is_hidden
from yosoi_browser.page.elements.text import text_of

CONTROLS = etree.XPath(
    "//textarea | //select | //output | //input[not(contains("
    "' hidden password submit button reset image file radio search ', concat(' ', @type, ' ')))]"
)
DIALOG_NAME = re.compile(r"\b(?:modal|dialog|drawer|offcanvas)\b")
FEWEST_FILLED = 3
"""Fewer are a form that waits to be filled in, with a default or two."""


def open_record(document: Document) -> Element | None:
    """The dialog, if there is one. What the page shows behind it is about other records."""
    return document.derived(_open_record)


def _open_record(document: Document) -> Element | None:
    """Only the browser can tell an open dialog from one that waits in the markup."""
    filled: dict[Element, set[str]] = {}
    for control in CONTROLS(document.root) if document.has_appearance else ():
        if not _is_filled(control) or is_hidden(control):
            continue
        dialogs = [*filter(_is_a_dialog, control.iterancestors())]
        if dialogs and (label := label_for(control)) is not None:
            # A basket's drawer has a quantity for each of its lines, under much the same label.
            first_word = label_key(text_of(label)).partition(" ")[0]
            filled.setdefault(dialogs[-1], set()).add(first_word)
    dialogs = [dialog for dialog, labels in filled.items() if len(labels) >= FEWEST_FILLED]
    return dialogs[-1] if dialogs else None


def _is_a_dialog(element: Element) -> bool:
    """A class such as `drawer-layout` or `modal-open` may be on what holds the whole page."""
    if element.tag == "dialog" or element.get("role") == "dialog":
        return True
    if element.tag in ("body", "html") or not DIALOG_NAME.search(names_of(element)):
        return False
    return next(element.iter("main", "nav", "h1"), None) is None


def _is_filled(control: Element) -> bool:
    """A choice always has some state, so only what was typed counts."""
    if control.tag == "textarea":
        return bool(text_of(control))
    is_typed = control.tag == "input" and control.get("type") not in ("checkbox", "range")
    return is_typed and bool(control.get("value"))
