"""`compare`: why pages are, or are not, the same shape and the same template."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import as_texts, config_from
from yosoi_browser.api.inputs.pages import Page, load_pages, page_sources
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.inventory import Inventory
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
    """How two or more pages compare. Methods take a page's position, counted from 0."""

    pages: Sequence[PageCapture]
    comparison: Comparison = field(repr=False)
    strict: bool = False
    ignored: Ignored = field(default_factory=Ignored, repr=False)

    @property
    def ok(self) -> bool:
        """Whether each is the page that was asked for, since two error pages match and prove
        nothing. With `strict`, also that none has lost anything."""
        has_losses = self.strict and any(map(self.lost, range(1, len(self.pages))))
        return all(page.ok for page in self.pages) and not has_losses

    def lost(self, position: int = 1) -> list[str]:
        """The controls, landmarks, security headers and calls of the first page that it lacks."""
        return self.ignored.others(self._inventories[0].lost_in(self._inventories[position]))

    def gained(self, position: int = 1) -> list[str]:
        return self.ignored.others(self._inventories[position].lost_in(self._inventories[0]))

    @cached_property
    def _inventories(self) -> list[Inventory]:
        return [*map(Inventory.of, self.pages)]

    @property
    def same_shape(self) -> bool:
        """Whether every pair of pages has the same shape."""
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
        changes = [
            {"url": url, "lost": self.lost(position), "gained": self.gained(position)}
            for position, url in enumerate(self.comparison.urls[1:], 1)
        ]
        if len(changes) == 1:
            return self.comparison.to_json() | {"lost": self.lost(), "gained": self.gained()}
        return self.comparison.to_json() | {"changes": changes}

    def _pairs(self) -> Iterable[tuple[int, int]]:
        return combinations(range(len(self.pages)), 2)


async def compare(
    *pages: Page | Iterable[Page],
    config: Config | None = None,
    report: Path | str | None = None,
    strict: bool = False,
    ignore: str | Iterable[str] = (),
    **options: Any,
) -> CompareResult:
    """Compare two or more URLs, saved files or captures. `report` names an HTML file to write.

    With `strict`, the result is not `ok` if a page has `lost` something that the first has and that
    no pattern of `ignore` names.

    Further keywords are thresholds such as `skeleton_threshold`, or fields of `Config` or of
    `BrowserOptions`.
    """
    config = config_from(config, options, (*THRESHOLDS, "report", "strict", "ignore"))
    ignored = Ignored(as_texts(ignore))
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
    return CompareResult(captures, comparison, strict, ignored)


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
