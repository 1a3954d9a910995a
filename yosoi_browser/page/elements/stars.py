"""A row of stars in which colour, width or icons tell the rating, written so that text does."""

import re
from itertools import groupby, islice
from typing import NamedTuple

from yosoi_browser.page.elements.appearance import STARS, hides
from yosoi_browser.page.markup import Element

STAR, EMPTY_STAR = "★", "☆"
STAR_RUN = re.compile(r"[★☆](?:\s*[★☆])*")
ROW_LENGTHS = (5, 10)
MOST_ELEMENTS = 40
LEVELS = 3
NEVER_PART_OF_A_ROW = ("td", "th", "dd", "p", "ul")
WIDTH = re.compile(r"(?<![\w-])width:\s*(\d+(?:\.\d+)?)%")
UNLIT_CLASS = re.compile(r"\b(?:empty|off|inactive|unfilled|gr[ae]y|muted|disabled|blank)\b")
LIT_CLASS = re.compile(r"\b(?:on|full|filled|active|checked|selected|lit|gold|yellow)\b")
STAR_ICON = re.compile(r"(?<![a-z])star(?![a-z])", re.IGNORECASE)
UNKNOWN, PALE, PLAIN, LIT = -1, 0, 1, 2


class Stars(NamedTuple):
    """Those of one text node."""

    owner: Element
    number: int
    brightness: int
    share: float
    """How much of their width is drawn."""


def shown_stars(text: str, owner: Element) -> str:
    """`text`, which `owner` holds, with unlit stars as `☆` and stars that are cut short as `3.5/5`.

    Where the look of the row cannot be told, it has no stars.
    """
    if STAR not in text and EMPTY_STAR not in text:
        return text
    row = _row_around(owner)
    if sum(stars.number for stars in row) not in ROW_LENGTHS:
        return text
    own = _stars(owner, text)
    if own.share < 1 and own.number in ROW_LENGTHS:
        return STAR_RUN.sub(f"{round(own.share * own.number, 1):g}/{own.number}", text)
    if not _is_told_by_colour(row):
        return STAR_RUN.sub("", text)
    is_lit = own.brightness == max(stars.brightness for stars in row)
    return text if is_lit else text.replace(STAR, EMPTY_STAR)


def stars_of_icons(holder: Element) -> str:
    """`★★★½☆` for five icons of which the first are named otherwise than the last. Five of one
    name are told by another row of the page, and else give nothing."""
    icons = [part for part in islice(holder.iter(), MOST_ELEMENTS) if _is_a_star_icon(part)]
    if len(icons) not in ROW_LENGTHS:
        return ""
    halves = sum("half" in icon.get("class", "") for icon in icons)
    names = (icon.get("class", "") for icon in icons if "half" not in icon.get("class", ""))
    counts = [len(list(alike)) for _, alike in groupby(names)]
    opens_with_a_half = "half" in icons[0].get("class", "")
    if len(counts) > 2 or halves > 1 or opens_with_a_half:
        return ""
    if len(counts) == 1 and not halves and not _opens_a_mixed_row(icons[0]):
        return ""
    return STAR * counts[0] + "½" * halves + EMPTY_STAR * sum(counts[1:])


def _is_a_star_icon(element: Element) -> bool:
    is_a_leaf = element.tag == "svg" or not (len(element) or (element.text or "").strip())
    return is_a_leaf and bool(STAR_ICON.search(element.get("class", "")))


def _opens_a_mixed_row(icon: Element) -> bool:
    """Whether, somewhere on the page, a star of another name follows one of this name."""
    path = "//*[@class=$name]/following-sibling::*[1][@class!=$name]"
    return any(map(_is_a_star_icon, icon.xpath(path, name=icon.get("class", ""))))


def _is_told_by_colour(row: list[Stars]) -> bool:
    if any(stars.share < 1 or stars.brightness == UNKNOWN for stars in row):
        return False
    if len({stars.brightness for stars in row}) > 1:
        return True
    if any(EMPTY_STAR in (stars.owner.text or "") and stars.number < 5 for stars in row):
        return True
    first = row[0]
    if first.owner.get(STARS) is None and first.brightness == PLAIN:
        # A style sheet that we have not seen may colour its parts.
        return len(row) == 1
    return first.brightness != PALE or EMPTY_STAR in (first.owner.text or "")


def _row_around(owner: Element) -> list[Stars]:
    row: list[Stars] = []
    for holder in islice((owner, *owner.iterancestors()), LEVELS + 1):
        parts = [*islice(holder.iter(), MOST_ELEMENTS)]
        texts = [(part, text) for part in parts if not hides(part) for text in _own_texts(part)]
        wider = [_stars(part, text) for part, text in texts if STAR_RUN.search(text)]
        has_words = any(STAR_RUN.sub("", text).strip() for _, text in texts)
        is_whole = sum(stars.number for stars in row) >= min(ROW_LENGTHS)
        if sum(stars.number for stars in wider) > max(ROW_LENGTHS) or (has_words and is_whole):
            break
        row = wider
        if has_words or holder.tag in NEVER_PART_OF_A_ROW:
            break
    return row


def _own_texts(element: Element) -> list[str]:
    return [element.text or "", *(child.tail or "" for child in islice(element, MOST_ELEMENTS))]


def _stars(owner: Element, text: str) -> Stars:
    number = text.count(STAR) + text.count(EMPTY_STAR)
    if seen := re.fullmatch(r"(-?\d+) (\d+)", owner.get(STARS, "")):
        return Stars(owner, number, int(seen[1]), int(seen[2]) / 100)
    styles = " ".join(part.get("style", "") for part in islice((owner, *owner.iterancestors()), 2))
    width = WIDTH.search(styles)
    return Stars(owner, number, _brightness_by_markup(owner), float(width[1]) / 100 if width else 1)


def _brightness_by_markup(owner: Element) -> int:
    classes = owner.get("class", "").lower().replace("_", "-")
    if "half" in classes or re.search("--|gradient", owner.get("style", "")):
        return UNKNOWN
    if UNLIT_CLASS.search(classes):
        return PALE
    return LIT if LIT_CLASS.search(classes) else PLAIN
