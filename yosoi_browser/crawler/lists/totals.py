"""How many rows a page says that its list has, and whether it says that more follow."""

import re

from yosoi_browser.browser.steps.next_buttons import OF, positions_in
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import hides
from yosoi_browser.page.elements.text import squash, text_pieces

COUNT = r"(?<![\d.,])(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,9})(?![.,]?\d)"
NOUNS = (
    r"results|products|items|entries|records|matches|jobs|listings|ergebnisse|treffer|produkte"
    r"|résultats|produits|resultados|productos|produtos|risultati|prodotti|resultaten|producten"
)
PATTERNS = (
    re.compile(rf"\d ?(?:[-–—]|to|bis|à|a) ?[\d,.]{{1,13}} (?:\w+ )?\(?(?:{OF}) {COUNT}(?! pages)"),
    re.compile(rf"(?:showing|viewed) [\d,.]{{1,13}} (?:{OF}) {COUNT}"),
    re.compile(rf"{COUNT} (?:{NOUNS})\b(?! (?:per|pro|par|por|in your|in cart)\b)"),
)
BLOCK_EDGE = "¶"
SURROUNDINGS = ("aside", "select", "a", "button")


def stated_total(document: Document) -> int | None:
    """None also where the page gives several figures, as a list of categories does."""
    for pattern in PATTERNS:
        counts = pattern.findall(document.derived(_statements))
        if totals := {int(re.sub(r"\D", "", count)) for count in counts}:
            return totals.pop() if len(totals) == 1 else None
    return None


def states_more(document: Document) -> bool:
    """Whether the page says that it is not the last, as "Page 1 of 3" does."""
    position = position_of(document)
    return position is not None and position[0] < position[1]


def position_of(document: Document) -> tuple[int, int] | None:
    """Where the page says that its list stands, and where it ends. None if it says several."""
    positions = positions_in(document.derived(_statements))
    return positions.pop() if len(positions) == 1 else None


def _statements(document: Document) -> str:
    # The number that ends one block must not become the thousands of the next block's.
    pieces = text_pieces(document.root, _is_beside_the_point)
    text = squash("".join(BLOCK_EDGE if it == " " else it for it in pieces))
    text = re.sub(rf"(?<=\d)[ {BLOCK_EDGE}]*{BLOCK_EDGE} ?(?=\d)", " | ", text)
    return squash(text.replace(BLOCK_EDGE, " ")).lower()


def _is_beside_the_point(element: Element) -> bool:
    return element.tag in SURROUNDINGS or hides(element)
