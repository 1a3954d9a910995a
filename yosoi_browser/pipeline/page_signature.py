"""The little of a page by which a run tells whether it is the one that was asked for."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from yosoi_browser.contract.spec import digest
from yosoi_browser.net.failed_calls import FailedCall
from yosoi_browser.net.routes import ID, Route, looks_like_id, route_segments
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.outcome import HOME_SEGMENT
from yosoi_browser.page.stand_ins.outline import outline_of
from yosoi_browser.page_capture import PageCapture

TYPED_INPUTS = ("text", "number", "email", "tel", "url", "date", "datetime-local")


@dataclass(frozen=True)
class PageSignature:
    url: str
    route: str | None
    """What the URL shares with those of its kind. None if it names no item."""
    item: str
    """What it does not share with them."""
    went_home: bool
    marks: frozenset[str]
    headline_place: str
    """The tags and classes around its headline."""
    length: int
    brief_text: str | None
    """Names what the page says, if that is no more than a notice does."""
    failed_calls: tuple[FailedCall, ...]

    @classmethod
    def of(cls, page: PageCapture) -> "PageSignature":
        outline = page.source.derived(outline_of)
        route, item = _route_and_item(page.url)
        said = None
        if outline.is_brief:
            # A notice may quote the address that it stands in for.
            text = " ".join([outline.text, *outline.links, *_filled_in(page.source)])
            path = urlsplit(page.url).path
            said = digest(text.replace(path, "/").replace(unquote(path), "/") if path else text)
        asked, reached = route_segments(page.url), route_segments(page.final_url)
        went_home = page.final_url != page.url and item not in page.final_url.split("/", 3)[-1]
        # A site may live in a folder, whose name its home page shares with every other.
        below = reached[1:] if asked[:1] == reached[:1] else reached
        went_home = went_home and all(map(HOME_SEGMENT.fullmatch, below))
        marks = frozenset(outline.marks)
        place = _place_of(outline.heading)
        return cls(
            page.url,
            route,
            item,
            went_home,
            marks,
            place,
            len(outline.text),
            said,
            page.failed_calls,
        )


def _place_of(heading: Element | None) -> str:
    line = () if heading is None else (heading, *heading.iterancestors())
    inside = (element for element in line if element.tag not in ("body", "html"))
    return " ".join(f"{element.tag!s}.{element.get('class', '')}" for element in inside)


def _filled_in(document: Document) -> list[str]:
    """The forms of two records differ only in their values. A notice has a search box at most."""
    inputs = (it for it in document.root.iter("input") if it.get("type", "text") in TYPED_INPUTS)
    values = [value for it in inputs if (value := it.get("value"))]
    return values if len(values) > 2 else []


def _route_and_item(url: str) -> tuple[str | None, str]:
    if not url.startswith("http"):
        return None, ""
    spelt, opened = route_segments(url), list(Route.of(url).with_slug_open.segments)
    for name, value in parse_qsl(urlsplit(url).query):
        spelt += [name, value]
        opened += [name, ID if looks_like_id(value) else value]
    ids = [word for word, shown in zip(spelt, opened, strict=True) if shown == ID]
    return ("/".join([domain_of(url), *opened]) if ids else None), "/".join(ids)
