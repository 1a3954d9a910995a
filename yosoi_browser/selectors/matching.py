"""Run a selector of any level against a page, or against one row of it."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cssselect
import jsonpath
import regex
from lxml import etree

from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.text import BLOCKS, squash, text_of
from yosoi_browser.selectors.css_dialect import css_to_xpath
from yosoi_browser.selectors.embedded import json_in, json_ld, json_ld_under
from yosoi_browser.selectors.entry import SelectorEntry

REGEX_SECONDS = 1.0
TAG = re.compile(r"</?([a-zA-Z][\w-]*)[^<>]*>")
# A string literal, or a slash that starts a path from the top of the document.
ABSOLUTE_PATH = re.compile(r"""("[^"]*"|'[^']*')|((?:^|[(|,])\s*)(//?)""")
SCRIPT_AND_PATH = re.compile(r"(?:(.+?)\s+)??(\$.*)", re.DOTALL)
COMPILE_ERRORS = (cssselect.SelectorError, etree.XPathError, regex.error, jsonpath.JSONPathError)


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
    """What `entry` matches, in document order. With a `scope`, only what lies inside it."""
    try:
        return compile_selector(entry)(document, scope)
    except TimeoutError:
        raise InvalidSelectorError(
            f"selector '{entry}' ran for over {REGEX_SECONDS:g} s; make the pattern more specific"
        ) from None
    except (*COMPILE_ERRORS, RecursionError) as error:
        raise _invalid(entry, error) from None


@lru_cache(maxsize=4096)
def compile_selector(entry: SelectorEntry) -> Runner:
    """Raise `InvalidSelectorError` now for a selector that could never run."""
    try:
        if not entry.value.strip():
            raise ValueError("it is empty")
        return COMPILERS[entry.type](entry.value)
    except (*COMPILE_ERRORS, ValueError) as error:
        raise _invalid(entry, error) from None


def _invalid(entry: SelectorEntry, error: Exception) -> InvalidSelectorError:
    cause = str(error).partition("\n")[0]
    cure = "correct it"
    if entry.type == "css" and entry.value.startswith(("/", "./", "(/", "$")):
        cure = f"start it with '{'jsonld' if entry.value[0] == '$' else 'xpath'}:'"
    return InvalidSelectorError(f"'{entry}' is not a valid {entry.type} selector ({cause}); {cure}")


def _css(value: str) -> Runner:
    path = etree.XPath(css_to_xpath(value))
    return lambda document, scope: _nodes(path(document.root if scope is None else scope), scope)


def _xpath(value: str) -> Runner:
    whole = etree.XPath(value)
    whole(etree.Element("html"))  # unknown functions show only when run
    # Inside a row, `//b` means the row's own `b`, as it does in CSS.
    inside = etree.XPath(
        ABSOLUTE_PATH.sub(
            lambda m: m[1] or m[2] + ("descendant-or-self::node()/" if m[3] == "//" else "/"), value
        )
    )

    def run(document: Document, scope: Element | None) -> list[Match]:
        return _nodes(whole(document.root) if scope is None else inside(scope), scope)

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
            if owner is not None and node.is_tail:
                owner = owner.getparent()
            match = Match(squash(str(node)), owner)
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
        return [
            Match(_plain(next((group for group in found.groups() if group is not None), found[0])))
            for found in pattern.finditer(markup, timeout=REGEX_SECONDS)
        ]

    return run


def _plain(markup: str) -> str:
    return squash(html.unescape(TAG.sub(lambda tag: " " * (tag[1].lower() in BLOCKS), markup)))


def _jsonld(value: str) -> Runner:
    parts = SCRIPT_AND_PATH.fullmatch(value.strip()) if value.lstrip()[0] != "$" else None
    scripts = _css(parts[1]) if parts and parts[1] else None
    path = jsonpath.compile(parts[2] if parts else value)
    filters_items = bool(re.match(r"\$\.?\[", value.strip()))

    def run(document: Document, scope: Element | None) -> list[Match]:
        sources: list[Any]
        if scripts is not None:
            elements = [match.element for match in scripts(document, scope)]
            sources = [data for e in elements if e is not None for data in json_in(e)]
        else:
            sources = json_ld(document) if scope is None else json_ld_under(scope)
            # `$[?@['@type'] == 'Product'].name` chooses among the items; `$.name` looks in each.
            sources = [sources] if filters_items else _subject_first(sources)
        for source in sources:
            if texts := [text for found in path.findall(source) for text in _scalars(found)]:
                return [Match(text, is_data=True) for text in texts]
        return []

    return run


SITE_FURNITURE = frozenset(
    {"WebSite", "WebPage", "Organization", "BreadcrumbList", "SiteNavigationElement", "ImageObject"}
)


def _subject_first(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What the page is about, so that `$.name` is not the name of the site."""
    subjects = [item for item in items if not _types(item) & SITE_FURNITURE]
    return sorted(subjects or items, key=lambda item: "Person" in _types(item))


def _types(item: dict[str, Any]) -> set[str]:
    return set(_scalars(item.get("@type")))


def _scalars(value: Any) -> Iterator[str]:
    """The text of a JSON value. A thing such as an author stands for its name."""
    if isinstance(value, list):
        for member in value:
            yield from _scalars(member)
    elif isinstance(value, dict):
        key = next((key for key in ("@value", "name", "text", "url") if key in value), None)
        yield from _scalars(value.get(key))
    elif isinstance(value, str):
        yield _plain(html.unescape(value))
    elif value is not None:
        yield str(value).lower()


COMPILERS: dict[str, Callable[[str], Runner]] = {
    "css": _css,
    "xpath": _xpath,
    "regex": _regex,
    "jsonld": _jsonld,
}
