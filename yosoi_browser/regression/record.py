"""Writes the pages of `record` into their session, and proves that they replay."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yosoi_browser.errors import InputError
from yosoi_browser.net.request import Request
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import (
    Pipeline,
)
from yosoi_browser.redaction.logs import PROGRESS, get_logger
from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.redaction.redactor import Redaction, compile_patterns
from yosoi_browser.redaction.url_keys import UrlKeys
from yosoi_browser.regression.check import SessionCheck
from yosoi_browser.regression.proof import LiveText
from yosoi_browser.regression.reports import detail_lines
from yosoi_browser.regression.rerecording import StoredPage
from yosoi_browser.regression.session_recorder import SessionRecorder
from yosoi_browser.replay import PageRecording
from yosoi_browser.replay.files.session import Expected, SessionFolder, page_key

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
    def __init__(
        self,
        pipeline: Pipeline,
        requests: Sequence[Request],
        folder: Path,
        secret_patterns: Sequence[str],
    ) -> None:
        self.result = RecordResult(folder)
        self._pipeline = pipeline
        self._session = SessionRecorder(folder, pipeline, secret_patterns)
        patterns = compile_patterns(secret_patterns, "secret")
        self._redaction = Redaction(pipeline.redactor, patterns=patterns)
        _refuse_twins(requests, UrlKeys(secret_patterns, pipeline.config.browser.keep))
        self._live_texts: dict[str, LiveText] = {}
        self._expected: dict[str, Expected] = {}
        self._proven: set[str] = set()

    async def add(
        self, recording: PageRecording, capture: PageCapture, *, is_detail: bool = False
    ) -> None:
        """A page comes again if later ones have corrected how it is read."""
        live_text = LiveText.of(capture, recording)

        async def replays(name: str, stored: StoredPage) -> bool:
            if is_proven := await self._check().replays(name, stored, live_text):
                self._proven.add(name)
            return is_proven

        reading = await self._session.add(recording, capture, replays)
        if reading is None:
            self.fail(f"{capture.url} was not recorded, since it now has less than its recording")
            return
        name, expected = self._session.name_of(recording), reading.values
        self._live_texts[name], self._expected[name] = live_text, expected
        count = len(expected.records)
        counted = f" ({count} record{'s' * (count != 1)})" if self._pipeline.contract else ""
        recorded_as = "" if capture.ok else f" as {capture.outcome}"
        logger.log(PROGRESS, "recorded %s%s%s", expected.url, recorded_as, counted)

    async def finish(self) -> None:
        """Call it when every page has been added, while the browser is still open."""
        for expected in self._expected.values():
            self.result.records.setdefault(expected.url, []).extend(expected.records)
        if self._expected:
            self._session.folder.remove_replaced_bodies()
            await self._prove()
        self.result.notes += self._session.summary()

    def warn(self, message: str) -> None:
        logger.warning("%s", self._redaction.text(message))

    def _check(self) -> SessionCheck:
        return SessionCheck(self.result.session, browser=self._pipeline.browser)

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
                self.fail(
                    "\n  ".join([f"{report.url} does not replay as it was recorded:", *lines])
                )

    def fail(self, message: str) -> None:
        self.result.errors.append(self._redaction.text(message))
        logger.error("%s", self.result.errors[-1])


def _refuse_twins(requests: Sequence[Request], keys: UrlKeys) -> None:
    by_key: dict[str, Request] = {}
    for request in requests:
        key = page_key(request.url, keys)
        if by_key.setdefault(key + request.variant, request).key != request.key:
            raise InputError(
                f"two URLs differ only in a secret ({key}), so a replay could not tell them apart;"
                " record them into separate folders, or --keep a value that is no secret"
            )
