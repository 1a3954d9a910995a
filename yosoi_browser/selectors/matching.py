"""Run a selector of any level against a page, or against one row of it."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cssselect
import jsonpath
import regex
from lxml import etree

from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.net.responses import scalar_text
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.appearance import without_marks
from yosoi_browser.page.elements.grids import grid_of
from yosoi_browser.page.elements.passages import items_in, passage_from
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.page.elements.text import BLOCKS, squash, text_node_of, text_of
from yosoi_browser.selectors.dialects.css import css_to_xpath
from yosoi_browser.selectors.dialects.equivalents import cure_for_css
from yosoi_browser.selectors.dialects.implied_bodies import may_skip_a_body, without_implied_bodies
from yosoi_browser.selectors.dialects.xpath_functions import compile_xpath
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.json_data.embedded import json_in
from yosoi_browser.selectors.json_data.linked_data import plain_text
from yosoi_browser.selectors.json_data.page_state import state_in
from yosoi_browser.selectors.json_data.paths import JsonPath
from yosoi_browser.selectors.json_data.sources import answers_from, json_at, row_of
from yosoi_browser.selectors.json_data.tables import is_a_table, is_keyed, records_of

REGEX_SECONDS = 1.0
TAG = re.compile(r"</?([a-zA-Z][\w-]*)[^<>]*>")
# A string literal, or a slash that starts a path from the top of the document.
ABSOLUTE_PATH = re.compile(r"""("[^"]*"|'[^']*')|((?:^|[(|,])\s*)(//?)""")
# A path that sets out from the row itself, and so may lead to what stands beside it.
FROM_THE_ROW = re.compile(
    r"[\s(]*(?:\.\s*[/|]\s*)?(?:(?:following|preceding)[\w-]*::|cell-under\(|rest-of-row\("
    r"|ancestor[\w-]*::[^/]+/preceding-sibling::)"
)
AROUND_A_PATH = re.compile(r"(passage|items|joined)\((.*)\)", re.DOTALL)
SCRIPT_AND_PATH = re.compile(r"(.+?)\s+(\$.*)", re.DOTALL)
COMPILE_ERRORS = (
    cssselect.SelectorError,
    etree.XPathError,
    re.error,
    regex.error,
    jsonpath.JSONPathError,
)


@dataclass(frozen=True, slots=True)
class Match:
    """One thing that a selector found."""

    text: str
    element: Element | None = None
    """The element itself, or the owner of the attribute or text node."""
    is_element: bool = False
    is_data: bool = False
    """Whether the text is from JSON, where `1.234` is never a thousand and more."""


Runner = Callable[[Document, Element | None], list[Match]]


def select(document: Document, entry: SelectorEntry, scope: Element | None = None) -> list[Match]:
    """What `entry` matches, in document order. With a `scope`, only what lies inside it, unless
    an XPath sets out from there to what precedes or follows it."""
    try:
        run = compile_selector(entry)
        if scope is None:
            return run(document, None)
        return [match for part in parts_of_row(scope) for match in run(document, part)]
    except TimeoutError:
        raise InvalidSelectorError(
            f"selector '{entry}' ran for over {REGEX_SECONDS:g} s; make the pattern more specific"
        ) from None
    except (*COMPILE_ERRORS, RecursionError, TypeError) as error:  # re:test() lacks an argument
        raise _invalid(entry, error) from None


def parts_of_row(row: Element) -> list[Element]:
    """A data grid with pinned columns writes each row in pieces that share its `aria-rowindex`."""
    if (index := row.get("aria-rowindex")) is None:
        return [row]
    pieces = "ancestor::*[@role='grid' or @role='treegrid'][1]//*[@role='row'][@aria-rowindex=$n]"
    return row.xpath(pieces, n=index) or [row]


