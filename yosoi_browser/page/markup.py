"""HTML text to a tree: exactly for our own serialisation, and as a browser would for the rest."""

import re
from typing import TypeAlias, cast

from lxml import etree

Element: TypeAlias = etree._Element

# Written by browser/scripts/serialize.js. What follows closes every element and escapes every
# `<` outside scripts and styles, so its nesting can be rebuilt whatever HTML's rules say.
EXACT_MARK = "<!DOCTYPE html><!--yosoi-dom 1-->"
RAW_TEXT = re.compile(
    r"(<s(?:cript[ >](?:[^<]++|<(?!/script>))*+</script|tyle[ >](?:[^<]++|<(?!/style>))*+</style)>)"
)

# libxml2 applies the nesting rules of HTML 4 by tag name. A prefix hides a tag from them.
DISGUISE = "yosoi-"
FILLED = DISGUISE + "filled"
# These are void, but libxml2 lets them swallow what follows.
UNKNOWN_VOID_TAGS = ("source", "wbr", "track", "embed", "keygen")
# libxml2 ends a link at a table, and a head at a template's content.
MISNESTED = re.compile(
    r"<(?:(script|style|textarea|title)\b[^<]*+(?:<(?!/\1\s*>)[^<]*+)*+</\1\s*>|!--.*?-->"
    r"|(/?)(template|noscript|a)(?=[\s/>]))",
    re.DOTALL | re.IGNORECASE,
)
# It also ends these at a paragraph, so that `<h1><p>Title</p></h1>` gives an empty heading.
EMPTIED_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "b", "i", "u", "s", "small")
EMPTYING_TAGS = ("p", "table", "form", "center")
EMPTIED = re.compile(
    rf"<({'|'.join(EMPTIED_TAGS)})((?:\s[^<>]*)?>\s*<(?:{'|'.join(EMPTYING_TAGS)})[\s>]"
    r"(?:(?!</?\1[\s>]).){0,5000})</\1>",
    re.DOTALL | re.IGNORECASE,
)
SHADOW_ROOT_MARKS = ("shadowrootmode", "shadowroot", "shadowmode")  # the last is MHTML's
HEAD_TAGS = frozenset(
    {"base", "link", "meta", "noscript", "script", "style", "template", "title", "object"}
)


def parse_markup(html: str) -> Element:
    """The root element. Templates are empty, and shadow roots are flattened into their hosts."""
    if html.lstrip("\ufeff").startswith(EXACT_MARK):
        return _parse_exactly(html.partition(EXACT_MARK)[2])
    root = None if "</template>" in html else _parse(html)  # it would only be parsed again
    if root is None or _may_be_misnested(root):
        root = _parse_mended(html)
    if _has_emptied_elements(root) and EMPTIED.search(html):
        root = _parse_mended(EMPTIED.sub(rf"<{DISGUISE}\1\2</{DISGUISE}\1>", html))
    for element in list(root.iter(*UNKNOWN_VOID_TAGS)):
        _hoist_content(element)
    _unnest_definitions(root)
    _gather_body(root)
    # Innermost first, so that a slot is filled before it is itself handed on to another slot.
    for template in reversed(list(root.iter("template"))):
        if any(map(template.get, SHADOW_ROOT_MARKS)):
            _flatten_shadow_root(template)
        else:
            template.text = None
            del template[:]
    return root


def _unnest_definitions(root: Element) -> None:
    """A browser ends an open `dd` or `dt` at the next one, and libxml2 does not always."""
    for inner in reversed(root.xpath("//dd/dd | //dt/dt | //dd/dt | //dt/dd")):
        for moved in reversed([inner, *inner.itersiblings()]):
            next(moved.iterancestors()).addnext(moved)


def _parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(html.encode("utf-8", "replace") or b"<html>", parser)
    return etree.Element("html") if root is None else root


def _parse_exactly(html: str) -> Element:
    start = html.find(">") + 1
    pieces = RAW_TEXT.split(html[start:].rstrip().removesuffix("</html>"))
    pieces[::2] = [piece.replace("<", "<x").replace("<x/", "</x") for piece in pieces[::2]]
    root = _parse(f"{html[:start]}<body>{''.join(pieces)}")
    etree.strip_tags(root, "body")
    for element in root.iterdescendants("*"):
        tag = cast(str, element.tag)
        if tag[0] == "x":
            element.tag = tag[1:]
    return root


def _may_be_misnested(root: Element) -> bool:
    return any(
        element.tag == "template" or getattr(element.getprevious(), "tag", None) == "a"
        for element in root.iter("template", "table", "fieldset")
    )


def _has_emptied_elements(root: Element) -> bool:
    for element in root.iter(*EMPTYING_TAGS):
        before = element.getprevious()
        is_bare = before is not None and not len(before) and not (before.text or "").strip()
        if is_bare and getattr(before, "tag", None) in EMPTIED_TAGS:
            return True
    return False


def _parse_mended(html: str) -> Element:
    in_link = False

    def disguise(found: re.Match[str]) -> str:
        nonlocal in_link
        _, slash, tag = found.groups()
        if not tag:
            return found[0].replace(f"<{DISGUISE}", "<").replace(f"</{DISGUISE}", "</")
        ending = ""
        if tag in "aA":  # a link that was left open ends at the next one
            ending = f"</{DISGUISE}a>" if in_link and not slash else ""
            in_link = not slash
        return f"{ending}<{slash}{DISGUISE}{tag}"

    root = _parse(MISNESTED.sub(disguise, html))
    disguised = (DISGUISE + tag for tag in ("template", "noscript", "a", *EMPTIED_TAGS))
    for element in list(root.iter(*disguised)):
        element.tag = str(element.tag).removeprefix(DISGUISE)
    return root


def _gather_body(root: Element) -> None:
    """Move into the body what libxml2 left in the head or after the end, as browsers do."""
    head, body = root.find("head"), root.find("body")
    early = [] if head is None else [child for child in head if child.tag not in HEAD_TAGS]
    late = [] if body is None else list(body.itersiblings())
    late += [child for stray in root.itersiblings() for child in stray]
    if not early and not late:
        return
    body = etree.SubElement(root, "body") if body is None else body
    if early:
        early[-1].tail, body.text = _legal((early[-1].tail or "") + (body.text or "")), None
        body[:0] = early
    body.extend(late)
    for stray in [child for child in late if child.tag in ("body", "head")]:
        _hoist_content(stray)
        _remove(stray)


def _hoist_content(element: Element) -> None:
    """Make what is inside `element` follow it."""
    children, tail = list(element), element.tail or ""
    if not children and not element.text:
        return
    element.tail, element.text = _legal(element.text or ""), None
    for child in reversed(children):
        element.addnext(child)
    last = children[-1] if children else element
    last.tail = _legal((last.tail or "") + tail)


def _remove(element: Element) -> None:
    element.tag = DISGUISE + "removed"
    parent = element.getparent()
    if parent is not None:
        etree.strip_elements(parent, element.tag, with_tail=False)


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
