"""`compare`: why pages are, or are not, the same shape and the same template."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, echo

from yosoi_browser.cli.gate_options import Ignore, SignedInPictures, Strict
from yosoi_browser.cli.options import (
    BrowserFlags,
    Replay,
    StateDir,
    UrlFile,
    config_from,
    with_listed,
)
from yosoi_browser.cli.output.terminal import say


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
    signed_in_pictures: SignedInPictures = False,
    expect: Annotated[
        Literal["same", "different"] | None,
        Option(help="Exit with 1 unless it is so. Same means the same shape and template."),
    ] = None,
    strict: Strict = False,
    ignore: Ignore = None,
    urls: UrlFile = None,
    state_dir: StateDir = None,
    replay: Replay = None,
) -> None:
    """Compare pages layer by layer; with more than two, group them."""
    import json

    import anyio

    from yosoi_browser.api.compare import compare
    from yosoi_browser.cli.output.comparison import check_expectation, show, show_changes

    given = with_listed(pages, urls)
    config = config_from(browser, state_dir=state_dir, replay=replay)
    result = anyio.run(
        lambda: compare(
            given,
            config=config,
            report=report,
            signed_in_pictures=signed_in_pictures,
            strict=strict,
            ignore=ignore or (),
            **asdict(thresholds),
        )
    )
    if as_json:
        echo(json.dumps(result.to_json(), indent=2))
    else:
        show(result.comparison, with_layers=not strict)
        if strict or result.same_template:
            show_changes(result)
    if report:
        say(f"report written to {report}")
    is_expected = expect is None or check_expectation(result, expect)
    if not (result.ok and is_expected):
        raise Exit(1)
