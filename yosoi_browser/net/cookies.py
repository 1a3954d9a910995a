"""Which cookies an answer sets and a request carries (RFC 6265), in Playwright's form."""

import re
from collections.abc import Iterable, Mapping
from http.cookiejar import http2time  # type: ignore[attr-defined]
from typing import Any
from urllib.parse import urlsplit

from yosoi_browser.net.urls import is_loopback, join_url

LONGEST_LIFE = 400 * 24 * 3600  # Chromium's limit
LONG_AGO = 1
UNTIL_CLOSED = -1


def cookie_set_by(header: str, url: str, now: float) -> dict[str, Any] | None:
    """The cookie of one Set-Cookie header, if `url` may set it. A deletion is an expired one."""
    pair, *rest = header.split(";")
    name, value = pair.split("=", 1) if "=" in pair else ("", pair)
    split = (attribute.partition("=") for attribute in rest)
    attributes = {key.strip().lower(): text.strip() for key, _, text in split}
    host, path, is_secure = _place_of(url)
    domain = attributes.get("domain", "").lower().removeprefix(".")
    if domain and not f".{host}".endswith(f".{domain}"):
        return None
    if "secure" in attributes and not is_secure:
        return None
    own_path = attributes.get("path", "")
    cookie = {
        "name": name.strip(),
        "value": value.strip(),
        "domain": f".{domain}" if domain else host,
        "path": own_path if own_path.startswith("/") else path.rpartition("/")[0] or "/",
        "expires": _expiry(attributes, now),
        "secure": "secure" in attributes,
        "httpOnly": "httponly" in attributes,
    }
    if (same_site := attributes.get("samesite", "").title()) in ("Strict", "Lax", "None"):
        cookie["sameSite"] = same_site
    return cookie


def cookie_header(jar: Iterable[Mapping[str, Any]], url: str, now: float) -> str:
    """What a request for `url` carries, with the longest paths first."""
    host, path, is_secure = _place_of(url)

    def applies(cookie: Mapping[str, Any]) -> bool:
        domain, folder = cookie["domain"], cookie["path"]
        return (
            (f".{host}".endswith(domain) if domain.startswith(".") else host == domain)
            and (path == folder or path.startswith(folder.removesuffix("/") + "/"))
            and (is_secure or not cookie.get("secure"))
            and not 0 <= cookie.get("expires", UNTIL_CLOSED) <= now
        )

    sent = sorted(filter(applies, jar), key=lambda cookie: -len(cookie["path"]))
    return "; ".join(f"{cookie['name']}={cookie['value']}".removeprefix("=") for cookie in sent)


def _place_of(url: str) -> tuple[str, str, bool]:
    parts = urlsplit(join_url("", url))
    host = parts.hostname or ""
    is_secure = parts.scheme == "https" or is_loopback(host)
    return f"[{host}]" if ":" in host else host, parts.path or "/", is_secure


def _expiry(attributes: Mapping[str, str], now: float) -> float:
    moment: float | None
    if re.fullmatch(r"-?[0-9]+", attributes.get("max-age", "")):
        moment = now + float(attributes["max-age"])
    else:
        try:
            moment = http2time(attributes.get("expires", ""))
        except ValueError:
            moment = None
    if moment is None:
        return UNTIL_CLOSED
    return LONG_AGO if moment <= now else min(moment, now + LONGEST_LIFE)
