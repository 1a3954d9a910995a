"""A coarse guess at a URL's template, good before anything is known about the site."""

from urllib.parse import parse_qsl, urlsplit

from yosoi_browser.net.urls import origin_of, url_pattern


def route_of(url: str) -> str:
    segments = [segment for segment in url_pattern(url).split("/") if segment not in ("", "#")]
    names = sorted({name for name, _ in parse_qsl(urlsplit(url).query)})
    return f"{origin_of(url)} {segments[0] if len(segments) > 1 else ''} {len(segments)} {names}"