def beside_row(row: Element) -> list[Element]:
    """What belongs to a row and is outside it: its further siblings, and cells from above."""
    grid = grid_of(row)
    cells = dict.fromkeys(grid.rows[row]) if grid and grid.has_spans else ()
    return [*(cell for cell in cells if cell.getparent() is not row), *rest_of_row(row)]


@lru_cache(maxsize=4096)
def compile_selector(entry: SelectorEntry) -> Runner:
    """Raise `InvalidSelectorError` now for a selector that could never run."""
    try:
        if not entry.value.strip():
            raise ValueError("it is empty")
        return COMPILERS[entry.type](entry.value)
    except (*COMPILE_ERRORS, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise _invalid(entry, error) from None


def _invalid(entry: SelectorEntry, error: Exception) -> InvalidSelectorError:
    cause = str(error).partition("\n")[0]
    cure = cure_for_css(entry.value) if entry.type == "css" else "correct it"
    return InvalidSelectorError(f"'{entry}' is not a valid {entry.type} selector ({cause}); {cure}")


def _css(value: str) -> Runner:
    path = compile_xpath(css_to_xpath(value))
    return _runner(path, path)


def _xpath(value: str) -> Runner:
    if call := AROUND_A_PATH.fullmatch(value.strip()):
        function, path = call.groups()
        return {"passage": _passages, "items": _items, "joined": _joined}[function](_xpath(path))
    whole = compile_xpath(value)
    whole(etree.Element("html"))  # unknown functions show only when run
    # Inside a row, `//b` means the row's own `b`, as it does in CSS.
    inside = compile_xpath(
        ABSOLUTE_PATH.sub(
            lambda m: m[1] or m[2] + ("descendant-or-self::node()/" if m[3] == "//" else "/"), value
        )
    )
    return _runner(whole, inside, may_leave=bool(FROM_THE_ROW.match(value)))


def _passages(run: Runner) -> Runner:
    """Each match takes in the paragraphs that go on from it."""

    def whole(document: Document, scope: Element | None) -> list[Match]:
        matches, read = [], set[Element]()
        for match in run(document, scope):
            if match.is_element and match.element is not None and match.element not in read:
                read.update(parts := passage_from(match.element))
                matches.append(replace(match, text=" ".join(filter(None, map(text_of, parts)))))
        return matches

    return whole


def _items(run: Runner) -> Runner:
    """Each match gives the items that its text lists."""

    def cut(document: Document, scope: Element | None) -> list[Match]:
        matches = run(document, scope)
        return [replace(match, text=item) for match in matches for item in items_in(match.text)]

    return cut


def _joined(run: Runner) -> Runner:
    """All matches are the paragraphs of one text."""

    def whole(document: Document, scope: Element | None) -> list[Match]:
        matches = [match for match in run(document, scope) if match.text]
        text = "\n\n".join(match.text for match in matches)
        return [replace(first, text=text) for first in matches[:1]]

    return whole


def _runner(whole: etree.XPath, inside: etree.XPath, *, may_leave: bool = False) -> Runner:
    skips_a_body = may_skip_a_body(whole.path)

    def run(document: Document, scope: Element | None) -> list[Match]:
        path, start = (whole, document.root) if scope is None else (inside, scope)
        matches = _nodes(path(start), None if may_leave else scope)
        if not skips_a_body or any(match.text for match in matches):
            return matches
        tree = document.derived(without_implied_bodies)
        if tree is None:
            return matches
        start = tree.copies.get(start, start)
        return [
            it
            if it.element is None
            else replace(it, element=tree.originals.get(it.element, it.element))
            for it in _nodes(path(start), None if scope is None or may_leave else start)
        ] or matches

    return run


def _nodes(result: Any, scope: Element | None) -> list[Match]:
    if isinstance(result, bool):
        result = [str(result).lower()]
    elif isinstance(result, float):
        return [] if result != result else [Match(f"{result:.15g}", is_data=True)]
    matches = []
    for node in result if isinstance(result, list) else [result]:
        if isinstance(node, etree._Element):
            match = Match(text_of(node), node, is_element=True)
        else:
            owner = node.getparent() if hasattr(node, "getparent") else None
            text = str(node)
            if owner is not None and not node.is_attribute:
                owner, previous = (owner.getparent(), owner) if node.is_tail else (owner, None)
                text = text_node_of(owner, previous)
            match = Match(squash(text), owner)
        if scope is None or match.element is None or _is_inside(match.element, scope):
            matches.append(match)
    return matches


def _is_inside(element: Element, scope: Element) -> bool:
    return element is scope or any(ancestor is scope for ancestor in element.iterancestors())


def _regex(value: str) -> Runner:
    pattern = regex.compile(value, regex.DOTALL)

    def run(document: Document, scope: Element | None) -> list[Match]:
        markup = document.html
        if scope is not None:
            markup = etree.tostring(scope, encoding="unicode", method="html", with_tail=False)
            markup = without_marks(markup) if document.has_appearance else markup
        return [
            Match(_plain(next((group for group in found.groups() if group is not None), found[0])))
            for found in pattern.finditer(markup, timeout=REGEX_SECONDS)
        ]

    return run


def _plain(markup: str) -> str:
    return squash(html.unescape(TAG.sub(lambda tag: " " * (tag[1].lower() in BLOCKS), markup)))


def _jsonld(value: str) -> Runner:
    parts = None if value.lstrip()[0] == "$" else SCRIPT_AND_PATH.fullmatch(value.strip())
    scripts = _css(parts[1]) if parts else None
    path = JsonPath(parts[2] if parts else value.strip())

    def run(document: Document, scope: Element | None) -> list[Match]:
        if scripts is None:
            texts = path.in_page(document, scope)
        else:
            elements = [match.element for match in scripts(document, scope)]
            texts = path.in_first(data for e in elements if e is not None for data in json_in(e))
        return [Match(plain_text(text), is_data=True) for text in texts]

    return run


def _json(value: str) -> Runner:
    parts = None if value.lstrip()[0] == "$" else SCRIPT_AND_PATH.fullmatch(value.strip())
    source, path = parts.groups() if parts else ("", value.strip())
    if not path.startswith("$"):
        raise ValueError("a JSONPath starts with $")
    query = jsonpath.compile(path)
    scripts = _css(source) if re.match(r"#|script\b", source) else None

    def run(document: Document, scope: Element | None) -> list[Match]:
        if source and not scripts:  # a list may have come in several calls
            return [it for data in answers_from(document, source) for it in _found(query, data)]
        elements = [it.element for it in scripts(document, None)] if scripts else []
        states = [it for element in elements if element is not None for it in state_in(element)]
        found = (_found(query, data) for data in (states if scripts else json_at(document, scope)))
        return next(filter(None, found), [])

    return run


def _found(query: Any, data: Any) -> list[Match]:
    """An array stands for its items, and an object is a row. A string stays as it is."""
    found = query.finditer(data) if isinstance(data, dict | list) else []
    items = (item for one in found for item in _items_of(one))
    return [
        Match("", row_of(it), is_element=True)
        if isinstance(it, dict)
        else Match(_well_formed(it) if isinstance(it, str) else scalar_text(it), is_data=True)
        for it in items
        if not isinstance(it, list | None)
    ]


def _items_of(found: jsonpath.JSONPathMatch) -> list[Any]:
    value: Any = found.obj
    holder = found.parent.obj if found.parent else None
    if is_a_table(value):
        return records_of(value, holder)
    if isinstance(value, dict) and is_keyed(holder):
        return [{"key": found.parts[-1]} | value]
    return value if isinstance(value, list) else [value]


def _well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode()


COMPILERS: dict[str, Callable[[str], Runner]] = {
    "css": _css,
    "xpath": _xpath,
    "regex": _regex,
    "jsonld": _jsonld,
    "json": _json,
}
