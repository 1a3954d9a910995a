"""Cookies as other tools export them, in the form that Playwright takes."""

from typing import Any

from yosoi_browser.errors import InputError
from yosoi_browser.net.cookies import UNTIL_CLOSED
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

HTTP_ONLY = "#HttpOnly_"
SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}
LATEST_EXPIRY = 253_402_300_799  # the end of the year 9999
KEPT = ("name", "value", "url", "domain", "path")


def netscape_cookies(text: str, name: str) -> list[dict[str, Any]]:
    """The lines of a `cookies.txt`. `http.cookiejar` would refuse one without its first comment,
    and would put a broken line, with its secret, in the error."""
    cookies = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.lstrip()
        cells = line.removeprefix(HTTP_ONLY).split("\t" if "\t" in line else None, 6)
        if not line or cells[0].startswith("#"):
            continue
        if len(cells) < 6 or not {cells[1].upper(), cells[3].upper()} <= {"TRUE", "FALSE"}:
            raise InputError(
                f"{name}, line {number} is neither JSON nor a line of a cookies.txt; export the"
                " cookies in one of these forms, or save them with `yosoi-browser login URL`"
            )
        domain, subdomains, path, secure, expires, key, value = [*cells, ""][:7]
        cookies.append(
            {
                "name": key,
                "value": value.strip(),
                "domain": domain,
                "hostOnly": subdomains.upper() == "FALSE" and not domain.startswith("."),
                "path": path,
                "secure": secure.upper() == "TRUE",
                "httpOnly": line.startswith(HTTP_ONLY),
                "expires": _expiry(expires, key) or UNTIL_CLOSED,
            }
        )
    return cookies


def playwright_cookie(cookie: dict[str, Any]) -> dict[str, Any]:
    """From Playwright's own form, a browser extension's or Selenium's."""
    result = {key: cookie[key] for key in KEPT if isinstance(cookie.get(key), str)}
    result |= {key: _is_set(cookie[key]) for key in ("secure", "httpOnly") if key in cookie}
    if "url" not in result:
        result["path"] = result.get("path") or "/"
        if "hostOnly" in cookie:
            host = result["domain"].lstrip(".")
            is_address = host.replace(".", "").isdecimal() or ":" in host
            result["domain"] = host if _is_set(cookie["hostOnly"]) or is_address else f".{host}"
    for key in ("expires", "expirationDate", "expiry"):
        if cookie.get(key) is not None:
            result["expires"] = _expiry(cookie[key], cookie["name"])
    if same_site := SAME_SITE.get(str(cookie.get("sameSite") or "").strip().lower()):
        result["sameSite"] = same_site
    if isinstance(cookie.get("partitionKey"), str):
        result |= {key: cookie[key] for key in cookie if key == "partitionKey" or key[:1] == "_"}
    return result


def _is_set(flag: object) -> bool:
    """Some tools write every value as text."""
    return bool(flag) and str(flag).strip().lower() not in ("false", "0")


def _expiry(written: object, name: str) -> float:
    text = str(written).strip()
    try:
        seconds = float(text)
    except ValueError:
        if text.lower() not in ("", "session"):
            logger.warning(
                "the expiry of the cookie %s is not a number of seconds since 1970,"
                " so the cookie lasts for this run",
                name,
            )
        return UNTIL_CLOSED
    return min(seconds, LATEST_EXPIRY) if seconds >= 0 else UNTIL_CLOSED
