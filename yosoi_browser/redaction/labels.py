"""The secrets that a page shows to its reader, under a label such as "API key"."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from yosoi_browser.redaction.secrets import is_wordy, kind_of_name, name_words

Element = etree._Element

LABEL_WORDS = ("key", "token", "secret", "password", "passphrase")
# Searching for literals keeps this quick, so that most pages need not be parsed.
LABEL_ENDS = [re.compile(rf"{word}s?\s{{0,40}}[<:(\"]".encode()) for word in LABEL_WORDS]
LABEL = re.compile(
    rf"\s*(?P<label>(?:[^\s:]{{1,24}} ){{0,4}}[^\s:]{{0,24}}(?:{'|'.join(LABEL_WORDS)}))s?"
    r"\s*(?:\([^()]{0,30}\)\s*)?(?::\s*(?P<value>\S*)|$)",
    re.IGNORECASE,
)
# A "token" alone may be a coin, and a "key" an issue's name.
FURTHER_LABEL = re.compile(
    r"secret$|(?:signing|encryption|recovery|master|app|deploy) (?:key|token)$"
)
VALUE = re.compile(r"(?=.*[A-Za-z0-9]{6})[!-~]{8,4096}")
NO_VALUE = re.compile(r"https?://|.*(?:\*{3}|\.{3}|[xX]{6})|.+@.+\.[a-z]+$")
PLACES_AFTER_A_LABEL = 2  # a sentence about the value may stand between
LONGEST_LABEL = 200


def labelled_secrets(html: str) -> Iterator[tuple[str, str]]:
    """Each label, with its value."""
    lowered = html.encode("ascii", "replace").lower()
    if b"<" not in lowered or not any(pattern.search(lowered) for pattern in LABEL_ENDS):
        return
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    if root is None:
        return
    etree.strip_elements(root, "script", "style", with_tail=False)
    for element in root.iter("*"):
        for label, text in _labelled_texts(element):
            if _is_a_secret(value := text.strip()):
                yield label, value


def _labelled_texts(element: Element) -> Iterator[tuple[str, str]]:
    if element.tag in ("input", "textarea"):
        for name in ("aria-label", "placeholder", "title"):
            if label := _label_in(element.get(name)):
                yield from ((label["label"], text) for text in _texts_in(element))
    if label := _label_in(element.text):
        texts = [label["value"]] if label["value"] else _texts_after(element)
        yield from ((label["label"], text) for text in texts)
    if label := _label_in(element.tail):
        following = [
            text for after in islice(element.itersiblings(), 1) for text in _texts_in(after)
        ]
        yield from ((label["label"], text) for text in [label["value"] or "", *following])


def _label_in(text: str | None) -> re.Match[str] | None:
    start = (text or "").lstrip()
    if not any(word in start[:LONGEST_LABEL].lower() for word in LABEL_WORDS):
        return None
    found = LABEL.match(start)
    if found is None:
        return None
    label = found["label"]
    is_credential = kind_of_name(label) == "credential" or FURTHER_LABEL.search(name_words(label))
    return found if is_credential else None


def _texts_after(label: Element) -> list[str]:
    """What stands in the label's element, beside it, or in the column below it."""
    texts = _texts_in(label)
    if any(map(_is_a_secret, map(str.strip, texts))):
        return texts
    while (parent := label.getparent()) is not None and _holds_only(parent, label):
        label = parent
    if cells := _column_under(label):
        return [text for cell in cells for text in _texts_in(cell)]
    texts = [label.tail or ""]
    for number, sibling in enumerate(islice(label.itersiblings(), PLACES_AFTER_A_LABEL)):
        if number and sibling.tag in (label.tag, "td"):
            break
        texts += _texts_in(sibling)
    return texts


def _holds_only(parent: Element, child: Element) -> bool:
    return len(parent) == 1 and not f"{parent.text or ''}{child.tail or ''}".strip(" \n\t:")


def _column_under(cell: Element) -> list[Element]:
    """Nothing unless `cell` is one of a row of headings."""
    row = cell.getparent()
    is_heading = cell.tag == "th" or cell.get("role") == "columnheader"
    if row is None or not is_heading or row.find("td") is not None:
        return []
    table = next((it for it in row.iterancestors() if it.tag == "table" or _is_a_grid(it)), row)
    rows = [it for it in table.iter("*") if it.tag == "tr" or it.get("role") == "row"]
    column = row.index(cell)
    return [other[column] for other in rows if len(other) == len(row)]


def _is_a_grid(element: Element) -> bool:
    return element.get("role") in ("table", "grid", "treegrid")


def _texts_in(element: Element) -> list[str]:
    values = [field.get("value", "") for field in element.iter("input")]
    return [*map(str, element.itertext()), *values]


def _is_a_secret(text: str) -> bool:
    return bool(VALUE.fullmatch(text)) and not (is_wordy(text) or NO_VALUE.match(text))
