"""Sitemaps: XML, a feed or plain text, perhaps gzipped, perhaps an index of further sitemaps.

No XML parser reads them. A strict one stops at the first slip, and after one libxml2's recovering
parser drops every `&amp;`, which turns correct URLs into wrong ones.
"""

import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from yosoi_browser.net.content_encoding import gunzipped_pieces
from yosoi_browser.page.encoding import decode_text

MAX_BYTES = 50 * 1024 * 1024  # the protocol's own limit, unpacked
MAX_GZIP_LAYERS = 3
# The element of each entry, and the one in it that holds the URL.
SITEMAP_TAGS = {"url": "loc", "sitemap": "loc"}
FEED_TAGS = {"item": "link", "entry": "link"}
ROOT = re.compile(r"<(?:\w++:)?(?:urlset|sitemapindex|(?P<feed>rss|feed|RDF))[\s>]")
MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<verbatim>.*?)(?:\]\]>|\Z)"
    r"|<(?P<end>/?)(?P<prefix>(?:[\w.-]++:)?)(?P<name>[\w.-]++)(?P<attributes>[^<>]*+)>",
    re.DOTALL,
)
ATTRIBUTE = re.compile(r"""\s(href|rel)\s*+=\s*+("[^"]*+"|'[^']*+')""")
# Only with its semicolon: `&copy=1` is a parameter.
REFERENCE = re.compile(r"&#?\w{1,32};")
LISTED_URL = re.compile(r"https?://", re.IGNORECASE)
UNREADABLE = "\ufffd"


@dataclass
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    bad_entries: int = 0
    is_cut: bool = False
    """Whether the file is over the limit, or its packing is broken."""


def parse_sitemap(data: bytes) -> Sitemap:
    """Whatever can be read. A bad entry costs only itself."""
    sitemap = Sitemap(is_cut=len(data) > MAX_BYTES)
    for _ in range(MAX_GZIP_LAYERS):
        if data.startswith(b"\x1f\x8b"):
            data, is_whole = _unpacked(data)
            sitemap.is_cut |= not is_whole
    text = decode_text(data[:MAX_BYTES])
    if root := ROOT.search(text):
        entries = _entries(text, FEED_TAGS if root["feed"] else SITEMAP_TAGS)
    else:
        entries = _lines(text.rpartition("\n")[0] if sitemap.is_cut else text)
    for kind, url in entries:
        if not url or UNREADABLE in url:
            sitemap.bad_entries += 1
        else:
            (sitemap.sitemaps if kind == "sitemap" else sitemap.pages).append(url)
    return sitemap


def _unpacked(data: bytes) -> tuple[bytes, bool]:
    """All members, up to the limit or a break, and whether that is the whole."""
    unpacked = bytearray()
    try:
        for piece in gunzipped_pieces(data, MAX_BYTES + 1):
            unpacked += piece
    except (OSError, EOFError, zlib.error):
        return bytes(unpacked), False
    return bytes(unpacked), len(unpacked) <= MAX_BYTES


def _lines(text: str) -> Iterator[tuple[str, str]]:
    if text.lstrip().startswith("<"):
        return  # a page, which may well have URLs on lines of their own
    for line in map(str.strip, re.split(r"[\r\n]", text)):
        if LISTED_URL.match(line):
            for url in re.split(r"\s(?=https?://)", line):
                yield "url", url.partition("\t")[0].strip()


def _entries(text: str, url_tags: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each entry's element and URL, which is empty if it has none."""
    kind = prefix = ""
    pieces: list[str] | None = None
    position, is_in_source = 0, False
    for found in MARKUP.finditer(text):
        if pieces is not None:
            pieces += _unescaped(text[position : found.start()]), found["verbatim"] or ""
        position, name = found.end(), found["name"]
        if not name:
            continue
        content, pieces = pieces, None
        if name in url_tags and (not kind or name == kind):
            if kind:
                yield kind, ""
            kind, prefix, is_in_source = "" if found["end"] else name, found["prefix"], False
        elif not kind or found["prefix"] != prefix:
            continue  # such as `image:loc`
        elif name == "source":  # the feed that an entry was copied from
            is_in_source = not found["end"] and not found["attributes"].endswith("/")
        elif name == url_tags[kind] and not is_in_source:
            if url := _atom_link(found["attributes"]) if kind == "entry" else _text(found, content):
                yield kind, url
                kind = ""
            elif not found["end"]:
                pieces = []


def _text(tag: re.Match[str], content: list[str] | None) -> str:
    return "".join(content or ()).strip() if tag["end"] else ""


def _atom_link(attributes: str) -> str:
    values = {name: value[1:-1] for name, value in ATTRIBUTE.findall(attributes)}
    is_the_page = values.get("rel", "alternate") == "alternate"
    return _unescaped(values.get("href", "")).strip() if is_the_page else ""


def _unescaped(text: str) -> str:
    def character(reference: re.Match[str]) -> str:
        meant = html.unescape(reference[0])
        return meant if len(meant) == 1 else UNREADABLE

    return REFERENCE.sub(character, text)
