"""Pagination that has no link: a "next" button or a page number that a script or a form serves."""

import re
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING

from lxml import etree

from yosoi_browser.browser.exploring.words import CHANGE
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import raw_text_of, short_text_of

if TYPE_CHECKING:
    from playwright.async_api import Page

WORDS = (
    "next|older|weiter|[aä]e?ltere|n[aä]e?chste|suivante?|siguiente|pr[oó]xim[ao]|successiv[ao]|avanti"
    "|volgende|nästa|neste|næste|następna|další|далее|следующая|sonraki|次へ|次のページ|下一页|下一頁|다음"
)
NOUNS = r"page|posts|results|entries|day|week|month|year|seite|p[aá]gina|strona|страница|\d+"
ARROWS = r"[\s›»→>❯▶⟩.…\[\]()-]*"
# These patterns are also given to the page's script, so they keep to what both dialects share.
LABEL = (
    rf"^{ARROWS}(?:go to )?(?:the )?(?:(?:{NOUNS}) )?(?:{WORDS})"
    rf"(?: (?:{NOUNS})| \S+(?= ?(?:>>|»)))?{ARROWS}$"
)
LONE_ARROW = r"^[›→>❯»]$"
PAGER = r"pagina|pager|paging"
NOT_A_PAGER = r"carousel|slider|slideshow|swiper|slick|gallery|lightbox|wizard|stepper|datepicker"
OF = r"of|out of|von|sur|de|di|van|av|af|z|из"
PAGE = r"page|seite|p[aá]gina|strona|страница|sida|side|sivu|sayfa"
# "Page 2 of 9" or "11–20 of 57". The groups are where the list stands, and where it ends.
POSITION = (
    rf"(?:(?:{PAGE}):? ?|\d ?(?:[-–—]|to|bis|à) ?(?=[\d,.]+ [^/]))(\d[\d,.]{{0,12}})"
    rf" ?(?:/|{OF}) ?(\d[\d,.]{{0,12}})"
)
LAST_PAGE = rf"(?:^|\s)(?:/|{OF}) ?(\d{{1,6}})"
NUMBER_OR_MORE = r"\d{1,5}|\.\.\.|…"
MARKS = ("class", "style", "disabled", "aria-current")
LONGEST_LABEL = 40
LONGEST_PAGER = 120
LEVELS_OF_A_PAGER = 3
MOST_PARTS_OF_A_PAGER = 12

# Several times faster than `//*[@role='button']`, which is tested on every element.
SCRIPTED = etree.XPath("/descendant::*/@role[.='button']/.. | /descendant::*/@onclick/..")


def has_next_button(document: Document) -> bool:
    """Whether a click is worth trying. The page's script also checks what only it can see."""
    controls = [*filter(_is_control, document.root.iter("a", "button", "input", "li"))]
    controls += [it for it in SCRIPTED(document.root) if it.get("href") is None]
    tests = (_is_next, _follows_the_current_number, _may_be_an_unnamed_next)
    if any(test(control) for test in tests for control in controls):
        return True
    has_a_list = any(map(_has_a_later_page, document.root.iter("select")))
    return has_a_list or any(map(_is_a_page_box, document.root.iter("input")))


def positions_in(text: str) -> set[tuple[int, int]]:
    """Where `text` says that a list stands, and where it ends."""
    found = re.findall(POSITION, text.lower())
    return {(int(re.sub(r"\D", "", at)), int(re.sub(r"\D", "", end))) for at, end in found}


async def click_next(page: "Page") -> bool:
    script = files(__package__).joinpath("next_buttons.js").read_text(encoding="utf-8")
    patterns = {"label": LABEL, "arrow": LONE_ARROW, "pager": PAGER, "other": NOT_A_PAGER}
    patterns |= {"position": POSITION, "page": PAGE, "last": LAST_PAGE, "change": CHANGE.pattern}
    return bool(await page.evaluate(script, patterns))


def _is_control(element: Element) -> bool:
    if element.tag == "a":
        href = element.get("href", "")
        return href in ("", "#") or href.startswith("javascript:")
    if element.tag == "li":
        return element.get("tabindex") is not None
    return element.tag == "button" or element.get("type") in ("button", "submit")


def _may_be_an_unnamed_next(control: Element) -> bool:
    """Whether it is the last control of a pager, or stands by a position short of the end."""
    if control.get("disabled") is not None or re.search(r"\d", _label_of(control)):
        return False
    for box in islice(control.iterancestors(), LEVELS_OF_A_PAGER):
        if len(box) > MOST_PARTS_OF_A_PAGER or (text := short_text_of(box, LONGEST_PAGER)) is None:
            break
        if positions := positions_in(text):
            return any(at < end for at, end in positions)
        if re.search(PAGER, box.get("class", "").lower()):
            return [*filter(_is_control, box.iter("*"))][-1:] == [control]
    return False


def _has_a_later_page(select: Element) -> bool:
    options = [*select.iter("option")]
    numbers = [re.findall(r"\d+", raw_text_of(option))[:1] for option in options]
    is_counting = numbers == [[str(number + 1)] for number in range(len(options))]
    if len(options) < 2 or not is_counting or options[-1].get("selected") is not None:
        return False
    around = (select, *islice(select.iterancestors(), 2), options[-1])
    names = [text for element in around for text in element.values()]
    parent = select.getparent()
    names += [] if parent is None else [raw_text_of(parent)[:LONGEST_PAGER]]
    return bool(re.search(f"{PAGE}|{PAGER}", " ".join(names).lower()))


def _is_a_page_box(field: Element) -> bool:
    """Whether it holds the page's number, as in "Page [2] of 9", and that is not the last."""
    number = field.get("value", "")
    if field.get("type", "text") not in ("text", "number") or not re.fullmatch(
        "[0-9]{1,6}", number
    ):
        return False
    for box in islice(field.iterancestors(), LEVELS_OF_A_PAGER):
        text = (short_text_of(box, LONGEST_PAGER) or "").lower()
        if last := re.search(LAST_PAGE, text):
            said = " ".join([text, *field.values(), *box.values()]).lower()
            return int(number) < int(last[1]) and bool(re.search(f"{PAGE}|{PAGER}", said))
    return False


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
