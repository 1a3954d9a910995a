"""The parsed page that fingerprints and selectors share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast
from urllib.parse import urljoin

from lxml import etree

Element: TypeAlias = etree._Element
T = TypeVar("T")


class Document:
    """One parse of a page. Treat `root` as read-only: many readers share it."""

    def __init__(self, html: str, url: str = "") -> None:
        self.html = html
        self.url = url
        parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
        )
        root = etree.fromstring(html.encode("utf-8", "replace") or b"<html>", parser)
        self.root: Element = etree.Element("html") if root is None else root
        self._derived: dict[object, Any] = {}

    def derived(self, build: Callable[["Document"], T]) -> T:
        """`build(self)`, computed once for this document."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    @cached_property
    def language(self) -> str:
        """The declared language tag, such as `en-GB`, or the empty string."""
        return (self.root.get("lang") or "").strip().replace("_", "-")

    def absolute(self, link: str, element: Element | None = None) -> str:
        """`link` resolved against the base in force at `element`."""
        base = self.root.find("head/base[@href]")
        return urljoin(urljoin(self.url, "" if base is None else base.get("href", "")), link.strip())
