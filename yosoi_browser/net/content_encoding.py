"""Undoing an answer's Content-Encoding, without ever holding more than a limit."""

import gzip
import io
import zlib
from collections.abc import Iterator

ACCEPT_ENCODING = "gzip, deflate"
# A browser takes any other word, such as `identity` or `utf-8`, for no packing at all.
PACKINGS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd"})
MAX_LAYERS = 4


def unpacked(data: bytes, content_encoding: str, max_bytes: int) -> tuple[bytes, bool]:
    """The body, and whether any layer of it was cut. Raises ValueError if it cannot be had."""
    words = (word.strip() for word in content_encoding.lower().split(","))
    layers = [word for word in words if word in PACKINGS]
    if len(layers) > MAX_LAYERS:
        raise ValueError(f"it is packed {len(layers)} times")
    is_cut = len(data) > max_bytes
    for layer in reversed(layers):
        if not data:
            break
        if layer in ("br", "zstd"):
            raise ValueError(f"it is packed with {layer}")
        try:
            data, has_ended = (_inflate if layer == "deflate" else _gunzip)(data, max_bytes + 1)
        except (zlib.error, gzip.BadGzipFile):
            raise ValueError(f"it is not valid {layer}") from None
        is_cut = is_cut or len(data) > max_bytes
        if not (has_ended or is_cut):
            raise ValueError(f"its {layer} ends early")
    return data[: max_bytes + 1], is_cut


def gunzipped_pieces(data: bytes, limit: int) -> Iterator[bytes]:
    """Of all members, `limit` bytes at most. A break raises after the pieces before it."""
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while piece := file.read1(min(limit, 1 << 16)):
            limit -= len(piece)
            yield piece


def _gunzip(data: bytes, limit: int) -> tuple[bytes, bool]:
    body = bytearray()
    try:
        for piece in gunzipped_pieces(data, limit):
            body += piece
    except EOFError:
        return bytes(body), False
    return bytes(body), True


def _inflate(data: bytes, limit: int) -> tuple[bytes, bool]:
    has_wrapper = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_wrapper else -zlib.MAX_WBITS)
    return stream.decompress(data, limit), stream.eof
