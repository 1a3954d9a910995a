"""From a capture to the little that the crawl keeps of it. All of it is work for a thread."""

import dataclasses
import hashlib
import re
from collections.abc import Sequence
from urllib.parse import unquote

from lxml import etree

from yosoi_browser.capture import PageCapture
from yosoi_browser.crawl.jobs import FetchedPage, PageJob, Screen
from yosoi_browser.crawl.next_buttons import has_next_button
from yosoi_browser.crawl.unsafe_links import canonical_links, links_marked_unsafe
from yosoi_browser.page.dom import Document
from yosoi_browser.page.headers import header_value
from yosoi_browser.page.links import links_of

OWN_TEXT = etree.XPath(
    "//text()[not(ancestor::a or parent::script or parent::style)]", smart_strings=False
)
WORD = re.compile(r"[^\W\d_]+|\d+")
DATE_WORD = re.compile(r"\d+|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*|\w{3,6}day")
SCRIPT_DATA = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\d\s,]+""")
CODE_TYPES = ("", "module", "text/javascript", "application/javascript")


def read_page(job: PageJob, captures: Sequence[PageCapture], *, keep: bool) -> FetchedPage:
    """`captures` are the page as loaded, and then after each click on its "next" button."""
    first = captures[0]
    page = FetchedPage(
        url=first.url,
        outcome=first.outcome,
        reason=f"the server answered {first.status}" if first.outcome == "http_error" else None,
        status=None if first.tier == "in_app" else first.status,
        tier=first.tier,
        final_url=first.final_url,
        landed_at=first.unscrubbed_url or first.final_url,
        retry_after=header_value(first.headers or (), "retry-after"),
        stop_reason=first.stop_reason,
        partial=any(capture.partial for capture in captures),
        truncated=first.truncated,
        endpoints=first.endpoints,
    )
    if not first.ok:
        return dataclasses.replace(page, screens=(Screen(capture=first),) if keep else ())
    screens = [_screen(job, capture, keep and capture is first) for capture in captures]
    has_next = bool(job.next_clicks) and captures[-1].document.derived(has_next_button)
    extraction = None
    if job.selectors and first.tier != "browser":
        extraction = screens[0].extraction or job.selectors.verify(first)
    return dataclasses.replace(
        page,
        extraction=extraction,
        fingerprint=first.fingerprint,
        links=tuple(canonical_links([link for capture in captures for link in _links(capture)])),
        unsafe_links=frozenset().union(*(links_marked_unsafe(c.document) for c in captures)),
        screens=tuple(screens),
        has_next=has_next,
        ran_out_of_clicks=has_next and len(captures) > job.next_clicks,
        content=first.document.derived(content_of),
        own_content=_own_content(first.document, job.url) if job.is_suspect else "",
        traits=(_scripts_of(first.document),) if first.tier == "http" else (),
    )


def content_of(document: Document) -> str:
    return _digest(etree.tostring(document.root, method="text", encoding="unicode"))


def _links(capture: PageCapture) -> Sequence[str]:
    return capture.unscrubbed_links or links_of(capture.document, with_anchors=False)


def _screen(job: PageJob, capture: PageCapture, keep: bool) -> Screen:
    extraction = job.selectors.extract(capture) if job.selectors else None
    undecided = job.selectors is not None and extraction is None
    return Screen(extraction, capture if keep or undecided else None)


def _own_content(document: Document, url: str) -> str:
    said = set(WORD.findall(unquote(url).lower()))
    words = WORD.findall(" ".join(OWN_TEXT(document.root)).lower())
    if re.search(r"(?<!\d)(?:19|2\d)\d\d[-/&]|calendar", url.partition("://")[2].partition("/")[2]):
        words = [word for word in words if not DATE_WORD.fullmatch(word)]
    # Numbers are compared as numbers, since `?page=7` is often shown as "8" or "07".
    near = {int(word) + step for word in said if _is_number(word) for step in (-1, 0, 1)}
    own = (w for w in words if w not in said and not (_is_number(w) and int(w) in near))
    return _digest(" ".join(own))


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 20


def _scripts_of(document: Document) -> str:
    """Names the code that a browser would run, since other code may do other things to a page."""
    scripts = {
        document.absolute(source).partition("?")[0]
        if (source := script.get("src"))
        else SCRIPT_DATA.sub("", (script.text or "")[:2000])[:200]
        for script in document.root.iter("script")
        if script.get("type", "").lower() in CODE_TYPES
    }
    return _digest(" ".join(sorted(scripts)))


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()[:16]
