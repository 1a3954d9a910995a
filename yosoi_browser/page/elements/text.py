"""The text of an element as a reader would see it."""

from collections.abc import Callable, Iterator

from lxml import etree

from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import AFTER, BEFORE, CHOSEN, hides

NOT_TEXT = frozenset({"script", "style", "template", "noscript"})
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(
    """address article aside blockquote br button caption dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr iframe legend li main nav ol option p
    pre section summary table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)


def squash(text: str) -> str:
    """`text` with each run of white space as one space, and no invisible padding."""
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").replace("\xad", "").split())


def short_text_of(element: Element, longest: int) -> str | None:
    """`text_of`, or None if that is longer. It stops reading as soon as that is clear."""
    pieces, length = [], 0
    for piece in text_pieces(element):
        pieces.append(piece)
        length += len(squash(piece))
        if length > longest:
            return None
    text = squash("".join(pieces))
    return text if len(text) <= longest else None


def raw_text_of(element: Element) -> str:
    """All the text inside `element` as it stands, that of scripts and styles included."""
    if len(element) == 0:
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def text_of(element: Element) -> str:
    """What a reader sees inside `element`, with blocks kept apart.

    Scripts, styles and hidden parts are left out. `element` itself is read even if it is hidden.
    """
    if len(element) == 0:
        return squash(f"{element.get(BEFORE, '')}{element.text or ''}{element.get(AFTER, '')}")
    return squash("".join(text_pieces(element)))


def text_pieces(
    element: Element, skips: Callable[[Element], bool] = hides, *, generated: bool = True
) -> Iterator[str]:
    """The runs of text that `text_of` joins, without the parts that `skips` picks. The words that
    a style sheet has `generated` are unknown to the page's scripts."""
    walk = etree.iterwalk(element, events=("start", "end"))
    skipped = None
    for event, node in walk:
        if event == "start" and node is not element and (node.tag in NOT_TEXT or skips(node)):
            skipped = node
            walk.skip_subtree()
        if event == "end":
            if generated and node is not skipped and (after := node.get(AFTER)):
                yield after
            if node.tag in BLOCKS:
                yield " "
            if node is not element and node.tail:
                yield node.tail
        elif node is not skipped:
            if node.tag in BLOCKS:
                yield " "
            if node.tag == "select" and (chosen := node.get(CHOSEN)) is not None:
                walk.skip_subtree()
                yield f" {chosen} "
            elif text := node.get(BEFORE, "") * generated + (node.text or ""):
                yield text


def text_node_of(owner: Element, previous: Element | None) -> str:
    """The text that follows the child `previous`, or that opens `owner`, as it is shown."""
    text = (owner.text if previous is None else previous.tail) or ""
    if not text.strip():
        return text
    is_last = not len(owner) if previous is None else previous.getnext() is None
    before = owner.get(BEFORE, "") if previous is None else ""
    return before + text + (owner.get(AFTER, "") if is_last else "")


def is_small_print(element: Element | None) -> bool:
    """Whether it is a paragraph that says nothing outside `<small>`: a byline, or a legal note."""
    if element is None or element.tag != "p" or len(element) != 1 or element[0].tag != "small":
        return False
    return not f"{element.text or ''}{element[0].tail or ''}".strip()
