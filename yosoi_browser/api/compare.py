"""`compare`: why pages are, or are not, the same shape and the same template."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from yosoi_browser.api.arguments import config_from
from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.pages import Page, load_pages, page_sources
from yosoi_browser.errors import InputError
from yosoi_browser.fingerprint import LAYERS, PageSimilarity, Template
from yosoi_browser.fingerprint.comparison import Comparison
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.report.builder import HEAT_MAP_SIDE, HeatMap, ReportBuilder
from yosoi_browser.report.exports import check_writable
from yosoi_browser.report.rendering import write_report

logger = get_logger(__name__)
THRESHOLDS = tuple(f"{layer.name}_threshold" for layer in LAYERS)


@dataclass(frozen=True)
class CompareResult:
    """Pages are named by their position."""

    pages: Sequence[PageCapture]
    comparison: Comparison = field(repr=False)

    @property
    def ok(self) -> bool:
        """Whether each is the page that was asked for. Two error pages match, and prove nothing."""
        return all(page.ok for page in self.pages)

    @property
    def same_shape(self) -> bool:
        """Of every pair."""
        return all(self.similarity(*pair).same_shape for pair in self._pairs())

    @property
    def same_template(self) -> bool:
        return all(self.comparison.same_template(*pair) for pair in self._pairs())

    @property
    def templates(self) -> Sequence[Template]:
        return self.comparison.templates

    def similarity(self, first: int = 0, second: int = 1) -> PageSimilarity:
        return self.comparison.similarity(first, second)

    def first_difference(self) -> tuple[int, int] | None:
        """The first pair that does not have one shape and one template."""
        differing = (
            pair
            for pair in self._pairs()
            if not (self.similarity(*pair).same_shape and self.comparison.same_template(*pair))
        )
        return next(differing, None)

    def to_json(self) -> dict[str, Any]:
        return self.comparison.to_json()

    def _pairs(self) -> Iterable[tuple[int, int]]:
        return combinations(range(len(self.pages)), 2)


async def compare(
    *pages: Page | Iterable[Page],
    config: Config | None = None,
    report: Path | str | None = None,
    **options: Any,
) -> CompareResult:
    """Compare two or more URLs, saved files or captures. `report` names an HTML file to write.

    Further keywords are thresholds such as `skeleton_threshold`, or fields of `Config` or of
    `BrowserOptions`.
    """
    config = config_from(config, options, (*THRESHOLDS, "report"))
    sources = [source for given in pages for source in page_sources(given)]
    if len(sources) < 2:
        raise InputError("one page cannot be compared; give at least two")
    report = Path(report) if report else None
    if report:
        check_writable(report)
        if report.resolve() in [each.resolve() for each in sources if isinstance(each, Path)]:
            raise InputError(f"the report would replace the page {report}; choose another name")
    async with Pipeline(config) as pipeline:
        captures = await load_pages(sources, pipeline, screenshot=bool(report))
    comparison = Comparison.of(captures, {name: options.get(name) for name in THRESHOLDS})
    for page in captures:
        if not page.ok:
            found = f"{page.outcome}, status {page.status}"
            logger.error(
                "%s gave another page (%s), and that is what was compared", page.url, found
            )
        elif page.partial or page.truncated:
            logger.warning("%s may not be whole (%s)", page.url, page.stop_reason)
    if report:
        _write_report(comparison, captures, report)
    return CompareResult(captures, comparison)


compare_sync = blocking(compare)


def _write_report(comparison: Comparison, pages: Sequence[PageCapture], path: Path) -> None:
    report = ReportBuilder(f"{len(pages)} pages compared", comparison.templates)
    labels, fingerprints = comparison.urls[:HEAT_MAP_SIDE], comparison.fingerprints[:HEAT_MAP_SIDE]
    report.heat_map = HeatMap("pages", labels, fingerprints, comparison.thresholds)
    for page, template in zip(pages, comparison.template_of, strict=True):
        report.add_page(page.url, template.id, failure=None if page.ok else page.outcome)
        if page.screenshot:
            report.add_thumbnail(page.url, page.screenshot, template.id)
    write_report(report, path)
