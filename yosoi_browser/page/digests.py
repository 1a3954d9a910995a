"""Short names for what a page says and runs, by which a crawl tells pages apart."""

import hashlib
import re
from urllib.parse import unquote

from lxml import etree

from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import raw_text_of

OWN_TEXT = etree.XPath(
    "//text()[not(ancestor::a or parent::script or parent::style)]", smart_strings=False
)
WORD = re.compile(r"[^\W\d_]+|\d+")
DATE_WORD = re.compile(r"\d+|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*|\w{3,6}day")
SCRIPT_DATA = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\d\s,]+""")
CODE_TYPES = ("", "module", "text/javascript", "application/javascript")


def content_of(document: Document) -> str:
    return _digest(raw_text_of(document.root))


def own_content_of(document: Document, url: str) -> str:
    said = set(WORD.findall(unquote(url).lower()))
    words = WORD.findall(" ".join(OWN_TEXT(document.root)).lower())
    if re.search(r"(?<!\d)(?:19|2\d)\d\d[-/&]|calendar", url.partition("://")[2].partition("/")[2]):
        words = [word for word in words if not DATE_WORD.fullmatch(word)]
    # Numbers are compared as numbers, since `?page=7` is often shown as "8" or "07".
    near = {int(word) + step for word in said if _is_number(word) for step in (-1, 0, 1)}
    own = (w for w in words if w not in said and not (_is_number(w) and int(w) in near))
    return _digest(" ".join(own))


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 20


def scripts_of(document: Document) -> str:
    """Names the code that a browser would run, since other code may do other things to a page."""
    scripts = {
        document.absolute(source).partition("?")[0]
        if (source := script.get("src"))
        else SCRIPT_DATA.sub("", (script.text or "")[:2000])[:200]
        for script in document.root.iter("script")
        if script.get("type", "").lower() in CODE_TYPES
    }
    return _digest(" ".join(sorted(scripts)))


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()[:16]
