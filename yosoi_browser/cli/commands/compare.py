"""`compare`: why pages are, or are not, the same shape and the same template."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, echo

from yosoi_browser.cli.options import BrowserFlags, Replay, StateDir, UrlFile, config_from
from yosoi_browser.errors import InputError


def _threshold(layer: str, default: float) -> Any:
    text = f"The least weighted score of the {layer} layer.  [default: {default}]"
    return Option(metavar="0..1", min=0, max=1, help=text)


@dataclass(frozen=True)
class ThresholdFlags:
    skeleton_threshold: Annotated[float | None, _threshold("skeleton", 0.4)] = None
    semantic_threshold: Annotated[float | None, _threshold("semantic", 0.5)] = None
    identity_threshold: Annotated[float | None, _threshold("identity", 0.4)] = None
    ax_threshold: Annotated[float | None, _threshold("accessibility", 0.5)] = None
    network_threshold: Annotated[float | None, _threshold("network", 0.5)] = None
    endpoint_threshold: Annotated[float | None, _threshold("endpoint", 0.5)] = None


def command(
    thresholds: ThresholdFlags,
    browser: BrowserFlags,
    pages: Annotated[
        list[str] | None,
        Argument(metavar="PAGE PAGE...", help="URLs, saved .html files or saved captures."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the evidence as JSON.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a report as one HTML file.")
    ] = None,
    expect: Annotated[
        Literal["same", "different"] | None,
        Option(help="Exit with 1 unless it is so. Same means the same shape and template."),
    ] = None,
    urls: UrlFile = None,
    state_dir: StateDir = None,
    replay: Replay = None,
) -> None:
    """Compare pages layer by layer; with more than two, group them."""
    import json

    import anyio

    from yosoi_browser.api.pages import load_pages, page_sources
    from yosoi_browser.cli.output import comparison as comparing
    from yosoi_browser.fingerprint.comparison import Comparison
    from yosoi_browser.page_capture import PageCapture
    from yosoi_browser.pipeline.pipeline import Pipeline
    from yosoi_browser.report.exports import check_writable

    sources = page_sources(pages or [], urls)
    if len(sources) < 2:
        raise InputError("one page cannot be compared; give at least two")
    if report:
        check_writable(report)
        if report.resolve() in [each.resolve() for each in sources if isinstance(each, Path)]:
            raise InputError(f"the report would replace the page {report}; choose another name")

    async def load() -> list[PageCapture]:
        async with Pipeline(config_from(browser, state_dir=state_dir, replay=replay)) as pipeline:
            return await load_pages(sources, pipeline, screenshot=report is not None)

    captures = anyio.run(load)
    comparison = Comparison.of(captures, asdict(thresholds))
    if as_json:
        echo(json.dumps(comparison.to_json(), indent=2))
    else:
        comparing.show(comparison)
    if report:
        comparing.write_comparison_report(comparison, captures, report)
    are_whole = comparing.warn_of_failed_pages(captures)
    is_expected = expect is None or comparing.check_expectation(comparison, expect)
    if not (are_whole and is_expected):
        raise Exit(1)
