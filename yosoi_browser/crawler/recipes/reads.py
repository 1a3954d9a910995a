"""Whether one of a page's calls only reads, and so may be made again."""

import re
from typing import Literal, TypeAlias
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from yosoi_browser.browser.exploring.words import CHANGE
from yosoi_browser.browser.exploring.writes import could_write
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonResponse, decoded, leaves_of
from yosoi_browser.page.unsafe_links import is_unsafe_url
from yosoi_browser.redaction.secrets import name_words

Purpose: TypeAlias = Literal["reads", "may read", "writes"]

# What a page tells its server while it loads.
REPORT = re.compile(
    r"\b(?:read|seen|views?|viewed|open(?:ed)?|visits?|hits?|log|track|events?|ack|touch|set"
    r"|increment|history|recent|session|token|refresh|login|cart|basket)\b"
)
OPERATION_NAMES = ("action", "method", "op", "operation", "operationname", "cmd", "command")
NOT_A_QUERY = re.compile(r"\b(?:mutation|subscription)\b|persistedQuery")


def purpose_of(call: JsonResponse) -> Purpose:
    """One that `may read` is only repeated if the page shows values that no other call has."""
    if call.method not in ("GET", "POST") or is_unsafe_url(call.url):
        return "writes"
    if call.method == "GET" and "mutation" in unquote_plus(urlsplit(call.url).query):
        return "writes"
    if not could_write(Request(call.url, call.method, call.body.encode(), kind="fetch")):
        return "reads"
    if call.method == "GET":  # `/api/book/1` has a verb too
        return "may read"
    words = " ".join(map(name_words, [*urlsplit(call.url).path.split("/"), *_operations(call)]))
    is_write = CHANGE.search(words) or REPORT.search(words) or NOT_A_QUERY.search(call.body)
    return "writes" if is_write else "may read"


def _operations(call: JsonResponse) -> list[str]:
    sent = [(keys[-1], value) for keys, value in leaves_of(decoded(call.body)) if keys]
    named = [*sent, *parse_qsl(call.body), *parse_qsl(urlsplit(call.url).query)]
    return [str(value) for name, value in named if str(name).lower() in OPERATION_NAMES]
