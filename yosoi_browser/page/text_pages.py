"""A URL that answers plain text or Markdown. It is no page to read records from, but has a text."""

import contextlib
import html

from w3lib.encoding import http_content_type_encoding

from yosoi_browser.page.dom import Document

MAX_TEXT_PAGE_BYTES = 2_000_000
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
BYTES_OF_WINDOWS_1252 = {
    ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)
}
MARK = "yosoi-plain"


def is_text_type(content_type: str | None) -> bool:
    return (content_type or "").strip().lower().startswith(TEXT_TYPES)


def markup_of_text(body: bytes, content_type: str | None) -> str:
    """`body` is in UTF-8, as the browser hands over a text that it has decoded."""
    text = body.decode(errors="replace")
    if not http_content_type_encoding(content_type):
        # The browser has then guessed at Windows-1252, and such files are mostly in UTF-8.
        with contextlib.suppress(UnicodeError):
            text = text.translate(BYTES_OF_WINDOWS_1252).encode("latin-1").decode()
    shown = html.escape(text.removeprefix("\ufeff"), quote=False)
    return f'<!DOCTYPE html><pre id="{MARK}">{shown}</pre>'


def text_of_page(document: Document) -> str | None:
    """None for any other page."""
    return document.root.findtext(f"body/pre[@id='{MARK}']")
