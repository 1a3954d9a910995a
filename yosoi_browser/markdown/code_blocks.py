"""The text and the language of a block of code, however its highlighter marked it up."""

import re
from collections.abc import Callable
from itertools import islice

from lxml import etree

from yosoi_browser.markdown.visibility import is_line
from yosoi_browser.page.dom import Element

GUTTER = re.compile(
    r"(?:^|[\s_-])(?:line-?nos?|lines?-?num(?:ber)?s?|blob-num|gutter|lnt?)(?:\s|$)"
)
LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+)([\w+#-]+)"
)
LANGUAGE_NAME = re.compile(r"[\w+#-]{1,30}")
NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "undefined", "wrapper"})
LINE_TAGS = frozenset({"div", "p", "li", "tr"})
LINE_CLASS = re.compile(r"(?:^|\s)(?:token-|code-)?line(?:\s|$)")
NOT_CODE = ("button", "svg")
SIGNATURE_CLASS = re.compile(r"(?:^|[\s_-])(?:sig|signature|descname)(?:[\s_-]|$)")
LEVELS_SEARCHED = 6


def is_numbered_listing(table: Element) -> bool:
    """Whether the table only sets line numbers beside code."""
    cells = [*islice(table.iter("td"), 2)]
    if len(cells) < 2 or not any(map(_is_gutter, cells[0].iter("*"))):
        return False
    return next(cells[1].iter("pre", "code"), None) is not None or "code" in cells[1].get(
        "class", ""
    )


def is_signature(term: Element) -> bool:
    """Whether a term that a manual defines is the signature of a function or a class."""
    return any(SIGNATURE_CLASS.search(part.get("class", "")) for part in (term, *term))


def code_text(block: Element, is_unread: Callable[[Element], bool]) -> str:
    pieces: list[str] = []
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, node in walk:
        if event == "end":
            if _ends_a_line(node) and pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
            if node is not block and node.tail and not _is_between_cells(node):
                pieces.append(node.tail)
        elif node is not block and (node.tag in NOT_CODE or _is_number(node) or is_unread(node)):
            walk.skip_subtree()
        elif node.tag == "br":
            pieces.append("\n")
        elif node.text and node.tag not in ("table", "tbody", "tr"):
            pieces.append(node.text)
    return re.sub("\r\n?", "\n", "".join(pieces)).replace("\xa0", " ").strip("\n").rstrip()


def code_language(block: Element) -> str:
    """As the block, its `<code>` or a wrapper names it, or the empty string."""
    inner, outer = islice(block.iter("code", "pre"), 4), block.iterancestors("div", "figure")
    for element in (block, *inner, *islice(outer, LEVELS_SEARCHED)):
        names = [element.get("data-language"), element.get("data-lang")]
        names += LANGUAGE_CLASS.findall(element.get("class", ""))
        for name in filter(None, names):
            if LANGUAGE_NAME.fullmatch(name) and name not in NO_LANGUAGE:
                return name.lower()
    return ""


def _ends_a_line(element: Element) -> bool:
    if element.tag in LINE_TAGS:
        return True
    is_styled = is_line(element) or LINE_CLASS.search(element.get("class", ""))
    return bool(is_styled) and not (element.tail or "").startswith("\n")


def _is_gutter(element: Element) -> bool:
    return GUTTER.search(element.get("class", "")) is not None


def _is_number(element: Element) -> bool:
    """`<code class="line-numbers">` asks for numbers, and is not one."""
    if not _is_gutter(element):
        return False
    return not re.search(r"[^\d\s]", "".join(map(str, element.itertext())))


def _is_between_cells(element: Element) -> bool:
    return element.tag in ("td", "tr", "tbody")
