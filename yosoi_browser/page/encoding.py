"""Bytes of HTML as text, in whichever encoding they were saved."""

import codecs
import contextlib

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

# The legacy encodings of the web. Left to itself the detector also tries many that no page uses.
LIKELY_ENCODINGS = (
    "cp1252 cp1251 cp1250 cp1253 cp1254 cp1255 cp1256 koi8_r cp932 euc_jp gb18030 big5 cp949"
)
HIGH_BYTES = b" " * 128 + b"x" * 128


def decode_html(data: bytes, content_type: str | None = None) -> str:
    """Decide by the BOM, the header, the bytes' own validity and the meta tag, else guess."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):  # one begins like UTF-16's
        return data.decode("utf-32", "replace")
    encoding, bom = read_bom(data)
    if encoding and bom:
        return data[len(bom) :].decode(encoding, "replace")
    if encoding := _wide_encoding(data[:512]) or http_content_type_encoding(content_type):
        return data.decode(encoding, "replace")
    declared = html_body_declared_encoding(data)
    if declared and declared.startswith("iso2022"):  # seven bits, so also valid as UTF-8
        return data.decode(declared, "replace")
    # A page saved from a browser is UTF-8 yet keeps its old meta tag, and legacy text is almost
    # never valid UTF-8 by chance.
    with contextlib.suppress(UnicodeDecodeError):
        return data.decode("utf-8")
    as_utf8 = data.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) > 5 * broken:
        return as_utf8  # UTF-8 with a few damaged bytes
    if declared and not declared.startswith("utf"):
        with contextlib.suppress(LookupError, UnicodeError):
            return data.decode(declared, "replace")
    return data.decode(_guess(data), "replace")


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 without a BOM shows by the zero half of each character of the markup."""
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) * 8 <= len(start):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _guess(data: bytes) -> str:
    # In Western text accents stand alone or in pairs, and the detector often mistakes those.
    runs = [len(run) for run in data.translate(HIGH_BYTES).split()]
    if sum(runs) < 1.5 * len(runs):
        return "cp1252"
    from charset_normalizer import from_bytes  # seldom needed, and slow to import

    words = b" ".join(word for word in data.replace(b"<", b">").split(b">") if not word.isascii())
    best = from_bytes(words, cp_isolation=LIKELY_ENCODINGS.split()).best()
    return best.encoding if best else "cp1252"
