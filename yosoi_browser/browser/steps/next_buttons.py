"""Pagination that has no link: a "next" button or a page number that a script or a form serves."""

import re
from importlib.resources import files
from typing import TYPE_CHECKING

from lxml import etree

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import raw_text_of

if TYPE_CHECKING:
    from playwright.async_api import Page

WORDS = (
    "next|older|weiter|n[aä]e?chste|suivante?|siguiente|pr[oó]xim[ao]|successiv[ao]|avanti"
    "|volgende|nästa|neste|næste|następna|další|далее|следующая|sonraki|次へ|次のページ|下一页|下一頁|다음"
)
NOUNS = r"page|posts|results|entries|seite|p[aá]gina|strona|страница|\d+"
ARROWS = r"[\s›»→>❯▶⟩.…-]*"
# These patterns are also given to the page's script, so they keep to what both dialects share.
LABEL = rf"^{ARROWS}(?:go to )?(?:the )?(?:(?:{NOUNS}) )?(?:{WORDS})(?: (?:{NOUNS}))?{ARROWS}$"
LONE_ARROW = r"^[›→>❯»]$"
PAGER = r"pagina|pager|paging"
NOT_A_PAGER = r"carousel|slider|slideshow|swiper|slick|gallery|lightbox|wizard|stepper|datepicker"
NUMBER_OR_MORE = r"\d{1,5}|\.\.\.|…"
MARKS = ("class", "style", "disabled", "aria-current")
LONGEST_LABEL = 40

# Several times faster than `//*[@role='button']`, which is tested on every element.
SCRIPTED = etree.XPath("/descendant::*/@role[.='button']/.. | /descendant::*/@onclick/..")


def has_next_button(document: Document) -> bool:
    """Whether a click is worth trying. The page's script also checks what only it can see."""
    controls = [*filter(_is_control, document.root.iter("a", "button", "input", "li"))]
    controls += [it for it in SCRIPTED(document.root) if it.get("href") is None]
    return any(map(_is_next, controls)) or any(map(_follows_the_current_number, controls))


async def click_next(page: "Page") -> bool:
    script = files(__package__).joinpath("next_buttons.js").read_text(encoding="utf-8")
    patterns = {"label": LABEL, "arrow": LONE_ARROW, "pager": PAGER, "other": NOT_A_PAGER}
    return bool(await page.evaluate(script, patterns))


def _is_control(element: Element) -> bool:
    if element.tag == "a":
        href = element.get("href", "")
        return href in ("", "#") or href.startswith("javascript:")
    if element.tag == "li":
        return element.get("tabindex") is not None
    return element.tag == "button" or element.get("type") in ("button", "submit")


def _follows_the_current_number(control: Element) -> bool:
    """Whether it may be the entry after the current one in a row of page numbers."""
    label = _label_of(control)
    if not re.fullmatch(NUMBER_OR_MORE, label):
        return False
    entry, row = control, control.getparent()
    while row is not None and len(row) == 1 and _label_of(row) == label:
        entry, row = row, row.getparent()
    if row is None:
        return False
    before = entry.getprevious()
    if re.search(r"\d\W*$", (row.text if before is None else before.tail) or ""):
        return True
    return (
        before is not None
        and _label_of(before).isdecimal()
        and _looks_of(before) != _looks_of(entry)
    )


def _label_of(element: Element) -> str:
    return raw_text_of(element).strip() or "".join(
        it.get("value", "") for it in element.iter("input")
    )


def _looks_of(entry: Element) -> list[tuple[object, ...]]:
    return [(it.tag, *map(it.get, MARKS)) for it in entry.iter("*")]


def _is_next(control: Element) -> bool:
    text = " ".join(raw_text_of(control).split())
    labels = (text, *(control.get(name, "") for name in ("aria-label", "title", "value")))
    named = any(len(label) <= LONGEST_LABEL and re.match(LABEL, label.lower()) for label in labels)
    if not (named or re.match(LONE_ARROW, text)):
        return False
    around = " ".join(
        f"{element.get('class', '')} {element.get('aria-label', '')}".lower()
        for element in (control, *control.iterancestors())
        if element.tag not in ("html", "body")
    )
    disabled = control.get("disabled") is not None or control.get("aria-disabled") == "true"
    is_pager = bool(re.search(PAGER, around))
    return not disabled and (is_pager or (named and not re.search(NOT_A_PAGER, around)))
