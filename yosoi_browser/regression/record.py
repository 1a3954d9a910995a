"""Records a list of pages, and proves that they replay."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import anyio

from yosoi_browser.errors import CaptureError, InputError
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.pipeline.pipeline import Pipeline, raise_for_missing_example
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.regression.check import PAGES_AT_ONCE, SessionCheck
from yosoi_browser.regression.reports import detail_lines
from yosoi_browser.regression.session_recorder import SessionRecorder
from yosoi_browser.replay import Recorder
from yosoi_browser.replay.files.session import page_key


async def record_pages(
    pipeline: Pipeline,
    urls: Sequence[str],
    folder: Path,
    examples: Mapping[str, Any] | None,
    secret_patterns: Sequence[str],
    tell: Callable[[str], None],
) -> bool:
    """Whether every page was recorded and replays. `examples` are of the first page."""
    session = SessionRecorder(folder, pipeline, secret_patterns)
    recorder, redactor = (
        Recorder(secret_patterns, pipeline.config.browser.headers),
        Redactor(secret_patterns),
    )
    waiting = iter(_distinct(urls, redactor))
    faults: list[str] = []
    records: list[int] = []

    def fault(message: str) -> None:
        faults.append(message)
        tell(f"error: {redactor.text(message)}")

    async def record(url: str, given: Mapping[str, Any] | None = None) -> None:
        tap = recorder.tap()
        page = await pipeline.capture(url, tap=tap)
        extraction = await pipeline.extract(page, given)
        raise_for_missing_example(extraction)
        expected = (await session.add(await tap.recording(), page)).values
        records.append(len(expected.records))
        counted = f" ({records[-1]} record{'s' * (records[-1] != 1)})" if pipeline.contract else ""
        tell(f"recorded {expected.url}{counted}")
        for line in (*extraction.heals, *extraction.doubts(), *extraction.warnings):
            tell(f"warning: {expected.url}: {redactor.text(str(line))}")
        if not page.ok:
            fault(f"{expected.url} was recorded as {page.outcome} (status {page.status})")
        elif extraction.fits and not expected.records:
            fault(f"{expected.url} gave no record: {extraction.reason}")
        elif pipeline.contract and not expected.records:
            tell(f"warning: {expected.url}: {extraction.reason}")

    async def work(*, only_first: bool = False) -> None:
        for url in waiting:
            try:
                await record(url, examples if only_first else None)
            except CaptureError as error:
                if only_first and examples:
                    raise  # the other pages would be read without what the examples teach
                fault(str(error))
            if only_first:
                return

    await work(only_first=True)
    async with anyio.create_task_group() as workers:
        for _ in range(PAGES_AT_ONCE):
            workers.start_soon(work)
    if not session.names:
        return False
    session.folder.remove_replaced_bodies()
    if pipeline.contract and not any(records) and not faults:
        fault("no page gave a record; give an --example or a selector")
    for report in await SessionCheck(folder, browser=pipeline.browser).pages(session.names):
        if report.failed:
            lines = detail_lines(report, (change for change in report.changes if change.failed))
            fault("\n  ".join([f"{report.url} does not replay as it was recorded:", *lines]))
    for line in session.summary():
        tell(line)
    return not faults


def _distinct(urls: Sequence[str], redactor: Redactor) -> list[str]:
    by_key: dict[str, str] = {}
    for url in urls:
        key = page_key(url, redactor)
        first = by_key.setdefault(key, url)
        if canonical_url(first, keep_fragment=True) != canonical_url(url, keep_fragment=True):
            raise InputError(
                f"two URLs differ only in a secret ({key}), so a replay could not tell them apart;"
                " record them into separate folders"
            )
    return list(by_key.values())
