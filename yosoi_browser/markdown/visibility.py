"""Which elements of a page hold nothing for a reader."""

import re
from collections.abc import Callable

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides

NEVER_READ = frozenset(
    """head script style template svg canvas select textarea input datalist object embed video
    audio map annotation annotation-xml rp""".split()  # noqa: SIM905
)
POP_UP_ROLES = frozenset({"menu", "menuitem", "listbox", "tooltip"})
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
SPOKEN_CLASS = re.compile(
    r"(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|u-srOnly|show-for-sr)(?:\s|$)"
)
FOLDING_CLASS = re.compile(r"(?:^|[\s_-])(?:tab-?(?:pane|panel|content)|collapse|accordion)", re.I)
ICON_CLASS = re.compile(r"(?:^|\s)material-(?:icons|symbols)")
# React streams a page's late parts like this, and a script then puts them in their places.
STREAMED_ID = re.compile(r"\w*S:\w+")
PERMALINK_TEXTS = frozenset({"", "¶", "#", "§", "🔗", "\uf0c1", "\u200b"})


def unread_test(document: Document, *, with_noscript: bool = False) -> Callable[[Element], bool]:
    """The browser's word where there is one, and otherwise what the markup says."""
    is_hidden = hides if document.has_appearance else _hidden_by_markup

    def is_unread(element: Element) -> bool:
        tag = element.tag
        if tag in NEVER_READ or (tag == "noscript" and not with_noscript):
            return True
        if element.get("role") in POP_UP_ROLES:
            return True
        if tag == "a" and _is_permalink(element):
            return True
        return is_hidden(element) or (tag in ("i", "span") and _is_icon(element))

    return is_unread


def _hidden_by_markup(element: Element) -> bool:
    classes, hidden = element.get("class", ""), element.get("hidden")
    if SPOKEN_CLASS.search(classes) or (element.tag == "dialog" and element.get("open") is None):
        return True
    if hidden is None and not HIDING_STYLE.search(element.get("style", "")):
        return False
    return not (
        element.tag in ("html", "body")
        or hidden == "until-found"
        or element.get("role") == "tabpanel"
        or FOLDING_CLASS.search(classes)
        or STREAMED_ID.fullmatch(element.get("id", ""))
    )


def _is_permalink(link: Element) -> bool:
    is_bare = not len(link) and (link.text or "").strip() in PERMALINK_TEXTS
    return is_bare and "#" in link.get("href", "")


def _is_icon(element: Element) -> bool:
    """An icon font draws a word such as `arrow_back` as a picture."""
    return ICON_CLASS.search(element.get("class", "")) is not None
