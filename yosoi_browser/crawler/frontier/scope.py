"""Which URLs belong to a crawl."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote, urlsplit

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.errors import InputError
from yosoi_browser.net.sites import registered_domain
from yosoi_browser.net.urls import domain_of

REGEX_SIGNS = re.compile(r"[\\^$(|\[]|\.[*+]")


class Scope:
    def __init__(self, options: CrawlOptions, start_urls: Iterable[str] = ()) -> None:
        self._site_of: Callable[[str], str] = _registered if options.whole_domain else domain_of
        self._include = [_compile(pattern) for pattern in options.include]
        self._exclude = [_compile(pattern) for pattern in options.exclude]
        self._sites = set(map(self._site_of, start_urls))

    def add_site(self, url: str) -> None:
        self._sites.add(self._site_of(url))

    def is_on_site(self, url: str) -> bool:
        return self._site_of(url) in self._sites

    def refusal(self, url: str, *, anywhere: bool = False) -> str | None:
        """Why `url` is outside the crawl, if it is."""
        if not (anywhere or self.is_on_site(url)):
            return "off_site"
        if self._exclude and _matches(self._exclude, url):
            return "excluded"
        if self._include and not _matches(self._include, url):
            return "not_included"
        return None


def matches_any(patterns: Sequence[str], url: str) -> bool:
    return bool(patterns) and _matches([*map(_compile, patterns)], url)


def _compile(pattern: str) -> re.Pattern[str]:
    """Text in which `*` stands for anything, unless it can only be a regular expression."""
    if not REGEX_SIGNS.search(pattern):
        return re.compile(".*".join(map(re.escape, pattern.strip("*").split("*"))))
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InputError(
            f"the URL pattern {pattern!r} does not compile ({error.msg}); escape the sign with \\"
        ) from None


def _matches(patterns: list[re.Pattern[str]], url: str) -> bool:
    path = "/" + url.partition("://")[2].partition("/")[2]  # so that `^/blog` works
    spellings = {url, path, unquote(url), unquote(path)}
    return any(pattern.search(spelling) for pattern in patterns for spelling in spellings)


def _registered(url: str) -> str:
    return registered_domain(urlsplit(url).hostname or "") or domain_of(url)
