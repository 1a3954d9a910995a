"""The URL patterns that a selector set was learnt on."""

from yosoi_browser.contract.spec import digest
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.selectors.selector_set import SelectorSet

MAX_ROUTES = 8


def page_digest(url: str) -> str:
    return digest(canonical_url(url))[:8]


def is_familiar(selector_set: SelectorSet, url: str) -> bool:
    """Whether a page at `url` that the set fails on has been redesigned, as far as URLs tell."""
    if not selector_set.routes or selector_set.learnt_on == page_digest(url):
        return True
    route = Route.of(url)
    return url.startswith("http") and any(Route.parse(p).covers(route) for p in selector_set.routes)


def with_route(patterns: tuple[str, ...], pattern: str) -> tuple[str, ...]:
    """`patterns` with one more, which widens a known one where it can."""
    known, new = [*map(Route.parse, patterns)], Route.parse(pattern)
    if any(route.covers(new) for route in known):
        return patterns
    for old, route in zip(patterns, known, strict=True):
        if joined := route.joined(new):
            return tuple(sorted({*patterns, joined.pattern} - {old}))
    return tuple(sorted({*patterns, pattern})) if len(patterns) < MAX_ROUTES else patterns
