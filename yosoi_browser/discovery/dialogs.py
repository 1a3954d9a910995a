"""A record that is open in a dialog, as a filled form over the list that it is a row of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.labels import label_key
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.synthesis.locators import literal
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.discovery.vocabulary.names import IDENTIFIER, names_of
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import is_hidden
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry, css, xpath
from yosoi_browser.selectors.matching import select

CONTROLS = etree.XPath(
    "//textarea | //select | //output | //input[not(contains("
    "' hidden password submit button reset image file radio search ', concat(' ', @type, ' ')))]"
)
DIALOG_NAME = re.compile(r"\b(?:modal|dialog|drawer|offcanvas)\b")
FEWEST_FILLED = 3
"""Fewer are a form that waits to be filled in, with a default or two."""
CONFIDENCE = 0.95


@dataclass(frozen=True)
class OpenRecord:
    dialog: Element
    labels: dict[Element, Element]
    """By control."""


def in_the_open_record(document: Document, wanted: FieldQuery) -> Finding | None:
    """The control that is labelled as the field. None if there is no such record or control."""
    field = wanted.field
    record = _record_for(document, wanted)
    if record is None or field.is_list:
        return None
    keys = {control: label_key(text_of(label)) for control, label in record.labels.items()}
    named = [it for it, key in keys.items() if key == label_key(field.leaf_name)]
    named = named or [it for it, key in keys.items() if key in concept_for(field).labels]
    entry = _selector(document, named[0], record.labels[named[0]]) if len(named) == 1 else None
    if entry is None:
        return None
    if failure := read_entry(document, field, entry).failure:
        return Finding(reason=f"in the open form, {entry}: {failure}")
    return Finding(FieldSelectors.of(entry), CONFIDENCE, "it is so labelled in the open form")


def unless_behind_the_record(document: Document, wanted: FieldQuery, found: Finding) -> Finding:
    """What the page shows behind the dialog is about other records."""
    record = _record_for(document, wanted)
    if record is None or found.selectors is None or _is_in(record, wanted.field, document, found):
        return found
    return Finding(reason="its best match is behind the open dialog")


def _is_in(record: OpenRecord, field: FieldSpec, document: Document, found: Finding) -> bool:
    entries = found.selectors.entries[:1] if found.selectors else ()
    elements = (m.element for entry in entries for m in read_entry(document, field, entry).matches)
    return all(it is None or record.dialog in it.iterancestors() for it in elements)


def _record_for(document: Document, wanted: FieldQuery) -> OpenRecord | None:
    is_taught = wanted.example is not None or (wanted.memory or {}).get("taught")
    return None if is_taught else document.derived(_open_record)


def _open_record(document: Document) -> OpenRecord | None:
    """Only the browser can tell an open dialog from one that waits in the markup."""
    by_dialog: dict[Element, dict[Element, Element]] = {}
    for control in CONTROLS(document.root) if document.has_appearance else ():
        dialogs = [*filter(_is_a_dialog, control.iterancestors())]
        label = _label_of(control) if dialogs else None
        # A switch is drawn on the label of a checkbox that is itself hidden.
        if label is not None and not is_hidden(
            label if control.get("type") == "checkbox" else control
        ):
            by_dialog.setdefault(dialogs[-1], {})[control] = label
    for dialog, labels in reversed(by_dialog.items()):
        # A basket's drawer has a quantity for each of its lines, all under much the same label.
        filled = (text_of(label) for control, label in labels.items() if _is_filled(control))
        if len({label_key(text).partition(" ")[0] for text in filled}) >= FEWEST_FILLED:
            return OpenRecord(dialog, labels)
    return None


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


def _label_of(control: Element) -> Element | None:
    ids = "descendant-or-self::*/@id"
    labels = (control.xpath("//label[@for=$name]", name=name) for name in control.xpath(ids))
    return next((found[0] for found in labels if found), None)


def _selector(document: Document, control: Element, label: Element) -> SelectorEntry | None:
    for entry in _ways_to(control, label):
        if [match.element for match in select(document, entry, None)] == [control]:
            return entry
    return None


def _ways_to(control: Element, label: Element) -> Iterator[SelectorEntry]:
    """Ids are often made anew each time that a form opens."""
    tag = str(control.tag)
    if IDENTIFIER.fullmatch(name := control.get("name", "")):
        yield css(f'{tag}[name="{name}"]')
    text = literal(" ".join("".join(map(str, label.itertext())).split()))
    yield xpath(f"//{tag}[@id=//label[normalize-space()={text}]/@for]")
