"""Controls that show more, such as the one after a text that is cut short."""

import re
from collections.abc import Iterator

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides, is_hidden
from yosoi_browser.page.elements.text import short_text_of, text_of

LONGEST_LABEL = 24
LEVELS = 2
MOST_PARTS = 30
MORE = re.compile(
    r"\b(?:more|full|all|expand|continue|mehr|weiterlesen|plus|suite|más|mais|altro|meer)\b", re.I
)
OPENS = re.compile(
    r"^\W*(?:view|open|show|see|read|details?|more|learn more|browse|explore|go to|visit"
    r"|ansehen|anzeigen|öffnen|mehr|voir|ouvrir|détails|ver|abrir|detalles?|詳細|详情|查看)(?![a-z])",
    re.IGNORECASE,
)
"""The label of a control that shows something. JavaScript reads this pattern too."""
ELLIPSIS = re.compile(r"(?:…|\.\.\.)\W{0,3}$")


def unclipping_labels(document: Document) -> list[str]:
    """Of all the page's clipped texts."""
    controls = filter(_is_a_control, document.root.iter("button", "a", "span"))
    texts = (one for control in controls for one in (control.getparent(), control.getprevious()))
    short = (text for text in texts if text is not None and len(text) <= MOST_PARTS)
    return [*dict.fromkeys(filter(None, map(label_that_unclips, dict.fromkeys(short))))]


def label_that_unclips(element: Element) -> str | None:
    """That of the control which ends the element, or comes right after it."""
    for control in _controls_at_the_end(element):
        label = short_text_of(control, LONGEST_LABEL)
        if label and MORE.search(label):
            text = text_of(element).removesuffix(label).rstrip()
            if len(text) > LONGEST_LABEL and (ELLIPSIS.search(text) or _has_a_hidden_rest(element)):
                return label
    return None


def _has_a_hidden_rest(element: Element) -> bool:
    return any(hides(part) and (part.text or "").strip() for part in element)


def _controls_at_the_end(element: Element) -> Iterator[Element]:
    parent = element.getparent()
    is_last = parent is not None and element.getnext() is None
    after = parent.getnext() if parent is not None and is_last else element.getnext()
    for part in (*element[-LEVELS:], *([] if after is None else [after])):
        inner = part[0] if len(part) == 1 and not _is_a_control(part) else part
        if _is_a_control(inner) and not is_hidden(inner):
            yield inner


def _is_a_control(element: Element) -> bool:
    """A link that leads to another page shows nothing here."""
    if element.tag == "a":
        return bool(re.fullmatch(r"#?|#[\w-]+|javascript:.*", element.get("href", "")))
    is_scripted = element.get("role") == "button" or element.get("onclick") is not None
    is_named = element.tag == "span" and MORE.search(element.get("class", "").replace("_", " "))
    return element.tag == "button" or is_scripted or bool(is_named)
