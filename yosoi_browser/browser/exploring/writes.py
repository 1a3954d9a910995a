"""Which requests could change something on a site. No I/O."""

import json
import re
from collections.abc import Set
from urllib.parse import parse_qsl, urlsplit

from yosoi_browser.browser.exploring.words import CHANGE
from yosoi_browser.net.request import Request
from yosoi_browser.page.unsafe_links import ACTION_PARAMETERS, is_unsafe_url
from yosoi_browser.redaction.secrets import name_words

FILES = ("script", "stylesheet", "font")
GRAPHQL_READ = re.compile(r"\s*(?:query\b|\{|fragment\b)(?!.*\bmutation\b)", re.DOTALL)


def could_write(request: Request, known_reads: Set[str] | None = None) -> bool:
    """Some sites change things on a GET, and then its URL mostly has the verb.

    Where mostly is not enough, `known_reads` has the only URLs that are trusted.
    """
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        return not (request.method == "POST" and _is_graphql_query(request.body))
    if request.kind in FILES:
        return False
    if known_reads is not None:
        return request.url not in known_reads
    parts = urlsplit(request.url)
    verbs = [value for name, value in parse_qsl(parts.query) if name.lower() in ACTION_PARAMETERS]
    names = map(name_words, [*parts.path.split("/"), *verbs])
    return is_unsafe_url(request.url) or any(map(CHANGE.match, names))


def _is_graphql_query(body: bytes) -> bool:
    try:
        return bool(GRAPHQL_READ.match(json.loads(body)["query"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
