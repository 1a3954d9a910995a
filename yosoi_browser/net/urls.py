"""URL identity: what a person typed, which URLs are one page, and which are one route."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import SplitResult, quote, unquote, urlsplit, urlunsplit

from yosoi_browser.errors import InvalidUrlError

DEFAULT_PORTS = {"http": 80, "https": 443}
TRACKING_PARAMETER = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|ttclid|igshid"
    r"|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok|srsltid|pk_campaign|pk_kwd|mtm_\w+",
    re.IGNORECASE,
)
# `localhost:8000` has the look of a scheme, so a port after the colon rules one out.
SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?|[0-9a-f:.]+")
ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
PAGE_SUFFIX = re.compile(r"\.(?:html?|php|aspx?|jsp)$", re.IGNORECASE)


def parse_url(text: str) -> str:
    """What a person typed as an http(s) URL. One that is already complete comes back as it is."""
    url = text.strip()
    bare = not SCHEME.match(url)
    if bare:
        url = "https://" + url.removeprefix("//")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if host is None or parts.scheme not in DEFAULT_PORTS or not HOST.fullmatch(host):
        shown = re.sub(r"[^/\s]*@|[?#].*", "", text.strip())  # either part may hold a secret
        raise InvalidUrlError(
            f"{shown!r} is not an http(s) URL; write it like https://example.com/page"
        )
    if bare and port != DEFAULT_PORTS["https"] and (port or is_loopback(host)):
        return "http" + url.removeprefix("https")
    return url


def is_loopback(host: str) -> bool:
    """Whether `host` names this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def is_hash_route(fragment: str) -> bool:
    """Whether a fragment addresses a page of an application, and not a place in the page."""
    return fragment.startswith(("/", "!"))


def canonical_url(url: str, *, keep_fragment: bool = False) -> str:
    """One spelling for each page. The result still loads that page.

    Only the scheme and host are case-folded, and parameters keep their order, since servers may
    care about both. Tracking parameters, userinfo and plain anchors go.
    """
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    query = "&".join(
        pair for pair in pairs if pair and not TRACKING_PARAMETER.fullmatch(pair.partition("=")[0])
    )
    fragment = parts.fragment if keep_fragment or is_hash_route(parts.fragment) else ""
    path = _escaped(parts.path or "/")
    return urlunsplit((parts.scheme, _host_and_port(parts), path, _escaped(query), fragment))


def origin_of(url: str) -> str:
    """Scheme, host and port, the last only if it is not the default."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{_host_and_port(parts)}"


def domain_of(url: str) -> str:
    """The host without `www.`, with its port if that is not the default."""
    return _host_and_port(urlsplit(url)).removeprefix("www.")


def looks_like_id(segment: str) -> bool:
    """Whether one path segment names an item, as far as its spelling alone can tell."""
    word = PAGE_SUFFIX.sub("", unquote(segment))
    digits = sum(character.isdigit() for character in word)
    if digits >= 3 or (digits and digits * 2 > len(word)):
        return True
    if len(word) >= 8 and digits and re.fullmatch(r"[0-9a-f]+", word):
        return True
    # Random base62 changes case far more often than camelCase does.
    changes = len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Za-z]|[A-Z]{2}[a-z]", word))
    return len(word) >= 12 and word.isalnum() and changes >= 3 + (digits == 0)


def route_segments(url: str) -> list[str]:
    """The path's segments, followed by `#` and those of the hash route if there is one."""
    parts = urlsplit(url)
    segments = parts.path.split("/")
    if is_hash_route(parts.fragment):
        segments += ["#", *parts.fragment.lstrip("!").partition("?")[0].split("/")]
    return [segment for segment in segments if segment]


def url_pattern(url: str) -> str:
    """The route of `url` with ids and slugs collapsed, such as `/view/{id}`."""
    return "/" + "/".join(
        "{id}" if looks_like_id(segment) or segment.count("-") >= 3 else segment
        for segment in route_segments(url)
    )


@lru_cache(maxsize=1024)
def _host_and_port(parts: SplitResult) -> str:
    host = parts.hostname or ""
    if ":" in host:
        host = f"[{host}]"
    try:
        host = host if host.isascii() else host.encode("idna").decode()
        port = parts.port
    except ValueError:
        return parts.netloc.rpartition("@")[2].lower()
    return host if port in (None, DEFAULT_PORTS.get(parts.scheme)) else f"{host}:{port}"


def _escaped(text: str) -> str:
    """Percent-encode what a browser would, and spell each escape one way."""

    def respell(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if UNRESERVED.match(character) else escape[0].upper()

    return ESCAPE.sub(respell, quote(text, safe="%/:?=&@!$'()*+,;[]|", errors="replace"))
