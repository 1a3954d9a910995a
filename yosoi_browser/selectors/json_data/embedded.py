"""The JSON that a page carries in its scripts."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from yosoi_browser.net.responses import WrittenNumber
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.json_data.variants import with_named_variant_first

STRING = r'"(?:[^"\\]|\\.)*"'
# Each pattern steps over whole strings, so that nothing inside one is taken for a fault.
COMMENT = re.compile(rf"({STRING})|/\*.*?\*/|//[^\n]*|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
LOOSE_TOKEN = re.compile(
    rf"({STRING})|'((?:[^'\\]|\\.)*)'|(,\s*(?=[}}\],]))|\b([A-Za-z_$][\w$]*)(?=\s*:)|\bundefined\b",
    re.DOTALL,
)
ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|(\'))?')
ASSIGNMENT = re.compile(r"=\s*(?=[{\[])")
OPENING = re.compile(r"[\s;,]*(?=[{\[])")
DECODER = json.JSONDecoder(strict=False, parse_float=WrittenNumber)


def json_ld(document: Document) -> list[dict[str, Any]]:
    """Every top-level item of the page's JSON-LD, with arrays and `@graph` opened.

    Among offers and variants, the one that the page's URL names comes first.
    """
    return document.derived(_json_ld)


def embedded_json(document: Document) -> dict[str, Any]:
    """The other JSON scripts that can be named, by the CSS selector of each."""
    return document.derived(_embedded_json)


def json_in(script: Element) -> list[Any]:
    """The JSON values in one script, which may assign its value: `window.state = {...}`."""
    text = script.text or ""
    if "json" not in script.get("type", "").lower() and (found := ASSIGNMENT.search(text)):
        text = text[found.end() :]
    for repair in (str, _repaired, lambda source: _repaired(html.unescape(source))):
        if values := list(_values(repair(text))):
            return values
    return []


def items_in(values: Any) -> Iterator[dict[str, Any]]:
    """The JSON-LD items among decoded values."""
    if isinstance(values, list):
        for member in values:
            yield from items_in(member)
    elif isinstance(values, dict):
        if values.keys() - {"@graph", "@context"}:
            yield values
        yield from items_in(values.get("@graph"))


def json_ld_scripts(element: Element) -> list[Element]:
    return [s for s in element.iter("script") if "ld+json" in s.get("type", "").lower()]


def json_ld_under(element: Element) -> list[dict[str, Any]]:
    """The JSON-LD items of the scripts inside `element`."""
    return [item for script in json_ld_scripts(element) for item in items_in(json_in(script))]


def _json_ld(document: Document) -> list[dict[str, Any]]:
    return [with_named_variant_first(item, document.url) for item in json_ld_under(document.root)]


def _embedded_json(document: Document) -> dict[str, Any]:
    found = {}
    for script in document.root.iter("script"):
        kind, name = script.get("type", "").lower(), script.get("id", "")
        named = "json" in kind and "ld+json" not in kind and re.fullmatch(r"[A-Za-z_][\w-]*", name)
        if named and (values := json_in(script)):
            found[f"#{name}"] = values[0]
    return found


def _values(text: str) -> Iterator[Any]:
    """Values written one after another. What follows the last whole one is ignored."""
    position = 0
    while opening := OPENING.match(text, position):
        try:
            value, position = DECODER.raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            return
        yield value


def _repaired(text: str) -> str:
    """Mend comments, stray commas, single quotes, bare keys and unknown escapes."""

    def token(found: re.Match[str]) -> str:
        string, single_quoted, comma, key = found.groups()
        if single_quoted is not None:
            string = '"' + re.sub(r'(?<!\\)"', r'\\"', single_quoted) + '"'
        if string is not None:
            return ESCAPE.sub(lambda e: e[0] if e[1] else e[2] or "\\\\", string)
        return "" if comma else f'"{key}"' if key else "null"

    return LOOSE_TOKEN.sub(token, COMMENT.sub(lambda found: found[1] or "", text))
