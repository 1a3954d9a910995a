"""The requests of one page: which are its own, what to call them, and which have failed."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from urllib.parse import parse_qsl, unquote, urlsplit

from playwright.async_api import Error, Page, Request

from yosoi_browser.browser.words import BACKGROUND_URL
from yosoi_browser.net.background_calls import is_background_call, is_data_of_another_page
from yosoi_browser.net.routes import (
    API_PREFIX,
    BUILD_FOLDER,
    ID,
    looks_like_id,
    looks_like_token,
    route_segments,
)
from yosoi_browser.net.sites import is_same_site
from yosoi_browser.page.health.page_health import FailedRequest

CALLS = ("xhr", "fetch", "eventsource")
KIND_NAMES = dict.fromkeys(CALLS, "call") | {
    "script": "script",
    "stylesheet": "stylesheet",
    "image": "picture",
    "font": "font",
    "media": "media",
    "document": "frame",
}
# The page changed its mind, or we refused.
CALLED_OFF = re.compile(r"ERR_ABORTED|ERR_BLOCKED_BY_CLIENT")
# One address may serve many calls, which a word of the query or of the body tells apart.
PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:[._A-Z][a-z]+)*")
OPERATION = re.compile(r'"(?:operationName|method)":\s*"([\w./]{1,60})"|\bquery (\w{1,60})')


class PageRequests:
    def __init__(self, page: Page, url: str, requests: Iterable[Request]) -> None:
        self._page, self._url, self._requests = page, url, list(requests)

    def is_own(self, url: str) -> bool:
        """Whether it is of the page's site, or of a host that serves the page's style sheets."""
        return self._is_of_the_site(url) or urlsplit(url).netloc in self._asset_hosts

    def name_of(self, url: str, body: str = "") -> str:
        """A call's route, and what it asks for there: `/graphql Products`, `/api?view=cart`."""
        pairs = sorted(parse_qsl(urlsplit(url).query))
        words = [f"{name}={value}" for name, value in pairs if PLAIN_WORD.fullmatch(value)]
        name = self._route_of(url) + ("?" + "&".join(words) if words else "")
        operation = OPERATION.search(body)
        return f"{name} {operation[1] or operation[2]}" if operation else name

    def failures(
        self, refused: Iterable[tuple[str, str]], *, is_settled: bool
    ) -> Iterator[FailedRequest]:
        """Those of which no repeat got through. Of a third party's, only calls and the pictures
        that a reader misses are given."""
        problems = {}
        for request in self._requests:
            key = request.resource_type, request.url, request.post_data_buffer
            problems[key] = request, _problem_of(request)
        unexplained = dict.fromkeys((kind, url) for kind, url in refused if url.startswith("http"))
        for (kind, url, _), (request, problem) in problems.items():
            is_missed = kind == "image" and (kind, url) in unexplained
            if problem and self._is_wanted(request):
                unexplained.pop((kind, url), None)
                if kind in CALLS or is_missed or self.is_own(url):
                    response = request.existing_response
                    yield self.failed(kind, url, problem, response.status if response else 0)
            elif not is_settled and _is_an_unanswered_call(request) and self._is_wanted(request):
                unanswered = self.failed(kind, url, "was not answered")
                yield unanswered.model_copy(update={"is_needed": False})
        for kind, url in unexplained:
            if (kind == "image" or self.is_own(url)) and not BACKGROUND_URL.match(url):
                yield self.failed(kind, url, "was refused by the browser")

    def failed(self, kind: str, url: str, problem: str, status: int = 0) -> FailedRequest:
        parts = urlsplit(url)
        host = "" if parts.netloc == urlsplit(self._url).netloc else parts.netloc.rpartition("@")[2]
        return FailedRequest(
            kind=KIND_NAMES[kind],
            address=host + parts.path.partition(";")[0],
            route=self._route_of(url),
            problem=problem,
            status=status,
            is_needed=kind not in CALLS or self.is_own(url),
        )

    def _is_wanted(self, request: Request) -> bool:
        """Whether the page asked for it to show it, and not to report or to look ahead."""
        url = request.url
        if request.resource_type not in KIND_NAMES or "favicon" in urlsplit(url).path:
            return False
        if is_background_call(request.method, url, request.headers, answer=None):
            return False
        return self._is_of_an_own_frame(request) and not is_data_of_another_page(url, self._url)

    def _is_of_the_site(self, url: str) -> bool:
        """Another port is another program, which on a developer's machine may be anyone's."""
        ours, theirs = urlsplit(self._url), urlsplit(url)
        if ours.netloc == theirs.netloc:
            return True
        return ours.port == theirs.port and is_same_site(url, self._url)

    def _is_of_an_own_frame(self, request: Request) -> bool:
        with contextlib.suppress(Error):  # a service worker's request has no frame
            frame = request.frame
            if request.resource_type == "document":
                return frame is not self._page.main_frame
            return frame is self._page.main_frame or self._is_of_the_site(frame.url)
        return False

    @cached_property
    def _asset_hosts(self) -> set[str]:
        sheets = (request for request in self._requests if request.resource_type == "stylesheet")
        return {urlsplit(sheet.url).netloc for sheet in sheets if self._is_of_an_own_frame(sheet)}

    @cached_property
    def _words_of_the_item(self) -> set[str]:
        """The first word of a page's path names its route far more often than its item."""
        segments = route_segments(self._url)
        return {unquote(word) for word in segments[1:] or segments if word != "#"}

    def _route_of(self, url: str) -> str:
        path = BUILD_FOLDER.sub(ID, urlsplit(url).path.partition(";")[0])
        words = [unquote(word) for word in path.split("/") if word]
        # The first plain word names the route, as in `/api/v1/orders`.
        route_at = len(list(takewhile(API_PREFIX.fullmatch, words)))
        for position, word in enumerate(words):
            stem = word.removesuffix(".json")
            may_be_an_item = position > route_at or "-" in stem
            names_the_item = may_be_an_item and stem in self._words_of_the_item
            if names_the_item or looks_like_id(stem) or looks_like_token(word):
                words[position] = ID
        return "/" + "/".join(words)


def _problem_of(request: Request) -> str | None:
    response = request.existing_response
    if response and response.status >= 400:
        return f"answered {response.status}"
    # The browser drops such a sheet, and tells the page that it has loaded.
    is_a_sheet = response and response.status == 200 and request.resource_type == "stylesheet"
    if response and is_a_sheet and "text/html" in response.headers.get("content-type", ""):
        return "answered with an HTML page"
    if request.failure and not CALLED_OFF.search(request.failure):
        return f"failed ({request.failure.removeprefix('net::')})"
    return None


def _is_an_unanswered_call(request: Request) -> bool:
    return request.resource_type in CALLS and not (request.existing_response or request.failure)
