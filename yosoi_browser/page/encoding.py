"""Bytes as text, the way a browser decodes them."""

from w3lib.encoding import html_to_unicode


def decode_text(data: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, data)[1]
