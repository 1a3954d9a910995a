"""The parsed page that fingerprints and selectors share."""

import copy
import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.urls import join_url, with_query_in
from yosoi_browser.page.elements.appearance import SEEN, Marks, put_marks, without_marks
from yosoi_browser.page.limits import MAX_CHARACTERS, MAX_ELEMENTS
from yosoi_browser.page.markup import Element, ends_too_deep, parse_markup

__all__ = ["Document", "Element"]

T = TypeVar("T")

# A frame's content is inside its element, under a wrapper whose `base` resolves its links.
FRAME_TAG = "frame-document"
SITE = re.compile(r"https?://[^/?#]+")
ROOTED_LINK = re.compile(r"(?:/|https?://)\w")
FOLDER = re.compile(r"https?://[^?#]+/")
RELATIVE_LINK = re.compile(r"[\w.][^:]*$")


class Document:
    """One parse of a page. Treat `root` as read-only: many readers share it."""

    def __init__(
        self,
        html: str,
        url: str = "",
        content_type: str | None = None,
        appearance: Marks | None = None,
        responses: tuple[JsonResponse, ...] = (),
    ) -> None:
        self.url, self.responses = url, responses
        self._content_type = content_type
        self.root: Element = parse_markup(html)
        self.html = without_marks(html) if self.has_appearance else html
        if appearance:
            put_marks(self.root, appearance)
        self._derived: dict[object, Any] = {}

    @property
    def has_appearance(self) -> bool:
        return self.root.get(SEEN) is not None

    def copy(self) -> "Document":
        """With a tree of its own, which may be changed before anything is derived from it."""
        twin = copy.copy(self)
        twin.root, twin._derived = copy.deepcopy(self.root), {}
        return twin

    def derived(self, build: Callable[["Document"], T]) -> T:
        """`build(self)`, computed once for this document."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    @cached_property
    def language(self) -> str:
        """The declared language tag, such as `en-GB`, or the empty string."""
        return (self.root.get("lang") or "").strip().replace("_", "-")

    @cached_property
    def is_too_large(self) -> bool:
        """Whether the page is past one of the limits, so that its end may be missing."""
        if ends_too_deep(self.root) or len(self.html) > MAX_CHARACTERS:
            return True
        return (
            len(self.html) > MAX_ELEMENTS
            and self.root.xpath(f"count(//*) > {MAX_ELEMENTS}") is True
        )

    def absolute(self, link: str, element: Element | None = None) -> str:
        """`link` resolved against the base in force at `element`. A malformed one stays as is."""
        if not link.isascii():
            link = with_query_in(self._encoding, link)
        frame = None if element is None else next(element.iterancestors(FRAME_TAG), None)
        return _join(self._base if frame is None else frame.get("base") or self._base, link)

    @cached_property
    def _encoding(self) -> str:
        """The one that the page was sent in, as far as it says."""
        declared = http_content_type_encoding(self._content_type)
        declared = declared or html_body_declared_encoding(self.html)
        return "utf-8" if not declared or declared.startswith("utf") else declared

    @cached_property
    def _base(self) -> str:
        for base in self.root.iter("base"):
            if base.get("href") and next(base.iterancestors(FRAME_TAG), None) is None:
                return _join(self.url, base.get("href", ""))
        return self.url


def _join(base: str, link: str) -> str:
    link = link.strip()
    # A site's pages share most of their links, and these depend on only the start of its URL.
    if ROOTED_LINK.match(link) and (site := SITE.match(base)):
        base = site[0]
    elif RELATIVE_LINK.match(link) and (folder := FOLDER.match(base)):
        base = folder[0]
    return _resolved(base, link)


_resolved = lru_cache(maxsize=4096)(join_url)
