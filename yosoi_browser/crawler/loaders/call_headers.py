"""The headers with which this browser's pages last made their calls, authorisation included."""

import dataclasses
from collections.abc import Iterable

from yosoi_browser.crawler.recipes.calls import closest_call, text_of_request
from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.routes import siblings_of
from yosoi_browser.net.urls import origin_of

MAX_ROUTES = 200
# The client has its own, or they are about one page or about an answer that the browser had.
NOT_REPEATED = frozenset(
    {"cookie", "host", "content-length", "accept-encoding", "connection", "referer", "origin"}
    | {"if-none-match", "if-modified-since"}
)


class CallHeaders:
    def __init__(self) -> None:
        self._calls: dict[str, list[JsonResponse]] = {}
        """Of each route's latest page, and without their answers."""
        self.pages = 0

    def note(self, page_url: str, calls: Iterable[JsonResponse]) -> None:
        route = siblings_of(page_url)
        answered = [dataclasses.replace(it, text="") for it in calls if it.status == 200]
        if answered:
            self._calls.pop(route, None)
            self._calls = dict([*self._calls.items(), (route, answered)][-MAX_ROUTES:])
            self.pages += 1

    def for_request(self, request: Request, page_url: str) -> HeaderPairs | None:
        """Those of the most similar call to the same origin. None if there has been none."""
        calls = self._calls.get(siblings_of(page_url), ())
        if not (call := closest_call(request.method, text_of_request(request), calls)):
            return None
        headers = [pair for pair in call.sent_headers if pair[0] not in NOT_REPEATED]
        home = origin_of(page_url)
        is_own = home == origin_of(request.url)
        headers.append(("referer", page_url.partition("#")[0] if is_own else f"{home}/"))
        return (*headers, *[("origin", home)] * (not is_own or request.method != "GET"))
