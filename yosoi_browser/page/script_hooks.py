"""What in a server's markup could make a browser show something else than the markup says."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lxml import etree

from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.routes import section_of
from yosoi_browser.page.dom import Document, Element

ATTRIBUTE_NAME = re.compile(r"""\s((?:data-|on|hx-|x-|v-|ng-|@|:)[\w:.-]+)(?==["'\w]|\s*/?>)""")
CLASSES = etree.XPath("//@class", smart_strings=False)
NAMES_OF_EMPTY_ELEMENTS = etree.XPath(
    "//body//*[not(node())]/@*[name() = 'id' or name() = 'class']", smart_strings=False
)
# A name in code or a key in data, with its value if that is one that a script would branch on.
SCRIPT_TOKEN = re.compile(
    r"""("[\w$-]{1,60}"(?=\s*:)|[A-Za-z_$][\w$]*+)"""
    r"""(?:\s*[:=(]\s*(true|false|null|""|''|\[\]|\{\}|0(?![\d.])))?"""
    r"""|("(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)"""
)
WORD = re.compile(r"[^\W\d_]{1,24}(?:[_.:-][^\W\d_]{1,24}){0,3}")
"""As a status or a tag is spelt."""
WORDS = re.compile(rf"{WORD.pattern}(?:[ ,]+{WORD.pattern}){{0,2}}")
DATA_VALUE = re.compile(r"""\s(data-[\w:.-]+)=["']([^"'<>]{1,80})["']""")
LONGEST_SCRIPT_READ = 100_000
NUMBER = re.compile(r"\d+")
NEAR_ANCESTORS = 2
MAX_ELEMENTS_OF_A_VALUE = 200


class Mark(NamedTuple):
    """One thing that a page has. With no `family`, it counts however many like it were harmless."""

    family: str | None
    name: str


def other_documents_of(document: Document, headers: HeaderPairs | None) -> Iterator[str]:
    """The frames and refreshes, each of which brings content that the markup does not hold."""
    found = {"refresh"} if header_value(headers, "refresh") else set()
    for element in document.root.iter("iframe", "frame", "object", "embed", "meta", "template"):
        if element.tag == "meta":
            found |= {"refresh"} & {element.get("http-equiv", "").lower()}
        elif element.tag == "template":
            found |= {"shadowrootmode"} & set(element.keys())
        elif next(element.iterancestors("noscript"), None) is None:
            found.add(f"{element.tag!s} {_place(document, element)}")
    return iter(found)


def script_hooks_of(document: Document, read: Iterable[Element]) -> frozenset[Mark]:
    """The names by which a script or a style could pick on this page and spare others.

    `read` are the elements that values come from.
    """
    root = document.root
    sheets = (it.get("href", "") for it in root.iter("link") if "stylesheet" in it.get("rel", ""))
    families = {
        "tag": {str(element.tag) for element in root.iter()},
        "attribute": ATTRIBUTE_NAME.findall(document.html),
        "class": " ".join(set(CLASSES(root))).split(),
        "empty element": " ".join(NAMES_OF_EMPTY_ELEMENTS(root)).split(),
        "style": [*sheets, *(it.text or "" for it in root.iter("style"))],
        "look of a value": [name for element in read for name in _look_of(element)],
    }
    marks = {Mark(family, name) for family, names in families.items() for name in names}
    for script in root.iter("script"):
        marks.update(_marks_in_script(script))
    for name, value in set(DATA_VALUE.findall(document.html)):
        if WORDS.fullmatch(value):
            marks.add(Mark(f"value of {name}", value))
    return frozenset(Mark(family, NUMBER.sub("0", name)) for family, name in marks)


def _marks_in_script(script: Element) -> Iterator[Mark]:
    """Its names, and the words that they are given, also in a list."""
    if "ld+json" in script.get("type", ""):
        return
    last_name = ""
    for name, flag, quoted in SCRIPT_TOKEN.findall(script.text or "", 0, LONGEST_SCRIPT_READ):
        if name:
            last_name = name
            yield Mark("script", f"{name} {flag}")
        elif WORDS.fullmatch(quoted[1:-1]):
            yield Mark(f"value of {NUMBER.sub('0', last_name)}", quoted[1:-1])


def _place(document: Document, frame: Element) -> str:
    try:
        origin, route = section_of(document.absolute(frame.get("src") or frame.get("data") or ""))
    except ValueError:
        return ""
    return origin + route.pattern


def _look_of(element: Element) -> Iterator[str]:
    inside = islice(element.iter(), MAX_ELEMENTS_OF_A_VALUE)
    for it in (*islice(element.iterancestors(), NEAR_ANCESTORS), *inside):
        yield from it.get("class", "").split()
        yield from (name for name in it.keys() if name != "class")  # noqa: SIM118
        yield it.get("style", "")
