"""Sitemaps: XML or plain text, perhaps gzipped, perhaps an index of further sitemaps."""

import io
import zlib
from dataclasses import dataclass, field

from lxml import etree

MAX_BYTES = 50 * 1024 * 1024  # the protocol's own limit, unpacked


@dataclass(frozen=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def parse_sitemap(data: bytes) -> Sitemap:
    """Whatever can be read. A broken file gives the entries before the break."""
    sitemap = Sitemap()
    try:
        if data.startswith(b"\x1f\x8b"):
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES)
        data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
        if data.startswith(b"http"):
            return Sitemap(pages=data.decode(errors="replace").split())
        entries = etree.iterparse(
            io.BytesIO(data), tag=("{*}url", "{*}sitemap"), resolve_entities=False, recover=True
        )
        for _, entry in entries:
            found = sitemap.pages if str(entry.tag).endswith("url") else sitemap.sitemaps
            if location := (entry.findtext("{*}loc") or "").strip():
                found.append(location)
            entry.clear()
    except (zlib.error, etree.XMLSyntaxError):
        pass
    return sitemap
