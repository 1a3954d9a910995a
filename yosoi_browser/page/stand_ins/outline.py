"""What a page holds apart from the site's frame. The walk is bounded, so a large page is cheap."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from lxml import etree

from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import HIDDEN, hides
from yosoi_browser.page.elements.text import NOT_TEXT, squash, text_of
from yosoi_browser.page.stand_ins.words import ACCEPTANCE

MAX_ELEMENTS = 400
LONGEST_NOTICE = 700
NOT_CONTENT = NOT_TEXT | {"nav", "aside", "footer", "svg", "option"}
OVERLAY_NAME = re.compile(r"cookie|consent|gdpr|(?<![a-z])age[-_]?(?:gate|check|verif)", re.I)
MAY_BE_NO_CONTENT = NOT_CONTENT | {"header", "dialog"}
TELLING = frozenset({"hidden", HIDDEN, "style", "role", "id"})
CONTROLS = etree.XPath(".//button | .//a | .//input[@type='submit' or @type='button']")


@dataclass
class Outline:
    text: str = ""
    """Without that of links and overlays."""
    links: list[str] = field(default_factory=list)
    heading: Element | None = None
    overlays: list[Element] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    """Each kind of element, by tag and class."""
    is_whole: bool = True

    @property
    def is_brief(self) -> bool:
        """Whether the page says no more than a notice does."""
        return self.is_whole and len(self.text) <= LONGEST_NOTICE

    @property
    def headline(self) -> str:
        return "" if self.heading is None else text_of(self.heading)


def outline_of(document: Document) -> Outline:
    outline, body = Outline(), document.root.find("body")
    if body is None:
        return outline
    parts: list[str] = []
    headings: dict[object, Element] = {}
    walk = etree.iterwalk(body, events=("start",))
    for count, (_, node) in enumerate(walk):
        if count > MAX_ELEMENTS:
            outline.is_whole = False
            break
        parts.append(node.tail or "")
        is_plain = node.tag not in MAY_BE_NO_CONTENT and TELLING.isdisjoint(node.keys())
        is_plain = is_plain and not _names_an_overlay(node.get("class", ""))
        if not is_plain and _is_no_content(node):
            walk.skip_subtree()
        elif not is_plain and node is not body and _is_overlay(node):
            outline.overlays.append(node)
            walk.skip_subtree()
        elif node.tag == "a":
            outline.links.append(f"{node.get('href')} {text_of(node)}")
            walk.skip_subtree()
        else:
            parts.append(node.text or "")
            if node.tag in ("h1", "h2", "h3"):
                headings.setdefault(node.tag, node)
            if node.tag not in ("body", "main", "ul", "li"):
                outline.marks.add(f"{node.tag!s}.{node.get('class', '')}")
    outline.text = squash(" ".join(parts)[: 100 * LONGEST_NOTICE])
    outline.heading = next((headings[tag] for tag in ("h1", "h2", "h3") if tag in headings), None)
    return outline


def control_labels(box: Element) -> list[str]:
    return [label for it in CONTROLS(box) if (label := text_of(it) or it.get("value", ""))]


def _is_no_content(node: Element) -> bool:
    if node.tag in NOT_CONTENT or node.get("hidden") is not None or hides(node):
        return True
    if node.tag == "header":
        return next(node.iterancestors("main", "article", "section"), None) is None
    if node.tag == "dialog":
        return node.get("open") is None
    return "display:none" in node.get("style", "").replace(" ", "")


@lru_cache(maxsize=4096)
def _names_an_overlay(names: str) -> bool:
    return bool(OVERLAY_NAME.search(names))


def _is_overlay(node: Element) -> bool:
    if node.tag == "dialog" or node.get("role", "").endswith("dialog"):
        return True
    is_named = _names_an_overlay(f"{node.get('id')} {node.get('class')}")
    if not is_named and "position:fixed" not in node.get("style", "").replace(" ", ""):
        return False
    # A wrapper of the whole page may be named after the banner that it shows.
    return next(node.iter("main", "article"), None) is None and any(
        map(ACCEPTANCE.match, control_labels(node))
    )
