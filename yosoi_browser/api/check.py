"""`check`: compare a recorded session with its replay, or with today's site."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yosoi_browser.api.blocking import blocking
from yosoi_browser.api.inputs.arguments import as_texts, config_from
from yosoi_browser.pipeline.config import Config
from yosoi_browser.regression import reports
from yosoi_browser.regression.check import SessionCheck
from yosoi_browser.regression.comparison import PageReport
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
        return "\n".join(line for page in self.pages for line in reports.page_lines(page))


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
    **options: Any,
) -> CheckResult:
    """Replay `session` offline, or with `live` load today's site, and say what differs.

    `update` accepts the changes. With `strict`, a page fails if it has lost a control, a landmark,
    a security header or a call that no pattern of `ignore` names. `base_url` loads the pages from
    that site, and implies `live`. Further keywords are fields of `BrowserOptions`.
    """
    folder = Path(session).expanduser()
    own = ("live", "update", "scrub", "strict", "ignore", "base_url")
    async with SessionCheck(
        folder,
        config_from(config, options, own).browser,
        live=live,
        update=update,
        secret_patterns=as_texts(scrub),
        strict=strict,
        ignore=as_texts(ignore),
        base_url=base_url,
    ) as checking:
        return CheckResult(folder, checking.live, await checking.pages())


check_sync = blocking(check)
