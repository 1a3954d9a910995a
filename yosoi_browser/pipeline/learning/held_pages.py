"""The pages that wait for others of their template, and a few that are kept to check against."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from yosoi_browser.extraction.results import Extraction
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.grouping import assign_templates
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import domain_of
from yosoi_browser.page_capture import PageCapture

Item = TypeVar("Item")

SAMPLE_SIZE = 8
MAX_HELD = 32
MAX_PAGES_WAITED = 60
MAX_KEPT = 48
KEPT_OF_A_TEMPLATE = 12


@dataclass(eq=False)
class HeldPage(Generic[Item]):
    item: Item
    capture: PageCapture
    since: int


@dataclass(eq=False)
class KeptPage:
    """A page whose records have been given out. It is parsed only while it is needed."""

    unparsed: PageCapture
    fingerprint: PageFingerprint
    extraction: Extraction

    @classmethod
    def of(cls, capture: PageCapture, extraction: Extraction) -> "KeptPage":
        return cls(copy.copy(capture), capture.fingerprint, extraction)

    def capture(self) -> PageCapture:
        return self.unparsed.marked(fingerprint=self.fingerprint)


@dataclass(frozen=True)
class TemplatePages(Generic[Item]):
    held: list[HeldPage[Item]]
    kept: list[KeptPage]


class HeldPages(Generic[Item]):
    def __init__(self) -> None:
        self._held: list[HeldPage[Item]] = []
        self.kept: list[KeptPage] = []
        self._pages_seen = 0

    def __len__(self) -> int:
        return len(self._held)

    @property
    def any_item(self) -> Item:
        return self._held[0].item

    def hold(self, item: Item, capture: PageCapture) -> None:
        self._held.append(HeldPage(item, capture, self._pages_seen))

    def count_page(self) -> None:
        """Whether or not it is held: a template with few pages must not wait for ever."""
        self._pages_seen += 1

    @property
    def may_be_due(self) -> bool:
        return len(self._held) >= SAMPLE_SIZE or any(map(self._is_overdue, self._held[:1]))

    def take(self, *, is_last: bool) -> TemplatePages[Item] | None:
        """The held pages of one template, if they are enough or have waited long enough.

        The template with most pages goes first, as it is likeliest to be what the user is after.
        """
        templates = sorted(self._templates(), key=lambda template: -len(template.held))
        is_full = len(self._held) > MAX_HELD
        for template in templates:
            is_enough = len(template.held) >= SAMPLE_SIZE
            if is_last or is_full or is_enough or self._is_overdue(template.held[0]):
                self._held = [held for held in self._held if held not in template.held]
                return template
        return None

    def keep(self, template: TemplatePages[Item], pages: list[KeptPage]) -> None:
        """The first pages of a template stay, and the latest, which had something new to show."""
        both = [*template.kept, *pages]
        half = KEPT_OF_A_TEMPLATE // 2
        others = [kept for kept in self.kept if kept not in both]
        self.kept = [*others, *both[:half], *both[half:][-half:]]
        while len(self.kept) > MAX_KEPT:
            self.kept.remove(min(self.kept, key=lambda kept: bool(kept.extraction.records)))

    def _is_overdue(self, held: HeldPage[Item]) -> bool:
        return self._pages_seen - held.since >= MAX_PAGES_WAITED

    def _templates(self) -> Iterator[TemplatePages[Item]]:
        located = [(held.capture.final_url, held.capture.fingerprint) for held in self._held]
        located += [(kept.unparsed.final_url, kept.fingerprint) for kept in self.kept]
        groups: dict[Any, TemplatePages[Item]] = {}
        templates = assign_templates(located)[1] if self._held else []
        pages: list[HeldPage[Item] | KeptPage] = [*self._held, *self.kept]
        for page, (url, _), template in zip(pages, located, templates, strict=False):
            key = domain_of(url), Route.of(url).action, template.id
            group = groups.setdefault(key, TemplatePages([], []))
            group.held.append(page) if isinstance(page, HeldPage) else group.kept.append(page)
        return (group for group in groups.values() if group.held)
