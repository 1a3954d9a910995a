"""The URL patterns that a selector set was learnt on."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from yosoi_browser.contract.spec import digest
from yosoi_browser.net.urls import canonical_url, url_pattern
from yosoi_browser.selectors.selector_set import SelectorSet

ANY = "{id}"
MAX_ROUTES = 8


def page_digest(url: str) -> str:
    return digest(canonical_url(url))[:8]


def route_of(url: str, values: Iterable[object] = ()) -> str:
    """The URL's pattern, with any segment that echoes one of the page's `values` as an id.

    That finds slugs from a single page, and keeps extracted values out of the cache.
    """
    if not url.startswith("http"):
        return f"/{ANY}"
    texts = [text for value in values if (text := _letters(str(value)[:200]))]
    segments = _segments(url_pattern(url))
    for index, segment in enumerate(segments):
        word = _letters(re.sub(r"\.\w{2,5}$", "", unquote(segment)))
        last = index == len(segments) - 1
        echoes = any(word == text or (last and len(word) > 2 and word in text) for text in texts)
        if echoes or (last and index and re.search(r"\w[-_]\w", segment)):
            segments[index] = ANY
    return "/" + "/".join(segments)


def is_familiar(selector_set: SelectorSet, url: str) -> bool:
    """Whether a page at `url` that the set fails on has been redesigned, as far as URLs tell."""
    if not selector_set.routes or selector_set.learnt_on == page_digest(url):
        return True
    return url.startswith("http") and any(_covers(r, url_pattern(url)) for r in selector_set.routes)


def with_route(routes: tuple[str, ...], route: str) -> tuple[str, ...]:
    """Two routes that differ in one segment, other than the first, become one."""
    if any(_covers(known, route) for known in routes):
        return routes
    new = _segments(route)
    for known in routes:
        old = _segments(known)
        if len(old) == len(new) > 1 and old[0] == new[0]:
            differing = [i for i in range(len(old)) if old[i] not in (new[i], ANY)]
            if len(differing) == 1:
                old[differing[0]] = ANY
                return tuple(sorted({*routes, "/" + "/".join(old)} - {known}))
    return tuple(sorted({*routes, route})) if len(routes) < MAX_ROUTES else routes


def _covers(route: str, pattern: str) -> bool:
    known, asked = _segments(route), _segments(pattern)
    if set(known) <= {ANY, "#"}:
        return known == asked  # `/{id}` must not claim `/about`
    return len(known) == len(asked) and all(
        ours in (theirs, ANY) for ours, theirs in zip(known, asked, strict=True)
    )


def _segments(route: str) -> list[str]:
    return [segment for segment in route.split("/") if segment]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
