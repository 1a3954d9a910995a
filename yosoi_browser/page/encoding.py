"""Bytes of HTML as text."""

from w3lib.encoding import html_to_unicode


def decode_html(data: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, data)[1]
