"""Pages compared with each other, wherever each of them was served from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.rebuilds import hashed_in_either, with_classes_renamed
from yosoi_browser.fingerprint.similarity import PageSimilarity
from yosoi_browser.fingerprint.templates.grouping import LocatedPage, assign_templates
from yosoi_browser.fingerprint.templates.page_summaries import host_of, relative_host
from yosoi_browser.fingerprint.templates.template import Template
from yosoi_browser.net.routes import Route


@dataclass(frozen=True)
class _ComparedPage:
    url: str
    final_url: str
    fingerprint: PageFingerprint


@dataclass(frozen=True)
class Comparison:
    """Pages are named by their position."""

    urls: list[str]
    fingerprints: list[PageFingerprint]
    """With each page's own host under one name, so that staging can match production."""
    thresholds: Mapping[str, float | None]
    templates: list[Template]
    template_of: list[Template]

    @classmethod
    def of(
        cls, pages: Sequence[LocatedPage], thresholds: Mapping[str, float | None]
    ) -> "Comparison":
        hashed = _hashed_across_builds(pages)
        seen = [
            _ComparedPage(
                page.url,
                getattr(page, "final_url", page.url),
                with_classes_renamed(page.fingerprint, hashed),
            )
            for page in pages
        ]
        fingerprints = list(map(_without_own_host, seen))
        return cls([page.url for page in pages], fingerprints, thresholds, *assign_templates(seen))

    def similarity(self, first: int, second: int) -> PageSimilarity:
        return self.fingerprints[first].similarity(self.fingerprints[second], **self.thresholds)

    def same_template(self, first: int, second: int) -> bool:
        """Two blank pages share a group, but nothing is known of their templates."""
        is_blank = self.fingerprints[first].degenerate or self.fingerprints[second].degenerate
        return self.template_of[first] is self.template_of[second] and not is_blank

    def to_json(self) -> dict[str, Any]:
        common = {"version": 1, "pages": self.urls}
        if len(self.urls) == 2:
            verdict = {"same_template": self.same_template(0, 1)}
            return {**common, **self.similarity(0, 1).to_json(), **verdict}
        positions = range(len(self.urls))
        matrix = [[self.similarity(row, column) for column in positions] for row in positions]
        return {
            **common,
            "templates": [template.to_json() for template in self.templates],
            "scores": [[cell.score for cell in row] for row in matrix],
            "same_shapes": [[cell.same_shape for cell in row] for row in matrix],
        }


def _hashed_across_builds(pages: Sequence[LocatedPage]) -> dict[str, str]:
    """Pages on one route, or saved files, are taken for builds of one template."""
    first_on: dict[object, PageFingerprint] = {}
    hashed: dict[str, str] = {}
    for page in pages:
        route = None if page.url.startswith("file:") else Route.of_visit(page.url)
        hashed |= hashed_in_either(first_on.setdefault(route, page.fingerprint), page.fingerprint)
    return hashed


def _without_own_host(page: _ComparedPage) -> PageFingerprint:
    own = host_of(page.final_url)
    endpoints = set()
    for feature in page.fingerprint.endpoints:
        host, slash, path = feature.removeprefix("ep:").partition("/")
        endpoints.add(f"ep:{relative_host(host, own)}{slash}{path}")
    return page.fingerprint.model_copy(update={"endpoints": endpoints})
