"""URL identity: what a person typed, where a link leads, and which URLs are one page.

`ada_url` parses and joins by the WHATWG standard, as the browser does.
"""

import codecs
import ipaddress
import re
import string
from functools import lru_cache
from urllib.parse import quote, urlsplit, urlunsplit

import ada_url

from yosoi_browser.errors import InvalidUrlError

TRACKING_PARAMETER = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|ttclid|igshid"
    r"|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok|srsltid|pk_campaign|pk_kwd|mtm_\w+",
    re.IGNORECASE,
)
# `localhost:8000` has the look of a scheme, so a port after the colon rules one out.
SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
START = re.compile(r"[a-z][a-z0-9+.-]*://[^/\\?#]+", re.IGNORECASE)
HOST_AND_PORT = re.compile(r"([\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-f:]+\])(:\d+)?")
QUERY = re.compile(r"([^?#]*\?)([^#]*)")
ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")


def parse_url(text: str) -> str:
    """What a person typed as an http(s) URL. One that is already complete comes back as it is."""
    if not isinstance(text, str):
        raise InvalidUrlError(f"a URL is text, not {type(text).__name__}; give one as a string")
    url = text.strip()
    bare = not SCHEME.match(url)
    if bare:
        url = "https://" + url.removeprefix("//")
    scheme, host = _scheme_and_host(_start_of(url)) if START.match(url) else ("", "")
    parts = HOST_AND_PORT.fullmatch(host)
    if parts is None or scheme not in ("http", "https"):
        shown = re.sub(r"[^/\s]*@|[?#].*", "", text.strip())  # either part may hold a secret
        raise InvalidUrlError(
            f"{shown!r} is not an http(s) URL; write it like https://example.com/page"
        )
    names_https_port = _start_of(url).endswith(":443")
    if bare and not names_https_port and (parts[2] or is_loopback(parts[1].strip("[]"))):
        return "http" + url.removeprefix("https")
    return url


def join_url(base: str, link: str) -> str:
    """`link` as a browser on the page `base` resolves it. A malformed one stays as it is."""
    try:
        return ada_url.join_url(base, link) if base else ada_url.normalize_url(link)
    except ValueError:
        return link


def normal_if_a_url(text: str) -> str:
    """For comparing values, of which an older one may be a link that was not percent-encoded."""
    return join_url("", text) if text.startswith(("http://", "https://")) else text


def is_loopback(host: str) -> bool:
    """Whether `host` names this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def is_hash_route(fragment: str) -> bool:
    """Whether a fragment addresses a page of an application, and not a place in the page."""
    return fragment.startswith(("/", "!"))


@lru_cache(maxsize=4096)  # a crawl meets each URL many times in a row
def canonical_url(url: str, *, keep_fragment: bool = False) -> str:
    """One spelling for each page. The result still loads that page.

    Only the scheme and host are case-folded, and parameters keep their order, since servers may
    care about both. Tracking parameters, userinfo and plain anchors go.
    """
    try:
        parts = urlsplit(ada_url.normalize_url(url))
    except ValueError:
        parts = urlsplit(url)  # the name of a saved file
    pairs = parts.query.split("&")
    query = "&".join(
        pair for pair in pairs if pair and not TRACKING_PARAMETER.fullmatch(pair.partition("=")[0])
    )
    fragment = parts.fragment if keep_fragment or is_hash_route(parts.fragment) else ""
    host, path = parts.netloc.rpartition("@")[2], _escaped(parts.path or "/")
    return urlunsplit((parts.scheme, host, path, _escaped(query), fragment))


def origin_of(url: str) -> str:
    """Scheme, host and port, the last only if it is not the default."""
    return "://".join(_scheme_and_host(_start_of(url)))


def domain_of(url: str) -> str:
    """The host without `www.`, with its port if that is not the default."""
    return _scheme_and_host(_start_of(url))[1].removeprefix("www.")


def with_query_in(encoding: str, link: str) -> str:
    """`link` as a browser asks for it from a page in `encoding`, which only its query follows."""

    found = QUERY.match(link)
    if found is None:
        return link
    query = quote(found[2], string.punctuation, encoding, "yosoi-form")
    return found[1] + query + link[found.end() :]


def _as_reference(error: UnicodeError) -> tuple[str, int]:
    """A character that the page's encoding lacks is sent as an escaped `&#233;`."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(f"%26%23{ord(character)}%3B" for character in lacking), error.end


codecs.register_error("yosoi-form", _as_reference)


@lru_cache(maxsize=1024)
def _scheme_and_host(start: str) -> tuple[str, str]:
    """Of a URL up to its path. What is no URL, such as a saved file's name, has neither."""
    try:
        parts = ada_url.parse_url(start, attributes=("protocol", "host"))
    except ValueError:
        return "", ""
    return parts["protocol"].removesuffix(":"), parts["host"]


def _start_of(url: str) -> str:
    found = START.match(url)
    return found[0] if found else url


def _escaped(text: str) -> str:
    """Percent-encode what a browser would, and spell each escape one way."""

    def respell(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if UNRESERVED.match(character) else escape[0].upper()

    return ESCAPE.sub(respell, quote(text, safe="%/:?=&@!$'()*+,;[]|", errors="replace"))
