"""The text of an element as a reader would see it."""

from lxml import etree

from yosoi_browser.page.dom import Element

NOT_TEXT = frozenset({"script", "style", "template", "noscript"})
BLOCKS = frozenset(
    """address article aside blockquote br button caption dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr iframe legend li main nav ol option p
    pre section summary table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)


def squash(text: str) -> str:
    """`text` with each run of white space as one space, and no invisible padding."""
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").replace("\xad", "").split())


def short_text_of(element: Element, longest: int) -> str | None:
    """`text_of`, or None if that is longer. Most long texts are told without the slow walk."""
    unseen = sum(len(raw_text_of(hidden)) for hidden in element.iterdescendants(*NOT_TEXT))
    if len(squash(raw_text_of(element))) - unseen > longest:
        return None
    text = text_of(element)
    return text if len(text) <= longest else None


def raw_text_of(element: Element) -> str:
    """All the text inside `element` as it stands, that of scripts and styles included."""
    if len(element) == 0:
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def text_of(element: Element) -> str:
    """The text inside `element`, without scripts and styles, and with blocks kept apart."""
    if len(element) == 0:
        return squash(element.text or "")
    parts: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if node.tag in BLOCKS:
            parts.append(" ")
        if event == "end":
            if node is not element and node.tail:
                parts.append(node.tail)
        elif node.tag in NOT_TEXT and node is not element:
            walk.skip_subtree()
        elif node.text:
            parts.append(node.text)
    return squash("".join(parts))
