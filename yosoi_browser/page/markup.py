"""HTML text to a tree: exactly for our own serialisation, and as a browser would for the rest.

Lexbor applies the HTML standard's rules to foreign markup, and writes it out with every element
closed. That has the form of a browser's serialisation, and lxml reads both alike.
"""

import html as entities
import re
from typing import TypeAlias, cast

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from yosoi_browser.page.limits import MAX_DEPTH

Element: TypeAlias = etree._Element

# Written by browser/scripts/serialize.js. What follows closes every element and escapes every
# `<` outside scripts and styles, so its nesting can be rebuilt whatever HTML's rules say.
EXACT_MARK = "<!DOCTYPE html><!--yosoi-dom 1-->"
RAW_TEXT = re.compile(
    r"(<s(?:cript[ >](?:[^<]++|<(?!/script>))*+</script|tyle[ >](?:[^<]++|<(?!/style>))*+</style)>)"
)
NOT_IN_A_TAG_NAME = re.compile(r"[^\w:.-]")

# Where Lexbor's serialisation differs from ours: comments, void elements and raw text.
LEXBOR_FORMS = re.compile(
    r"<(?:!--.*?-->|[!?][^>]*>"
    r"|(?P<void>area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param"
    r"|source|track|wbr)(?: [^>]*)?>"
    r"|(?P<raw>script|style|iframe|noembed|noframes|plaintext|xmp)(?P<attributes>(?: [^>]*)?)>"
    r"(?P<text>(?:[^<]++|<(?!/(?P=raw)>))*+)</(?P=raw)>)",
    re.DOTALL,
)
# Lexbor parses as if scripts were off, so an image in a `noscript` would end the head. A browser
# reads its content as mere text, which is what Lexbor does with a `noframes`.
NOSCRIPT = re.compile(r"<(/?)noscript(?=[\s/>])", re.IGNORECASE)
DISGUISE = "noframes yosoi-noscript"
WAS_NOSCRIPT = ' yosoi-noscript=""'
DISGUISE_IN_TEXT = re.compile(f'{DISGUISE}(?!="")')
# Lexbor's time grows with the square of the depth, which only this many tags can make felt.
MANY_TAGS = 20_000

FILLED = "yosoi-filled"
SHADOW_ROOT_MARKS = ("shadowrootmode", "shadowroot", "shadowmode")  # the last is MHTML's


def parse_markup(html: str) -> Element:
    """The root element. Templates are empty, and shadow roots are flattened into their hosts."""
    html = html.lstrip("\ufeff")
    if html.startswith(EXACT_MARK):
        return _parse_exactly(html.removeprefix(EXACT_MARK))
    if html.count("<") > MANY_TAGS and ends_too_deep(cut_short := _parse(html)):
        return cut_short
    root = _parse_exactly(_serialised(html))
    # Innermost first, so that a slot is filled before it is itself handed on to another slot.
    for template in reversed(list(root.iter("template"))):
        if any(map(template.get, SHADOW_ROOT_MARKS)):
            _flatten_shadow_root(template)
        else:
            template.text = None
            del template[:]
    return root


def ends_too_deep(root: Element) -> bool:
    """Whether nesting is past the limit. lxml stops there, so that place is the last element."""
    last, depth = root, 0
    while len(last):
        last, depth = last[-1], depth + 1
    return depth > MAX_DEPTH


def _serialised(html: str) -> str:
    """Foreign markup in the form that `EXACT_MARK` stands for."""
    root = LexborHTMLParser(NOSCRIPT.sub(rf"<\1{DISGUISE}", html)).root
    markup = (root.html if root else None) or "<html>"
    return LEXBOR_FORMS.sub(_in_our_form, DISGUISE_IN_TEXT.sub("noscript", markup))


def _in_our_form(found: re.Match[str]) -> str:
    tag, attributes, text = found.group("raw", "attributes", "text")
    if tag in ("script", "style"):
        return found[0]
    if tag is None:
        return found[0][:-1] + "/>" if found["void"] else ""
    if attributes.startswith(WAS_NOSCRIPT):
        tag, attributes = "noscript", attributes.removeprefix(WAS_NOSCRIPT)
        body = LexborHTMLParser(f"<body>{text}").body
        text = LEXBOR_FORMS.sub(_in_our_form, (body.inner_html if body else None) or "")
    elif tag in ("xmp", "plaintext"):
        text = entities.escape(text)
    else:
        text = ""  # it is for browsers that have no frames or plug-ins
    return f"<{tag}{attributes}>{text}</{tag}>"


def _parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(html.encode("utf-8", "replace") or b"<html>", parser)
    return etree.Element("html") if root is None else root


def _parse_exactly(html: str) -> Element:
    """libxml2 applies the nesting rules of HTML 4 by tag name. A prefix hides a tag from them."""
    start = html.find(">") + 1
    pieces = RAW_TEXT.split(html[start:].rstrip().removesuffix("</html>"))
    pieces[::2] = [piece.replace("<", "<x").replace("<x/", "</x") for piece in pieces[::2]]
    root = _parse(f"{html[:start]}<body>{''.join(pieces)}")
    etree.strip_tags(root, "body")
    for element in root.iterdescendants("*"):
        tag = cast(str, element.tag)
        if tag[0] == "x":
            element.tag = tag[1:] if tag.isalnum() else NOT_IN_A_TAG_NAME.sub("_", tag[1:])
    return root


def _flatten_shadow_root(template: Element) -> None:
    """Replace the host's children with the shadow tree, each light child inside its slot."""
    host = template.getparent()
    if host is None:
        return
    assigned: dict[str, list[Element | str]] = {"": [host.text or ""]}
    for child in list(host):
        tail, child.tail = child.tail or "", None
        if child is not template:
            assigned.setdefault(child.get("slot", ""), []).append(child)
        assigned[""].append(tail)
        host.remove(child)
    for slot in list(template.iter("slot")):
        if slot.get(FILLED) is None:
            _fill_slot(slot, assigned.pop(slot.get("name", ""), []))
    host.text = _legal(template.text or "") or None
    host.extend(list(template))
    if not any(above.tag == "template" for above in host.iterancestors()):
        etree.strip_attributes(host, FILLED)


def _fill_slot(slot: Element, content: list[Element | str]) -> None:
    slot.set(FILLED, "")
    if not any(not isinstance(item, str) or item.strip() for item in content):
        return  # the slot's own children are its fallback
    slot.text = None
    del slot[:]
    for item in content:
        if not isinstance(item, str):
            slot.append(item)
        elif len(slot):
            slot[-1].tail = (slot[-1].tail or "") + _legal(item)
        else:
            slot.text = (slot.text or "") + _legal(item)


def _legal(text: str) -> str:
    """libxml2 parses control characters that lxml refuses to be given."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
