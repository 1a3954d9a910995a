"""What a page's own text gives away: a value that a script failed to make, and prices of zero."""

import re
from collections.abc import Iterator, Set
from itertools import islice
from typing import NamedTuple

from lxml import etree

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import is_hidden
from yosoi_browser.page.elements.text import HEADINGS, NOT_TEXT, squash
from yosoi_browser.page.health.page_health import GarbledText

# How JavaScript spells a value that it does not have. In quotes, it is being talked about.
NON_VALUE = re.compile(
    r"""(?<![^\W\d]|[-./"'`“‘])"""
    r"(?:(?:undefined)+|NaN|null|Invalid Date|\[object [A-Z]\w+\])"
    r"""(?![\w"`”]|[-./]\w)"""
    r"|NaN(?:[-./:]NaN)+"
)
SPELLINGS = ("undefined", "NaN", "null", "Invalid Date", "[object ")
NON_VALUE_IN_A_LINK = re.compile(
    r"(?:^|[/=])(?:undefined|NaN|\[object(?: |%20)Object\])(?:$|[/?&#])"
)
AFTER_A_LABEL = re.compile(r"(?:[:$€£¥₹#×]|\d) ?$")
BEFORE_A_UNIT = re.compile(r" ?[%€£¥₹°]")
AMOUNT = re.compile(r"[$€£¥₹] ?(\d[\d.,]*)|(?<![\d.,])(\d[\d.,]*) ?[€£₹]")
QUOTING_TAGS = (*NOT_TEXT, "code", "pre", "kbd", "samp", "var", "tt", "q", "textarea", "iframe")
TEXTS = "//text()[not(parent::script or parent::style)]"
PLAIN_TEXTS, PLACED_TEXTS = etree.XPath(TEXTS, smart_strings=False), etree.XPath(TEXTS)
FILLED_IN = etree.XPath("//a/@href | //input/@value")
MAX_MENTIONS = 50
MOST_WORDS_OF_A_VALUE = 4
WORDS_AROUND = 6
TAGS_OF_A_PLACE = 5


class Mention(NamedTuple):
    """A non-value in shown text. Prose may rightly have one."""

    before: str
    word: str
    after: str
    element: Element

    @property
    def stands_as_a_value(self) -> bool:
        """Whether it is plainly no part of a sentence, whoever wrote it."""
        if self.word.startswith(("[", "Invalid", "NaN/", "NaN-", "NaN:", "NaN.")):
            return True
        if AFTER_A_LABEL.search(self.before) or BEFORE_A_UNIT.match(self.after):
            return True
        others = len(re.findall(r"\w+", f"{self.before} {self.after}"))
        if self.element.tag in ("a", "title", *HEADINGS) or self.word == "null":
            return not others or (self.before.endswith(", ") and len(self.after) < 2)
        return others < MOST_WORDS_OF_A_VALUE

    @property
    def with_neighbours(self) -> str:
        """With the word on either side."""
        before = re.search(r"\w* ?$", self.before[-40:])
        after = re.match(r" ?\w*", self.after)
        assert before and after  # both patterns match the empty text
        return f"{before[0]}{self.word}{after[0]}".strip()

    @property
    def excerpt(self) -> str:
        before = " ".join(self.before.split(" ")[-WORDS_AROUND:])
        after = " ".join(self.after.split(" ")[:WORDS_AROUND])
        return f"{before}{self.word}{after}"


def phrases_in_doubt(document: Document) -> set[str]:
    """The mentions that are prose if the server sent them, and garbled if a script made them."""
    mentions = document.derived(_mentions_in)
    return {mention.with_neighbours for mention in mentions if not mention.stands_as_a_value}


def garbled_texts(document: Document, scripted: Set[str] = frozenset()) -> tuple[GarbledText, ...]:
    """One for each place. `scripted` are those of `phrases_in_doubt` that a script made."""
    found: dict[str, str] = {}
    for mention in document.derived(_mentions_in):
        if mention.stands_as_a_value or mention.with_neighbours in scripted:
            found.setdefault(_place_of(mention.element), mention.excerpt)
    for text, element in _garbled_attributes(document):
        found.setdefault(_place_of(element), text)
    return tuple(GarbledText(text=text, place=place) for place, text in found.items())


def count_prices(document: Document) -> tuple[int, int]:
    """How many amounts of money in its text are more than zero, and how many are zero."""
    amounts = ["".join(groups) for groups in AMOUNT.findall(document.derived(_all_text))]
    positive = [amount for amount in amounts if amount.strip("0.,")]
    return len(positive), len(amounts) - len(positive)


def _all_text(document: Document) -> str:
    return " ".join(PLAIN_TEXTS(document.root))


def _mentions_in(document: Document) -> list[Mention]:
    text = document.derived(_all_text)
    if not any(spelling in text for spelling in SPELLINGS):
        return []
    return list(islice(_mentions(document.root), MAX_MENTIONS))


def _mentions(root: Element) -> Iterator[Mention]:
    for node in PLACED_TEXTS(root):
        if not any(spelling in node for spelling in SPELLINGS):
            continue
        element = node.getparent().getparent() if node.is_tail else node.getparent()
        if _is_shown_plainly(element):
            text = squash(node)
            for found in islice(NON_VALUE.finditer(text), MAX_MENTIONS):
                yield Mention(text[: found.start()], found[0], text[found.end() :], element)


def _garbled_attributes(document: Document) -> Iterator[tuple[str, Element]]:
    if not any(spelling in document.html for spelling in ("undefined", "NaN", "[object")):
        return
    for value in FILLED_IN(document.root):
        element = value.getparent()
        if NON_VALUE_IN_A_LINK.search(value) and _is_shown_plainly(element):
            if element.tag == "a" and not value.startswith(("http", "//")):
                yield f"a link to {value}", element
            elif element.tag == "input" and element.get("type") != "hidden":
                yield value, element


def _is_shown_plainly(element: Element) -> bool:
    if element.tag == "title":
        return True
    is_quoted = any(it.tag in QUOTING_TAGS for it in (element, *element.iterancestors()))
    return not is_quoted and not is_hidden(element)


def _place_of(element: Element) -> str:
    """Equal for the rows of a list, and different for two paragraphs of one row."""
    around = [element, *islice(element.iterancestors(), TAGS_OF_A_PLACE - 1)]
    tags = " ".join(str(each.tag) for each in reversed(around))
    if element.tag == "li":
        return tags
    earlier = list(element.itersiblings(str(element.tag), preceding=True))
    return f"{tags}:{len(earlier) + 1}"
