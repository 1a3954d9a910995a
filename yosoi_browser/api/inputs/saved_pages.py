"""A page from a file: HTML, MHTML, SingleFile's HTML, or a capture."""

import email
import re
from pathlib import Path

from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.page.encoding import decode_text
from yosoi_browser.page.limits import MAX_CHARACTERS, MAX_ELEMENTS
from yosoi_browser.page.markup import EXACT_MARK
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.store.files import read_json_object

logger = get_logger(__name__)

MAX_FILE_BYTES = 4 * MAX_CHARACTERS
# The comments in which browsers and SingleFile note the address.
SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|(?:Page saved with|Archive processed by) SingleFile\s+url: )"
    r"(https?://\S+)\s"
)
MIME_HEADER = re.compile(
    r"\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version:|Content-Type:\s*multipart/)", re.I
)


def read_page(path: Path | str) -> PageCapture:
    """A saved HTML or MHTML file, or a saved capture."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file; check the path, or give a URL with https://")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise _too_large(path)
    data, address = path.read_bytes(), None
    # Our own HTML is UTF-8, whatever charset its page named.
    content_type = "text/html; charset=utf-8" if data.startswith(EXACT_MARK.encode()) else None
    if MIME_HEADER.match("\n".join(decode_text(data[:8192]).splitlines())):
        data, content_type, address = _root_of_archive(path, data)
    text = decode_text(data, content_type)
    if not text.strip():
        raise InputError(f"{path} is empty; save the page again")
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return _read_capture(path, text)
    if "\0" in text[:4096] or "<" not in text:
        raise InputError(
            f"{path} is not HTML in an encoding of the web; give a saved .html file or capture"
        )
    _check_size(path, text)
    if "\ufffd" in text and "\ufffd".encode() not in data:
        logger.warning("%s is not all in the encoding that it names; save it as UTF-8", path)
    if not address and (saved_from := SAVED_FROM.search(text, 0, 8192)):
        address, text = saved_from[1], _with_local_files(path, text)
    page = PageCapture(url=str(path), final_url=address or path.resolve().as_uri(), html=text)
    if page.document.is_too_large:
        raise _too_large(path)
    return page


def _read_capture(path: Path, text: str) -> PageCapture:
    """A site's own JSON may be a list, and is then refused as no capture, not as a broken one."""
    stored = None if text.lstrip().startswith("[") else read_json_object(path)
    try:
        return PageCapture.from_json(stored)
    except InputError as error:
        raise StoredFileError(f"{path}: {error}") from None


def _root_of_archive(path: Path, data: bytes) -> tuple[bytes, str, str | None]:
    """The page's bytes, content type and address (RFC 2557)."""
    # Spaces at a line's end are padding (RFC 2045), which the `email` package takes for content.
    lines = data.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines()
    archive = email.message_from_bytes(b"\n".join(line.rstrip() for line in lines))
    pages = [part for part in archive.walk() if "html" in part.get_content_subtype()]
    start = archive.get_param("start")
    root = min(pages, key=lambda part: not start or part["Content-ID"] != start, default=None)
    body = None if root is None else root.get_payload(decode=True)
    if root is None or not isinstance(body, bytes):
        raise InputError(f"{path} is an MHTML file with no readable page; save the page again")
    if archive.defects:
        logger.warning("%s is cut short or damaged, so its page may not be whole", path)
    location = root["Content-Location"] or archive["Snapshot-Content-Location"]
    address = "".join(str(location).split())
    return body, str(root["Content-Type"]), address if address.startswith("http") else None


def _with_local_files(path: Path, text: str) -> str:
    """A browser points a saved page at the folder beside it, which the site does not have."""
    folder = rf"""(?:[^"/<>]{{1,255}}_files|{re.escape(path.stem)}[_.-]\w+)/"""
    here = path.resolve().parent.as_uri().rstrip("/")
    return re.sub(rf'="\./(?={folder})', f'="{here}/', text)


def _check_size(path: Path, text: str) -> None:
    """Before parsing, which takes twenty times the memory. Scripts hold `<` too, hence the 2."""
    if len(text) > MAX_CHARACTERS or text.count("<") - text.count("</") > 2 * MAX_ELEMENTS:
        raise _too_large(path)


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} is past the limits of a page's size or depth; give a part of it")
