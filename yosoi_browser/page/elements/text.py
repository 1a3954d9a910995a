"""The text of an element as a reader would see it."""

from collections.abc import Callable, Iterator

from lxml import etree

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import AFTER, BEFORE, CHOSEN, SHIFTED, hides
from yosoi_browser.page.elements.formulas import math_in, tex_of
from yosoi_browser.page.elements.icons import icon_text
from yosoi_browser.page.elements.raised import is_footnote_mark, shifted_text
from yosoi_browser.page.elements.stars import STAR, shown_stars

NOT_TEXT = frozenset({"script", "style", "template", "noscript"})
MAY_BE_REWRITTEN = frozenset(
    {"span", "small", "sup", "sub", "math", "mjx-container", "rt", "rp", "select"}
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(
    """address article aside blockquote br button caption dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr iframe legend li main nav ol option p
    pre section summary table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)


def squash(text: str) -> str:
    """`text` with each run of white space as one space, and no invisible padding."""
    if not text.isascii():
        text = text.replace("\u200b", "").replace("\ufeff", "").replace("\xad", "")
    return " ".join(text.split())


def short_text_of(element: Element, longest: int) -> str | None:
    """`text_of`, or None if that is longer. It stops reading as soon as that is clear."""
    pieces, length = [], 0
    for piece in text_pieces(element):
        pieces.append(piece)
        length += len(squash(piece))
        if length > longest:
            return None
    text = squash("".join(pieces)) or (icon_text(element) if is_cell(element) else "")
    return text if len(text) <= longest else None


def raw_text_of(element: Element) -> str:
    """All the text inside `element` as it stands, that of scripts and styles included."""
    if len(element) == 0:
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def text_of(element: Element) -> str:
    """What a reader sees inside `element`, with blocks kept apart.

    Scripts, styles and hidden parts are left out. `element` itself is read even if it is hidden.
    A cell that shows only an icon has the icon's name.
    """
    if len(element) == 0:
        return squash(f"{opening_text(element)}{element.get(AFTER, '')}")
    text = squash("".join(text_pieces(element)))
    return text or (icon_text(element) if is_cell(element) else "")


def text_pieces(
    element: Element, skips: Callable[[Element], bool] = hides, *, generated: bool = True
) -> Iterator[str]:
    """The runs of text that `text_of` joins, without the parts that `skips` picks. The words that
    a style sheet has `generated` are unknown to the page's scripts."""
    walk = etree.iterwalk(element, events=("start", "end"))
    skipped = None
    for event, node in walk:
        tag = node.tag
        if event == "end":
            if generated and node is not skipped and (after := node.get(AFTER)):
                yield after
            if tag in BLOCKS:
                yield " "
            if node is not element and (tail := node.tail):
                yield shown_tail(node) if STAR in tail else tail
        elif node is not element and (tag in NOT_TEXT or skips(node)):
            skipped = node
            walk.skip_subtree()
        elif tag in MAY_BE_REWRITTEN and (whole := rewritten(node, node is element)) is not None:
            skipped = node
            walk.skip_subtree()
            yield whole
        else:
            if tag in BLOCKS:
                yield " "
            text = node.text or ""
            if not text.isascii():
                text = shown_stars(text, node)
            if text := node.get(BEFORE, "") + text if generated else text:
                yield text


def rewritten(element: Element, is_alone: bool = False) -> str | None:
    """What stands for an element whose characters alone would say something else, or None.

    Raised and lowered text is only that beside other text, and not when it `is_alone`.
    """
    tag = element.tag
    if tag == "select":
        chosen = element.get(CHOSEN)
        return None if chosen is None else f" {chosen} "
    if len(element) and (math := math_in(element)) is not None:
        return tex_of(math)
    if is_alone:
        return None
    if tag in ("rt", "rp"):  # how a word is spoken, and brackets for browsers that cannot show it
        return f"({raw_text_of(element)})" if tag == "rt" else ""
    if tag in ("sup", "sub") or element.get(SHIFTED):
        return "" if is_footnote_mark(element) else shifted_text(element)
    return None


def opening_text(element: Element) -> str:
    """The text before the element's first child, as it is shown."""
    text = element.text or ""
    return element.get(BEFORE, "") + (text if text.isascii() else shown_stars(text, element))


def shown_tail(element: Element) -> str:
    """The text that follows the element, as it is shown."""
    tail, parent = element.tail or "", element.getparent()
    return shown_stars(tail, parent) if STAR in tail and parent is not None else tail


def is_cell(element: Element) -> bool:
    return element.tag in ("td", "th", "dd") or element.get("role") in ("cell", "gridcell")


def text_node_of(owner: Element, previous: Element | None) -> str:
    """The text that follows the child `previous`, or that opens `owner`, as it is shown."""
    text = (owner.text if previous is None else previous.tail) or ""
    if not text.strip():
        return text
    text = shown_stars(text, owner)
    is_last = not len(owner) if previous is None else previous.getnext() is None
    before = owner.get(BEFORE, "") if previous is None else ""
    return before + text + (owner.get(AFTER, "") if is_last else "")


def is_small_print(element: Element | None) -> bool:
    """Whether it is a paragraph that says nothing outside `<small>`: a byline, or a legal note."""
    if element is None or element.tag != "p" or len(element) != 1 or element[0].tag != "small":
        return False
    return not f"{element.text or ''}{element[0].tail or ''}".strip()
