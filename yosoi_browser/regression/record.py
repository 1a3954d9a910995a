"""Records a list of pages, and proves that they replay."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio

from yosoi_browser.errors import CaptureError, InputError
from yosoi_browser.net.request import Request
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import (
    Pipeline,
    raise_for_failed_page,
    raise_for_missing_example,
)
from yosoi_browser.redaction.logs import PROGRESS, get_logger
from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.regression.check import PAGES_AT_ONCE, SessionCheck
from yosoi_browser.regression.proof import LiveText
from yosoi_browser.regression.reports import detail_lines
from yosoi_browser.regression.rerecording import StoredPage
from yosoi_browser.regression.session_recorder import SessionRecorder
from yosoi_browser.replay import Recorder
from yosoi_browser.replay.files.session import SessionFolder, page_key

logger = get_logger(__name__)


@dataclass
class RecordResult:
    """What `record` has written. A page that went wrong is in `errors`, and raises nothing."""

    session: Path
    records: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """By the URL of each recorded page, the records that `check` will expect of it."""
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was written, and which secrets were taken out."""

    @property
    def ok(self) -> bool:
        """Whether every page was recorded, and replays as it was live."""
        return not self.errors

    def export(self, path: Path | str) -> int:
        """Write the whole session as one HAR with the bodies inline. Gives the number of pages."""
        return SessionFolder(self.session).export(Path(path))


class RecordingRun:
    def __init__(self, pipeline: Pipeline, folder: Path, secret_patterns: Sequence[str]) -> None:
        options = pipeline.config.browser
        self._pipeline = pipeline
        self._session = SessionRecorder(folder, pipeline, secret_patterns)
        self._recorder = Recorder(pipeline.browser.redactor, secret_patterns, options.headers)
        self._redactor = Redactor(secret_patterns, options.keep)
        self._live_texts: dict[str, LiveText] = {}
        self._proven: set[str] = set()
        self._result = RecordResult(folder)

    async def run(
        self, requests: Sequence[Request], examples: Mapping[str, Any] | None
    ) -> RecordResult:
        """`examples` are of the first page."""
        result, waiting = self._result, iter(_distinct(requests, self._redactor))

        async def work() -> None:
            for request in waiting:
                await self._try(request, None)

        await self._try(next(waiting), examples)
        async with anyio.create_task_group() as workers:
            for _ in range(PAGES_AT_ONCE):
                workers.start_soon(work)
        if self._live_texts:
            self._session.folder.remove_replaced_bodies()
            if self._pipeline.contract and not any(result.records.values()) and result.ok:
                self._fail("no page gave a record; give an --example or a selector")
            await self._prove()
            result.notes += self._session.summary()
        return result

    async def _try(self, request: Request, examples: Mapping[str, Any] | None) -> None:
        try:
            await self._record(request, examples)
        except CaptureError as error:
            if examples:
                raise  # the other pages would be read without what the examples teach
            self._fail(str(error))

    async def _record(self, request: Request, examples: Mapping[str, Any] | None) -> None:
        taps = []

        async def attempt() -> PageCapture:
            taps.append(self._recorder.tap(request))
            return await self._pipeline.capture_once(request, examples, tap=taps[-1])

        loaded = await self._pipeline.retrying(request, attempt)
        page, extraction = await self._pipeline.read(loaded, examples)
        if page.outcome != loaded.outcome:  # a replay of this page alone could not tell
            raise_for_failed_page(page, extraction)
        raise_for_missing_example(extraction)
        recording = await taps[-1].recording()
        live_text = LiveText.of(page, recording)

        async def replays(name: str, stored: StoredPage) -> bool:
            if is_proven := await self._check().replays(name, stored, live_text):
                self._proven.add(name)
            return is_proven

        expected = (await self._session.add(recording, page, replays)).values
        self._live_texts[self._session.name_of(recording)] = live_text
        self._result.records.setdefault(expected.url, []).extend(expected.records)
        count = len(expected.records)
        counted = f" ({count} record{'s' * (count != 1)})" if self._pipeline.contract else ""
        logger.log(PROGRESS, "recorded %s%s", expected.url, counted)
        warnings = [*map(str, extraction.heals), *extraction.doubts(), *extraction.warnings]
        if not page.ok:
            self._fail(f"{expected.url} was recorded as {page.outcome} (status {page.status})")
        elif extraction.fits and not count:
            self._fail(f"{expected.url} gave no record: {extraction.reason}")
        elif self._pipeline.contract and not count:
            warnings.append(str(extraction.reason))
        for line in warnings:
            logger.warning("%s: %s", expected.url, self._redactor.text(line))

    def _check(self) -> SessionCheck:
        return SessionCheck(self._result.session, browser=self._pipeline.browser)

    async def _prove(self) -> None:
        texts = {name: it for name, it in self._live_texts.items() if name not in self._proven}
        for report in await self._check().pages(texts) if texts else ():
            if report.failed:
                lines = [
                    *detail_lines(report, (change for change in report.changes if change.failed))
                ]
                if any(REDACTED in line for line in lines):
                    lines.append(
                        "if a value that was redacted is no secret, name it with --keep REGEX"
                    )
                self._fail(
                    "\n  ".join([f"{report.url} does not replay as it was recorded:", *lines])
                )

    def _fail(self, message: str) -> None:
        self._result.errors.append(self._redactor.text(message))
        logger.error("%s", self._result.errors[-1])


def _distinct(requests: Sequence[Request], redactor: Redactor) -> list[Request]:
    by_key: dict[str, Request] = {}
    for request in requests:
        key = page_key(request.url, redactor)
        if by_key.setdefault(key + request.variant, request).key != request.key:
            raise InputError(
                f"two URLs differ only in a secret ({key}), so a replay could not tell them apart;"
                " record them into separate folders, or --keep a value that is no secret"
            )
    return list(by_key.values())
