"""Which elements of a page hold nothing for a reader."""

import re
from collections.abc import Callable

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import HIDDEN, LINE, hides
from yosoi_browser.page.elements.text import raw_text_of, text_of

NEVER_READ = frozenset(
    """head script style template canvas select textarea datalist object embed video audio
    map""".split()  # noqa: SIM905
)
POP_UP_ROLES = frozenset({"menu", "menuitem", "listbox", "tooltip"})
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
LINE_STYLE = re.compile(r"display\s*:\s*block", re.IGNORECASE)
SPOKEN_CLASS = re.compile(
    r"(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|u-srOnly|show-for-sr)(?:\s|$)"
)
FOLDING_CLASS = re.compile(
    r"(?:^|[\s_-])(?:tab-?(?:pane|panel|content)|collapse|accordion|toggle|faq)", re.IGNORECASE
)
# React streams a page's late parts like this, and a script then puts them in their places.
STREAMED_ID = re.compile(r"\w*S:\w+")
PERMALINK_TEXTS = frozenset({"", "¶", "#", "§", "🔗", "\uf0c1", "\u200b"})
COPY_CLASS = re.compile(r"copy[_-]*(?:button|btn|code)|clipboard", re.IGNORECASE)
COPY_LABEL = re.compile(r"\s*cop(?:y|ied)\b", re.IGNORECASE)
LONGEST_BUTTON_TEXT = 40
# Saved HTML that hides this share of its text in one element is waiting for a script to show it.
LEAST_SHARE_AWAITING_A_SCRIPT = 0.3
LEAST_CHARACTERS_AWAITING_A_SCRIPT = 500


def unread_test(document: Document, *, with_noscript: bool = False) -> Callable[[Element], bool]:
    """The browser's word where there is one, and otherwise what the markup says."""

    def is_unread(element: Element) -> bool:
        tag = element.tag
        if tag in NEVER_READ or (tag == "noscript" and not with_noscript):
            return True
        if element.get("role") in POP_UP_ROLES or _is_copy_button(element):
            return True
        if tag == "a" and _is_permalink(element):
            return True
        return hides(element) if document.has_appearance else _hidden_by_markup(document, element)

    return is_unread


def is_spoken(element: Element) -> bool:
    """Whether it is there for screen readers only."""
    return element.get(HIDDEN) == "spoken" or bool(SPOKEN_CLASS.search(element.get("class", "")))


def is_line(element: Element) -> bool:
    """Whether a style gives an inline element a line of its own."""
    return element.get(LINE) is not None or bool(LINE_STYLE.search(element.get("style", "")))


def _hidden_by_markup(document: Document, element: Element) -> bool:
    if is_spoken(element) or (element.tag == "dialog" and element.get("open") is None):
        return True
    hidden = element.get("hidden")
    if hidden is None and not HIDING_STYLE.search(element.get("style", "")):
        return False
    if element.get("role") == "dialog":
        return True
    return not (
        element.tag in ("html", "body")
        or hidden == "until-found"
        or element.get("role") in ("tabpanel", "region")
        or FOLDING_CLASS.search(element.get("class", ""))
        or STREAMED_ID.fullmatch(element.get("id", ""))
        or _awaits_a_script(document, element)
    )


def _awaits_a_script(document: Document, element: Element) -> bool:
    length = len(text_of(element))
    if length < LEAST_CHARACTERS_AWAITING_A_SCRIPT:
        return False
    return length >= LEAST_SHARE_AWAITING_A_SCRIPT * document.derived(_length_of_text)


def _length_of_text(document: Document) -> int:
    return len(text_of(document.root))


def _is_permalink(link: Element) -> bool:
    is_bare = not len(link) and (link.text or "").strip() in PERMALINK_TEXTS
    return is_bare and "#" in link.get("href", "")


def _is_copy_button(element: Element) -> bool:
    if element.tag == "button":
        labels = (element.get("aria-label", ""), element.get("title", ""), raw_text_of(element))
        if any(map(COPY_LABEL.match, labels)):
            return len(raw_text_of(element).strip()) <= LONGEST_BUTTON_TEXT
    if not COPY_CLASS.search(element.get("class", "")):
        return False
    holds_code = next(element.iter("pre", "code"), None) is not None
    return not holds_code and len(raw_text_of(element).strip()) <= LONGEST_BUTTON_TEXT
