"""A recording leaves out what its page fetched ahead for other pages and never used."""

from collections.abc import Collection
from dataclasses import replace
from urllib.parse import urlsplit

from yosoi_browser.net.background_calls import is_data_of_another_page, is_declared_prefetch
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request


def is_prefetch(request: Request, page_url: str) -> bool:
    return (
        request.kind == "prefetch"
        or is_declared_prefetch(dict(request.headers))
        or (request.kind != "document" and is_data_of_another_page(request.url, page_url))
    )


def without_prefetches(exchanges: list[Exchange], visited: Collection[str]) -> list[Exchange]:
    """`visited` has the URLs that the tab showed. A page that moved on may have used any."""
    if len({urlsplit(url).path for url in visited}) != 1:
        return exchanges
    url = next(iter(visited))
    kept = [item for item in exchanges if not is_prefetch(item.request, url)]
    was_kept = [not is_prefetch(it.request, url) for it in exchanges if it.is_answered_data]
    for item in kept:
        item.messages = [
            replace(message, after=sum(was_kept[: message.after])) for message in item.messages
        ]
    return kept
