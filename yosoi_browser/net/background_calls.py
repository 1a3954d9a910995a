"""Requests that a page makes and does not need: prefetches of other pages, and analytics."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

PURPOSE_HEADERS = ("purpose", "sec-purpose", "x-purpose", "x-sec-purpose", "x-moz")
# Where routers keep the data of the page whose path is the group.
ROUTER_DATA = re.compile(
    r"(.*)/(?:_payload\.js(?:on)?|__data\.json|q-data\.json|index\.pageContext\.json)"
    r"|/_next/data/[^/]+(/.*?)\.json|/page-data(/.*)/page-data\.json|(/[^.]+)\.data"
)
ROUTER_UPKEEP = re.compile(r".*/(?:_nuxt/builds/.+\.json|_app/version\.json|__manifest)")
# The addresses of particular analytics products.
ANALYTICS_PATH = re.compile(
    r"/_vercel/(?:speed-)?insights/|/(?:matomo|piwik)\.php$|/[gj]/collect$|/cdn-cgi/(?:rum|zaraz)",
    re.IGNORECASE,
)
# A path like this may as well lead to a drink or to a parcel, so its answer decides.
REPORTING_PATH = re.compile(
    r"/(?:(?:analytics|tracking|telemetry)(?:/(?:events?|hit|batch))?"
    r"|beacon|(?:web-)?vitals|rum|collect|track|metrics|page-?views?|impressions?)/?$",
    re.IGNORECASE,
)
LONGEST_RECEIPT = len('{"status": "accepted"}')


class CallAnswer(NamedTuple):
    status: int
    content_type: str
    length: int | None
    """None if the server has not said."""


def is_declared_prefetch(headers: Mapping[str, str]) -> bool:
    """`headers` have their names in lower case."""
    return any(
        name.endswith("-prefetch") or (name in PURPOSE_HEADERS and "prefetch" in value)
        for name, value in headers.items()
    )


def is_data_of_another_page(url: str, page_url: str) -> bool:
    """Some routers prefetch without saying so, but the address names the page that it is for."""
    found = ROUTER_DATA.fullmatch(urlsplit(url).path)
    if not found:
        return False
    target, own = map(_page_path, (found[found.lastindex or 0], urlsplit(page_url).path))
    # Either may have a base path or a locale in front.
    is_own = target and own and (own.endswith(target) or target.endswith(own))
    return not (is_own or target == own)


def is_background_call(
    method: str, url: str, headers: Mapping[str, str], answer: CallAnswer | None
) -> bool:
    """Whether it is one on whichever page it is made. `answer` is None if none has come."""
    path = urlsplit(url).path
    if is_declared_prefetch(headers) or ROUTER_UPKEEP.fullmatch(path):
        return True
    if ANALYTICS_PATH.search(path):
        return True
    return bool(REPORTING_PATH.search(path)) and _only_reports(method, answer)


def _only_reports(method: str, answer: CallAnswer | None) -> bool:
    """Whether the call told the server something, and got no more than a receipt for it."""
    if answer is None or answer.status >= 400:
        return method != "GET"
    if answer.status == 204 or answer.length == 0 or answer.content_type.startswith("image/"):
        return True
    return method != "GET" and answer.length is not None and answer.length <= LONGEST_RECEIPT


def _page_path(path: str) -> str:
    return re.sub(r"(?:/(?:index|_root)(?:\.html)?)?/*$", "", unquote(path))
