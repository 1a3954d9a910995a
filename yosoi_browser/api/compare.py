"""`compare`: why pages are, or are not, the same shape and the same template."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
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
from yosoi_browser.regression.changes import LOAD, Change, inventory_changes
from yosoi_browser.regression.pictures import Photographer, Picture
from yosoi_browser.report.builder import HEAT_MAP_SIDE, HeatMap, ReportBuilder
from yosoi_browser.report.exports import check_writable
from yosoi_browser.report.gate_report import GatePage, GateReport, pages_to_draw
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
        nothing. With `strict`, also that none has lost anything or is in worse health."""
        changes = (self.changes(position) for position in range(len(self.pages)))
        return not any(change.failed for of_a_page in changes for change in of_a_page)

    def faults(self, position: int = 1) -> list[str]:
        """How its health is worse than the first page's, such as a new error or a failed call."""
        return self.ignored.others(self._inventories[0].faults_in(self._inventories[position]))

    def lost(self, position: int = 1) -> list[str]:
        """The controls, landmarks, security headers and calls of the first page that it lacks."""
        return self.ignored.others(self._inventories[0].lost_in(self._inventories[position]))

    def gained(self, position: int = 1) -> list[str]:
        return self.ignored.others(self._inventories[position].lost_in(self._inventories[0]))

    def changes(self, position: int) -> list[Change]:
        """All of those three, each with its `message` and whether it has `failed` the page."""
        page = self.pages[position]
        if not page.ok:
            message = f"it is another page: {page.outcome}, status {page.status}"
            return [Change(LOAD, "load", True, message)]
        phrases = self.faults(position), self.lost(position), self.gained(position)
        return inventory_changes(*phrases, strict=self.strict)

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
        def phrases(at: int) -> dict[str, list[str]]:
            return {"faults": self.faults(at), "lost": self.lost(at), "gained": self.gained(at)}

        if len(self.pages) == 2:
            return self.comparison.to_json() | phrases(1)
        others = enumerate(self.comparison.urls[1:], 1)
        changes = [{"url": url, **phrases(position)} for position, url in others]
        return self.comparison.to_json() | {"changes": changes}

    def _pairs(self) -> Iterable[tuple[int, int]]:
        return combinations(range(len(self.pages)), 2)


async def compare(
    *pages: Page | Iterable[Page],
    config: Config | None = None,
    report: Path | str | None = None,
    strict: bool = False,
    ignore: str | Iterable[str] = (),
    signed_in_pictures: bool = False,
    **options: Any,
) -> CompareResult:
    """Compare two or more URLs, saved files or captures. `report` names an HTML file to write.

    With `strict`, the result is not `ok` if a page has `faults` that the first has not, or has
    `lost` something, unless a pattern of `ignore` names that. The report pictures pages of an
    account only with `signed_in_pictures`.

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
    if strict or report:  # a picture that is not loaded cannot be seen to fail
        config = replace(config, browser=replace(config.browser, images=True))
    async with Pipeline(config) as pipeline:
        photographer = Photographer(pipeline.redactor, in_accounts=signed_in_pictures)
        captures = await load_pages(sources, pipeline, then=photographer.take if report else None)
    comparison = Comparison.of(captures, {name: options.get(name) for name in THRESHOLDS})
    for page in captures:
        if not page.ok:
            found = f"{page.outcome}, status {page.status}"
            logger.error(
                "%s gave another page (%s), and that is what was compared", page.url, found
            )
        elif page.partial or page.truncated:
            logger.warning("%s may not be whole (%s)", page.url, page.stop_reason)
    result = CompareResult(captures, comparison, strict, ignored)
    if report:
        _write_report(result, [photographer.pictures.get(it.url) for it in captures], report)
    return result


compare_sync = blocking(compare)


def _write_report(result: CompareResult, pictures: Sequence[Picture | None], path: Path) -> None:
    comparison, title = result.comparison, f"{len(result.pages)} pages compared"
    report = ReportBuilder(title, comparison.templates)
    labels, fingerprints = comparison.urls[:HEAT_MAP_SIDE], comparison.fingerprints[:HEAT_MAP_SIDE]
    report.heat_map = HeatMap("pages", labels, fingerprints, comparison.thresholds)
    for page, template, picture in zip(result.pages, comparison.template_of, pictures, strict=True):
        report.add_page(page.url, template.id, failure=None if page.ok else page.outcome)
        if picture:
            report.add_thumbnail(page.url, picture.jpeg, template.id)
    is_a_gate = result.strict or result.same_template
    write_report(report, path, _gate_report(result, pictures, title) if is_a_gate else None)


def _gate_report(
    result: CompareResult, pictures: Sequence[Picture | None], title: str
) -> GateReport:
    pages = []
    for position, url in enumerate(result.comparison.urls):
        changes = result.changes(position)
        state = "FAILED" if any(it.failed for it in changes) else "changed" if changes else "ok"
        pages.append(GatePage(url, state, changes))
    for position in filter(None, pages_to_draw(pages) or [1]):
        pages[position].before, pages[position].after = pictures[0], pictures[position]
    summary = f"Each page is held to the first, {pages[0].url}"
    return GateReport(title, result.ok, summary, ("The first page", "This page"), pages)
