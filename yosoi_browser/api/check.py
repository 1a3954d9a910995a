"""`check`: compare a recorded session with its replay, or with today's site."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import as_texts, config_from
from yosoi_browser.pipeline.config import Config
from yosoi_browser.regression import reports
from yosoi_browser.regression.changes import PageReport
from yosoi_browser.regression.check import SessionCheck
from yosoi_browser.report.exports import check_writable
from yosoi_browser.report.gate_report import GatePage, GateReport, pages_to_draw
from yosoi_browser.report.rendering import write_page
from yosoi_browser.store.files import write_atomic


@dataclass(frozen=True)
class CheckResult:
    """What `check` found: a report for each page of the session."""

    session: Path
    live: bool
    pages: list[PageReport]

    @property
    def ok(self) -> bool:
        """Whether no page failed, other than those whose changes were accepted."""
        return reports.passed(self.pages)

    passed = ok

    def to_json(self) -> dict[str, Any]:
        return reports.as_json(self.pages, live=self.live)

    def write_junit(self, path: Path | str) -> None:
        write_atomic(Path(path), reports.as_junit(self.pages, str(self.session)))

    def __str__(self) -> str:
        return "\n".join(reports.check_lines(self.pages))


async def check(
    session: Path | str,
    config: Config | None = None,
    *,
    live: bool = False,
    update: bool = False,
    scrub: str | Iterable[str] = (),
    strict: bool = False,
    ignore: str | Iterable[str] = (),
    base_url: str | None = None,
    report: Path | str | None = None,
    signed_in_pictures: bool = False,
    **options: Any,
) -> CheckResult:
    """Replay `session` offline, or with `live` load today's site, and say what differs.

    `update` accepts the changes. With `strict`, a page fails if its health is worse, or it has lost
    a control, a landmark, a security header or a call, unless a pattern of `ignore` names that.
    `base_url` loads the pages from that site, and implies `live`. `report` names an HTML file to
    write, which pictures pages of an account only with `signed_in_pictures`. Further keywords are
    fields of `BrowserOptions`.
    """
    folder = Path(session).expanduser()
    own = ("live", "update", "scrub", "strict", "ignore", "base_url", "report")
    report = Path(report).expanduser() if report else None
    if report:
        check_writable(report)
    async with SessionCheck(
        folder,
        config_from(config, options, own).browser,
        live=live,
        update=update,
        secret_patterns=as_texts(scrub),
        strict=strict,
        ignore=as_texts(ignore),
        base_url=base_url,
        signed_in_pictures=signed_in_pictures,
    ) as checking:
        result = CheckResult(folder, checking.live, await checking.pages())
        if report:
            write_page("check.html.jinja", report, gate=await _gate_report(result, checking))
        return result


check_sync = blocking(check)


async def _gate_report(result: CheckResult, checking: SessionCheck) -> GateReport:
    pages = [GatePage(page.url, reports.state_of(page), page.changes) for page in result.pages]
    for position in pages_to_draw(pages):
        page = pages[position]
        page.before, page.after = await checking.pictures(result.pages[position].name)
    title = f"{result.session.resolve().name}, {'live' if result.live else 'replayed'}"
    sides = "Recorded", "Now"
    return GateReport(title, result.ok, reports.summary_line(result.pages), sides, pages)
